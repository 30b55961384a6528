//go:build go1.27

package xf_test

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func TestEveryStageIsAMethodOfBothKinds(t *testing.T) {
	// These need more of their input than any, or are ways to make and compose stages.
	exempt := []string{"Cat", "Dedupe", "Distinct", "Replace", "New", "NewExpanding"}
	var stages []string
	methods := map[string]bool{}
	for _, name := range testkit.Must(filepath.Glob("*.go")) {
		for _, decl := range testkit.Must(parser.ParseFile(token.NewFileSet(), name, nil, 0)).Decls {
			f, ok := decl.(*ast.FuncDecl)
			if !ok || !f.Name.IsExported() || f.Type.Results.NumFields() != 1 {
				continue
			}
			kind := func(fields *ast.FieldList) string {
				return strings.Split(types.ExprString(fields.List[0].Type), "[")[0]
			}
			if f.Recv != nil {
				methods[kind(f.Recv)+"."+f.Name.Name] = true
			} else if result := kind(f.Type.Results); (result == "Pullable" || result == "Expanding") && !strings.HasPrefix(f.Name.Name, "Comp") {
				stages = append(stages, f.Name.Name)
			}
		}
	}
	if len(stages) < 30 {
		t.Fatalf("found only the stages %v", stages)
	}
	for _, stage := range stages {
		if !slices.Contains(exempt, stage) && (!methods["Pullable."+stage] || !methods["Expanding."+stage]) {
			t.Errorf("the stage %s lacks a method", stage)
		}
	}
}

type (
	pullable  = xf.Pullable[int64, int64]
	expanding = xf.Expanding[int64, int64]
)

// after returns chain followed by s, by the methods of whichever kind chain is.
func (s vectorStage) after(chain xf.Transducer[int64, int64]) xf.Transducer[int64, int64] {
	p, isPullable := chain.(pullable)
	e, _ := chain.(expanding)
	either := func(ofP, ofE func() xf.Transducer[int64, int64]) xf.Transducer[int64, int64] {
		if isPullable {
			return ofP()
		}
		return ofE()
	}
	type T = xf.Transducer[int64, int64]
	digest := func(group []int64) int64 { return hash(group, int64(len(group)), 31, 1000003) }
	switch op, release, _ := strings.Cut(s.Op, "+"); {
	case op == "map":
		return either(func() T { return p.Map(unary[s.Fn]) }, func() T { return e.Map(unary[s.Fn]) })
	case op == "map-indexed":
		return either(func() T { return p.MapIndexed(indexed[s.Fn]) }, func() T { return e.MapIndexed(indexed[s.Fn]) })
	case op == "filter":
		return either(func() T { return p.Filter(predicates[s.Fn]) }, func() T { return e.Filter(predicates[s.Fn]) })
	case op == "remove":
		return either(func() T { return p.Remove(predicates[s.Fn]) }, func() T { return e.Remove(predicates[s.Fn]) })
	case op == "keep":
		return either(func() T { return p.Keep(keepers[s.Fn]) }, func() T { return e.Keep(keepers[s.Fn]) })
	case op == "keep-indexed":
		return either(func() T { return p.KeepIndexed(indexedKeepers[s.Fn]) }, func() T { return e.KeepIndexed(indexedKeepers[s.Fn]) })
	case op == "take":
		return either(func() T { return p.Take(s.N) }, func() T { return e.Take(s.N) })
	case op == "drop":
		return either(func() T { return p.Drop(s.N) }, func() T { return e.Drop(s.N) })
	case op == "take-while":
		return either(func() T { return p.TakeWhile(predicates[s.Fn]) }, func() T { return e.TakeWhile(predicates[s.Fn]) })
	case op == "drop-while":
		return either(func() T { return p.DropWhile(predicates[s.Fn]) }, func() T { return e.DropWhile(predicates[s.Fn]) })
	case op == "take-nth":
		return either(func() T { return p.TakeNth(s.N) }, func() T { return e.TakeNth(s.N) })
	case op == "interpose":
		return either(func() T { return p.Interpose(s.Sep) }, func() T { return e.Interpose(s.Sep) })
	case op == "mapcat":
		return either(func() T { return p.MapcatSlice(expansions[s.Fn]) }, func() T { return e.MapcatSlice(expansions[s.Fn]) })
	case op == "partition-all" && release == "cat":
		return either(func() T { return p.PartitionAll(s.N).Expand(xf.Cat[int64]()) }, func() T { return e.PartitionAll(s.N).Then(xf.Cat[int64]()) })
	case op == "partition-all":
		return either(func() T { return p.PartitionAll(s.N).Map(digest) }, func() T { return e.PartitionAll(s.N).Map(digest) })
	case op == "partition-by" && release != "cat":
		return either(func() T { return p.PartitionBy(unary[s.Fn]).Map(digest) }, func() T { return e.PartitionBy(unary[s.Fn]).Map(digest) })
	}
	if next, ok := s.build().(pullable); ok && isPullable {
		return p.Then(next)
	}
	return either(func() T { return p.Expand(s.build()) }, func() T { return e.Then(s.build()) })
}

