package groups

import (
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/keyed/keys"
	"github.com/transduce/transduce/internal/value/mem"
)

// Groups that are inside other groups have a slot for each outer key, which is called the owner of its groups. All owners
// share one table, so an outer key costs a few bytes, and not a table and a reducer of its own.

// members lists the groups of each owner, in order of first appearance.
type members struct {
	owners []memberList
	next   []int32 // by group
}

type memberList struct{ first, last, count int32 }

func (m *members) addOwner() { m.owners = append(mem.Grow(m.owners), memberList{}) }

// add gives the newest group to an owner.
func (m *members) add(owner int32) {
	list, group := &m.owners[owner], int32(len(m.next))
	if m.next = append(mem.Grow(m.next), 0); list.count == 0 {
		list.first = group
	} else {
		m.next[list.last] = group
	}
	list.last, list.count = group, list.count+1
}

// appendTo appends the groups of an owner.
func (m *members) appendTo(groups []int32, owner int32) []int32 {
	list := m.owners[owner]
	for group := list.first; list.count > 0; list.count-- {
		groups, group = append(groups, group), m.next[group]
	}
	return groups
}

// Queue keeps each key in the shard of its outer key, until a Merge says which owner that is.
func (s *states[T, K, R, S]) Queue() stages.Consumer[T] {
	g, key := s.Groups, s.recipe.key
	g.awaitCore()
	g.drain()
	g.release(g.unowned)
	g.queue, g.unowned = nil, g.newQueues(true) // since the inner reducer has one queue, which now serves the outer groups
	queue := g.own.states.Queue().Step
	return stages.Consumer[T]{Step: func(v T) error {
		g.own.slot = *s.at
		g.unowned.Queue(*s.at).Add(key(v))
		return queue(v)
	}}
}

// awaitCore holds back a part that is about to grow large, so that the memory of a fold does not grow with its workers.
func (g *Groups[T, K, R]) awaitCore() {
	if part := g.env.Part; part != nil && part.AwaitCore != nil {
		part.AwaitCore()
	}
}

// absorbNested is the Merge of groups that have owners.
func (g *Groups[T, K, R]) absorbNested(right *Groups[T, K, R], targets reducers.Targets) error {
	if targets.Queued {
		return g.own.absorb(&right.own, right.unowned.Queue(targets.Shard), targets.Into, targets.Shard, true)
	}
	g.drain()
	right.drain() // which a part has done as it ended, since several shards may absorb it at once
	later := g.newQueues(false)
	defer g.release(later)
	var groups, owners []int32
	for i, owner := range targets.Into {
		if int(owner) == len(g.own.members.owners) {
			g.own.members.addOwner()
		}
		groups = right.own.members.appendTo(groups[:0], targets.From[i])
		for _, group := range groups {
			var key K
			right.own.keys.Key(int(group), &key)
			later.Queue(0).AddAt(key, group)
			owners = append(owners, owner)
		}
	}
	return g.own.absorb(&right.own, later.Queue(0), owners, 0, false)
}

// numbers returns the groups of a slot, which has no shards.
func (g *Groups[T, K, R]) numbers(slot int32) []int32 {
	if g.own.members == nil {
		return keys.AllRows(nil, g.own.keys.Len())
	}
	return g.own.members.appendTo(nil, slot)
}
