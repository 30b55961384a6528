package model_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// A pipeline is one drawn case.
type pipeline struct {
	input   input
	stage   stage
	reducer reducer
	// If cancels is set, the driver's context is cancelled when the input gives
	// the value cancelAt.
	cancels  bool
	cancelAt int
	// These are for Fold. With 0 parts the source chooses.
	parts, workers int
}

func (p pipeline) String() string {
	text := fmt.Sprintf("source:  %s\nstages:  %s\nreducer: %s\nfold:    %d parts, %d workers",
		p.input.name, p.stage.name, p.reducer.name, p.parts, p.workers)
	if p.cancels {
		text += fmt.Sprintf("\ncancel:  at %d", p.cancelAt)
	}
	return text
}

func (p pipeline) model(c *choices) verdict {
	in := p.input.model(c)
	if p.cancels {
		in = cancelledAt(in, p.cancelAt)
	}
	return p.reducer.reduce(p.stage.model(scope{choices: c}, in))
}

func (p pipeline) source(w *world) (context.Context, ints) {
	if !p.cancels {
		return context.Background(), p.input.build(w)
	}
	ctx, tap := w.cancelAt(p.cancelAt)
	return ctx, source.Through(p.input.build(w), xf.Tap(tap))
}

func (p pipeline) push(w *world) (string, error) {
	ctx, src := p.source(w)
	if !p.cancels {
		return xf.Transduce(src, p.stage.push(w), p.reducer.build(w))
	}
	return xf.TransduceContext(ctx, src, p.stage.push(w), p.reducer.build(w))
}

// pull reads a cursor, and steps the reducer by hand.
func (p pipeline) pull(w *world) (text string, err error) {
	ctx, src := p.source(w)
	if p.cancels {
		src = source.WithContext(ctx, src)
	}
	if p.stage.pull != nil {
		src = source.Through(src, p.stage.pull(w))
	} else {
		src = source.FromPush(xf.Eduction(src, p.stage.push(w)))
	}
	acc := p.reducer.build(w).Start()
	defer func() { err = errors.Join(err, acc.Close()) }()
	if err := feed(src.Pull(), acc); err != nil {
		return "", err
	}
	return acc.Result()
}

// feed steps acc until that or the cursor ends, and returns any failure.
func feed(c source.Cursor[int], acc *rf.Accumulator[int, string]) error {
	for {
		v, ok, err := c.Next()
		if !ok {
			return err // The cursor has released everything with no Close.
		}
		if more, err := step(c, acc, v); !more {
			return err
		}
	}
}

// step gives v to acc, and closes the cursor unless acc wants more.
func step(c source.Cursor[int], acc *rf.Accumulator[int, string], v int) (more bool, err error) {
	defer func() {
		if !more {
			err = errors.Join(err, c.Close())
		}
	}()
	if err = acc.Step(v); err == rf.ErrStop {
		return false, nil
	}
	return err == nil, err
}

func (p pipeline) fold(w *world) (string, error) {
	ctx, src := p.source(w)
	opts := []xf.FoldOption{xf.Workers(p.workers)}
	if p.parts > 0 {
		opts = append(opts, xf.Parts(p.parts))
	}
	return xf.Fold(ctx, src, p.stage.push(w), p.reducer.build(w), opts...)
}
