package xf

import (
	"fmt"
	"math/rand/v2"
	"sort"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/stages"
)

// Measure returns t with the counts and the time of each of its stages recorded in m. It works under every
// driver, [Fold] too, and costs a few nanoseconds for each element and stage. [Trace] says what counts as a stage.
//
// Each call adds t's stages to m, and all runs of the result add to the same figures. The result is of the same
// kind as t, so a [Pullable] stays one.
func Measure[A, B any, S Transducer[A, B]](m *Meter, t S) S {
	arg.Check(m != nil, "xf.Measure", "nil Meter")
	return watch[A, B]("xf.Measure", t, m.add)
}

// A Meter holds the figures that [Measure] records. The zero value is ready to use. Any goroutine may
// read it during a run, when each count may be a few hundred elements behind for each worker. Do not copy it.
type Meter struct {
	mu     sync.Mutex
	stages []*totals
}

// StageStats are the figures of one stage.
type StageStats struct {
	Name    string
	In, Out int64 // how many elements it took and emitted; exact once the run has ended
	// Time is spent in the stage itself, waiting included, and not in those after it. It is estimated from samples,
	// and summed over the workers of a Fold. For Parallel it is how long the caller waited.
	Time time.Duration
}

// Stages returns the figures so far, first stage first.
func (m *Meter) Stages() []StageStats {
	m.mu.Lock()
	defer m.mu.Unlock()
	stats := make([]StageStats, len(m.stages))
	for i, s := range m.stages {
		stats[i] = StageStats{s.name, s.in.Load(), s.out.Load(), time.Duration(max(s.time.Load(), 0))}
	}
	return stats
}

// String returns the figures as an aligned table, with a line for each stage.
func (m *Meter) String() string {
	rows := [][4]string{{"stage", "in", "out", "time"}}
	for _, s := range m.Stages() {
		rows = append(rows, [4]string{s.Name, fmt.Sprint(s.In), fmt.Sprint(s.Out), s.Time.Round(time.Microsecond).String()})
	}
	var widths [4]int
	for _, row := range rows {
		for i, text := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(text))
		}
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = fmt.Sprintf("%-*s  %*s  %*s  %*s", widths[0], row[0], widths[1], row[1], widths[2], row[2], widths[3], row[3])
	}
	return strings.Join(lines, "\n")
}

// totals are what all bindings of a stage have added up.
type totals struct {
	name          string
	in, out, time atomic.Int64
}

// add is the stages.Watcher of m.
func (m *Meter) add(stage string) func(*stages.Hooks) *stages.Probe {
	sum := &totals{name: stage}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stages = append(m.stages, sum)
	return func(r *stages.Hooks) *stages.Probe {
		s := &sampler{sum: sum, bound: time.Now(), clockCost: clockCost(), weight: 1}
		s.Countdown, s.Begin, s.End, s.AroundHook = 1, s.begin, s.end, s.timeHook
		r.OnClose(s.publish) // after the stage's own close
		return &s.Probe
	}
}

// Reading the clock costs more than most stages do, so a sampler times only some sections of a stage's work.
const (
	samplePeriod = 20 * time.Microsecond // on average, unless that would exceed maxMeanGap
	maxMeanGap   = 128                   // sections from one sample to the next
	// A section longer than longSection may be a rare batch, or the scheduler, so it stands for no other. In case more
	// such follow, one section is then timed for each exactShare that it took.
	longSection = 100 * time.Microsecond
	exactShare  = 500 * time.Nanosecond
)

// A sampler is one binding of one stage under Measure.
type sampler struct {
	stages.Probe
	sum       *totals
	bound     time.Time
	clockCost time.Duration
	began     time.Duration // the section being timed, since bound
	weight    int64         // how many sections that stands for
	sections  int64         // so far
	exact     int64         // how many more to time without a gap
	_         [64]byte      // keeps another worker's sampler off this cache line
}

func (s *sampler) begin() { s.Timed, s.began = true, time.Since(s.bound) }

func (s *sampler) end() {
	now := time.Since(s.bound)
	took := now - s.began - s.clockCost
	s.Timed, s.sections = false, s.sections+s.weight
	if took > longSection {
		s.weight, s.exact = 1, int64(took/exactShare)
	}
	s.sum.time.Add(int64(took) * s.weight)
	_ = s.publish()
	if s.exact--; s.exact > 0 {
		s.weight = 1
	} else {
		// The gap is random, so that it does not fall in step with the data. It starts small, for short runs.
		mean := min(s.sections*int64(samplePeriod)/int64(now+1), s.sections/64, maxMeanGap)
		s.weight = 1 + rand.Int64N(2*mean+1)
	}
	s.Countdown = s.weight
}

// timeHook times a flush or a close, whose first section may be most of a stage's work.
func (s *sampler) timeHook(hook func() error) error {
	s.Countdown, s.weight = 1, 1
	s.Enter()
	defer s.Leave()
	return hook()
}

// publish moves the counts to the totals.
func (s *sampler) publish() error {
	s.sum.in.Add(s.In)
	s.sum.out.Add(s.Out)
	s.In, s.Out = 0, 0
	return nil
}

// clockCost returns how long an empty section seems to take.
var clockCost = sync.OnceValue(func() time.Duration {
	start, costs := time.Now(), make([]int, 101)
	for i := range costs {
		began := time.Since(start)
		costs[i] = int(time.Since(start) - began)
	}
	sort.Ints(costs)
	return time.Duration(costs[len(costs)/2])
})
