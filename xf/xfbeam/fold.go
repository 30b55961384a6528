package xfbeam

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// A Job is a fold over many files, with a result of type R. Make one with [Fold].
type Job[R any] struct {
	name   string
	check  func() error
	result func(partial) (R, error)
}

// Fold declares the job that passes what read finds in each file through t into r. A worker
// folds a whole file and ships only the bytes of its accumulator. Those are merged in order of
// file name, so the result is that of xf.Fold over source.Files, up to float rounding.
//
// The whole state of r must fit in one worker's memory, and in a Beam element, which has at
// most 2 GiB. For more, use [FoldByKey].
func Fold[A, B, R any](name string, read func(source.Input) source.Source[A], t xf.Transducer[A, B], r rf.Reducer[B, R]) *Job[R] {
	const fn = "xfbeam.Fold"
	if read == nil {
		panic(fn + ": nil func")
	}
	whole := xf.Before(t, r)
	declare[folder](fn, name, folding[A, B, R]{reading[A, B]{read, t}, r})
	return &Job[R]{
		name:   name,
		check:  func() error { return storable(whole) },
		result: func(last partial) (R, error) { return resultOf(r, []partial{last}) },
	}
}

// Run runs the job on the named runner, whose package you must import, over the files that match
// glob. The result comes back through a file in tempDir, which workers must be able to write, and
// which Run removes. Call beam.Init first.
//
// Before it reads anything, Run fails if t has state, if r cannot combine, or if the state of r cannot be
// carried exactly, as rf.Accumulator.MarshalBinary describes. A failure in a file is a *source.Error
// with its name and line, and is the first in order of name. Its cause has only the text of the
// original, so errors.Is does not find that. If ctx ends, Run returns, but the runner may go on.
func (j *Job[R]) Run(ctx context.Context, runner, glob, tempDir string) (result R, err error) {
	const fn = "xfbeam.Job.Run"
	if !beam.Initialized() || tempDir == "" {
		panic(fn + ": call beam.Init first, and name a tempDir")
	}
	if err := j.check(); err != nil {
		return result, fmt.Errorf("%s: %s: %w", fn, j.name, err)
	}
	files, err := list(ctx, glob)
	if err != nil {
		return result, err
	}
	path := strings.TrimSuffix(tempDir, "/") + "/transduce-" + rand.Text()
	last, err := receive(ctx, path, func() error {
		_, err := beam.Run(ctx, runner, j.pipeline(files, path))
		return err
	})
	if err == nil && last.Files != len(files) {
		err = fmt.Errorf("the runner gave the results of %d files, and there are %d", last.Files, len(files))
	}
	if err != nil {
		return result, fmt.Errorf("%s: %s: %w", fn, j.name, errors.Join(ctx.Err(), err))
	}
	return j.result(last)
}

// fanIn is how many partials are merged at once, and so held in one worker's memory.
const fanIn = 16

func (j *Job[R]) pipeline(files []file, path string) *beam.Pipeline {
	p, root := beam.NewPipelineWithRoot()
	sendFlags()
	s := root.Scope(j.name)
	partials := beam.ParDo(s, &foldFileFn{j.name}, spread(s, files))
	for left := len(files); left > 1; left = (left + fanIn - 1) / fanIn {
		partials = beam.ParDo(s, &mergeFn{j.name}, beam.GroupByKey(s, partials))
	}
	beam.ParDo0(s, &sendFn{[]byte(path)}, partials)
	return p
}

// receive calls run, and returns the partial that a worker has written to path.
func receive(ctx context.Context, path string, run func() error) (last partial, err error) {
	err = withSystem(ctx, path, func(system filesystem.Interface) (err error) {
		if err := filesystem.Write(ctx, system, path, nil); err != nil {
			return fmt.Errorf("tempDir cannot be written: %w", err)
		}
		if remover, ok := system.(filesystem.Remover); ok {
			defer func() { _ = remover.Remove(context.WithoutCancel(ctx), path) }() // a file left over is no reason to lose the result
		}
		if err := run(); err != nil {
			return err
		}
		data, err := filesystem.Read(ctx, system, path)
		if err != nil {
			return err
		} else if len(data) == 0 {
			return fmt.Errorf("no result came back through %s; tempDir must be a place that the workers share with this machine, and --async must be off", path)
		}
		return json.Unmarshal(data, &last)
	})
	return last, err
}

// A folder is the part of a job that workers run.
type folder interface {
	fold(ctx context.Context, f file) (partial, error)
	merge(parts []partial) (partial, error)
}

type folding[A, B, R any] struct {
	files   reading[A, B]
	reducer rf.Reducer[B, R]
}

func (f folding[A, B, R]) fold(ctx context.Context, in file) (p partial, err error) {
	acc := f.reducer.Start()
	defer func() { _ = acc.Close() }() // for a panic
	if p.Stopped, err = f.files.push(ctx, in, acc.Step); err == nil {
		p.State, err = acc.MarshalBinary()
	}
	if err = errors.Join(err, acc.Close()); err != nil {
		p = partial{Failure: failureOf(err)}
	}
	p.Files = 1
	return p, ctx.Err() // a cancellation is the runner's doing, and no failure of the file
}

func (f folding[A, B, R]) merge(parts []partial) (p partial, err error) {
	total := f.reducer.Start()
	defer func() { err = errors.Join(err, total.Close()) }()
	if p, err = mergeInto(total, f.reducer, parts); err == nil {
		p.State, err = total.MarshalBinary()
	}
	for _, part := range parts {
		p.Files += part.Files
	}
	return p, err
}
