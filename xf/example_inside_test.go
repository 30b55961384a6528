package xf_test

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func ExampleTrace() {
	stages := xf.Comp(
		xf.TryMap(strconv.Atoi),
		xf.TryMap(func(cents int) (float64, error) {
			if cents < 0 {
				return 0, errors.New("out of range")
			}
			return float64(cents) / 100, nil
		}).Named("convert"),
	)
	_, err := xf.Into(source.Of("250", "-3"), xf.Trace(stages))
	fmt.Println(err)
	// Output: stage "convert" on -3: out of range
}

// Find the slow stage. To see all the figures as a table, print the meter.
func ExampleMeasure() {
	lookUp := func(id int) string {
		time.Sleep(10 * time.Millisecond)
		return fmt.Sprint("user", id)
	}
	var meter xf.Meter
	stages := xf.Measure(&meter, xf.Comp3(
		xf.Filter(func(id int) bool { return id%10 == 0 }),
		xf.Map(lookUp).Named("look up"),
		xf.Map(strings.ToUpper),
	))
	if _, err := xf.Into(source.Range(0, 200), stages); err != nil {
		log.Fatal(err)
	}
	for _, s := range meter.Stages() {
		fmt.Println(s.Name, s.In, s.Out)
	}
	slowest := slices.MaxFunc(meter.Stages(), func(a, b xf.StageStats) int { return cmp.Compare(a.Time, b.Time) })
	fmt.Println("slowest:", slowest.Name)
	// Output:
	// Filter 200 20
	// look up 20 20
	// Map 20 20
	// slowest: look up
}

// Show a progress line while the run goes on.
func ExampleMeter() {
	var meter xf.Meter
	odd := xf.Measure(&meter, xf.Filter(func(n int) bool { return n%2 == 1 }))
	progress := func() string {
		s := meter.Stages()[0]
		return fmt.Sprintf("%d read, %d kept", s.In, s.Out)
	}

	done := make(chan error)
	go func() {
		_, err := xf.Transduce(source.Range(0, 1_000_000), odd, rf.Sum[int]())
		done <- err
	}()
	for tick := time.Tick(time.Second); ; {
		select {
		case <-tick:
			fmt.Fprint(os.Stderr, progress(), "\r")
		case err := <-done:
			fmt.Println(progress(), err)
			return
		}
	}
	// Output: 1000000 read, 500000 kept <nil>
}
