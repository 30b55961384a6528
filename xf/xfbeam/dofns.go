package xfbeam

import (
	"context"
	"encoding/json"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
)

// These are what Beam calls. Each holds only the name of a declaration, and none is generic, so that
// they can be registered once. beam.X and beam.Y stand for the types of the user's elements.

func init() {
	beam.RegisterType(reflect.TypeFor[file]())
	beam.RegisterType(reflect.TypeFor[partial]())
	// The generic register.DoFn functions would spare a reflective call, but add a minute to every cold build.
	for _, fn := range []any{&foldFileFn{}, &mergeFn{}, &sendFn{}, &foldKeysFn{}, &finishKeyFn{}, &stageFn{}} {
		beam.RegisterDoFn(fn)
	}
	register.Iter1[partial]()
	register.Emitter2[beam.X, partial]()
	register.Emitter1[beam.Y]()
}

// foldFileFn gives the partial of a file, under the number of the merge that it goes to.
type foldFileFn struct{ Name string }

func (fn *foldFileFn) ProcessElement(ctx context.Context, f file) (_ int, p partial, err error) {
	defer escapeFailure(&err)
	job, err := find[folder](fn.Name)
	if err == nil {
		p, err = job.fold(ctx, f)
	}
	p.Number = f.Number
	return f.Number / fanIn, p, err
}

// mergeFn is one merge in the tree. Its result is keyed as that of foldFileFn is.
type mergeFn struct{ Name string }

func (fn *mergeFn) ProcessElement(number int, parts func(*partial) bool) (_ int, p partial, err error) {
	defer escapeFailure(&err)
	job, err := find[folder](fn.Name)
	if err == nil {
		p, err = job.merge(inOrder(parts))
	}
	p.Number = number
	return number / fanIn, p, err
}

// sendFn writes the last partial where Job.Run reads it.
type sendFn struct{ Path []byte }

func (fn *sendFn) ProcessElement(ctx context.Context, _ int, last partial) (err error) {
	defer escapeFailure(&err)
	data, err := json.Marshal(last)
	if err != nil {
		return err
	}
	path := string(fn.Path)
	return withSystem(ctx, path, func(system filesystem.Interface) error { return filesystem.Write(ctx, system, path, data) })
}

// foldKeysFn gives the partials of the keys in a file.
type foldKeysFn struct{ Name string }

func (fn *foldKeysFn) ProcessElement(ctx context.Context, f file, emit func(beam.X, partial)) (err error) {
	defer escapeFailure(&err)
	job, err := find[keyFolder](fn.Name)
	if err != nil {
		return err
	}
	return job.fold(ctx, f, emit)
}

// finishKeyFn gives the result for a key.
type finishKeyFn struct {
	Name string
	job  keyFolder
}

func (fn *finishKeyFn) Setup() (err error) {
	fn.job, err = find[keyFolder](fn.Name)
	return err
}

func (fn *finishKeyFn) ProcessElement(key beam.X, parts func(*partial) bool) (_ beam.X, _ beam.Y, err error) {
	defer escapeFailure(&err)
	result, err := fn.job.result(key, inOrder(parts))
	return key, result, err
}

// stageFn has one run of a stage for each bundle.
type stageFn struct {
	Name string
	run  *stageRun
	emit func(beam.Y) // that of the current element, which gives the outputs its time and window
}

func (fn *stageFn) ProcessElement(v beam.X, emit func(beam.Y)) (err error) {
	defer escapeFailure(&err)
	if fn.emit = emit; fn.run == nil {
		start, err := find[stageStarter](fn.Name)
		if err != nil {
			return err
		}
		fn.run = start(func(out beam.Y) { fn.emit(out) })
	}
	err = fn.run.step(v)
	if err != nil {
		_ = fn.FinishBundle(nil) // which gives the same failure, and which Beam will not call
	}
	return err
}

func (fn *stageFn) FinishBundle(func(beam.Y)) (err error) {
	defer escapeFailure(&err)
	run := fn.run
	if fn.run = nil; run == nil {
		return nil
	}
	return run.finish()
}

func (fn *stageFn) Teardown() error { return fn.FinishBundle(nil) }
