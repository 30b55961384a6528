package groups

import (
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/keyed/keys"
)

// Groups are the keys of one run, with a slot of the inner reducer for each.
type Groups[T any, K comparable, R any] struct {
	own    shard[T, K, R]       // has all the groups, until there are shards
	queue  func(T) error        // set once elements are queued
	queued *keys.ShardQueues[K] // their keys
	// queueBytes is how many bytes of keys may be queued.
	queueBytes int
	listed     *keys.ShardQueues[K] // the keys of own, once they are wanted by shard

	// These are for groups that are inside others.
	owners  []int32              // of the keys in queued
	unowned *keys.ShardQueues[K] // the keys that the outer groups have had queued

	recipe *recipe[T, K, R]
	env    reducers.Env
	shards []shard[T, K, R] // only the total of a fold has them
	order  []uint8          // the shard of each group, in order of first appearance
}

// A shard is some of the groups.
type shard[T any, K comparable, R any] struct {
	keys    keys.Table[K]
	states  reducers.Stoppable[T, R]
	step    func(T) error
	slot    int      // that step goes to
	members *members // nil unless the groups are inside others

	rows, from, into []int32
	began            []int32 // the positions in the last queues of the keys that began a group
	prepare          []func()
}

// A part queues the keys of all its elements, if they fit in the first of these, and leaves them to the total.
// Anything else looks them up itself, in batches that stay in the cache.
const (
	partQueueBytes = 8 << 20
	queueBytes     = 16 << 10
)

func newGroups[T any, K comparable, R any](r *recipe[T, K, R], env reducers.Env, at *int) *Groups[T, K, R] {
	g := &Groups[T, K, R]{recipe: r, env: env, queueBytes: queueBytes}
	// The inner reducer has no Fold, so that only the outermost groups get shards.
	g.own.start(r, reducers.Env{Scope: env.Scope, Part: env.Part, Prepare: env.Prepare})
	if env.InGroup {
		g.own.members, g.own.keys.Owner = new(members), at
	} else if env.Part != nil {
		g.queueBytes = partQueueBytes
	}
	if env.Part != nil {
		env.Part.OnEnd(g.endPart)
	}
	return g
}

func (s *shard[T, K, R]) start(r *recipe[T, K, R], env reducers.Env) {
	s.keys.Kind, env.InGroup = r.kind, true
	s.states = reducers.NewStoppable(r.each, env, &s.slot)
	s.step = s.states.Consumer().Step
}

func (g *Groups[T, K, R]) newQueues(sharded bool) *keys.ShardQueues[K] {
	queues, ok := g.recipe.spares.Get().(*keys.ShardQueues[K])
	if !ok {
		queues = new(keys.ShardQueues[K])
	}
	queues.Reset(g.recipe.kind, sharded)
	return queues
}

func (g *Groups[T, K, R]) release(queues *keys.ShardQueues[K]) {
	if queues != nil {
		g.recipe.spares.Put(queues)
	}
}

// added starts the group whose key is the newest.
func (g *Groups[T, K, R]) added() error {
	many := ManyKeys
	if g.own.members != nil {
		if g.own.members.add(int32(*g.own.keys.Owner)); g.own.keys.Len() == ManyKeys {
			g.awaitCore()
		}
		many *= 16 // since their queue costs more
	}
	if g.own.keys.Len() >= many && g.recipe.each.Traits.Batchable && g.unowned == nil {
		g.queued, g.queue = g.newQueues(g.queueBytes == partQueueBytes), g.own.states.Queue().Step
	}
	return g.own.states.Add()
}

// drain steps the groups with what is queued. A Batchable reducer cannot fail in that.
func (g *Groups[T, K, R]) drain() {
	q := g.queued
	if q == nil || q.Len() == 0 {
		return
	}
	if q.Count() > 1 {
		g.beginInOrder(q)
	}
	for shard := range q.Count() {
		_ = g.own.absorb(&g.own, q.Queue(shard), g.owners, shard, true)
	}
	q.Reset(g.recipe.kind, false)
	g.owners = g.owners[:0]
	g.queue, g.queueBytes = g.own.states.Queue().Step, queueBytes
}

