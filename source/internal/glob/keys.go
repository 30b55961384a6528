package glob

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"sort"
	"strings"
)

// Keys is [Files] for a store that has keys and no folders. source.MatchKeys says what list must do.
func Keys(pattern string, list func(prefix string, recursive bool) ([]string, error)) ([]string, error) {
	prefix := pattern
	if first := strings.IndexAny(pattern, `*?[\`); first >= 0 {
		prefix = pattern[:first]
	}
	root, _ := path.Split(prefix)
	names := splitNames(pattern[len(root):])
	for _, name := range names {
		if _, err := path.Match(name, ""); err != nil {
			return nil, err
		}
	}
	l := listing{list: list, prefix: prefix, recursive: len(names) > 1}
	keys, err := list(prefix, l.recursive)
	if err != nil {
		return nil, err
	}
	l.keys = slices.Clone(keys)
	sort.Strings(l.keys)
	l.keys = slices.Compact(l.keys)

	var s search
	for _, key := range withPrefix(l.keys, prefix) {
		if folder, ok := strings.CutSuffix(key, "_$folder$"); ok {
			key = folder + "/"
		}
		below := strings.Split(key[min(len(root), len(key)):], "/")
		if below[len(below)-1] != "" && matchNames(names, below) {
			s.files = append(s.files, key)
		}
		for n := 1; n < len(below) && len(s.files) == 0 && !s.sawFolder; n++ {
			s.sawFolder = matchNames(names, below[:n])
		}
	}
	if len(s.files) == 0 {
		return nil, s.noMatch(pattern)
	} else if prefix != pattern {
		if err := l.refuseTables(root, s.files); err != nil {
			return nil, err
		}
	}
	return s.files, nil
}

// matchNames reports whether the names of a key match those of a pattern.
func matchNames(patterns, names []string) bool {
	if len(patterns) == 0 || len(names) == 0 {
		return len(patterns) == len(names)
	} else if patterns[0] == "**" {
		return matchNames(patterns[1:], names) || !isHidden(names[0]) && matchNames(patterns, names[1:])
	}
	ok, _ := path.Match(patterns[0], names[0]) // which Keys has checked
	return ok && !hides(patterns[0], names[0]) && matchNames(patterns[1:], names[1:])
}

// withPrefix returns those of the sorted keys that begin with prefix.
func withPrefix(keys []string, prefix string) []string {
	keys = keys[sort.SearchStrings(keys, prefix):]
	return keys[:sort.Search(len(keys), func(i int) bool { return !strings.HasPrefix(keys[i], prefix) })]
}

// A listing is the keys that begin with a prefix, and the means to ask for others.
type listing struct {
	list      func(prefix string, recursive bool) ([]string, error)
	prefix    string
	recursive bool
	keys      []string // sorted
	err       error    // of a later call of list
}

// find returns the keys that begin with prefix, or their folders. It asks the store only if l cannot tell.
func (l *listing) find(prefix string) []string {
	if rest, ok := strings.CutPrefix(prefix, l.prefix); ok {
		if found := withPrefix(l.keys, prefix); l.recursive || !strings.Contains(rest, "/") || len(found) == 0 {
			return found
		}
	}
	keys, err := l.list(prefix, false)
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		l.err = err
	}
	return keys
}

// refuseTables is the func of that name for keys. The root is empty or ends in a slash.
func (l *listing) refuseTables(root string, keys []string) error {
	seen := map[string]bool{}
	for _, key := range keys {
		for dir, _ := path.Split(key); !seen[dir]; dir, _ = path.Split(strings.TrimSuffix(dir, "/")) {
			seen[dir] = true
			if kind := l.tableAt(dir); kind != "" {
				return tableError(path.Clean(dir), kind)
			} else if l.err != nil {
				return l.err
			} else if len(dir) <= len(root) && !mayBeInTable(path.Base(dir)) {
				break
			}
		}
	}
	return nil
}

func (l *listing) tableAt(dir string) string {
	has := func(name string) bool {
		return l.err == nil && slices.ContainsFunc(l.find(dir+name), func(key string) bool { return strings.HasPrefix(key+"/", dir+name+"/") })
	}
	return tableKind(has, func(folder string) (names []string) {
		if l.err != nil {
			return nil
		}
		for _, key := range l.find(dir + folder + "/") {
			if name, ok := strings.CutPrefix(key, dir+folder+"/"); ok && !strings.Contains(name, "/") {
				names = append(names, name)
			}
		}
		return names
	})
}
