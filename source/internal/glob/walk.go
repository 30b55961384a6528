package glob

import (
	"io/fs"
	"os"
	"path/filepath"
)

// walk calls visit with root and with each folder below it that is not hidden. It follows symbolic
// links, but comes to no folder twice, and does not go up to a folder that holds root.
func walk(root string, visit func(dir string) error) error {
	resolved, err := resolve(root)
	if err != nil {
		return unlessAbsent(err)
	}
	w := walker{visit: visit, seen: map[string]bool{}}
	for dir := resolved; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		w.seen[filepath.Dir(dir)] = true
	}
	err = w.descend(root, resolved)
	// Links come last, so that a folder which is also below root goes by its own name.
	for i := 0; err == nil && i < len(w.links); i++ {
		if resolved, err = resolve(w.links[i]); err == nil {
			err = w.descend(w.links[i], resolved)
		}
	}
	return err
}

type walker struct {
	visit func(dir string) error
	seen  map[string]bool // by resolved path
	links []string        // to folders
}

func (w *walker) descend(dir, resolved string) error {
	if w.seen[resolved] {
		return nil
	}
	w.seen[resolved] = true
	if err := w.visit(dir); err != nil {
		return err
	}
	return eachMatch(dir, "*", func(path string, mode fs.FileMode) error {
		if mode.IsDir() {
			return w.descend(path, filepath.Join(resolved, filepath.Base(path)))
		}
		ok, err := isFolder(path, mode)
		if ok {
			w.links = append(w.links, path)
		}
		return err
	})
}

// resolve returns the absolute path of dir that has no symbolic links.
func resolve(dir string) (string, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil || filepath.IsAbs(dir) {
		return dir, err
	}
	// The path of the working folder may have links too, which a leading .. must not cancel.
	working, err := os.Getwd()
	if err == nil {
		working, err = filepath.EvalSymlinks(working)
	}
	return filepath.Join(working, dir), err
}
