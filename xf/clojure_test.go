package xf_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

type vector struct {
	ID         string
	Input      json.RawMessage
	Stages     []vectorStage
	Output     []int64
	OutputLen  int   `json:"output_len"`
	OutputHash int64 `json:"output_hash"`
	Consumed   int
}

type vectorStage struct {
	Op, Fn string
	N      int
	Sep    int64
	Pairs  [][2]int64
}

func below(n int64) func(int64) bool    { return func(x int64) bool { return x < n } }
func modulo(n int64) func(int64) int64  { return func(x int64) int64 { return x % n } }
func divided(n int64) func(int64) int64 { return func(x int64) int64 { return x / n } }

var (
	unary = map[string]func(int64) int64{
		"inc":      func(x int64) int64 { return x + 1 },
		"double":   func(x int64) int64 { return 2 * x },
		"scramble": func(x int64) int64 { return (7*x + 3) % 31 },
		"identity": divided(1), "half": divided(2), "div4": divided(4), "div256": divided(256),
		"zero": modulo(1), "mod2": modulo(2), "mod3": modulo(3), "mod5": modulo(5),
	}
	indexed = map[string]func(int, int64) int64{
		"index":     func(i int, _ int64) int64 { return int64(i) },
		"add-index": func(i int, x int64) int64 { return int64(i) + x },
		"mix-index": func(i int, x int64) int64 { return (3*int64(i) + x) % 17 },
	}
	predicates = map[string]func(int64) bool{
		"even":      func(x int64) bool { return x%2 == 0 },
		"odd":       func(x int64) bool { return x%2 == 1 },
		"mod3-zero": func(x int64) bool { return x%3 == 0 },
		"mod7-not6": func(x int64) bool { return x%7 != 6 },
		"lt5":       below(5), "lt20": below(20), "lt256": below(256), "lt1024": below(1024),
		"always": below(1 << 62), "never": below(0),
	}
	keepers = map[string]func(int64) (int64, bool){
		"half-if-even":    func(x int64) (int64, bool) { return x / 2, x%2 == 0 },
		"dec-if-positive": func(x int64) (int64, bool) { return x - 1, x > 0 },
		"mod4-unless-3":   func(x int64) (int64, bool) { return x % 4, x%4 != 3 },
	}
	indexedKeepers = map[string]func(int, int64) (int64, bool){
		"value-if-odd-index":   func(i int, x int64) (int64, bool) { return x, i%2 == 1 },
		"index-if-even-value":  func(i int, x int64) (int64, bool) { return int64(i), x%2 == 0 },
		"sum-unless-mod3-zero": func(i int, x int64) (int64, bool) { return int64(i) + x, (int64(i)+x)%3 != 0 },
	}
	expansions = map[string]func(int64) []int64{
		"twice":       func(x int64) []int64 { return []int64{x, x} },
		"three-up":    func(x int64) []int64 { return []int64{x, x + 1, x + 2} },
		"range-mod4":  func(x int64) []int64 { return []int64{0, 1, 2}[:x%4] },
		"pair-if-odd": func(x int64) []int64 { return []int64{x, x + 10}[:x%2*2] },
		"nothing":     func(int64) []int64 { return nil },
	}
)

func hash(xs []int64, h, factor, modulus int64) int64 {
	for _, x := range xs {
		h = (factor*h + x + 1) % modulus
	}
	return h
}

func (s vectorStage) build() xf.Transducer[int64, int64] {
	op, release, _ := strings.Cut(s.Op, "+")
	partitioned := func(t xf.Pullable[int64, []int64]) xf.Transducer[int64, int64] {
		if release == "cat" {
			return xf.Comp(t, xf.Cat[int64]())
		}
		return xf.CompPull(t, xf.Map(func(group []int64) int64 { return hash(group, int64(len(group)), 31, 1000003) }))
	}
	switch op {
	case "map":
		return xf.Map(unary[s.Fn])
	case "map-indexed":
		return xf.MapIndexed(indexed[s.Fn])
	case "filter":
		return xf.Filter(predicates[s.Fn])
	case "remove":
		return xf.Remove(predicates[s.Fn])
	case "keep":
		return xf.Keep(keepers[s.Fn])
	case "keep-indexed":
		return xf.KeepIndexed(indexedKeepers[s.Fn])
	case "take":
		return xf.Take[int64](s.N)
	case "drop":
		return xf.Drop[int64](s.N)
	case "take-while":
		return xf.TakeWhile(predicates[s.Fn])
	case "drop-while":
		return xf.DropWhile(predicates[s.Fn])
	case "take-nth":
		return xf.TakeNth[int64](s.N)
	case "dedupe":
		return xf.Dedupe[int64]()
	case "distinct":
		return xf.Distinct[int64]()
	case "interpose":
		return xf.Interpose(s.Sep)
	case "replace":
		with := map[int64]int64{}
		for _, pair := range s.Pairs {
			with[pair[0]] = pair[1]
		}
		return xf.Replace(with)
	case "mapcat":
		return xf.MapcatSlice(expansions[s.Fn])
	case "partition-all":
		return partitioned(xf.PartitionAll[int64](s.N))
	case "partition-by":
		return partitioned(xf.PartitionBy(unary[s.Fn]))
	}
	panic("unknown op " + s.Op)
}

// prepare returns the input of v, and the check of an output and of how much was read for it.
func (v vector) prepare(t *testing.T) (input source.Source[int64], check func(*testing.T, []int64)) {
	var list []int64
	var span struct{ Range int64 }
	if json.Unmarshal(v.Input, &list) == nil {
		input = source.Slice(list)
	} else {
		testkit.NoError(t, json.Unmarshal(v.Input, &span))
		input = source.Range(0, span.Range)
	}
	consumed := 0
	input = source.Through(input, xf.Tap(func(int64) { consumed++ }))
	return input, func(t *testing.T, got []int64) {
		if list != nil {
			testkit.Equal(t, got, v.Output)
		} else {
			testkit.Equal(t, []int64{int64(len(got)), hash(got, 7, 131, 1000000007)}, []int64{int64(v.OutputLen), v.OutputHash})
		}
		testkit.Equal(t, consumed, v.Consumed)
		consumed = 0
	}
}

func TestClojureVectors(t *testing.T) {
	pushed, pulled := 0, 0
	for v := range source.JSONLines[vector](source.File("testdata/clojure.jsonl")).MustSeq() {
		input, check := v.prepare(t)

		var stages []xf.Transducer[int64, int64]
		chain, pullable := xf.Identity[int64](), true
		for _, s := range v.Stages {
			stages = append(stages, s.build())
			if p, ok := s.build().(xf.Pullable[int64, int64]); ok {
				chain = xf.CompPull(chain, p)
			} else {
				pullable = false
			}
		}
		t.Run(v.ID, func(t *testing.T) {
			check(t, testkit.Must(xf.Into(input, xf.Chain(stages...))))
			check(t, slices.Collect(source.FromPush(xf.Eduction(input, xf.Chain(stages...))).MustSeq()))
			pushed++
			if pullable {
				check(t, testkit.Must(testkit.Pull[int64](source.Through(input, chain).Pull())))
				pulled++
			}
		})
	}
	t.Logf("%d chains pushed, %d of them also pulled", pushed, pulled)
	if pushed != 600 || pulled == 0 {
		t.Fatalf("%d chains pushed and %d pulled, want 600 and some", pushed, pulled)
	}
}
