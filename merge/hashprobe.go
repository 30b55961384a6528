package merge

import (
	"sync/atomic"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/keyed/keys"
)

// probing is one run of a HashJoin, once right has been read.
type probing[A, B any, K comparable] struct {
	*hashJoin[A, B, K]
	rows *keys.Multimap[K, B]
	// matched has the first row of each key that left has had. It is nil unless the join keeps right.
	matched rowSet
}

// pushAll gives all the pairs of the join.
func (p *probing[A, B, K]) pushAll(scope *cancel.Scope, in stages.Consumer[Pair[A, B]]) error {
	if err := p.probe(p.left.Push, p.matched.certain())(scope, in); err != nil || !p.kind.keepsRight() {
		return err
	} else if scope.Ended() { // the rest of left might have matched more
		return errs.ErrStop
	}
	return p.pushUnmatched(scope, in)
}

// probe returns the pairs of some of left, whose elements it looks up one at a time.
func (p *probing[A, B, K]) probe(left sources.Pusher[A], seen *matches) sources.Pusher[Pair[A, B]] {
	return func(scope *cancel.Scope, in stages.Consumer[Pair[A, B]]) error {
		return pushWithNoLine(scope, left, func(a A) error { return p.emit(scope, in.Step, &a, p.rows.Find(p.leftKey(a)), seen) })
	}
}

// pushWithNoLine pushes src, and keeps it from adding its position to a failure of step.
func pushWithNoLine[T any](scope *cancel.Scope, src sources.Pusher[T], step func(T) error) error {
	noted := false
	err := src(scope, stages.Consumer[T]{Step: func(v T) error {
		err := step(v)
		if err != nil && errs.Failed(err) && !scope.HasNoLine() {
			noted = true
			return scope.MarkNoLine(err)
		}
		return err
	}})
	if noted {
		scope.ClearNoLine() // a file whose line has expanded into the join still adds its own
	}
	return err
}

// emit steps with the pairs of *a, whose first match is given.
func (p *probing[A, B, K]) emit(scope *cancel.Scope, step func(Pair[A, B]) error, a *A, match keys.RowID, seen *matches) error {
	if match == 0 {
		if p.kind.keepsLeft() {
			return step(Pair[A, B]{Left: *a, HasLeft: true})
		}
		return nil
	} else if seen != nil {
		seen.add(match)
	}
	for {
		row := p.rows.Row(match)
		if err := step(Pair[A, B]{*a, row.Value, true, true}); err != nil || row.Next == 0 {
			return err
		} else if err := scope.Check(); err != nil {
			return err
		}
		match = row.Next
	}
}

// unmatched returns the Next of the rows that have no match, to be called once all of left has been read.
func (p *probing[A, B, K]) unmatched() func() (Pair[A, B], bool, error) {
	id := p.rows.After(0)
	return func() (pair Pair[A, B], ok bool, _ error) {
		for ; id != 0 && !ok; id = p.rows.After(id) {
			if row := p.rows.Row(id); !p.matched.has(id) {
				pair, ok = Pair[A, B]{Right: row.Value, HasRight: true}, true
			} else if row.Next != 0 {
				p.matched.add(row.Next)
			}
		}
		return pair, ok, nil
	}
}

func (p *probing[A, B, K]) pushUnmatched(scope *cancel.Scope, in stages.Consumer[Pair[A, B]]) error {
	return sources.Drain(func(scope *cancel.Scope) (sources.Cursor[Pair[A, B]], error) {
		return sources.Cursor[Pair[A, B]]{Next: p.unmatched()}, scope.Check()
	})(scope, in)
}

// A rowSet has a bit for each row. It is safe for concurrent use.
type rowSet []atomic.Uint32

func newRowSet(maxID keys.RowID) rowSet { return make(rowSet, maxID/32+1) }

func (s rowSet) has(id keys.RowID) bool { return s[id/32].Load()&(1<<(id%32)) != 0 }
func (s rowSet) add(id keys.RowID)      { s[id/32].Or(1 << (id % 32)) }

// matches takes the rows that one part of left matches. They stay out of the run's set until the
// part is known to count, since a stop in an earlier one would drop it.
type matches struct {
	set     rowSet
	counts  atomic.Bool
	pending []keys.RowID
}

// certain returns the matches of a part that surely counts, or nil if s is.
func (s rowSet) certain() *matches {
	if s == nil {
		return nil
	}
	m := &matches{set: s}
	m.counts.Store(true)
	return m
}

func (m *matches) add(id keys.RowID) {
	if m.set.has(id) {
		return
	} else if m.counts.Load() {
		m.set.add(id)
	} else {
		m.pending = append(m.pending, id)
	}
}

// commit is called when the part has ended, if it counts.
func (m *matches) commit() {
	for _, id := range m.pending {
		m.set.add(id)
	}
}
