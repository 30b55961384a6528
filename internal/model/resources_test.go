package model_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"
	"pgregory.net/rapid"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
)

func TestNestedResourcesAgreeWithTheModel(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		for range 4 {
			d := &drawer{t: t, dir: dir}
			p := d.pipeline(d.input(0), expanding)
			p.stage, p.reducer = identity(), d.nest(2+d.evenly(4))
			drive, folded := oneOf(d, func() driver { return p.push }, func() driver { return p.pull }), d.evenly(2) == 0
			if folded {
				if p.reducer.serial {
					p.reducer = inOrder(p.reducer, false)
				}
				drive = p.fold
			}
			got := observeResources(t, p, drive, nil)
			judge(t, p, "with resources", got, folded)
			if ends := len(got.resources.ends); got.err == nil && ends > 0 {
				failing := &trap{d.evenly(ends), d.fault(d.evenly(3) == 0)}
				if got := observeResources(t, p, drive, failing); !got.endsWith(failing.exit) && (!folded || got.err == nil) {
					t.Fatalf("%v\ngot %v, want the end that gave %v", p, got, failing)
				}
			}
		}
	})
}

type driver = func(*world) (string, error)

// nest draws reducers of which most hold a resource.
func (d *drawer) nest(depth int) reducer {
	if depth == 0 {
		return d.reducer(anyKind, 0)
	}
	inner := func() reducer { return d.nest(depth - 1) }
	inUsing, inFile := func() reducer { return using(inner()) }, func() reducer { return toFile(inner()) }
	return oneOf(d, inUsing, inUsing, inFile, inFile,
		func() reducer { return both(inner(), inner()) },
		func() reducer { return groupBy(2, inner()) },
		func() reducer { return route(inner()) },
		func() reducer { return before(d.chain(anyKind&^parallel, 0), inner()) },
	)
}

// resources are the runs of Using and ToFile in one world.
type resources struct {
	dir      string
	failing  *trap     // its value counts the calls of ends
	building *resource // what encloses the reducer that is being built
	all      []*resource
	ends     []*resource // in the order of their calls
}

type resource struct {
	around *resource
	// These are for a ToFile. Each Using that it encloses most closely writes a ! as it ends.
	path  string
	out   io.Writer
	marks int
	// These are for a Using, as it ended.
	ok       bool
	replaced []*resource
}

func (r *resource) inside(outer *resource) bool {
	return r.around != nil && (r.around == outer || r.around.inside(outer))
}

// file returns the nearest ToFile around r, or nil.
func (r *resource) file() *resource {
	if r.around == nil || r.around.path != "" {
		return r.around
	}
	return r.around.file()
}

func (r *resource) content() string { return string(testkit.Must(os.ReadFile(r.path))) }

func (rs *resources) add(around *resource) *resource {
	rs.all = append(rs.all, &resource{around: around})
	return rs.all[len(rs.all)-1]
}

func (rs *resources) files() []*resource {
	return lo.Filter(rs.all, func(r *resource, _ int) bool { return r.path != "" })
}

func (rs *resources) replaced() []*resource {
	return lo.Filter(rs.files(), func(r *resource, _ int) bool { return r.content() != "old" })
}

func (w *world) buildInside(around *resource, r reducer) rf.Reducer[int, string] {
	w.resources.building = around
	defer func() { w.resources.building = nil }()
	return r.build(w)
}

func using(r reducer) reducer {
	return reducer{
		name: fmt.Sprintf("Using(%s)", r.name), serial: r.serial, shared: true, model: r.model,
		build: func(w *world) rf.Reducer[int, string] {
			rs, around := &w.resources, w.resources.building
			return rf.Using(func() (rf.Reducer[int, string], func(bool) error, error) {
				u := rs.add(around)
				return w.buildInside(u, r), func(ok bool) (err error) {
					u.ok, u.replaced, rs.ends = ok, rs.replaced(), append(rs.ends, u)
					if file := u.file(); file != nil {
						file.marks++
						_, err = io.WriteString(file.out, "!")
					}
					if err == nil && rs.failing != nil {
						err = w.raise(rs.failing.on(len(rs.ends) - 1))
					}
					return err
				}, nil
			})
		},
	}
}

