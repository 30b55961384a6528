// List prints the exported API of the modules in the folders that it is given, one fact on a
// line. A change that can break a user's program removes or alters a line, and an addition does not.
// As in Go's own promise, a struct may gain fields, though that breaks a literal without field names.
//
// Names that users cannot depend on are left out. Parameters have none, type parameters are
// numbered, and a type that users cannot name is shown as "hidden".
package main

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"iter"
	"log"
	"os"
	"os/exec"
	"strings"
)

const core = "github.com/transduce/transduce/"

func main() {
	for _, dir := range os.Args[1:] {
		list := exec.Command("go", "list", "-C", dir, "-export", "-deps", "-f", "{{.ImportPath}}\t{{.Export}}\t{{.DepOnly}}", "./...")
		list.Stderr = os.Stderr
		out, err := list.Output()
		if err != nil {
			log.Fatalf("listing %s: %v", dir, err)
		}
		exports := map[string]string{}
		compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
		for line := range strings.Lines(string(out)) {
			fields := strings.Split(strings.TrimSpace(line), "\t")
			path, export, isDependency := fields[0], fields[1], fields[2] == "true"
			if exports[path] = export; isDependency || export == "" || isInternal(path) {
				continue
			}
			pkg, err := compiled.Import(path)
			if err != nil {
				log.Fatal(err)
			}
			for _, fact := range facts(pkg) {
				fmt.Println(fact)
			}
		}
	}
}

func isInternal(path string) bool { return strings.Contains(path+"/", "/internal/") }

// facts returns the lines for a package.
func facts(pkg *types.Package) (lines []string) {
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if !object.Exported() || pkg.Name() == "main" {
			continue
		}
		add := func(fact string) { lines = append(lines, qualified(object)+fact) }
		switch object := object.(type) {
		case *types.Const:
			add(" const " + show(object.Type()) + " = " + object.Val().ExactString())
		case *types.Var:
			add(" var " + show(object.Type()))
		case *types.Func:
			add(" " + show(object.Type()))
		case *types.TypeName:
			typeFacts(object.Type(), add)
		}
	}
	return lines
}

func typeFacts(t types.Type, add func(string)) {
	head := " type"
	if generic, ok := t.(interface{ TypeParams() *types.TypeParamList }); ok {
		head += typeParams(generic.TypeParams(), "T")
	}
	if alias, ok := t.(*types.Alias); ok {
		head += " = " + show(alias)
	}
	if s, ok := t.Underlying().(*types.Struct); ok {
		add(head + " struct")
		fieldFacts(s, add)
	} else {
		add(head + " " + show(t.Underlying()))
	}
	if types.Comparable(t) {
		add(" is comparable")
	}
	onValue := types.NewMethodSet(t)
	for _, set := range []*types.MethodSet{onValue, types.NewMethodSet(types.NewPointer(t))} {
		for method := range set.Methods() {
			if m := method.Obj(); m.Exported() && set == onValue {
				add("." + m.Name() + " method " + show(method.Type()))
			} else if m.Exported() && onValue.Lookup(nil, m.Name()) == nil {
				add("." + m.Name() + " pointer method " + show(method.Type()))
			}
		}
	}
}

func fieldFacts(s *types.Struct, add func(string)) {
	for field := range s.Fields() {
		if field.Exported() {
			add("." + field.Name() + " field " + show(field.Type()))
		} else if inner, ok := field.Type().Underlying().(*types.Struct); ok && field.Embedded() {
			fieldFacts(inner, add)
		}
	}
}

func qualified(object types.Object) string {
	if object.Pkg() == nil {
		return object.Name()
	} else if !object.Exported() || isInternal(object.Pkg().Path()) {
		return "hidden"
	}
	return strings.TrimPrefix(object.Pkg().Path(), core) + "." + object.Name()
}

// ofFunc has the type parameters that belong to a function or a method, and not to a type.
var ofFunc = map[*types.TypeParam]bool{}

func show(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		if ofFunc[t] {
			return fmt.Sprint("F", t.Index())
		}
		return fmt.Sprint("T", t.Index())
	case *types.Named:
		if t.TypeArgs().Len() == 0 {
			return qualified(t.Obj())
		}
		return qualified(t.Obj()) + "[" + joined(t.TypeArgs().Types(), show, ", ") + "]"
	case *types.Pointer:
		return "*" + show(t.Elem())
	case *types.Slice:
		return "[]" + show(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), show(t.Elem()))
	case *types.Map:
		return "map[" + show(t.Key()) + "]" + show(t.Elem())
	case *types.Chan:
		return map[types.ChanDir]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}[t.Dir()] + show(t.Elem())
	case *types.Struct:
		return "struct{" + joined(t.Fields(), func(f *types.Var) string { return f.Name() + " " + show(f.Type()) }, "; ") + "}"
	case *types.Union:
		return joined(t.Terms(), func(term *types.Term) string {
			if term.Tilde() {
				return "~" + show(term.Type())
			}
			return show(term.Type())
		}, " | ")
	case *types.Signature:
		return showSignature(t)
	case *types.Interface:
		return showInterface(t)
	default:
		return t.String()
	}
}

func showSignature(s *types.Signature) string {
	for p := range s.TypeParams().TypeParams() {
		ofFunc[p] = true
	}
	variable := func(v *types.Var) string {
		if s.Variadic() && v == s.Params().At(s.Params().Len()-1) {
			return "..." + strings.TrimPrefix(show(v.Type()), "[]")
		}
		return show(v.Type())
	}
	text := "func" + typeParams(s.TypeParams(), "F") + "(" + joined(s.Params().Variables(), variable, ", ") + ")"
	if s.Results().Len() > 0 {
		text += " (" + joined(s.Results().Variables(), variable, ", ") + ")"
	}
	return text
}

// showInterface shows all the methods together, since one more breaks the types that users have
// written. An interface with a private method has no such types, and may grow.
func showInterface(t *types.Interface) string {
	var parts []string
	for m := range t.Methods() {
		if !m.Exported() {
			return "sealed interface"
		}
		parts = append(parts, m.Name()+strings.TrimPrefix(show(m.Type()), "func"))
	}
	for embedded := range t.EmbeddedTypes() {
		if inner, ok := embedded.Underlying().(*types.Interface); !ok || !inner.IsMethodSet() {
			parts = append(parts, showConstraint(embedded))
		}
	}
	if t.IsImplicit() {
		return parts[0]
	} else if parts == nil {
		return "any"
	}
	return "interface{" + strings.Join(parts, "; ") + "}"
}

// showConstraint spells out a constraint that users cannot name, since they must still satisfy it.
func showConstraint(t types.Type) string {
	if named, ok := types.Unalias(t).(*types.Named); ok && qualified(named.Obj()) == "hidden" {
		return show(t.Underlying())
	}
	return show(t)
}

func typeParams(list *types.TypeParamList, prefix string) string {
	if list.Len() == 0 {
		return ""
	}
	return "[" + joined(list.TypeParams(), func(p *types.TypeParam) string {
		return fmt.Sprint(prefix, p.Index(), " ", showConstraint(p.Constraint()))
	}, ", ") + "]"
}

func joined[V any](all iter.Seq[V], show func(V) string, separator string) string {
	var texts []string
	for v := range all {
		texts = append(texts, show(v))
	}
	return strings.Join(texts, separator)
}
