package groups

import (
	"github.com/transduce/transduce/internal/errs"
	"github.com/transduce/transduce/internal/keys"
	"github.com/transduce/transduce/internal/reducers"
)

// Groups are the keys of one run, with a slot of the inner reducer for each.
type Groups[T any, K comparable, R any] struct {
	own    shard[T, K, R] // has all the groups, until there are shards
	queue  func(T) error  // set once elements are queued
	queued *lookups[K]    // their keys
	// queueBytes is how many bytes of keys may be queued.
	queueBytes int
	listed     *lookups[K] // the keys of own, once they have been partitioned

	recipe *recipe[T, K, R]
	env    reducers.Env
	shards []shard[T, K, R] // only the total of a fold has them
	order  []uint8          // the shard of each group, in order of first appearance
}

// A shard is some of the groups.
type shard[T any, K comparable, R any] struct {
	keys   keys.Table[K]
	states reducers.Stoppable[T, R]
	step   func(T) error
	slot   int // that step goes to

	into    []int32
	began   []int32 // the rows of the last batch that began a group
	prepare []func()
}

// lookups are keys that are yet to be looked up.
type lookups[K comparable] struct {
	keys    keys.Batch[K]
	byShard keys.Partition
	rows    []int32 // for keys.AllRows
}

// A part queues the keys of all its elements, if they fit in the first of these, and leaves them to the total.
// Anything else looks them up itself, in batches that stay in the cache.
const (
	partQueueBytes = 8 << 20
	queueBytes     = 16 << 10
)

func newGroups[T any, K comparable, R any](r *recipe[T, K, R], env reducers.Env) *Groups[T, K, R] {
	g := &Groups[T, K, R]{recipe: r, env: env, queueBytes: queueBytes}
	// The inner reducer has no Fold, so that only the outermost groups get shards.
	g.own.start(r, reducers.Env{Halt: env.Halt, Part: env.Part})
	if env.Fold != nil && env.Part != nil {
		g.queueBytes = partQueueBytes
		env.Part.OnEnd(g.endPart)
	}
	return g
}

func (s *shard[T, K, R]) start(r *recipe[T, K, R], env reducers.Env) {
	s.keys.Kind = r.kind
	s.states = reducers.NewStoppable(r.each, env, &s.slot)
	s.step = s.states.Inlet().Step
}

func (g *Groups[T, K, R]) newLookups() *lookups[K] {
	if spare, ok := g.recipe.spares.Get().(*lookups[K]); ok {
		return spare
	}
	return &lookups[K]{keys: keys.Batch[K]{Kind: g.recipe.kind}}
}

// added starts the group whose key is the newest.
func (g *Groups[T, K, R]) added() error {
	if g.own.keys.Len() >= ManyKeys && g.recipe.each.Traits().Batchable {
		g.queued, g.queue = g.newLookups(), g.own.states.Queue().Step
	}
	return g.own.states.Add()
}

// drain steps the groups with what is queued.
func (g *Groups[T, K, R]) drain() {
	if q := g.queued; q != nil && q.keys.Len() > 0 {
		q.rows = keys.AllRows(q.rows, q.keys.Len())
		_ = g.own.absorb(&g.own, &q.keys, q.rows, true) // a Batchable reducer cannot fail
		q.keys.Reset()
		g.queue, g.queueBytes = g.own.states.Queue().Step, queueBytes
	}
}

// list returns the keys of the groups.
func (g *Groups[T, K, R]) list() *lookups[K] {
	all := g.newLookups()
	g.own.keys.AddTo(&all.keys)
	return all
}

// endPart partitions the keys of a part on its worker, to spare the caller. A huge part may be the only one, so that is left until it is merged.
func (g *Groups[T, K, R]) endPart() error {
	if n := g.own.keys.Len(); ManyKeys <= n && n <= 1<<20 {
		g.partition()
	}
	return nil
}

// partition sorts the keys of the groups and of the queued elements by shard, unless it has.
func (g *Groups[T, K, R]) partition() {
	if g.listed == nil {
		g.listed = g.list()
		if g.listed.keys.Partition(&g.listed.byShard); g.queued != nil {
			g.queued.keys.Partition(&g.queued.byShard)
		}
	}
}

// absorb looks up some rows of a batch, which has the keys of the groups of right, or else of the elements that it has queued.
func (s *shard[T, K, R]) absorb(right *shard[T, K, R], batch *keys.Batch[K], rows []int32, queued bool) error {
	next := int32(s.keys.Len())
	s.into, s.began = s.keys.NumberAll(batch, rows, s.into[:0]), s.began[:0]
	for i := 0; int(next) < s.keys.Len(); i++ {
		if s.into[i] == next {
			if next, s.began = next+1, append(s.began, rows[i]); queued {
				_ = s.states.Add() // a Batchable reducer cannot fail
			}
		}
	}
	return s.states.Absorb(&right.states, reducers.Targets{From: rows, Into: s.into, Queued: queued})
}

// absorb adds the groups of right, whose elements came later.
func (g *Groups[T, K, R]) absorb(right *Groups[T, K, R]) error {
	if g.env.Fold != nil && (g.shards != nil || max(g.own.keys.Len(), right.own.keys.Len()) >= ManyKeys) {
		return g.absorbInShards(right)
	}
	g.drain()
	right.drain()
	later := right.list()
	defer g.release(&later)
	later.rows = keys.AllRows(later.rows, later.keys.Len())
	return g.own.absorb(&right.own, &later.keys, later.rows, false)
}

func (g *Groups[T, K, R]) release(l **lookups[K]) {
	if *l != nil {
		(*l).keys.Reset()
		g.recipe.spares.Put(*l)
		*l = nil
	}
}

func (g *Groups[T, K, R]) close(held *reducers.Resources) error {
	g.release(&g.queued)
	g.release(&g.listed)
	return errs.CloseAll(1+len(g.shards), func(i int) error {
		if i == 0 {
			return g.own.states.Close(held)
		}
		return g.shards[i-1].states.Close(held)
	})
}
