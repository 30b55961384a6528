package csvlayout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/transduce/transduce/internal/remedy"
)

// Names are the distinct names of some columns, indexed for lookup.
type Names struct {
	List []string
	// HasAlike is set if two names differ only in case and outer spaces.
	HasAlike bool

	exact map[string]int
	loose map[string]int // by looseName; the first of several
	// hints has a likely position for each hint of a name. Checking that is
	// several times as fast as a map.
	hints *[256]uint16
}

func looseName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// NewNames indexes names that are distinct.
func NewNames(names []string) Names {
	n := Names{List: names, exact: make(map[string]int, len(names)), loose: make(map[string]int, len(names)), hints: new([256]uint16)}
	for i, name := range slices.Backward(names) {
		n.exact[name], n.loose[looseName(name)] = i, i
		n.hints[hint(name)] = uint16(i)
	}
	n.HasAlike = len(n.loose) < len(names)
	return n
}

func hint(name string) uint8 {
	if name == "" {
		return 0
	}
	return uint8(len(name))*37 + name[0]*11 + name[len(name)/2]*5 + name[len(name)-1]
}

// Index returns the position of the named column, or -1.
func (n *Names) Index(name string) int {
	if i := int(n.hints[hint(name)]); i < len(n.List) && n.List[i] == name {
		return i
	}
	if i, ok := n.exact[name]; ok {
		return i
	}
	if i, ok := n.loose[looseName(name)]; ok {
		return i
	}
	return -1
}

// Require returns an error unless each name stands for exactly one column.
func (n *Names) Require(names []string) error {
	if missing := n.missing(names); len(missing) > 0 {
		return fmt.Errorf("there is no column %s; the columns are %s", remedy.Quote(missing), remedy.Quote(n.List))
	}
	for _, name := range names {
		if err := n.Unambiguous(name); err != nil {
			return err
		}
	}
	return nil
}

// Unambiguous returns an error if name could stand for more than one column.
func (n *Names) Unambiguous(name string) error {
	if !n.HasAlike {
		return nil
	} else if _, ok := n.exact[name]; ok {
		return nil
	}
	alike := slices.DeleteFunc(slices.Clone(n.List), func(other string) bool { return looseName(other) != looseName(name) })
	if len(alike) > 1 {
		return fmt.Errorf("the column %q could be any of %s; spell it exactly", name, remedy.Quote(alike))
	}
	return nil
}

func (n *Names) missing(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return n.Index(name) >= 0 })
}

// Place returns, for each of names, the position of a column that it stands
// for, or -1. No two get the same one, and exact matches are served first.
func (n *Names) Place(names []string) []int {
	places, taken := make([]int, len(names)), make([]bool, len(n.List))
	for i, name := range names {
		places[i] = -1
		if at, ok := n.exact[name]; ok {
			places[i], taken[at] = at, true
		}
	}
	for i, name := range names {
		if at := n.Index(name); places[i] < 0 && at >= 0 && !taken[at] {
			places[i], taken[at] = at, true
		}
	}
	return places
}

// Distinct names the columns of a header so that none is empty or
// repeated. A name that the header spells out is never given to another column.
func Distinct(header []string) []string {
	first := make(map[string]int, len(header))
	for i, name := range slices.Backward(header) {
		first[name] = i
	}
	names, count := slices.Clone(header), map[string]int{}
	for i, base := range header {
		if strings.TrimSpace(base) == "" {
			base = fmt.Sprintf("column_%d", i+1)
		}
		names[i] = base
		for at, used := first[base]; used && at != i; at, used = first[names[i]] {
			count[base]++
			names[i] = fmt.Sprintf("%s_%d", base, count[base]+1)
		}
		first[names[i]] = i
	}
	return names
}
