package xfbeam

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// ParDo declares t as a transform from a PCollection of A to one of B. It panics if t has state, since a
// runner gives each worker only some of the elements, in any order. A failure or a stop in t fails the
// pipeline.
//
// The elements pass through Beam's own coder. The func that ParDo returns panics if that would drop a part of
// A or B, such as a private field. A table.Row has only those, so decode it first. An output that Beam would change, such
// as a string that is not UTF-8, fails the pipeline.
func ParDo[A, B any](name string, t xf.Transducer[A, B]) func(beam.Scope, beam.PCollection) beam.PCollection {
	const fn = "xfbeam.ParDo"
	if _, err := xf.Fold(context.Background(), source.Of[A](), t, rf.Count[B]()); err != nil {
		panic(fmt.Sprintf("%s: %s: %v", fn, name, err))
	}
	in, out := reflect.TypeFor[A](), reflect.TypeFor[B]()
	declare(fn, name, stageStarter(func(emit func(beam.Y)) *stageRun {
		check := checkerOf[B]()
		run := xf.Start(t, func(v B) error {
			if err := check(v); err != nil {
				return fmt.Errorf("%s: %s: %w", fn, name, err)
			}
			emit(v)
			return nil
		})
		return &stageRun{func(v beam.X) error { return refuseStop(run.Step(v.(A))) }, run.Finish}
	}), in, out)
	return func(s beam.Scope, col beam.PCollection) beam.PCollection {
		if col.Type().Type() != in {
			panic(fmt.Sprintf("%s: %s takes elements of type %v, and the PCollection has %v", fn, name, in, col.Type()))
		} else if err := cmp.Or(checkType(in), checkType(out)); err != nil {
			panic(fmt.Sprintf("%s: %s: %v", fn, name, err))
		}
		sendFlags()
		return beam.ParDo(s.Scope(name), &stageFn{Name: name}, col, beam.TypeDefinition{Var: beam.YType, T: out})
	}
}

// A stageStarter begins a run of the stage of a ParDo.
type stageStarter func(emit func(beam.Y)) *stageRun

type stageRun struct {
	step   func(beam.X) error
	finish func() error
}

var errStopped = errors.New("a stage returned rf.ErrStop, which cannot stop other workers; drop the elements with xf.Filter")

func refuseStop(err error) error {
	if err == rf.ErrStop {
		return errStopped
	}
	return err
}