// beginInOrder starts the groups of keys that were sorted into queues, in the order in which they came.
func (g *Groups[T, K, R]) beginInOrder(queues *keys.ShardQueues[K]) {
	shardAt := make([]uint8, queues.Len())
	for i := range queues.Count() {
		for row := range queues.Queue(i).Len() {
			shardAt[queues.Queue(i).Position(row)] = uint8(i)
		}
	}
	var next [keys.Shards]int32
	for _, i := range shardAt {
		known := g.own.keys.Len()
		if g.own.into = g.own.keys.NumberAll(queues.Queue(int(i)), next[i:i+1], g.own.into[:0]); g.own.keys.Len() > known {
			_ = g.own.states.Add()
		}
		next[i]++
	}
}

// list returns the keys of the groups.
func (g *Groups[T, K, R]) list(sharded bool) *keys.ShardQueues[K] {
	all := g.newQueues(sharded)
	g.own.keys.Each(func(key K) { all.Add(key) })
	return all
}

// endPart lists the keys of a part on its worker, to spare the caller. A huge part may be the only one, so that is left until it is merged.
func (g *Groups[T, K, R]) endPart() error {
	if n := g.own.keys.Len(); g.own.members != nil {
		g.drain()
	} else if n >= ManyKeys {
		if g.queued != nil && g.queued.Count() == 1 {
			g.drain()
		}
		if n <= 1<<20 {
			g.listed = g.list(true)
		}
	}
	return nil
}

// absorb looks up a batch of keys, which are those of some groups of right, or else of the elements that it has queued in a
// shard. If s has members, each key has one of owners.
func (s *shard[T, K, R]) absorb(right *shard[T, K, R], batch *keys.Batch[K], owners []int32, shard int, queued bool) error {
	next := int32(s.keys.Len())
	if s.members != nil {
		batch.SetOwners(s.keys.Kind, owners)
	}
	s.rows = keys.AllRows(s.rows, batch.Len())
	s.into, s.began, s.from = s.keys.NumberAll(batch, s.rows, s.into[:0]), s.began[:0], s.from[:0]
	for row := 0; int(next) < s.keys.Len(); row++ {
		if s.into[row] == next {
			if s.members != nil {
				s.members.add(owners[row])
			} else {
				s.began = append(s.began, batch.Position(row))
			}
			if next++; queued {
				_ = s.states.Add() // a Batchable reducer cannot fail
			}
		}
	}
	for row := 0; row < batch.Len() && !queued; row++ {
		s.from = append(s.from, batch.Position(row))
	}
	return s.states.Absorb(&right.states, reducers.Targets{From: s.from, Into: s.into, Queued: queued, Shard: shard})
}

// absorb adds the groups of right, whose elements came later.
func (g *Groups[T, K, R]) absorb(right *Groups[T, K, R]) error {
	if g.env.Fold != nil && (g.shards != nil || max(g.own.keys.Len(), right.own.keys.Len()) >= ManyKeys) {
		return g.absorbInShards(right)
	}
	g.drain()
	right.drain()
	later := right.list(false)
	defer g.release(later)
	return g.own.absorb(&right.own, later.Queue(0), nil, 0, false)
}

// readAndCombine reads the states of stored groups, some of which have equal keys, into the slots with the given numbers.
func (g *Groups[T, K, R]) readAndCombine(c reducers.StateCodec, numbers []int32) {
	var stored shard[T, K, R]
	stored.start(g.recipe, g.env)
	defer func() { _ = stored.states.Close(new(reducers.Resources)) }() // no stage has been bound, so nothing can fail
	stored.states.Serialize(c, keys.AllRows(nil, len(numbers)))
	// One at a time, so that a group which has stopped ignores the later ones.
	for i := 0; i < len(numbers) && c.Check(true); i++ {
		c.Fail(g.own.states.Absorb(&stored.states, reducers.Targets{From: []int32{int32(i)}, Into: numbers[i : i+1]}))
	}
}

func (g *Groups[T, K, R]) close(held *reducers.Resources) error {
	g.release(g.queued)
	g.release(g.listed)
	g.release(g.unowned)
	return errs.CloseAll(1+len(g.shards), func(i int) error {
		if i == 0 {
			return g.own.states.Close(held)
		}
		return g.shards[i-1].states.Close(held)
	})
}
