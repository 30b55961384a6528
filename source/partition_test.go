package source_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func ExamplePartitionFolder() {
	folder := source.PartitionFolder("city", "../Oslo")
	fmt.Println(folder)
	fmt.Println(source.File("sales/" + folder + "/part-0.csv").Partition("city"))
	// Output:
	// city=..%2FOslo
	// ../Oslo true
}

func TestPartition(t *testing.T) {
	for name, want := range map[string]string{
		"city=Oslo/a":                       "Oslo true",
		"/lake/CITY=06/x=1/a":               "06 true",
		"city=a%2Fb%3dc d%25+e/a":           "a/b=c d%+e true",
		"city=100%/a":                       "100% true",
		"city=%zz%4/a":                      "%zz%4 true",
		"city=a=b/a":                        "a=b true",
		"cit%79=a/a":                        "a true",
		"city=/a":                           " true",
		"city=outer/city=inner/a":           "inner true",
		"https://host/city%3Da%252Fb%20c/a": "a/b c true",
		"city=a/city=__HIVE_DEFAULT_PARTITION__/a": " false",
		"city=Oslo":    " false",
		"capacity=1/a": " false",
	} {
		value, ok := source.File(name).Partition("city")
		if got := fmt.Sprint(value, " ", ok); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestAnyValueComesBackFromOneFolder(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"/", `\`, ".", "..", "%", "2F", "=", " ", "+", "\x00", "\xff", "é", ":", "null", "__HIVE_DEFAULT_PARTITION__"}), 1, 4)
	rapid.Check(t, func(t *rapid.T) {
		key, value := strings.Join(pieces.Draw(t, "key"), ""), strings.Join(pieces.Draw(t, "value"), "")
		folder := source.PartitionFolder(key, value)
		got, ok := source.File(filepath.Join("lake", folder, "a")).Partition(key)
		if !ok || got != value || !filepath.IsLocal(folder) || strings.ContainsAny(folder, "/\\:\x00") {
			t.Errorf("the folder %q gives %q and %v", folder, got, ok)
		}
	})
	testkit.Equal(t, source.PartitionFolder("city", ""), "city=__HIVE_DEFAULT_PARTITION__")
}

func TestWildcardsFindEveryPartitionFolder(t *testing.T) {
	dir, values := t.TempDir(), []string{"a.csv", "a.csv._COPYING_", "logs_$folder$"}
	for _, value := range values {
		testkit.Must(rf.Reduce(source.Of(1), rf.ToFile(filepath.Join(dir, source.PartitionFolder(".name", value), "part"), rf.WriteJSONLines[int])))
	}
	found := source.Files(dir+"/**", func(in source.Input) source.Source[string] {
		value, _ := in.Partition(".name")
		return source.Of(value)
	})
	testkit.Equal(t, slices.Sorted(slices.Values(testkit.Must(source.Collect(found)))), values)
}

func TestReadEachOpensOnlyThePartitionsThatAreRead(t *testing.T) {
	for driver := range drivers(t.Context(), source.Of[string]()) {
		synctest.Test(t, func(t *testing.T) {
			s := store{latency: time.Second}
			inputs := source.Through(source.Range(0, 200), xf.Map(func(i int) source.Input { return s.object(fmt.Sprintf("odd=%d/%d", i%2, i), "line") }))
			odd := source.ReadEach(inputs, func(in source.Input) source.Source[string] {
				if value, _ := in.Partition("odd"); value == "0" {
					return source.Of[string]()
				}
				return source.Lines(in)
			})
			waits := s.waits(func() { testkit.Equal(t, len(testkit.Must(drivers(t.Context(), odd)[driver]())), 100) })
			if s.opens != 100 || waits > 40 {
				t.Errorf("%s: got %d opens and %d waits", driver, s.opens, waits)
			}
		})
	}
}
