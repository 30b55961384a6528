package merge

import (
	"fmt"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/run"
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
	return ofMany("merge.Sorted", srcs, func(inputs []*run.Feed[T]) func() (T, bool, error) {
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
	input *run.Feed[T]
	head  T
	alive bool
	read  int
}

func (t *tournament[T]) next() (v T, ok bool, err error) {
	if t.losers == nil {
		err = t.begin()
	} else if err = t.advance(t.winner); err == nil {
		t.replay()
	}
	winner := &t.players[t.winner]
	return winner.head, winner.alive && err == nil, err
}

func (t *tournament[T]) begin() error {
	for i := range t.players {
		if err := t.advance(i); err != nil {
			return err
		}
	}
	t.losers = make([]int, len(t.players))
	t.winner = t.play(1)
	return nil
}

// advance reads the next head of player i, and checks its order.
func (t *tournament[T]) advance(i int) error {
	p := &t.players[i]
	v, ok, err := p.input.Next()
	if p.read++; ok && p.alive && t.cmp(p.head, v) > 0 {
		input := fmt.Sprintf("merge.Sorted: source %d of %d", i+1, len(t.players))
		return p.input.Blame(unsorted(input, p.read, p.head, v))
	}
	p.head, p.alive = v, ok
	return err
}

// play plays every match below node, and returns the winner.
func (t *tournament[T]) play(node int) int {
	if node >= len(t.players) {
		return node - len(t.players)
	}
	winner, loser := t.play(2*node), t.play(2*node+1)
	if t.beats(loser, winner) {
		winner, loser = loser, winner
	}
	t.losers[node] = loser
	return winner
}

// replay plays the matches of the last winner, whose head has changed.
func (t *tournament[T]) replay() {
	winner := t.winner
	for node := (len(t.players) + winner) / 2; node > 0; node /= 2 {
		if rival := t.losers[node]; t.beats(rival, winner) {
			t.losers[node], winner = winner, rival
		}
	}
	t.winner = winner
}

func (t *tournament[T]) beats(i, j int) bool {
	a, b := &t.players[i], &t.players[j]
	if !a.alive || !b.alive {
		return a.alive
	}
	order := t.cmp(a.head, b.head)
	return order < 0 || order == 0 && i < j
}