func TestClojureVectorsAgreeWhenChained(t *testing.T) {
	count := 0
	for v := range source.JSONLines[vector](source.File("testdata/clojure.jsonl")).MustSeq() {
		var chain xf.Transducer[int64, int64] = xf.Identity[int64]()
		for _, s := range v.Stages {
			chain = s.after(chain)
		}
		input, check := v.prepare(t)
		check(t, testkit.Must(xf.Into(input, chain)))
		if p, ok := chain.(pullable); ok {
			check(t, testkit.Must(testkit.Pull[int64](source.Through(input, p).Pull())))
		}
		count++
	}
	testkit.Equal(t, count, 600)
}

// The name of a chain shows that each method calls the stage that it is named for.
func TestTheOtherMethodsCallTheirStages(t *testing.T) {
	same, yes, id := func(v int) int { return v }, func(int) bool { return true }, xf.Identity[int]()
	size, one := func(vs []int) int { return len(vs) }, func(v int) iter.Seq[int] { return slices.Values([]int{v}) }
	nested := func(v int) source.Source[int] { return source.Of(v) }
	open := func(int) (io.Closer, error) { return testkit.Closer(func() error { return nil }), nil }
	handle, try := func(int, error) error { return nil }, func(v int) (int, error) { return v, nil }
	const pulled = " > Identity > TryMap > Scan > Tap > Check > DedupeBy > DistinctBy > RandomSample(1) > TakeUntil > DropLast(0) > " +
		"PartitionBefore > Map > Window(2, 1) > Map > Catch(Identity) > GroupAdjacent"
	testkit.Equal(t, id.Identity().TryMap(try).Scan(0, func(a, b int) int { return a + b }).Tap(func(int) {}).Check(failOn(0, nil)).DedupeBy(same).
		DistinctBy(same).RandomSample(1, 1).TakeUntil(yes).DropLast(0).PartitionBefore(yes).Map(size).Window(2, 1).Map(size).Catch(id, handle).
		GroupAdjacent(same, rf.Count[int]()).String(), "Identity"+pulled)
	e := id.Mapcat(one)
	testkit.Equal(t, e.Identity().TryMap(try).Scan(0, func(a, b int) int { return a + b }).Tap(func(int) {}).Check(failOn(0, nil)).DedupeBy(same).
		DistinctBy(same).RandomSample(1, 1).TakeUntil(yes).DropLast(0).PartitionBefore(yes).Map(size).Window(2, 1).Map(size).Catch(id, handle).
		GroupAdjacent(same, rf.Count[int]()).String(), "Identity > Mapcat"+pulled)
	testkit.Equal(t, fmt.Sprint(id.MapcatSource(nested), id.TakeLast(1), id.Parallel(2, id), id.WithOpen(open)),
		"Identity > MapcatSource Identity > TakeLast(1) Identity > Parallel(2, Identity) Identity > WithOpen")
	testkit.Equal(t, e.Mapcat(one).MapcatSource(nested).TakeLast(1).Parallel(2, id).WithOpen(open).String(),
		"Identity > Mapcat > Mapcat > MapcatSource > TakeLast(1) > Parallel(2, Identity) > WithOpen")
	for prefix, chains := range map[string][]fmt.Stringer{
		"Identity > ": {
			id.ByKey(same, id), id.SortBy(same), id.SortFunc(cmp.Compare), id.Reorder(second, 1, nil),
			id.TimeWindows(second, 2, 1, rf.Count[int]()), id.Sessions(same, second, 3, rf.Count[int]()),
		},
		"Identity > Mapcat > ": {
			e.ByKey(same, id), e.SortBy(same), e.SortFunc(cmp.Compare), e.Reorder(second, 1, nil),
			e.TimeWindows(second, 2, 1, rf.Count[int]()), e.Sessions(same, second, 3, rf.Count[int]()),
		},
	} {
		for i, name := range []string{"ByKey(Identity)", "SortBy", "SortFunc", "Reorder(1ns)", "TimeWindows(2ns, 1ns)", "Sessions(3ns)"} {
			testkit.Equal(t, chains[i].String(), prefix+name)
		}
	}
}

func TestAChainThatExpandsAnywhereCannotBePulled(t *testing.T) {
	const program = `package user

import (
	"strings"

	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

var _ = source.Through(source.Of("a"), xf.%s)
`
	for chain, compiles := range map[string]bool{
		"Map(strings.TrimSpace).Take(1).PartitionAll(2)":            true,
		"Mapcat(strings.FieldsSeq).Take(1)":                         false,
		"Map(strings.TrimSpace).Mapcat(strings.FieldsSeq).Drop(1)":  false,
		"Map(strings.TrimSpace).Then(xf.Mapcat(strings.FieldsSeq))": false,
	} {
		if out, ok := testkit.Go(t, "build", fmt.Sprintf(program, chain)); ok != compiles || !ok && !strings.Contains(out, "xf.Pullable") {
			t.Errorf("%s: go build printed %q", chain, out)
		}
	}
}
