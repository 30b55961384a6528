package source_test

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/source"
)

// listKeys lists as a bucket does.
func listKeys(all ...string) func(string, bool) ([]string, error) {
	return func(prefix string, recursive bool) (keys []string, _ error) {
		for _, key := range all {
			if rest, ok := strings.CutPrefix(key, prefix); ok {
				if folder, _, deeper := strings.Cut(rest, "/"); deeper && !recursive {
					key = prefix + folder + "/"
				}
				keys = append(keys, key)
			}
		}
		return keys, nil
	}
}

func TestKeysMatchAsFilesDo(t *testing.T) {
	if filepath.Separator != '/' {
		t.Skip("paths are not written as keys are")
	}
	keys := strings.Fields(`a.csv .b.csv p/a.csv p/a[1].csv p/_SUCCESS p/_temporary/a.csv p/.x/a.csv p/y=1/a.csv p/y=1/q/a.csv p-q/a.csv p/metadata/notes.json
		delta/_delta_log/0.json delta/a.csv delta/y=1/a.csv delta/other/a.csv hudi/y=1/.hoodie_partition_metadata hudi/y=1/a.csv
		ice/metadata/v1.metadata.json ice/a.csv ice/data/y=1/a.csv`)
	t.Chdir(t.TempDir())
	for _, key := range keys {
		if err := errors.Join(os.MkdirAll(path.Dir(key), 0o700), os.WriteFile(key, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	outcome := func(names []string, err error) string {
		if err == nil {
			return strings.Join(names, " ")
		} else if _, table, ok := strings.Cut(err.Error(), " is a"); ok {
			return table
		}
		_, hint, _ := strings.Cut(err.Error(), fs.ErrNotExist.Error())
		return "no match" + hint
	}
	for _, dir := range strings.Fields("- p/ p*/ */ **/ p/**/ p/*/ p/**/q/**/ p/.*/ p/_temporary/ delta/ delta/y=1/ delta/other/ d*/*/ hudi/y=1/ ice/ ice/data/y=1/ none/") {
		for _, name := range strings.Fields(`* ** a* *.csv ?.csv .* a.csv [._]* a[1].csv a\[1].csv y=1 _*`) {
			pattern := strings.TrimPrefix(dir, "-") + name
			files := source.Files(pattern, func(in source.Input) source.Source[string] { return source.Of(in.Name()) })
			if got, want := outcome(source.MatchKeys(pattern, listKeys(keys...))), outcome(source.Collect(files)); got != want {
				t.Errorf("%s gave %q; want %q", pattern, got, want)
			}
		}
	}
}

func TestKeysThatNoFileHas(t *testing.T) {
	list := listKeys("a/", "a/b_$folder$", "a/b/", "a//c", "a/d")
	testkit.Equal(t, testkit.Must(source.MatchKeys("a/**", list)), []string{"a//c", "a/d"})
	testkit.Equal(t, testkit.Must(source.MatchKeys("a/[a-z]*", list)), []string{"a/d"})
	_, err := source.MatchKeys("a/[", list)
	testkit.Equal(t, errors.Is(err, path.ErrBadPattern), true)
}

func TestOnlyARefusalToListALogIsPassedOver(t *testing.T) {
	for failure, passed := range map[error]bool{fs.ErrPermission: true, os.ErrDeadlineExceeded: false} {
		_, err := source.MatchKeys("t/y=1/*", func(prefix string, _ bool) ([]string, error) {
			if prefix != "t/y=1/" {
				return nil, failure
			}
			return []string{"t/y=1/a"}, nil
		})
		testkit.Equal(t, err == nil, passed)
	}
}
