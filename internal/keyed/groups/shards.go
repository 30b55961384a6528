package groups

import (
	"github.com/transduce/transduce/internal/engine/pool"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/keyed/keys"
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
		return g.shards[i].absorb(&right.own, queues.Queue(i), nil, i, queued)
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
	return g.each(len(g.order), keys.Shards, func(i int) error {
		g.shards[i].keys.Seal()
		for _, prepare := range g.shards[i].prepare {
			prepare()
		}
		return nil
	})
}
