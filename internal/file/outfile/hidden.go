package outfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync/atomic"
)

// writeBackBytes is how much is written before the disk is set to work on it, so that little is left for the last sync.
const writeBackBytes = 4 << 20

// keptOpen counts the hidden files of this process that stay open between writes.
var keptOpen atomic.Int64

// mostKeptOpen leaves most of the descriptors to the rest of the program.
func mostKeptOpen() int64 { return int64(min(descriptorLimit()/8, 1024)) }

// A hiddenFile takes the content for a target until it is renamed onto that. The first ones stay open. Any
// more are opened for each write, so there may be more than the process has descriptors.
type hiddenFile struct {
	name string
	file *os.File    // nil unless it is kept open
	info fs.FileInfo // as it was created
	// setPermissions, if set, gives it those that it ends with. That comes last, since they may forbid opening it again.
	setPermissions func(*os.File)

	size, writtenBack int64 // bytes that the system has got, and has been told to store
	synced, closed    bool
}

var errHiddenFileChanged = errors.New("something else has replaced or changed its hidden file")

func hiddenName() string { return fmt.Sprintf(".transduce-%016x.tmp", rand.Uint64()) }

// createHidden creates the hidden file for target. If there is a file at target, old describes it.
func createHidden(target string, old fs.FileInfo) (*hiddenFile, error) {
	folder, _ := filepath.Split(target)
	h, mode := &hiddenFile{name: folder + hiddenName()}, fs.FileMode(0o666) // less the umask
	if old != nil {
		mode = 0o600 // since whoever opened it before it had its permissions could go on reading
		h.setPermissions = permissionsOf(target, old)
	}
	file, err := os.OpenFile(h.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, err
	}
	if h.info, err = file.Stat(); err != nil {
		return nil, errors.Join(err, file.Close(), os.Remove(h.name))
	}
	if given := h.info.Mode().Perm(); given&0o200 == 0 { // by the umask, or the folder's default ACL
		if _ = file.Chmod(given | 0o200); old == nil {
			h.setPermissions = func(file *os.File) { _ = file.Chmod(given) }
		}
	}
	if keptOpen.Add(1) <= mostKeptOpen() {
		h.file = file
		return h, nil
	}
	keptOpen.Add(-1)
	if err := file.Close(); err != nil {
		return nil, errors.Join(err, os.Remove(h.name))
	}
	return h, nil
}

// use calls f with the open file.
func (h *hiddenFile) use(f func(*os.File) error) error {
	if h.closed {
		return fs.ErrClosed
	} else if h.file != nil {
		return f(h.file)
	}
	file, err := os.OpenFile(h.name, os.O_WRONLY|os.O_APPEND|reopenFlags, 0)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil && (!h.is(info) || info.Size() != h.size) { // a new file often gets the number of one that was removed
		err = errHiddenFileChanged
	} else if err == nil {
		err = f(file)
	}
	return cmp.Or(err, file.Close())
}

func (h *hiddenFile) is(info fs.FileInfo) bool {
	return info.Mode().IsRegular() && os.SameFile(info, h.info) && sameOwner(info, h.info)
}

func (h *hiddenFile) Write(p []byte) (n int, err error) {
	err = h.use(func(file *os.File) error {
		n, err = file.Write(p)
		h.synced, h.size = false, h.size+int64(n)
		if waiting := (h.size - h.writtenBack) &^ (writeBackBytes - 1); waiting > 0 {
			startWriteBack(file, h.writtenBack, waiting)
			h.writtenBack += waiting
		}
		return err
	})
	return n, err
}

// sync waits until what has been written is on the disk.
func (h *hiddenFile) sync() error {
	if h.synced {
		return nil
	}
	h.synced = true
	return h.use((*os.File).Sync)
}

// finish makes the file ready to be renamed, and closes it.
func (h *hiddenFile) finish() error {
	err := h.use(func(file *os.File) error {
		// One that is kept open can be written though it has lost its name.
		if named, err := os.Lstat(h.name); err != nil {
			return err
		} else if own, err := file.Stat(); err != nil {
			return err
		} else if !os.SameFile(named, own) {
			return errHiddenFileChanged
		}
		if h.setPermissions != nil {
			h.setPermissions(file)
		} else if h.synced {
			return nil
		}
		return file.Sync()
	})
	return cmp.Or(err, h.close())
}

func (h *hiddenFile) close() error {
	wasOpen := h.file != nil && !h.closed
	if h.closed = true; !wasOpen {
		return nil
	}
	defer keptOpen.Add(-1)
	return h.file.Close()
}

func (h *hiddenFile) remove() error {
	_ = h.close() // since its content is not wanted
	if err := os.Remove(h.name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
