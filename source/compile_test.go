package source_test

import (
	"fmt"
	"go/build"
	"slices"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
)

const program = `package user

import (
	"iter"
	"os"

	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

var (
	numbers = source.Of(1, 2, 3)
	same    = xf.Map(func(n int) int { return n })
	expand  = xf.Mapcat(func(n int) iter.Seq[int] { return source.Range(0, n).MustSeq() })
	_, _    = os.Open, merge.Inner
)

var _ = %s
`

// These are in the manual's table of compile errors.
func TestCommonMistakesHaveARemedy(t *testing.T) {
	const user = "package user\nimport (\"cmp\"; \"strings\"; \"github.com/transduce/transduce/rf\"; \"github.com/transduce/transduce/xf\")\n" +
		"var _, _, _, _ = cmp.Less[int], strings.Cut, rf.ErrStop, xf.Workers\nvar _ = "
	mistakes := map[string]string{"xf.Mapcat(strings.Fields)": "xf.MapcatSlice(strings.Fields)", "rf.TopK(2, cmp.Compare)": "rf.TopK(2, cmp.Compare[int])"}
	if slices.Contains(build.Default.ReleaseTags, "go1.27") {
		mistakes["xf.Map(strings.ToLower).Then(xf.Mapcat(strings.FieldsSeq))"] = "xf.Map(strings.ToLower).Expand(xf.Mapcat(strings.FieldsSeq))"
	}
	for mistake, remedy := range mistakes {
		if _, ok := testkit.Go(t, "build", user+mistake); ok {
			t.Errorf("%s compiles", mistake)
		} else if out, ok := testkit.Go(t, "build", user+remedy); !ok {
			t.Errorf("%s does not compile: %s", remedy, out)
		}
	}
}

func TestExpansionOnAPullPathDoesNotCompile(t *testing.T) {
	for _, c := range []struct{ reason, refused, says, accepted string }{
		{
			"alone",
			`source.Through(numbers, expand)`, "xf.Pullable",
			`source.Through(numbers, same)`,
		},
		{
			"inside Comp",
			`source.Through(numbers, xf.Comp(same, expand))`, "xf.Pullable",
			`source.Through(numbers, xf.CompPull(same, same))`,
		},
		{
			"inside CompPull",
			`xf.CompPull(same, expand)`, "xf.Pullable",
			`xf.Comp(same, expand)`,
		},
		{
			"through a conversion",
			`source.Through(numbers, xf.Pullable[int, int](expand))`, "cannot convert",
			`source.Through(numbers, xf.Pullable[int, int](same))`,
		},
		{
			"inside Catch",
			`xf.Catch(expand, func(int, error) error { return nil })`, "xf.Pullable",
			`xf.Catch(same, func(int, error) error { return nil })`,
		},
		{
			"as an Eduction handed to a merge",
			`merge.Zip(numbers, xf.Eduction(numbers, expand))`, "source.Source",
			`merge.Zip(numbers, source.FromPush(xf.Eduction(numbers, expand)))`,
		},
		{
			"a resource that would arrive closed",
			`source.Through(source.Of("a"), xf.WithOpen(os.Open))`, "xf.Pullable",
			`source.Through(source.Of("a"), xf.TryMap(os.ReadFile))`,
		},
	} {
		t.Run(c.reason, func(t *testing.T) {
			t.Parallel()
			if out, ok := testkit.Go(t, "build", fmt.Sprintf(program, c.refused)); ok || !strings.Contains(out, c.says) {
				t.Errorf("%s: want a type error that says %q, got %q", c.refused, c.says, out)
			}
			if out, ok := testkit.Go(t, "build", fmt.Sprintf(program, c.accepted)); !ok {
				t.Errorf("%s does not compile: %s", c.accepted, out)
			}
		})
	}
}
