package merge

import (
	"fmt"
	"slices"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/source"
)

// Sorted merges sources that are each sorted by cmp into one that is. It is
// stable: of equal elements, those of an earlier source come first. A source
// that is out of order fails the run with [ErrUnsorted] when that is reached.
// Sorted holds one element of each source, so they must be safe to keep.
func Sorted[T any](cmp func(a, b T) int, srcs ...source.Source[T]) source.Source[T] {
	arg.Func(cmp != nil, "merge.Sorted")
	if len(srcs) == 0 {
		return source.Of[T]()
	}
	return ofMany("merge.Sorted", srcs, func(inputs []*sources.LazyCursor[T]) func() (T, bool, error) {
		t := &tournament[T]{cmp: cmp, players: make([]player[T], len(inputs))}
		for i, input := range inputs {
			t.players[i].input = input
		}
		return t.next
	})
}

// A tournament finds the least of k heads in log k comparisons. It is a binary
// tree in an array: player i is leaf k+i, and each inner node remembers who lost
// there, so only the last winner's matches need to be played again.
type tournament[T any] struct {
	cmp     func(a, b T) int
	players []player[T]
	losers  []int // by node; nil before the first round
	winner  int
}

type player[T any] struct {
	input *sources.LazyCursor[T]
	head  T
	alive bool
	read  int
}

const vacant = -1

func (t *tournament[T]) next() (v T, ok bool, err error) {
	// Every player needs a head at first, and later only the last winner.
	from, to := t.winner, t.winner+1
	if t.losers == nil {
		t.losers, to = slices.Repeat([]int{vacant}, len(t.players)), len(t.players)
	}
	for i := from; i < to; i++ {
		p := &t.players[i]
		if v, ok = p.input.Ready(); !ok {
			if v, ok, err = p.input.Next(); err != nil {
				return v, false, err
			}
		}
		if p.read++; ok && p.alive && t.cmp(p.head, v) > 0 {
			input := fmt.Sprintf("merge.Sorted: source %d of %d", i+1, len(t.players))
			return v, false, p.input.Blame(unsorted(input, p.read, p.head, v))
		}
		p.head, p.alive = v, ok
		t.replay(i)
	}
	winner := &t.players[t.winner]
	return winner.head, winner.alive, nil
}

// replay plays the matches of a player whose head has changed, from its leaf up.
// In the first round it waits at a node that has no rival yet.
func (t *tournament[T]) replay(winner int) {
	players, losers := t.players, t.losers
	for node := (len(players) + winner) >> 1; node > 0; node >>= 1 {
		rival := losers[node]
		if rival == vacant {
			losers[node] = winner
			return
		}
		// Who wins cannot be predicted, so it is worked out with no branch.
		a, b := &players[rival], &players[winner]
		rivalWins := bit(a.alive)
		if a.alive && b.alive {
			rivalWins = bit(t.cmp(a.head, b.head) < bit(rival < winner))
		}
		swap := (rival ^ winner) & -rivalWins
		losers[node], winner = rival^swap, winner^swap
	}
	t.winner = winner
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
