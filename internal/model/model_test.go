package model_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/samber/lo"
	"pgregory.net/rapid"

	"github.com/transduce/transduce/internal/keyed/groups"
	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/xf"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestAnyPipelineAgreesWithTheModel(t *testing.T) {
	check(t, 12, func(d *drawer) pipeline { return d.pipeline(d.input(d.evenly(4)), anyKind) })
}

// Fold refuses most pipelines of the test above, and few of these.
func TestFoldablePipelineAgreesWithTheModel(t *testing.T) {
	check(t, 12, func(d *drawer) pipeline { return d.pipeline(d.input(d.evenly(4)), expanding) })
}

// Nothing after the Concat can stop or fail here, so every element shows.
func TestStopInsideConcatEndsOnlyThatInput(t *testing.T) {
	check(t, 4, func(d *drawer) pipeline {
		return pipeline{
			input: d.concatWithStop(d.evenly(2)), stage: identity(), reducer: collect(),
			parts: d.evenly(16), workers: 1 + d.evenly(4),
		}
	})
}

func (d *drawer) pipeline(in input, allowed kinds) pipeline {
	return pipeline{
		input: in, stage: d.chain(allowed, 2), reducer: d.reducer(allowed, d.evenly(4)),
		cancels: d.evenly(6) == 5, cancelAt: d.value(),
		parts: d.evenly(9), workers: 1 + d.evenly(4),
	}
}

// check tries so many pipelines for each of rapid's checks, of which there are
// 100 by default. It runs each pipeline in all three ways.
func check(t *testing.T, pipelines int, draw func(*drawer) pipeline) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		for range pipelines {
			d := &drawer{t: t, dir: dir}
			p := draw(d)
			groups.ManyKeys = []int{1, 2, 3, 1000}[d.evenly(4)] // so that groups are queued, and merged in shards
			judge(t, p, "pushed", observe(p.push), false)
			judge(t, p, "pulled", observe(p.pull), false)
			if got := observe(p.fold); !p.stage.stateful && !p.reducer.serial {
				judge(t, p, "folded", got, true)
			} else if !errors.Is(got.err, xf.ErrNotParallel) || got.ledger.Opened() != 0 {
				t.Fatalf("%v\nfolded: got %v with %d opened, want ErrNotParallel with none opened", p, got, got.ledger.Opened())
			}
			if open := testkit.Holding(dir); open != 0 {
				t.Fatalf("%v\ngot %d files left open, want 0", p, open)
			}
		}
	})
}

// An outcome is how a real run ended.
type outcome struct {
	*world
	text     string
	err      error
	panicked bool
}

func observe(run func(*world) (string, error)) outcome {
	got := outcome{world: new(world)}
	if err := testkit.Panic(func() { got.text, got.err = run(got.world) }); err != nil {
		got.err, got.panicked = err, true
	}
	return got
}

func (o outcome) String() string {
	if o.panicked {
		return fmt.Sprintf("a panic with %v", o.err)
	}
	return fmt.Sprintf("(%q, %v)", o.text, o.err)
}

// endsWith reports whether the run ended with the fault, and gave no result.
func (o outcome) endsWith(fault error) bool {
	return errors.Is(o.err, fault) && o.panicked == isPanic(fault) && o.text == ""
}

// endsWithAnyRaised reports whether the run ended with a fault that it reached.
func (o outcome) endsWithAnyRaised() bool {
	for fault := range o.raised.Range {
		if o.endsWith(fault.(error)) {
			return true
		}
	}
	return false
}

// judge fails the test unless the model allows the outcome.
func judge(t *rapid.T, p pipeline, how string, got outcome, folded bool) {
	if open := got.ledger.Count(); open != 0 {
		t.Fatalf("%v\n%s: got %d resources left open after %v, want 0", p, how, open, got)
	}
	// The model gives the latest point at which a cancellation must be seen. A
	// run may see it sooner, for instance when a later part of a fold causes it.
	if got.cancelled.Load() && got.endsWith(context.Canceled) {
		return
	}
	var wanted []string
	for c, more := new(choices), true; more; more = c.next() {
		want := p.model(c)
		switch {
		case want.fault == nil && got.err == nil && got.text == want.text,
			want.fault != nil && got.endsWith(want.fault):
			return
		case folded && want.spared && (got.endsWithAnyRaised() || got.endsWith(merge.ErrUnsorted)):
			return // A later part cannot know that a branch has stopped in an earlier one.
		case want.fault != nil:
			wanted = append(wanted, want.fault.Error())
		default:
			wanted = append(wanted, fmt.Sprintf("%q", want.text))
		}
	}
	t.Fatalf("%v\n%s: got %v, want %s", p, how, got, strings.Join(lo.Uniq(wanted), " or "))
}
