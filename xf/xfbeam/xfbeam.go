// Package xfbeam runs readers, stages and reducers on an Apache Beam runner, for files that
// have outgrown one machine. It is a module of its own, so that other programs need not build Beam.
//
//   - [Fold] gives one result from many files, as xf.Fold over source.Files does.
//   - [FoldByKey] gives a result for each key, when there are more keys than one machine holds.
//   - [ParDo] puts a stage inside a Beam pipeline of your own.
//
// A worker is a copy of your program that never gets past beam.Init. So call these three in
// package-level vars, where every worker declares them too, each under a name of its own.
// They panic if a name is taken, or if beam.Init has been called. A worker sets the flags of your
// command line before it calls your funcs. Pass any other setting in beam.PipelineOptions.
//
// A file is the unit of work, and is read from start to end on one core. It is never cut at line
// ends, since one may be inside quotes. Files are read through Beam's filesystem package, so a
// path must mean the same on every worker. One that ends in .gz or .bz2 is decompressed.
//
// A runner may do a piece of work again. The result stays exact, but effects, such as those of
// xf.Tap or an error handler, may happen twice.
package xfbeam

import (
	"fmt"
	"reflect"
	"unicode/utf8"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
)

// declared has what the program has declared, by name. Beam ships only that name to a worker,
// which finds the funcs here. It is written only while packages are initialized.
var declared = map[string]any{}

// declare records d, for the function fn, and registers the types that Beam must encode for it.
func declare[D any](fn, name string, d D, encoded ...reflect.Type) {
	if _, taken := declared[name]; taken || name == "" || !utf8.ValidString(name) {
		panic(fmt.Sprintf("%s: the name %q is empty or taken, or is not UTF-8; give each job and transform one of its own", fn, name))
	}
	if beam.Initialized() {
		panic(fmt.Sprintf("%s: %q is declared after beam.Init, which no worker gets past; put it in a package-level var", fn, name))
	}
	declared[name] = d
	for _, t := range encoded {
		registerNamed(t)
	}
}

// registerNamed registers t, or the types that it is made of. Beam refuses one that has no name.
func registerNamed(t reflect.Type) {
	switch kind := t.Kind(); {
	case t.PkgPath() != "" && t.Name() != "":
		beam.RegisterType(t)
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array:
		registerNamed(t.Elem())
	}
}

// find returns what was declared under name, if this worker is fit to run it.
func find[D any](name string) (D, error) {
	d, ok := declared[name].(D)
	if !ok {
		return d, fmt.Errorf("xfbeam: this worker has not declared %q; build it from the program that launches the job", name)
	}
	return d, errFlags
}
