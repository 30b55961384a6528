package xf_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func ExampleTransduce() {
	fmt.Println(xf.Transduce(source.Of("1", "20", "300"), xf.TryMap(strconv.Atoi), rf.Sum[int]()))
	// Output: 321 <nil>
}

func ExampleTransduceContext() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	fmt.Println(xf.TransduceContext(ctx, source.Repeat(1), xf.Tap(func(int) { cancel() }), rf.Count[int]()))
	// Output: 0 context canceled
}

func ExampleInto() {
	fmt.Println(xf.Into(source.Range(0, 3), xf.Map(strconv.Itoa)))
	// Output: [0 1 2] <nil>
}

// Comp3 to Comp8 take more stages.
func ExampleComp() {
	words := xf.Comp(xf.Mapcat(strings.FieldsSeq), xf.Map(strings.ToLower))
	firstDistinct := xf.Comp3(words, xf.Distinct[string](), xf.Take[string](3))
	fmt.Println(firstDistinct)
	fmt.Println(xf.Into(source.Of("To be", "to BE or not"), firstDistinct))
	// Output:
	// Mapcat > Map > Distinct > Take(3)
	// [to be or] <nil>
}

// CompPull3 to CompPull6 take more stages.
func ExampleCompPull() {
	numbers := xf.CompPull(xf.Map(strings.TrimSpace), xf.TryMap(strconv.Atoi))
	for n, err := range source.Through(source.Of(" 1", "2 "), numbers).All() {
		fmt.Println(n, err)
	}
	// Output:
	// 1 <nil>
	// 2 <nil>
}

func ExampleChain() {
	var stages []xf.Transducer[int, int]
	for _, divisor := range []int{2, 3} {
		stages = append(stages, xf.Remove(func(n int) bool { return n%divisor == 0 }))
	}
	fmt.Println(xf.Into(source.Range(0, 12), xf.Chain(stages...)))
	// Output: [1 5 7 11] <nil>
}

func ExampleEduction() {
	words := xf.Eduction(source.Of("to be", "or not"), xf.Mapcat(strings.FieldsSeq))
	fmt.Println(rf.Reduce(words, rf.Count[string]()))
	fmt.Println(rf.Reduce(words, rf.Last[string]()))
	// Output:
	// 4 <nil>
	// not <nil>
}

func ExampleBefore() {
	firstTwo := xf.Before(xf.Take[int](2), rf.Collect[int]())
	fmt.Println(rf.Reduce(source.Range(0, 100), rf.GroupBy(func(n int) int { return n % 2 }, firstTwo)))
	// Output: map[0:[0 2] 1:[1 3]] <nil>
}

func ExampleStart() {
	run := xf.Start(xf.PartitionAll[int](2), func(batch []int) error {
		_, err := fmt.Println(batch)
		return err
	})
	defer func() { _ = run.Close() }()
	for n := range 3 {
		if run.Step(n) != nil {
			break // Finish says why
		}
	}
	fmt.Println(run.Finish())
	// Output:
	// [0 1]
	// [2]
	// <nil>
}

func ExampleFold() {
	ctx, numbers := context.Background(), source.Range(0, 1_000_000)
	odd := xf.Filter(func(n int) bool { return n%2 == 1 })
	fmt.Println(xf.Fold(ctx, numbers, odd, rf.Count[int](), xf.Workers(4), xf.Parts(16)))

	_, err := xf.Fold(ctx, numbers, xf.Dedupe[int](), rf.Count[int]())
	fmt.Println(errors.Is(err, xf.ErrNotParallel))
	// Output:
	// 500000 <nil>
	// true
}

func ExampleParallel() {
	hash := xf.Map(func(s string) string { return fmt.Sprintf("%s:%.2x", s, sha256.Sum256([]byte(s))) })
	fmt.Println(xf.Into(source.Of("a", "b", "c"), xf.Parallel(4, hash)))
	// Output: [a:ca97 b:3e23 c:2e7d] <nil>
}

func ExampleNew() {
	changes := xf.New(func() xf.Machine[int, int] {
		last, started := 0, false // state belongs here, so that each run has its own
		return xf.Machine[int, int]{Step: func(n int) (change int, ok bool, err error) {
			change, ok = n-last, started
			last, started = n, true
			return change, ok, nil
		}}
	}).Named("Changes")
	fmt.Println(changes)
	fmt.Println(xf.Into(source.Of(10, 13, 11), changes))
	// Output:
	// Changes
	// [3 -2] <nil>
}

func ExampleNewExpanding() {
	twice := xf.NewExpanding(func(emit func(string) error) xf.Sink[string] {
		return xf.Sink[string]{Step: func(s string) error {
			if err := emit(s); err != nil {
				return err
			}
			return emit(s)
		}}
	}).Named("Twice").Stateless()
	fmt.Println(xf.Fold(context.Background(), source.Of("a", "b"), twice, rf.Join("")))
	// Output: aabb <nil>
}
