package reducers

import (
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/value/mem"
)

func (s *basicStates[T, S, R]) Queue() stages.Consumer[T] {
	if s.basic.Counts {
		return stages.Consumer[T]{Step: func(T) error { return nil }}
	}
	if s.queued == nil {
		if s.queued, _ = s.basic.queues.Get().(*[][]T); s.queued == nil {
			s.queued = new([][]T)
		}
	}
	for i, queue := range *s.queued {
		clear(queue)
		(*s.queued)[i] = queue[:0]
	}
	queues, at := s.queued, s.slots.at
	return stages.Consumer[T]{Step: func(v T) error {
		for len(*queues) <= *at {
			*queues = append(*queues, nil)
		}
		queue := &(*queues)[*at]
		*queue = append(*queue, v)
		return nil
	}}
}

// stepQueued steps the slots of targets with what right has queued. It first touches the states, in a loop so short
// that many are fetched from memory together.
func (s *basicStates[T, S, R]) stepQueued(right *basicStates[T, S, R], targets Targets) {
	var v T
	var values []T
	if right.queued != nil && len(targets.Into) > 0 {
		values = (*right.queued)[targets.Shard]
	}
	s.touched += mem.Touch(s.slots.all, targets.Into)
	for i, slot := range targets.Into {
		if *s.slots.at = int(slot); values != nil {
			v = values[i]
		}
		_ = s.step(v) // which cannot fail
	}
}
