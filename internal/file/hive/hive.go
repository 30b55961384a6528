// Package hive reads and writes the names of partition folders, such as year=2026, as Hive and Spark have them.
package hive

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"
)

const null = "__HIVE_DEFAULT_PARTITION__"

// A Folder is one folder key=value of a path.
type Folder struct {
	Name   string
	Value  string // empty if IsNull
	IsNull bool
}

// Find returns the innermost folder of a path or a URL that has key, in any case.
func Find(path, key string) (_ Folder, ok bool) {
	return innermost(path, func(own string) bool { return strings.EqualFold(own, key) })
}

// IsPartition reports whether a path or a URL has a folder with any key.
func IsPartition(path string) bool {
	_, ok := innermost(path, func(key string) bool { return key != "" })
	return ok
}

func innermost(path string, wanted func(key string) bool) (_ Folder, ok bool) {
	if !strings.ContainsAny(path, "=%") {
		return Folder{}, false
	}
	isURL := strings.HasPrefix(path, "http://") || strings.HasPrefix(path, "https://")
	names := strings.Split(filepath.ToSlash(path), "/")
	for i := len(names) - 2; i >= 0; i-- {
		name := names[i]
		if isURL { // which has escaped the folder's own escapes
			name = unescape(name)
		}
		if own, value, ok := strings.Cut(name, "="); ok && wanted(unescape(own)) {
			if value == null {
				return Folder{Name: name, IsNull: true}, true
			}
			return Folder{Name: name, Value: unescape(value)}, true
		}
	}
	return Folder{}, false
}

// unescape decodes each %XX. As in Hive, any other % stands for itself.
func unescape(text string) string {
	var plain []byte
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '%' && i+2 < len(text) {
			if code, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c, i = byte(code), i+2
			}
		}
		plain = append(plain, c)
	}
	return string(plain)
}

// Name returns the name of the folder for a value, which is NULL if it is empty.
func Name(key, value string) string {
	// DuckDB reads the word null as NULL, and Windows drops a dot or a space at the end of a name. Wildcards
	// pass over a name that begins with a dot, or ends as one of Hadoop's markers does.
	first := value == null || strings.EqualFold(value, "null")
	last := strings.HasSuffix(value, ".") || strings.HasSuffix(value, " ") || IsMarker(value)
	return escape(key, strings.HasPrefix(key, "."), false) + "=" + cmp.Or(escape(value, first, last), null)
}

// IsMarker reports whether a name ends as Hadoop's do for a folder in a bucket, or for a file that is being copied.
func IsMarker(name string) bool {
	return strings.HasSuffix(name, "_$folder$") || strings.HasSuffix(name, "._COPYING_")
}

// escape writes %XX for what Hive escapes, for what some system refuses in a name, and if asked for the first or the last byte.
func escape(text string, first, last bool) string {
	var escaped []byte
	isUTF8 := utf8.ValidString(text)
	for i, c := range []byte(text) {
		if c < ' ' || c >= utf8.RuneSelf && !isUTF8 || strings.IndexByte("\"#%'*/:=?\\\x7f{[]^<>|", c) >= 0 || first && i == 0 || last && i == len(text)-1 {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return string(escaped)
}
