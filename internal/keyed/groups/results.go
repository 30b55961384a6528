package groups

import (
	"slices"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/keyed/keys"
	"github.com/transduce/transduce/internal/value/mem"
)

// count returns the number of groups in a slot.
func (g *Groups[T, K, R]) count(slot int) int {
	if g.own.members != nil {
		return int(g.own.members.owners[slot].count)
	} else if g.shards == nil {
		return g.own.keys.Len()
	}
	return len(g.order)
}

// results calls f with each key of a slot and its result, in order of first appearance.
func (g *Groups[T, K, R]) results(slot int, f func(K, R)) error {
	var next [keys.Shards]int32
	if g.own.members != nil {
		next[0] = g.own.members.owners[slot].first
	}
	for i := range g.count(slot) {
		s, group := &g.own, int32(i)
		if g.shards != nil {
			shard := g.order[i]
			s, group = &g.shards[shard], next[shard]
			next[shard]++
		} else if s.members != nil {
			group, next[0] = next[0], s.members.next[next[0]]
		}
		var key K
		s.keys.Key(int(group), &key)
		result, err := s.states.Result(int(group))
		if err != nil {
			return errs.InGroup(keys.Text(key), err)
		}
		f(key, result)
	}
	return nil
}

// Map returns the results of a slot by key.
func Map[T any, K comparable, R any](g *Groups[T, K, R], slot int) (map[K]R, error) {
	all := make(map[K]R, g.count(slot))
	return all, g.results(slot, func(key K, result R) { all[key] = result })
}

// Entries returns the keys of a slot with their results, in order of first appearance.
func Entries[T any, K comparable, R any](g *Groups[T, K, R], slot int) (entries []lo.Entry[K, R], err error) {
	entries = slices.Grow(entries, g.count(slot))
	if traits := g.recipe.each.Traits; g.shards == nil || !traits.Batchable || traits.Finishes {
		err = g.results(slot, func(key K, result R) { entries = append(entries, lo.Entry[K, R]{Key: key, Value: result}) })
		return entries, err
	}
	// No user's func can tell in which order the results are made, and the first failure wins. Each stretch of
	// them begins in each shard where the one before ends.
	const stretch = 1 << 15
	entries = entries[:len(g.order)]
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
