package reducers

import (
	"github.com/transduce/transduce/internal/engine/stages"
)

func (s *leafStates[T, S, R]) Queue() stages.Inlet[T] {
	if s.leaf.Counts {
		return stages.Inlet[T]{Step: func(T) error { return nil }}
	}
	if s.queued == nil {
		if s.queued, _ = s.leaf.queues.Get().(*[][]T); s.queued == nil {
			s.queued = new([][]T)
		}
	}
	for i, tray := range *s.queued {
		clear(tray)
		(*s.queued)[i] = tray[:0]
	}
	trays, at := s.queued, s.slots.at
	return stages.Inlet[T]{Step: func(v T) error {
		for len(*trays) <= *at {
			*trays = append(*trays, nil)
		}
		tray := &(*trays)[*at]
		*tray = append(*tray, v)
		return nil
	}}
}

// stepQueued steps the slots of targets with what right has queued. No step waits for the one before, so
// the states are fetched from memory together.
func (s *leafStates[T, S, R]) stepQueued(right *leafStates[T, S, R], targets Targets) {
	var v T
	var values []T
	if right.queued != nil && len(targets.Into) > 0 {
		values = (*right.queued)[targets.Tray]
	}
	for i, slot := range targets.Into {
		if *s.slots.at = int(slot); values != nil {
			v = values[i]
		}
		_ = s.step(v) // which cannot fail
	}
}
