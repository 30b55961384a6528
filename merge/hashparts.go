package merge

import (
	"io"
	"iter"
	"reflect"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/pool"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/keyed/keys"
)

// split reads right, once for all parts, and only then splits left.
func (j *hashJoin[A, B, K]) split(req sources.Request) (iter.Seq[sources.Part[Pair[A, B]]], error) {
	if req.Standalone {
		if j.kind.keepsRight() { // a part that stands alone cannot know what the others have matched
			return sources.OnePart(j.push), nil
		}
		return j.loadAndSplit(req)
	}
	return sources.PartsOrFailure(func() (iter.Seq[sources.Part[Pair[A, B]]], error) { return j.loadAndSplit(req) }), nil
}

func (j *hashJoin[A, B, K]) loadAndSplit(req sources.Request) (iter.Seq[sources.Part[Pair[A, B]]], error) {
	p, err := j.load(req.Scope, req.Workers)
	if err != nil {
		return nil, err
	}
	if j.kind.keepsRight() {
		if req.MaxParts == 1 {
			return sources.OnePart(p.pushAll), nil
		} else if req.MaxParts > 1 {
			req.MaxParts-- // for the rows with no match
		}
	}
	left, err := sources.PartsOf(j.left, req)
	if j.kind.keepsRight() {
		return p.partsThenUnmatched(left), err
	}
	return func(yield func(sources.Part[Pair[A, B]]) bool) {
		left(func(part sources.Part[A]) bool { return yield(p.part(part, nil, !req.Standalone)) })
	}, err
}

// part returns the pairs of one part of left. Only a fold may read ahead.
func (p *probing[A, B, K]) part(left sources.Part[A], seen *matches, inFold bool) sources.Part[Pair[A, B]] {
	probe := p.probe
	if inFold && !left.MayWait && p.canHoldLeft && p.rows.GainsFromBatches() {
		probe = p.probeInBatches
	}
	return sources.Part[Pair[A, B]]{Push: probe(left.Push, seen), Dropped: left.Dropped, MayWait: left.MayWait}
}

// partsThenUnmatched returns the parts of a Right or a Full join under a fold. A call of Dropped tells it
// that all earlier parts have ended, and every part of left but the first has one, as left is a Concat.
func (p *probing[A, B, K]) partsThenUnmatched(left iter.Seq[sources.Part[A]]) iter.Seq[sources.Part[Pair[A, B]]] {
	return func(yield func(sources.Part[Pair[A, B]]) bool) {
		first := p.matched.certain()
		latest := first // of the parts that are known to count
		hasParts := false
		for part := range left {
			hasParts = true
			seen := first
			if dropped := part.Dropped; dropped != nil {
				seen = &matches{set: p.matched}
				part.Dropped = func() bool {
					if dropped() {
						return true
					}
					latest.commit()
					latest = seen
					seen.counts.Store(true)
					return false
				}
			}
			if !yield(p.part(part, seen, true)) {
				return
			}
		}
		if !hasParts { // the first part of a source must not depend on its Dropped
			yield(sources.Part[Pair[A, B]]{Push: p.pushUnmatched})
			return
		}
		leftEnded := make(chan struct{})
		yield(sources.Part[Pair[A, B]]{
			Dropped: func() bool {
				latest.commit()
				close(leftEnded)
				return false
			},
			Push: func(scope *cancel.Scope, in stages.Consumer[Pair[A, B]]) error {
				ctx, release := scope.Context()
				defer release()
				select {
				case <-leftEnded:
					return p.pushUnmatched(scope, in)
				case <-ctx.Done():
					return scope.CauseOf(ctx.Err())
				}
			},
		})
	}
}

// batchSize is how many elements of left are looked up together.
const batchSize = 64

// probeInBatches is probe, but faster if right is not in the fastest cache. However left ends, the elements
// before that are paired first, and a stop or a failure that they cause wins.
func (p *probing[A, B, K]) probeInBatches(left sources.Pusher[A], seen *matches) sources.Pusher[Pair[A, B]] {
	return func(scope *cancel.Scope, in stages.Consumer[Pair[A, B]]) error {
		held, lookups := make([]A, 0, batchSize), make([]keys.Lookup[K], batchSize)
		flush := func() (err error) {
			batch := held
			held = held[:0]
			p.rows.FindAll(lookups[:len(batch)])
			for i := 0; i < len(batch) && err == nil; i++ {
				if !scope.Quiet() {
					err = scope.Check()
				}
				if err == nil {
					err = p.emit(scope, in.Step, &batch[i], lookups[i].First, seen)
				}
			}
			return err
		}
		outcome := pool.Call(func() error {
			return pushWithNoLine(scope, left, func(a A) error {
				key := p.leftKey(a)
				lookups[len(held)] = keys.Lookup[K]{Key: key, Hash: p.rows.Hash(key)}
				if held = append(held, a); len(held) < batchSize {
					return nil
				}
				return flush()
			})
		})
		if err := flush(); err != nil {
			return err
		}
		return outcome.Get()
	}
}

// isSelfContained reports whether a value of type t refers to nothing that its source could reuse or close.
func isSelfContained(t reflect.Type) bool {
	switch kind := t.Kind(); {
	case t.Implements(reflect.TypeFor[io.Closer]()): // such as a descriptor from xf.WithOpen
		return false
	case kind == reflect.Array:
		return isSelfContained(t.Elem())
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if !isSelfContained(field.Type) {
				return false
			}
		}
		return true
	default:
		return kind <= reflect.Complex128 || kind == reflect.String
	}
}
