package table

import (
	"fmt"
	"slices"
	"sort"
)

// Merge returns a row with a's columns and then those of b that a lacks. Nothing is copied,
// and each field keeps the position and the options of its own file. The zero Row, as an
// outer join gives, adds nothing.
//
// A column that both rows have, as [Row.Lookup] would find it, stays one column. If its two
// fields are the same text, it is read as b's. If they differ, the column is ambiguous: reading,
// writing or decoding it is an error, or a panic in a method that returns none. The other
// columns can still be used. To keep both fields, read one file with [Rename]. To keep b's, use [Overlay].
func Merge(a, b Row) Row { return combine(a, b, true) }

// Overlay is [Merge], except that where both rows have a column, the field is b's.
func Overlay(a, b Row) Row { return combine(a, b, false) }

// combine returns b laid over a. If compare is set, fields that differ make their column ambiguous.
func combine(a, b Row, compare bool) Row {
	if a.shape == nil {
		return b.asSparse()
	}
	if b.shape == nil {
		return a.asSparse()
	}
	plan := planMerge(a, b)
	s := &shape{cols: plan.result, sparse: a.shape.sparse || b.shape.sparse}
	s.merged = s.room[:0]
	for _, pick := range plan.picks {
		if pick < a.readRows() {
			s.merged = append(s.merged, a.readRow(pick))
		} else {
			s.merged = append(s.merged, b.readRow(pick-a.readRows()))
		}
	}
	if a.shape.conflicts != nil || b.shape.conflicts != nil {
		s.conflicts = plan.allConflicts(a, b, compare)
	} else if compare {
		for _, column := range plan.shared {
			if field := a.field(column); field != b.field(plan.inB[column]) {
				s.conflicts = append(s.conflicts, conflict{column, field})
			}
		}
	}
	return Row{shape: s, line: a.line}
}

// asSparse returns r with a shape that is sparse.
func (r Row) asSparse() Row {
	switch {
	case r.shape == nil || r.shape.sparse:
	case r.shape.merged == nil:
		r.shape = &r.shape.cols.unmergedSparse
	default:
		r.shape = &shape{cols: r.shape.cols, merged: r.shape.merged, conflicts: r.shape.conflicts, sparse: true}
	}
	return r
}

// A conflict is an ambiguous column, with a field that differs from the one at its origin.
type conflict struct {
	column int
	other  string
}

// allConflicts returns the conflicts of the result, for rows that have some already.
func (p *mergePlan) allConflicts(a, b Row, compare bool) (conflicts []conflict) {
	for column, inB := range p.inB {
		other, ok := a.conflictAt(column)
		if inB >= 0 {
			if otherInB, okInB := b.conflictAt(inB); okInB || !compare {
				other, ok = otherInB, okInB
			} else if column < a.Len() && a.field(column) != b.field(inB) {
				other, ok = a.field(column), true
			}
		}
		if ok {
			conflicts = append(conflicts, conflict{column, other})
		}
	}
	return conflicts
}

// conflictAt reports whether column i is ambiguous, and returns its other field if so.
func (r Row) conflictAt(i int) (other string, ok bool) {
	conflicts := r.shape.conflicts
	if at, ok := sort.Find(len(conflicts), func(at int) int { return i - conflicts[at].column }); ok {
		return conflicts[at].other, true
	}
	return "", false
}

// checkColumn returns an error if column i is ambiguous.
func (r Row) checkColumn(i int) error {
	other, ok := r.conflictAt(i)
	if !ok {
		return nil
	}
	return r.failAt(r, fmt.Errorf("the column %q is ambiguous, since table.Merge was given both %.80q and %.80q for it; "+
		"to keep both, read one file with the option Rename, or to keep the second, use table.Overlay", r.cols().names.List[i], other, r.field(i)))
}

// checkColumns returns an error if any column is ambiguous.
func (r Row) checkColumns() error {
	if r.shape == nil || r.shape.conflicts == nil {
		return nil
	}
	return r.checkColumn(r.shape.conflicts[0].column)
}

// An origin is where a column of a merged row is, among the rows that were read.
type origin struct{ row, column int }

// origin returns the row, as it was read, that has column i, and its place there.
func (r Row) origin(i int) (Row, int) {
	if r.shape.merged == nil {
		return r, i
	}
	o := r.shape.cols.origins[i]
	return r.shape.merged[o.row], o.column
}

// readRows and readRow see any row as a list of rows as they were read.
func (r Row) readRows() int { return max(len(r.shape.merged), 1) }

func (r Row) readRow(i int) Row {
	if r.shape.merged == nil {
		return r
	}
	return r.shape.merged[i]
}

// originsFrom returns the origins of r's columns, with its rows counted from
// first.
func (r Row) originsFrom(first int) []origin {
	origins := make([]origin, r.Len())
	for i := range origins {
		origins[i] = origin{first, i}
		if r.shape.merged != nil {
			origins[i] = origin{first + r.cols().origins[i].row, r.cols().origins[i].column}
		}
	}
	return origins
}

// A mergePlan is what Merge works out once for two sets of columns.
type mergePlan struct {
	left, right *identity
	result      *columns
	picks       []int // which read rows are kept, counting a's and then b's
	inB         []int // for each column of the result, its position in b, or -1
	shared      []int // the columns of the result that both rows have, in order

	// A plan of Without has no right, and its inB has positions in the one row.
	without []string
	missing *string // one of those that is no column
}

// An identity stands for a set of columns without keeping it alive.
type identity byte

// plansKept bounds the plans that one set of columns keeps alive.
const plansKept = 8

// planMerge keeps its plans with columns that were read. If merged columns kept
// plans too, merging again and again would build a chain that is never freed.
func planMerge(a, b Row) *mergePlan {
	return b.readRow(0).cols().plan(
		func(plan *mergePlan) bool { return plan.left == a.cols().id && plan.right == b.cols().id },
		func() *mergePlan { return newMergePlan(a, b) })
}

// plan returns the plan kept with c that fits, and otherwise makes and keeps one.
func (c *columns) plan(fits func(*mergePlan) bool, create func() *mergePlan) *mergePlan {
	var known []*mergePlan
	if latest := c.merges.Load(); latest != nil {
		known = *latest
	}
	if i := slices.IndexFunc(known, fits); i >= 0 {
		return known[i]
	}
	plan := create()
	latest := append([]*mergePlan{plan}, known[:min(len(known), plansKept-1)]...)
	c.merges.Store(&latest)
	return plan
}

func newMergePlan(a, b Row) *mergePlan {
	names, origins, fromB := a.Header(), a.originsFrom(0), b.originsFrom(a.readRows())
	// The first row is always kept, because errors give its position.
	plan := &mergePlan{left: a.cols().id, right: b.cols().id, result: a.cols(), picks: []int{0}, inB: slices.Repeat([]int{-1}, a.Len())}
	for i, at := range a.cols().names.Place(b.cols().names.List) {
		if at >= 0 {
			origins[at], plan.inB[at], plan.shared = fromB[i], i, append(plan.shared, at)
		} else {
			names, origins, plan.inB = append(names, b.cols().names.List[i]), append(origins, fromB[i]), append(plan.inB, i)
		}
	}
	sort.Ints(plan.shared)
	for i, o := range origins {
		if !slices.Contains(plan.picks, o.row) {
			plan.picks = append(plan.picks, o.row)
		}
		origins[i].row = slices.Index(plan.picks, o.row)
	}
	if !slices.Equal(origins, a.cols().origins) { // or else the next merge can use this plan again
		plan.result = newColumns(names)
		plan.result.origins = origins
	}
	return plan
}
