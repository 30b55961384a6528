package xfbeam

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// FoldByKey declares the transform that passes what read finds in each file through t, and runs r
// once for each key, as rf.GroupBy does. The func that it returns adds that to a pipeline, for the
// files that match glob, and gives a PCollection of pairs of K and R. It fails as [Job.Run] does
// before reading.
//
// Workers ship accumulators and not elements, and hold those of at most 50,000 keys for each file. They are
// merged in input order, so rf.First and rf.Collect give what they would locally. A failure, or a stop in
// t, fails the pipeline, with the file and the line in its text. So does a string key that is not UTF-8,
// which Beam cannot carry.
//
// The state of r is carried whole, but R passes through Beam's own coder. The func fails if that would drop a part
// of R, such as a private field, and Beam refuses a map that is not in a struct. Use rf.Finish to make either a struct with
// exported fields. A result that Beam would change, such as a string that is not UTF-8, fails the pipeline.
func FoldByKey[A, B any, K string | int | int64, R any](name string, read func(source.Input) source.Source[A],
	t xf.Transducer[A, B], key func(B) K, r rf.Reducer[B, R],
) func(ctx context.Context, s beam.Scope, glob string) (beam.PCollection, error) {
	const fn = "xfbeam.FoldByKey"
	if read == nil || key == nil {
		panic(fn + ": nil func")
	}
	whole := xf.Before(t, r)
	declare[keyFolder](fn, name, keyFolding[A, B, K, R]{reading[A, B]{read, t}, key, r, sync.OnceValue(checkerOf[R])}, reflect.TypeFor[R]())
	return func(ctx context.Context, s beam.Scope, glob string) (beam.PCollection, error) {
		if err := cmp.Or(storable(whole), checkType(reflect.TypeFor[R]())); err != nil {
			return beam.PCollection{}, fmt.Errorf("%s: %s: %w", fn, name, err)
		}
		files, err := list(ctx, glob)
		if err != nil {
			return beam.PCollection{}, err
		}
		sendFlags()
		s = s.Scope(name)
		partials := beam.ParDo(s, &foldKeysFn{name}, spread(s, files), beam.TypeDefinition{Var: beam.XType, T: reflect.TypeFor[K]()})
		return beam.ParDo(s, &finishKeyFn{Name: name}, beam.GroupByKey(s, partials), beam.TypeDefinition{Var: beam.YType, T: reflect.TypeFor[R]()}), nil
	}
}

// A keyFolder is the part of a FoldByKey that workers run.
type keyFolder interface {
	fold(ctx context.Context, f file, emit func(key beam.X, p partial)) error
	result(key beam.X, parts []partial) (beam.Y, error)
}

type keyFolding[A, B any, K comparable, R any] struct {
	files   reading[A, B]
	key     func(B) K
	reducer rf.Reducer[B, R]
	checker func() func(R) error // which waits for the init funcs that register coders
}

// maxKeys is how many accumulators a worker fills before it ships them.
const maxKeys = 50_000

func (f keyFolding[A, B, K, R]) fold(ctx context.Context, in file, emit func(beam.X, partial)) error {
	held, piece := map[K]*rf.Accumulator[B, R]{}, 0
	defer func() {
		for _, acc := range held {
			_ = acc.Close() // these are left only after a failure
		}
	}()
	ship := func() error {
		for key, acc := range held {
			state, err := acc.MarshalBinary()
			if err = errors.Join(err, acc.Close()); err != nil {
				return fmt.Errorf("key %v: %w", key, err)
			}
			emit(key, partial{Number: in.Number, Piece: piece, State: state})
		}
		clear(held)
		piece++
		return nil
	}
	stopped, err := f.files.push(ctx, in, func(v B) error {
		key := f.key(v)
		acc := held[key]
		if acc == nil {
			if err := checkKey(key); err != nil {
				return err
			}
			if len(held) == maxKeys {
				if err := ship(); err != nil {
					return err
				}
			}
			acc = f.reducer.Start()
			held[key] = acc
		}
		return ignoreStop(acc.Step(v))
	})
	if err != nil {
		return err
	} else if stopped {
		return &source.Error{Name: string(in.Path), Err: errStopped}
	}
	return ship()
}

func (f keyFolding[A, B, K, R]) result(key beam.X, parts []partial) (beam.Y, error) {
	result, err := resultOf(f.reducer, parts)
	if err == nil {
		err = f.checker()(result)
	}
	if err != nil {
		return nil, fmt.Errorf("key %v: %w", key, err)
	}
	return result, nil
}
