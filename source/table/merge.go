package table

import "slices"

// Merge returns a row with a's columns and then those of b that a lacks. Where
// both have a column, as [Row.Lookup] would find it, the field is b's. Nothing
// is copied, and each field keeps the position and the options of its own file.
// The zero Row, as an outer join gives, adds nothing.
func Merge(a, b Row) Row {
	if a.shape == nil {
		return b
	}
	if b.shape == nil {
		return a
	}
	plan := planMerge(a, b)
	s := &shape{cols: plan.result}
	s.merged = s.room[:0]
	for _, pick := range plan.picks {
		if pick < a.readRows() {
			s.merged = append(s.merged, a.readRow(pick))
		} else {
			s.merged = append(s.merged, b.readRow(pick-a.readRows()))
		}
	}
	return Row{shape: s, line: a.line}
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
}

// An identity stands for a set of columns without keeping it alive.
type identity byte

// plansKept bounds the plans that one set of columns keeps alive.
const plansKept = 8

// planMerge keeps its plans with columns that were read. If merged columns kept
// plans too, merging again and again would build a chain that is never freed.
func planMerge(a, b Row) *mergePlan {
	keeper := b.readRow(0).cols()
	var known []*mergePlan
	if latest := keeper.merges.Load(); latest != nil {
		known = *latest
	}
	for _, plan := range known {
		if plan.left == a.cols().id && plan.right == b.cols().id {
			return plan
		}
	}
	plan := newMergePlan(a, b)
	latest := append([]*mergePlan{plan}, known[:min(len(known), plansKept-1)]...)
	keeper.merges.Store(&latest)
	return plan
}

func newMergePlan(a, b Row) *mergePlan {
	names, origins, fromB := a.Header(), a.originsFrom(0), b.originsFrom(a.readRows())
	for i, at := range a.cols().names.Place(b.cols().names.List) {
		if at >= 0 {
			origins[at] = fromB[i]
		} else {
			names, origins = append(names, b.cols().names.List[i]), append(origins, fromB[i])
		}
	}
	// The first row is always kept, because errors give its position.
	plan := &mergePlan{left: a.cols().id, right: b.cols().id, result: a.cols(), picks: []int{0}}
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
