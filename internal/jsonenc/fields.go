package jsonenc

import (
	"reflect"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/transduce/transduce/internal/jsonfields"
)

// fieldsOf returns the fields of t that encoding/json writes, in order. It reports false for a struct on
// which versions of that package may differ, such as one with an unknown tag option.
func fieldsOf(t reflect.Type) (fields []jsonfields.Field, ok bool) {
	all, ok := jsonfields.Of(t)
	for _, f := range all {
		if ok = ok && hasUsualTag(f) && (!f.Embeds || !encodesItself(f.Type)); f.Visible {
			fields = append(fields, f)
		}
	}
	sort.Slice(fields, func(i, j int) bool { return slices.Compare(fields[i].Index, fields[j].Index) < 0 })
	return fields, ok
}

// hasUsualTag reports whether the plan knows each option of f, and can write its name with no escapes.
func hasUsualTag(f jsonfields.Field) bool {
	for option := range strings.SplitSeq(f.Options, ",") {
		if f.Options != "" && option != "omitempty" && option != "omitzero" && option != "string" {
			return false
		}
	}
	return !strings.ContainsFunc(f.Name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" !#$%&()*+-./:;<=>?@[]^_{|}~", r)
	})
}
