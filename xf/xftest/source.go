package xftest

import (
	stdcmp "cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/google/go-cmp/cmp"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/public"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

// CheckSource checks that src gives want when pushed, pulled and split, twice
// and interleaved, and that it can be stopped, failed and closed at every
// position.
//
// It catches state shared between runs, a cursor that goes on after its end, and
// an element that is later overwritten. So src must allow many runs, and borrowed
// lines must be copied first.
func CheckSource[T any](src source.Source[T], want []T, opts ...cmp.Option) error {
	arg.Check(src != nil, "xftest.CheckSource", "nil source")
	c := &sourceCheck[T]{newJudge(opts), src, append([]T{}, want...)}
	return firstFailure("source", c.twice, c.interleaved, c.staysEnded, c.cut, c.split)
}

type sourceCheck[T any] struct {
	judge
	src  source.Source[T]
	want []T
}

// pull reads c to its end or to limit elements, and closes it.
func pull[T any](c source.Cursor[T], limit int) *tape[T] {
	out := newTape[T](limit, rf.ErrStop)
	defer errs.CloseInto(&out.err, c.Close)
	for len(out.values) != limit && pullOne(c, out) {
	}
	return out
}

func pullOne[T any](c source.Cursor[T], out *tape[T]) bool {
	v, ok, err := c.Next()
	if out.err = stdcmp.Or(out.err, err); !ok || err != nil {
		return false
	}
	return out.step(v) == nil
}

// whole returns a tape for a whole run, which cuts one that does not end.
func (c *sourceCheck[T]) whole() *tape[T] { return newTape[T](len(c.want)+1, rf.ErrStop) }

func (c *sourceCheck[T]) gives(out *tape[T], problem string) error {
	if errors.Is(out.err, source.ErrConsumed) {
		return fmt.Errorf("it cannot be checked, because that takes many runs; open its input anew for each, as source.Opener does: %w", out.err)
	} else if errs.Failed(out.err) {
		return fmt.Errorf("%s: it fails: %w", problem, out.err)
	}
	return stdcmp.Or(out.unchanged(), same(c.judge, c.want, out.values, problem))
}

const sharedBySource = "state is shared between runs; make it inside the func that is passed to source.New"

func (c *sourceCheck[T]) twice() error {
	for _, problem := range []string{"pushing it gives other elements than are wanted", "a second run differs, so " + sharedBySource} {
		out := c.whole()
		out.err = c.src.Reduce(out.step)
		if err := c.gives(out, problem); err != nil {
			return err
		}
	}
	return c.gives(pull(c.src.Pull(), len(c.want)+1), "pulling it differs from pushing it")
}

func (c *sourceCheck[T]) interleaved() (err error) {
	a, b := c.src.Pull(), c.src.Pull()
	defer errs.CloseInto(&err, a.Close)
	defer errs.CloseInto(&err, b.Close)
	outA, outB := c.whole(), c.whole()
	for range len(c.want) + 1 {
		pullOne(a, outA)
		pullOne(b, outB)
	}
	const problem = "two cursors at once differ from one alone, so " + sharedBySource
	return stdcmp.Or(c.gives(outA, problem), c.gives(outB, problem))
}

// staysEnded reads the cursor itself, where Pull would keep its promises for it.
func (c *sourceCheck[T]) staysEnded() (err error) {
	cursor, err := public.Unwrap("xftest.CheckSource", c.src).Open(nil)
	if err != nil {
		return errs.Failure(err)
	}
	defer errs.CloseInto(&err, cursor.Close)
	for i := range len(c.want) + 3 {
		v, ok, err := cursor.Next()
		if err == rf.ErrStop {
			break
		} else if i >= len(c.want) && (ok || err != nil) {
			return fmt.Errorf("its cursor goes on after its end, with (%v, %v, %v); once Next has returned false, it must keep doing so", v, ok, err)
		}
	}
	return nil
}

func (c *sourceCheck[T]) cut() error {
	for limit := range len(c.want) + 1 {
		cursor := c.src.Pull()
		if err := stdcmp.Or(pull(cursor, limit).err, cursor.Close()); err != nil {
			return fmt.Errorf("closing its cursor after %d elements fails: %w", limit, err)
		}
		if _, ok, _ := cursor.Next(); ok {
			return errors.New("its cursor goes on after Close; Next must then return false")
		}
	}
	for limit := 1; limit <= len(c.want); limit++ {
		for _, cut := range []error{rf.ErrStop, errInjected} {
			out := newTape[T](limit, cut)
			out.err = c.src.Reduce(out.step)
			if err := out.cutShort(c.judge, c.want); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *sourceCheck[T]) split() error {
	for _, n := range []int{0, 1, 2, 3, 7, 2*len(c.want) + 1} {
		split, err := sources.PartsOf(sources.Of[T](rf.Reducible[T](c.src)), sources.UserRequest(n))
		if err != nil {
			return fmt.Errorf("its Split(%d) fails: %w", n, err)
		}
		parts := slices.Collect(split)
		if n > 0 && len(parts) > n {
			return fmt.Errorf("its Split(%d) gives %d parts; give at most as many as are asked for", n, len(parts))
		}
		out := c.whole()
		for i := 0; i < len(parts) && out.err == nil; i++ {
			out.err = parts[i].Push(nil, stages.Consumer[T]{Step: out.step})
		}
		if err := c.gives(out, fmt.Sprintf("the parts of Split(%d) differ from a serial run; they must be consecutive and cover it all", n)); err != nil {
			return err
		}
	}
	return nil
}
