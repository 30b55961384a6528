package bench

import (
	"flag"
	"runtime"
	"runtime/metrics"
	"sync"
	"testing"
	"time"

	"github.com/transduce/transduce/internal/testkit"
)

var megabytes = flag.Int("mb", 20, "size of the generated files, in MB")

// A scale says how much data a workload gets.
type scale struct {
	elements  int
	fileBytes int64
}

func benchScale() scale { return scale{1_000_000, int64(*megabytes) * 1e6} }

// A workload is one job, done in several ways.
type workload struct {
	elements int   // for the time per element; 0 for a file
	bytes    int64 // for MB/s
	impls    []impl
}

// An impl does the whole job, and returns a digest of its answer.
type impl struct {
	name string
	run  func() int
}

func measure(b *testing.B, build func(testing.TB, scale) workload) {
	w := build(b, benchScale())
	for _, impl := range w.impls {
		b.Run("impl="+impl.name, func(b *testing.B) { w.time(b, impl) })
	}
}

func (w workload) time(b *testing.B, impl impl) {
	b.ReportAllocs()
	b.SetBytes(w.bytes)
	for b.Loop() {
		impl.run()
	}
	if w.elements > 0 {
		b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(w.elements), "ns/elem")
	}
}

func TestImplementationsAgree(t *testing.T) {
	for name, build := range map[string]func(testing.TB, scale) workload{
		"Pipeline": pipeline, "FoldRandom": foldRandom, "TwoStages": twoStages, "SetUp": setUp, "Parallel": parallel,
		"Zip": zip, "Sorted": sorted, "Join": join, "FromPush": fromPush,
		"Open": open, "At": at, "Fields": fields,
		"CitySum": citySum, "Quoted": quoted, "Structs": structs, "Lockstep": lockstep,
	} {
		t.Run(name, func(t *testing.T) {
			w := build(t, scale{5000, 300_000})
			want := w.impls[0].run()
			for _, impl := range w.impls {
				if got := impl.run(); got != want || got == 0 {
					t.Errorf("%s gives %d, and %s gives %d", impl.name, got, w.impls[0].name, want)
				}
			}
		})
	}
}

// BenchmarkScale runs our side of each file workload at two sizes, to show that
// time is linear and memory flat.
func BenchmarkScale(b *testing.B) {
	for _, job := range []struct {
		name, impl string
		build      func(testing.TB, scale) workload
	}{
		{"Open", "ours", open}, {"Fields", "ours", fields}, {"CitySum", "ours", citySum}, {"CitySumFold", "ours-fold", citySum},
		{"Quoted", "ours", quoted}, {"Structs", "ours", structs}, {"Lockstep", "ours", lockstep},
	} {
		for _, size := range []struct {
			name  string
			times int64
		}{{"1x", 1}, {"10x", 10}} {
			b.Run("job="+job.name+"/size="+size.name, func(b *testing.B) {
				w := job.build(b, scale{fileBytes: size.times * benchScale().fileBytes})
				for _, impl := range w.impls {
					if impl.name == job.impl {
						b.ReportMetric(float64(peakHeap(func() { w.time(b, impl) }))/(1<<20), "peak-MiB")
					}
				}
			})
		}
	}
}

// peakHeap returns how far the heap rises while f runs, garbage included.
func peakHeap(f func()) int {
	runtime.GC() // with the one in LiveHeap, this empties every sync.Pool
	before, peak := testkit.LiveHeap(), 0
	done := make(chan struct{})
	var sampler sync.WaitGroup
	sampler.Go(func() {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		for tick := time.Tick(5 * time.Millisecond); ; {
			metrics.Read(sample)
			peak = max(peak, int(sample[0].Value.Uint64())-before)
			select {
			case <-tick:
			case <-done:
				return
			}
		}
	})
	f()
	close(done)
	sampler.Wait()
	return peak
}
