//go:build linux

package xfbeam_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xfbeam"
)

var (
	unit  = flag.String("unit", "default", "a setting that is read in a closure")
	exact = flag.Bool("exact", false, "one with no value")
	tags  []string
)

func init() {
	flag.Func("tag", "one that is repeated", func(tag string) error { tags = append(tags, tag); return nil })
	flag.Func("local", "one that only the launcher can set", func(string) error { return errors.New("no such file here") })
}

func settings[A any](A) string {
	return fmt.Sprintf("%q %v %q %s %d", *unit, *exact, tags, beam.PipelineOptions.Get("currency"), os.Getppid())
}

var (
	settingsJob   = xfbeam.Fold("settings", readSales, xf.Map(settings[sale]), rf.First[string]())
	settingsByKey = xfbeam.FoldByKey("settings by key", readSales, xf.Map(settings[sale]), func(string) int { return 0 }, rf.First[string]())
	settingsParDo = xfbeam.ParDo("settings of each", xf.Map(settings[int]))
)

func withArguments(t *testing.T, args ...string) {
	own := os.Args
	t.Cleanup(func() { os.Args = own })
	os.Args = append([]string{own[0]}, args...)
}

func TestAWorkerIsAChildThatHasOptionsAndFlags(t *testing.T) {
	beam.PipelineOptions.Set("currency", "NOK")
	files := writeSales(t, 1, func(int) string { return "Oslo,1\n" })
	want := func(flags string) string { return fmt.Sprint(flags, " NOK ", os.Getpid()) }

	withArguments(t, "-tag", "a=b", "-exact", "--unit=\xb5m", "-tag=", "-provision_endpoint=elsewhere", "rest", "-tag=no flag")
	equal(t, must(settingsJob.Run(t.Context(), "prism", files, t.TempDir())), want(`"\xb5m" true ["a=b" ""]`))
	withArguments(t, "-unit=kg")
	equal(t, must(lines(t, func(s beam.Scope) beam.PCollection {
		return beam.ParDo(s, pairText, must(settingsByKey(t.Context(), s, files)))
	})), []string{want(`0 "kg" false []`)})
	withArguments(t, "-exact")
	equal(t, must(lines(t, func(s beam.Scope) beam.PCollection { return settingsParDo(s, beam.Create(s, 1)) })), []string{want(`"default" true []`)})

	withArguments(t, "-local=rates.csv")
	_, err := settingsJob.Run(t.Context(), "prism", files, t.TempDir())
	says(t, err, "cannot set the flag -local", "no such file here")
}
