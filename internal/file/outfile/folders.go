package outfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// newFolders are the folders that this process has made for files that have not all ended. They are not a run's own,
// since the last file to leave one must remove it, whichever run made it.
var newFolders = struct {
	sync.Mutex
	byID map[folderID]*newFolder
}{byID: map[folderID]*newFolder{}}

type newFolder struct {
	path   string
	id     folderID
	route  heldFolders // those that path passes through, and then itself
	synced sync.Once

	// newFolders guards these.
	users int
	kept  bool // a file has been put in place below it
}

// heldFolders are the new folders that one file needs, each after those that its path passes through.
type heldFolders []*newFolder

// holdFolders makes the missing folders of the file at path. The result must be released, even with an error.
func holdFolders(path string) (held heldFolders, err error) {
	folder, name := filepath.Split(path)
	if name == "" || name == "." || name == ".." { // which no file can be called
		return nil, nil
	}
	newFolders.Lock()
	defer newFolders.Unlock()
	err = held.add(folder + ".")
	return held, err
}

// add makes the folder at path unless it is there, and holds it if it is new.
func (h *heldFolders) add(path string) error {
	id, err := identify(path)
	parent, _ := filepath.Split(path) // Dir would drop a .. without following links
	// A path with .. also needs the folders that it only passes through.
	if parent != "" && (errors.Is(err, fs.ErrNotExist) || strings.Contains(path, "..")) {
		if parent = strings.TrimRight(filepath.FromSlash(parent), string(filepath.Separator)); parent != filepath.VolumeName(parent) {
			if err := h.add(parent); err != nil {
				return err
			}
		}
		id, err = identify(path) // which is there by now if it ends in . or ..
	}
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.Mkdir(path, 0o777); err == nil {
			return h.addMade(path)
		} else if errors.Is(err, fs.ErrExist) { // another process has made it, or it is a link that leads nowhere
			id, err = identify(path)
		}
	}
	if folder := newFolders.byID[id]; err == nil && folder != nil {
		for _, f := range folder.route {
			h.hold(f)
		}
	}
	return err
}

func (h *heldFolders) addMade(path string) error {
	id, err := identify(path)
	if err != nil {
		return err
	}
	folder := &newFolder{path: path, id: id}
	h.hold(folder)
	folder.route, newFolders.byID[id] = slices.Clone(*h), folder
	return nil
}

func (h *heldFolders) hold(folder *newFolder) {
	if !slices.Contains(*h, folder) {
		folder.users++
		*h = append(*h, folder)
	}
}

// keep releases the folders for good, once their names are on the disk.
func (h heldFolders) keep() {
	for _, folder := range h {
		folder.synced.Do(func() { syncFolder(folder.path + "/..") })
	}
	_ = h.release(true) // which removes none
}

// release removes each folder that no other file needs, unless it is kept or something has been put in it.
func (h heldFolders) release(keep bool) (err error) {
	if len(h) == 0 {
		return nil
	}
	newFolders.Lock()
	defer newFolders.Unlock()
	for _, folder := range slices.Backward(h) {
		folder.kept = folder.kept || keep
		if folder.users--; folder.users > 0 {
			continue
		}
		if newFolders.byID[folder.id] == folder { // or else it was removed, and a later one has got its number
			delete(newFolders.byID, folder.id)
			if !folder.kept {
				err = errors.Join(err, folder.removeIfEmpty())
			}
		}
	}
	return err
}

func (f *newFolder) removeIfEmpty() error {
	info, err := os.Lstat(f.path)
	if id, _ := identify(f.path); err != nil || !info.IsDir() || id != f.id {
		return nil // it has been removed or replaced
	}
	if err := os.Remove(f.path); !errors.Is(err, fs.ErrExist) && !errors.Is(err, fs.ErrNotExist) { // ErrExist means that it is not empty
		return err
	}
	return nil
}

// syncFolder makes the names in a folder safe from a crash. Windows and some file systems cannot do that,
// and the file is in place by now, so it is no failure.
func syncFolder(path string) {
	if dir, err := os.Open(path); err == nil {
		_, _ = dir.Sync(), dir.Close()
	}
}
