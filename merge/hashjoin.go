package merge

import (
	"context"
	"reflect"
	"slices"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/keyed/keys"
	"github.com/transduce/transduce/internal/public"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// HashJoin pairs the elements of left and right that have equal keys. Both may be
// in any order. Each run first reads all of right into memory, so its elements must
// be safe to keep. It closes right and then streams left, so the two may share a
// connection.
//
// Pairs are in the order of left, and the matches of one element in the order of
// right. Repeated keys give every pair. For [Right] and [Full], the elements of
// right with no match come last. Keys are equal as for rf.GroupBy, but one that is or holds
// NULL matches nothing, as in SQL. NULL is a nil pointer to a number, a string, a bool or a time, or a
// sql.Null type that is not valid. An empty string matches its equal.
//
// Under xf.Fold, each side is read on all cores if its source allows that, and the key funcs are called
// concurrently.
//
// As after any merge, the failure of a later stage has no line number. To name the row, read left as
// table.Row or with a field tagged `csv:",line"`, and put that line in your error.
//
// Under source.Until, the join ends with the side that is being read, so no element
// is given as unmatched because its match was not read.
func HashJoin[A, B any, K comparable](kind Kind, left source.Source[A], right rf.Reducible[B],
	leftKey func(A) K, rightKey func(B) K,
) source.Source[Pair[A, B]] {
	const fn = "merge.HashJoin"
	kind.check(fn)
	arg.Func(leftKey != nil && rightKey != nil, fn)
	arg.Check(left != nil && right != nil, fn, "nil source")
	j := &hashJoin[A, B, K]{
		kind: kind, left: public.Unwrap(fn, left), right: sources.Of[B](right), leftKey: leftKey, rightKey: rightKey,
		keyKind: keys.KindOf[K](), canHoldLeft: isSelfContained(reflect.TypeFor[A]()),
	}
	name := stages.Call(fn, j.left.Name, j.right.Name)
	if kind.keepsRight() {
		j.left = public.Unwrap(fn, source.Concat(left)) // so that a stop inside left ends only that
	}
	return public.Wrap(name, sources.Source[Pair[A, B]]{
		Open: j.open, Push: j.push, Split: j.split,
		Exclusive: j.left.Split == nil || j.left.Exclusive || j.right.Split == nil || j.right.Exclusive,
		Contexts:  sources.Intersect(j.left.Contexts, j.right.Contexts),
	})
}

// hashJoin is the recipe of a HashJoin.
type hashJoin[A, B any, K comparable] struct {
	kind        Kind
	left        sources.Source[A]
	right       sources.Source[B]
	leftKey     func(A) K
	rightKey    func(B) K
	keyKind     *keys.Kind
	canHoldLeft bool // no element of left can be borrowed
}

// load reads right, and indexes it. There are workers only under a fold. It returns
// ErrStop if source.Until may have cut right short.
func (j *hashJoin[A, B, K]) load(scope *cancel.Scope, workers int) (*probing[A, B, K], error) {
	rows, err := &keys.Multimap[K, B]{Kind: j.keyKind}, scope.Check()
	if err != nil {
		return nil, err
	} else if workers > 0 {
		rows, err = j.foldRight(scope, workers)
	} else {
		err = j.right.Push(scope, stages.Consumer[B]{Step: func(b B) error {
			rows.Add(j.rightKey(b), b)
			return nil
		}})
	}
	if errs.Failed(err) {
		return nil, err
	} else if scope.Ended() {
		return nil, errs.ErrStop
	} else if err := rows.Index(scope, workers); err != nil {
		return nil, err
	}
	p := &probing[A, B, K]{hashJoin: j, rows: rows}
	if j.kind.keepsRight() {
		p.matched = newRowSet(rows.MaxID())
	}
	return p, nil
}

func (j *hashJoin[A, B, K]) foldRight(scope *cancel.Scope, workers int) (*keys.Multimap[K, B], error) {
	type rows = keys.Multimap[K, B]
	gather := rf.New(func() *rows { return &rows{Kind: j.keyKind} }, func(m *rows, b B) *rows {
		m.Add(j.rightKey(b), b)
		return m
	}).WithCombine((*rows).Append)
	right := j.right
	right.Contexts = slices.Concat(scope.Contexts(), right.Contexts)
	return xf.Fold(context.Background(), sources.NewHandle[B, rf.Reducible[B]](right), xf.Identity[B](), gather, xf.Workers(workers))
}

func (j *hashJoin[A, B, K]) push(scope *cancel.Scope, in stages.Consumer[Pair[A, B]]) error {
	p, err := j.load(scope, 0)
	if err != nil {
		return err
	}
	return p.pushAll(scope, in)
}

func (j *hashJoin[A, B, K]) open(scope *cancel.Scope) (c sources.Cursor[Pair[A, B]], _ error) {
	p, err := j.load(scope, 0)
	if err != nil {
		return c, err
	}
	left, unmatched := sources.NewLazyCursor(j.left, scope), p.unmatched()
	left.Paired = true
	var current A
	var match keys.RowID // the next of current
	c.OnClose, c.Next = left.Close, func() (pair Pair[A, B], ok bool, err error) {
		for match == 0 {
			if current, ok, err = left.Next(); err != nil || !ok && !j.kind.keepsRight() {
				return pair, false, err
			} else if !ok {
				return unmatched()
			}
			if match = p.rows.Find(j.leftKey(current)); match == 0 && j.kind.keepsLeft() {
				return Pair[A, B]{Left: current, HasLeft: true}, true, nil
			} else if match != 0 && j.kind.keepsRight() {
				p.matched.add(match)
			}
		}
		row := p.rows.Row(match)
		match = row.Next
		return Pair[A, B]{current, row.Value, true, true}, true, nil
	}
	return c, nil
}
