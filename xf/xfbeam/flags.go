package xfbeam

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/util/hooks"
)

// A runner starts a worker with none of the program's command line, so a func that reads a flag would get its
// default. This hook sets the flags before the worker takes any work.
const flagsHook = "transduce_flags"

// errFlags is why this worker could not set a flag. The hook does not return it, since the worker would only exit.
var errFlags error

func init() {
	hooks.RegisterHook(flagsHook, func(settings []string) hooks.Hook {
		return hooks.Hook{Init: func(ctx context.Context) (context.Context, error) {
			if err := setFlags(settings); err != nil {
				errFlags = err
			}
			return ctx, nil
		}}
	})
}

// sendFlags makes the workers of later pipelines set the flags of the command line. It sends the arguments as they
// were given, each as an escaped name=value, since the String of a flag.Value need not be what its Set takes.
func sendFlags() {
	var settings []string
	recorder := flag.NewFlagSet("", flag.ContinueOnError)
	recorder.SetOutput(io.Discard)
	flag.VisitAll(func(f *flag.Flag) {
		define := recorder.Func
		if b, ok := f.Value.(interface{ IsBoolFlag() bool }); ok && b.IsBoolFlag() {
			define = recorder.BoolFunc
		}
		define(f.Name, "", func(value string) error {
			settings = append(settings, f.Name+"="+url.QueryEscape(value))
			return nil
		})
	})
	_ = recorder.Parse(os.Args[1:])              // it stops where flag.Parse did
	_ = hooks.EnableHook(flagsHook, settings...) // which fails only for a hook that is not registered
}

// setFlags leaves the flags that are set already: those of the worker itself, or all if it is inside the launching process.
func setFlags(settings []string) error {
	unset := map[string]bool{}
	flag.VisitAll(func(f *flag.Flag) { unset[f.Name] = true })
	flag.Visit(func(f *flag.Flag) { unset[f.Name] = false })
	for _, setting := range settings {
		name, escaped, _ := strings.Cut(setting, "=")
		if !unset[name] {
			continue
		}
		value, err := url.QueryUnescape(escaped)
		if err = errors.Join(err, flag.Set(name, value)); err != nil {
			return fmt.Errorf("xfbeam: a worker cannot set the flag -%s: %w; make it a flag.String, and check it in main after beam.Init", name, err)
		}
	}
	return nil
}
