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

// stretch is how many entries one goroutine makes at a time, which fit in its cache.
const stretch = 1 << 12

// Entries returns the keys of a slot with their results, in order of first appearance.
func Entries[T any, K comparable, R any](g *Groups[T, K, R], slot int) (entries []lo.Entry[K, R], err error) {
	entries = slices.Grow(entries, g.count(slot))
	if traits := g.recipe.each.Traits; g.shards == nil || !traits.Batchable || traits.Finishes {
		err = g.results(slot, func(key K, result R) { entries = append(entries, lo.Entry[K, R]{Key: key, Value: result}) })
		return entries, err
	}
	// No user's func can tell in which order the results are made, and the first failure wins. Each stretch of
	// them begins in each shard where the one before ends.
	entries = mem.Populate(entries[:len(g.order)])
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
	return entries, g.each(len(entries), len(starts)-1, func(i int) error {
		from, to := span(i)
		return g.fill(entries[from:to], g.order[from:to], &starts[i], &starts[i+1])
	})
}

// fill makes the entries of the groups that have the given shards, and lie between two numbers in each. It goes shard by shard, and
// so reads memory in order. It returns the failure of the first entry that has one.
func (g *Groups[T, K, R]) fill(entries []lo.Entry[K, R], order []uint8, from, to *[keys.Shards]int32) (first error) {
	var places [stretch]uint16
	var next [keys.Shards]int32
	for shard := 1; shard < keys.Shards; shard++ {
		next[shard] = next[shard-1] + to[shard-1] - from[shard-1]
	}
	for at, shard := range order {
		places[next[shard]] = uint16(at)
		next[shard]++
	}
	rest, failedAt := places[:], len(entries)
	for shard := range g.shards {
		s := &g.shards[shard]
		for group := int(from[shard]); group < int(to[shard]); group, rest = group+1, rest[1:] {
			var err error
			entry := &entries[rest[0]]
			s.keys.Key(group, &entry.Key)
			if entry.Value, err = s.states.Result(group); err != nil && int(rest[0]) < failedAt {
				first, failedAt = errs.InGroup(keys.Text(entry.Key), err), int(rest[0])
			}
		}
	}
	return first
}
