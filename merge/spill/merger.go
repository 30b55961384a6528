package spill

import (
	"bytes"
	"math/bits"
	"slices"
)

// A merger gives the records of several segments in order, those of an earlier segment first among equals.
//
// It is a tree of losers in an array, as in merge.Sorted, but compares bytes with no call: segment i is
// leaf k+i, and each inner node remembers who lost there.
type merger struct {
	readers []segmentReader
	losers  []int // by node; nil before the first round
	winner  int
}

const vacant = -1

// next returns the reader that has the least record in view, or nil at the end.
func (m *merger) next() (*segmentReader, error) {
	// Every segment needs a record at first, and later only the last winner.
	from, to := m.winner, m.winner+1
	if m.losers == nil {
		m.losers, to = slices.Repeat([]int{vacant}, len(m.readers)), len(m.readers)
	}
	for i := from; i < to; i++ {
		if err := m.readers[i].next(); err != nil {
			return nil, err
		}
		m.replay(i)
	}
	if least := &m.readers[m.winner]; !least.ended {
		return least, nil
	}
	return nil, nil
}

// replay plays the matches of a segment whose record has changed, from its leaf up. In the first round
// it waits at a node that has no rival yet.
func (m *merger) replay(winner int) {
	for node := (len(m.readers) + winner) >> 1; node > 0; node >>= 1 {
		rival := m.losers[node]
		if rival == vacant {
			m.losers[node] = winner
			return
		}
		a, b := &m.readers[rival], &m.readers[winner]
		// Who wins cannot be predicted, so it is worked out with no branch.
		_, rivalWins := bits.Sub64(a.word, b.word, 0)
		if a.word == b.word && beats(a, b, rival < winner) {
			rivalWins = 1
		}
		swap := (rival ^ winner) & -int(rivalWins)
		m.losers[node], winner = rival^swap, winner^swap
	}
	m.winner = winner
}

// beats reports whether a comes before b, given that their keys begin alike.
func beats(a, b *segmentReader, isEarlier bool) bool {
	if a.ended || b.ended {
		return b.ended
	}
	if len(a.head.key) > 8 {
		if order := bytes.Compare(a.head.key, b.head.key); order != 0 {
			return order < 0
		}
	}
	return isEarlier
}
