package rf_test

import (
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/xf"
)

func TestAccumulator(t *testing.T) {
	first := rf.First[int]()
	empty, stopped, later := first.Start(), first.Start(), first.Start()
	testkit.Is(t, stopped.Step(1), rf.ErrStop)
	testkit.Is(t, stopped.Step(2), rf.ErrStop)
	testkit.Is(t, later.Step(3), rf.ErrStop)
	testkit.Is(t, empty.Merge(stopped), rf.ErrStop)
	testkit.Is(t, empty.Merge(later), rf.ErrStop)
	testkit.Equal(t, testkit.Must(empty.Result()), 1)
	testkit.NoError(t, empty.Close())
	testkit.Says(t, testkit.Err(empty.Result()), "has ended")
	testkit.Says(t, first.Start().Merge(later), "has ended")

	serial := rf.New(zero, add)
	testkit.Is(t, serial.Start().Merge(serial.Start()), xf.ErrNotParallel, "rf.New")
}
