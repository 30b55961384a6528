package groups

import (
	"bytes"
	"slices"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/errs"
	"github.com/transduce/transduce/internal/keys"
	"github.com/transduce/transduce/internal/pool"
	"github.com/transduce/transduce/internal/reducers"
)

// absorbInShards is absorb for the total of a fold. It first moves the groups of g into shards, unless it has.
func (g *Groups[T, K, R]) absorbInShards(right *Groups[T, K, R]) error {
	if g.shards == nil {
		g.shards = make([]shard[T, K, R], keys.Shards)
		for i := range g.shards {
			s := &g.shards[i]
			s.start(g.recipe, reducers.Env{Halt: g.env.Halt, Prepare: &s.prepare})
		}
		if err := g.absorbInShards(g); err != nil {
			return err
		}
	}
	right.partition()
	err := g.spread(right, right.listed, false)
	if err == nil && right.queued != nil {
		err = g.spread(right, right.queued, true)
	}
	return err
}

// spread has each shard absorb its rows of a batch.
func (g *Groups[T, K, R]) spread(right *Groups[T, K, R], batch *lookups[K], queued bool) error {
	err := g.eachShard(batch.keys.Len(), func(i int, s *shard[T, K, R]) error {
		return s.absorb(&right.own, &batch.keys, batch.byShard.Of(i), queued)
	})
	if err != nil || g.keyCount() == len(g.order) {
		return err
	}
	// The rows that began a group are marked with its shard, and the gaps between them are then closed.
	before := len(g.order)
	g.order = append(g.order, make([]uint8, batch.keys.Len())...)
	rows, count := g.order[before:], 0
	for i := range g.shards {
		for _, row := range g.shards[i].began {
			rows[row] = uint8(i + 1)
		}
	}
	for _, mark := range rows {
		rows[count] = mark - 1
		count += int(min(mark, 1))
	}
	g.order = g.order[:before+count]
	return nil
}

func (g *Groups[T, K, R]) keyCount() (count int) {
	for i := range g.shards {
		count += g.shards[i].keys.Len()
	}
	return count
}

// eachShard calls f with each shard, on all cores unless there are few items for it to work on.
func (g *Groups[T, K, R]) eachShard(items int, f func(int, *shard[T, K, R]) error) (err error) {
	if items >= 2*ManyKeys && g.env.Fold.Workers > 1 {
		return pool.Each(min(g.env.Fold.Workers, len(g.shards)), len(g.shards), func(i int) error { return f(i, &g.shards[i]) })
	}
	for i := 0; i < len(g.shards) && err == nil; i++ {
		err = f(i, &g.shards[i])
	}
	return err
}

// finish makes g ready for its results.
func (g *Groups[T, K, R]) finish() error {
	if g.shards == nil {
		g.drain()
		return nil
	}
	return g.eachShard(g.Len(), func(_ int, s *shard[T, K, R]) error {
		s.keys.Seal()
		for _, prepare := range s.prepare {
			prepare()
		}
		return nil
	})
}

// Len returns the number of groups.
func (g *Groups[T, K, R]) Len() int {
	if g.shards == nil {
		return g.own.keys.Len()
	}
	return len(g.order)
}

// Each calls f with each key and its result, in order of first appearance.
func (g *Groups[T, K, R]) Each(f func(K, R)) error {
	var next [keys.Shards]int32
	for i := range g.Len() {
		s, slot := &g.own, i
		if g.shards != nil {
			shard := g.order[i]
			s, slot = &g.shards[shard], int(next[shard])
			next[shard]++
		}
		var key K
		s.keys.Key(slot, &key)
		result, err := s.states.Result(slot)
		if err != nil {
			return errs.InGroup(key, err)
		}
		f(key, result)
	}
	return nil
}

// Entries returns the keys with their results, in order of first appearance.
func Entries[T any, K comparable, R any](g *Groups[T, K, R]) (entries []lo.Entry[K, R], err error) {
	entries = slices.Grow(entries, g.Len())
	if traits := g.recipe.each.Traits(); g.shards == nil || !traits.Batchable || traits.Finishes {
		err = g.Each(func(key K, result R) { entries = append(entries, lo.Entry[K, R]{Key: key, Value: result}) })
		return entries, err
	}
	// No group can fail, and no user's func can tell in which order the results are made.
	entries = entries[:g.Len()]
	return entries, g.eachShard(len(entries), func(i int, s *shard[T, K, R]) (err error) {
		for slot, at := 0, 0; slot < s.keys.Len() && err == nil; slot, at = slot+1, at+1 {
			at += bytes.IndexByte(g.order[at:], uint8(i))
			s.keys.Key(slot, &entries[at].Key)
			entries[at].Value, err = s.states.Result(slot)
		}
		return err
	})
}
