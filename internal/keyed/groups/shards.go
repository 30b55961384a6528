package groups

import (
	"slices"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/pool"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/keyed/keys"
	"github.com/transduce/transduce/internal/value/mem"
)

// absorbInShards is absorb for the total of a fold. It first moves the groups of g into shards, unless it has.
func (g *Groups[T, K, R]) absorbInShards(right *Groups[T, K, R]) error {
	if g.shards == nil {
		g.shards = make([]shard[T, K, R], keys.Shards)
		for i := range g.shards {
			s := &g.shards[i]
			s.start(g.recipe, reducers.Env{Scope: g.env.Scope, Prepare: &s.prepare})
		}
		if err := g.absorbInShards(g); err != nil {
			return err
		}
	}
	if right.listed == nil {
		right.listed = right.list(true)
	}
	err := g.spread(right, right.listed, false)
	if err == nil && right.queued != nil && right.queued.Len() > 0 {
		err = g.spread(right, right.queued, true)
	}
	return err
}

// spread has each shard absorb its shard.
func (g *Groups[T, K, R]) spread(right *Groups[T, K, R], queues *keys.ShardQueues[K], queued bool) error {
	err := g.each(queues.Len(), keys.Shards, func(i int) error {
		return g.shards[i].absorb(&right.own, queues, i, queued)
	})
	if err != nil || g.keyCount() == len(g.order) {
		return err
	}
	// The positions that began a group are marked with its shard, and the gaps between them are then closed.
	before := len(g.order)
	g.order = append(g.order, make([]uint8, queues.Len())...)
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

// each calls f with the numbers from 0 to n-1, on all cores unless there are few items for it to work on.
func (g *Groups[T, K, R]) each(items, n int, f func(int) error) (err error) {
	if workers := min(g.env.Fold.Workers, n); items >= ManyKeys && workers > 1 {
		return pool.Each(workers, n, f)
	}
	for i := 0; i < n && err == nil; i++ {
		err = f(i)
	}
	return err
}

// finish makes g ready for its results.
func (g *Groups[T, K, R]) finish() error {
	if g.shards == nil {
		g.drain()
		return nil
	}
	return g.each(g.Len(), keys.Shards, func(i int) error {
		g.shards[i].keys.Seal()
		for _, prepare := range g.shards[i].prepare {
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
			return errs.InGroup(keys.Text(key), err)
		}
		f(key, result)
	}
	return nil
}

// Entries returns the keys with their results, in order of first appearance.
func Entries[T any, K comparable, R any](g *Groups[T, K, R]) (entries []lo.Entry[K, R], err error) {
	entries = slices.Grow(entries, g.Len())
	if traits := g.recipe.each.Traits; g.shards == nil || !traits.Batchable || traits.Finishes {
		err = g.Each(func(key K, result R) { entries = append(entries, lo.Entry[K, R]{Key: key, Value: result}) })
		return entries, err
	}
	// No user's func can tell in which order the results are made, and the first failure wins. Each stretch of
	// them begins in each shard where the one before ends.
	const stretch = 1 << 15
	entries = entries[:g.Len()]
	starts := make([][keys.Shards]int32, (len(entries)+stretch-1)/stretch+1)
	span := func(i int) (from, to int) { return i * stretch, min((i+1)*stretch, len(entries)) }
	_ = g.each(len(entries), len(starts)-1, func(i int) error {
		from, to := span(i)
		for _, shard := range g.order[from:to] {
			starts[i+1][shard]++
		}
		return nil
	})
	for i := 1; i < len(starts); i++ {
		for shard, before := range starts[i-1] {
			starts[i][shard] += before
		}
	}
	return entries, g.each(len(entries), len(starts)-1, func(i int) (err error) {
		next := starts[i]
		at, to := span(i)
		mem.Populate(entries[at:to])
		for ; at < to && err == nil; at++ {
			s, slot := &g.shards[g.order[at]], int(next[g.order[at]])
			next[g.order[at]]++
			var entry lo.Entry[K, R]
			s.keys.Key(slot, &entry.Key)
			if entry.Value, err = s.states.Result(slot); err != nil {
				err = errs.InGroup(keys.Text(entry.Key), err)
			}
			entries[at] = entry
		}
		return err
	})
}