// toFile writes the values that r takes. Its result has the path where the model has the content.
func toFile(r reducer) reducer {
	return reducer{
		name: fmt.Sprintf("ToFile(InOrder(%s))", r.name), shared: true,
		build: func(w *world) rf.Reducer[int, string] {
			rs, around := &w.resources, w.resources.building
			return rf.Using(func() (rf.Reducer[int, string], func(bool) error, error) { // so that each group has a path of its own
				f := rs.add(around)
				f.path = filepath.Join(rs.dir, fmt.Sprint(len(rs.all), ".txt"))
				byNewFolders := fmt.Sprint(rs.dir, "/new/", len(rs.all), "/../../", filepath.Base(f.path))
				return rf.ToFile(byNewFolders, func(out io.Writer) rf.Reducer[int, string] {
					f.out = out
					write := func(v int) int { _, _ = fmt.Fprint(out, v, ","); return v }
					return rf.Finish(rf.InOrder(rf.On(write, w.buildInside(f, r))), func(text string) string { return "<" + f.path + ">" + text })
				}), nil, os.WriteFile(f.path, []byte("old"), 0o600)
			})
		},
		model: func(values []int) verdict {
			v := r.model(values)
			if v.stopAt != late {
				values = values[:v.stopAt+1]
			}
			v.text = "<" + strings.Join(lo.Map(values, func(v, _ int) string { return fmt.Sprint(v, ",") }), "") + ">" + v.text
			return v
		},
	}
}

func route(r reducer) reducer {
	return reducer{
		name: fmt.Sprintf("Route(%%2, %s)", r.name), serial: true, model: groupBy(2, r).model,
		build: func(w *world) rf.Reducer[int, string] {
			around := w.resources.building
			return asText(rf.Route(func(v int) int { return v % 2 }, func(int) rf.Reducer[int, string] { return w.buildInside(around, r) }))
		},
	}
}

// observeResources runs p and checks how its resources ended. In the text of the outcome it
// puts the content of each file in place of its path.
func observeResources(t *rapid.T, p pipeline, drive driver, failing *trap) outcome {
	dir := testkit.Must(os.MkdirTemp("", "resources"))
	defer func() { testkit.NoError(t, os.RemoveAll(dir)) }()
	got := observe(func(w *world) (string, error) {
		w.resources.dir, w.resources.failing = dir, failing
		return drive(w)
	})
	require := func(holds bool, rule string) {
		if !holds {
			t.Fatalf("%v\nfailing end: %v\nafter %v, it is not so that %s", p, failing, got, rule)
		}
	}
	rs := &got.resources
	files, replaced := rs.files(), rs.replaced()
	require(len(rs.ends) == len(rs.all)-len(files) && len(lo.Uniq(rs.ends)) == len(rs.ends), "each Using ends once")
	folders := testkit.Must(filepath.Glob(filepath.Join(dir, "new", "*")))
	require(len(folders) == len(replaced) || runtime.GOOS == "windows", "only a file that is in place keeps its new folders") // Windows drops a .. first
	require(len(testkit.Must(os.ReadDir(dir))) == len(files)+min(len(folders), 1) && testkit.Holding(dir) == 0, "no file is left hidden or open")
	for i, u := range rs.ends {
		require(u.ok == (got.err == nil || failing != nil && i <= failing.value), "an end is ok until something fails")
		require(!slices.ContainsFunc(rs.ends[:i], u.inside), "a Using ends before those around it")
		require(!slices.ContainsFunc(u.replaced, u.inside), "a Using ends before the files around it")
		inner := lo.Filter(files, func(f *resource, _ int) bool { return f.inside(u) })
		require(!u.ok || lo.Every(u.replaced, inner), "a Using ends after the files inside it")
		require(u.file() == nil || len(inner) > 0 || len(u.replaced) == 0, "what is inside a file ends before any rename")
	}
	switch {
	case got.err == nil:
		require(len(replaced) == len(files), "success replaces every file")
	case failing != nil:
		require(slices.Equal(replaced, rs.ends[failing.value].replaced), "nothing is replaced after an end has failed")
	default:
		require(len(replaced) == 0, "a failure replaces no file")
	}
	for _, f := range replaced {
		values, whole := strings.CutSuffix(f.content(), strings.Repeat("!", f.marks))
		require(whole, "a file has what the ends inside it wrote")
		got.text = strings.Replace(got.text, f.path, values, 1)
	}
	return got
}
