package table

import (
	"slices"

	"github.com/transduce/transduce/internal/arg"
)

// Without returns r without the named columns. It finds those as [Row.Get] does, and so panics for a name that the table lacks. The
// result keeps r's [Row.File] and [Row.Line], unless no column is left: it is then the zero Row.
func (r Row) Without(names ...string) Row {
	if r.shape == nil || len(names) == 0 {
		return r
	}
	plan := r.readRow(0).cols().plan(
		func(plan *mergePlan) bool { return plan.left == r.cols().id && slices.Equal(plan.without, names) },
		func() *mergePlan { return newPlanWithout(r, names) })
	if plan.missing != nil && !r.shape.sparse {
		arg.Check(false, "table.Row.Without", r.noColumn(*plan.missing).Error())
	} else if plan.result == nil {
		return Row{}
	}
	s := &shape{cols: plan.result, merged: r.shape.merged, sparse: r.shape.sparse}
	if s.merged == nil {
		s.merged = append(s.room[:0], r)
	}
	for _, c := range r.shape.conflicts {
		if column := slices.Index(plan.inB, c.column); column >= 0 {
			s.conflicts = append(s.conflicts, conflict{column, c.other})
		}
	}
	return Row{shape: s, line: r.line}
}

func newPlanWithout(r Row, names []string) *mergePlan {
	plan, dropped := &mergePlan{left: r.cols().id, without: slices.Clone(names)}, make([]bool, r.Len())
	for i, name := range plan.without {
		if column := r.cols().index(name); column < 0 {
			plan.missing = &plan.without[i]
		} else {
			must("table.Row.Without", r.cols().names.Unambiguous(name))
			dropped[column] = true
		}
	}
	var kept []string
	var origins []origin
	for column, from := range r.originsFrom(0) {
		if !dropped[column] {
			kept, origins, plan.inB = append(kept, r.cols().names.List[column]), append(origins, from), append(plan.inB, column)
		}
	}
	if kept != nil {
		plan.result = newColumns(kept)
		plan.result.origins = origins
	}
	return plan
}
