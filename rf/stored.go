package rf

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"reflect"
	"strconv"

	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/keyed/keys"
	"github.com/transduce/transduce/internal/value/codec"
	"github.com/transduce/transduce/internal/value/mem"
)

// The bytes of an accumulator are the magic, the format, the fingerprint of the reducer,
// the state and a checksum. docs/format.md describes them.
const (
	magic         = "TDAC"
	format        = 1
	fingerprintAt = len(magic) + 1
	stateAt       = fingerprintAt + 8
)

func inFunc(fn string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", fn, err)
}

// save returns the bytes of the state that serialize passes.
func save(traits stages.Traits, describe, serialize func(reducers.StateCodec)) ([]byte, error) {
	header, err := headerOf(traits, describe)
	if err != nil {
		return nil, err
	}
	c := &saver{out: codec.Writer{Bytes: header, Locals: new(codec.Locals)}}
	if serialize(c); c.err != nil {
		return nil, c.err
	}
	return binary.LittleEndian.AppendUint32(c.out.Bytes, crc32.ChecksumIEEE(c.out.Bytes)), nil
}

// load checks data, and then has serialize read the state in it.
func load(traits stages.Traits, describe func(reducers.StateCodec), data []byte, serialize func(reducers.StateCodec)) error {
	header, err := headerOf(traits, describe)
	end := len(data) - crc32.Size
	switch {
	case err != nil:
		return err
	case end < stateAt || !bytes.HasPrefix(data, []byte(magic)):
		return errors.New("these are not the bytes of an accumulator, or only their start")
	case binary.LittleEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]):
		return errors.New("the bytes are damaged or cut short: their checksum is wrong")
	case data[len(magic)] != format:
		return fmt.Errorf("the bytes are of format %d, and this release reads format %d; upgrade transduce", data[len(magic)], format)
	case !bytes.HasPrefix(data, header):
		return errors.New("the bytes come from another reducer, or a type or a field name in its state has changed; " +
			"resume them with the reducer that wrote them, or fold the input again")
	}
	c := &loader{in: codec.Reader{Bytes: data[stateAt:end], Locals: new(codec.Locals)}}
	serialize(c)
	c.Check(len(c.in.Bytes) == 0)
	return c.in.Err()
}

// headerOf returns what precedes the state of a reducer, or why that cannot be stored.
func headerOf(traits stages.Traits, describe func(reducers.StateCodec)) ([]byte, error) {
	if notParallel := stages.CannotCombine(traits); notParallel != nil {
		return nil, &unstorable{notParallel}
	} else if traits.Err != nil {
		return nil, traits.Err
	}
	var d describer
	if describe(&d); d.err != nil {
		return nil, d.err
	}
	fingerprint := fnv.New64a()
	fingerprint.Write(d.shape.Bytes)
	return fingerprint.Sum(append(append(make([]byte, 0, 64), magic...), format)), nil
}

// unstorable is an NotParallel in the words that suit a run which need not be parallel.
type unstorable struct{ notParallel *stages.NotParallel }

func (u *unstorable) Unwrap() error { return u.notParallel }

func (u *unstorable) Error() string {
	if u.notParallel.Reducer {
		return "the reducer " + u.notParallel.Name + " cannot combine, so it has no partial result to store; give an rf.New or rf.Try a WithCombine"
	}
	return "the stage " + u.notParallel.Name + " keeps state between elements, which cannot be stored; if it is your own and keeps none, mark it Stateless()"
}

// A describer finds the shape of a reducer, by pretending to read one of everything.
type describer struct {
	shape codec.Writer
	err   error
}

func (d *describer) Reading() bool     { return true }
func (d *describer) Label(text string) { d.shape.String(text) }
func (d *describer) Value(p any)       { d.note(p, false) }
func (d *describer) Key(p any)         { d.note(p, true) }
func (d *describer) Count(int) int     { return 1 }
func (d *describer) Check(bool) bool   { return d.err == nil }
func (d *describer) Fail(err error)    { d.err = cmp.Or(d.err, err) }

func (d *describer) note(p any, isKey bool) {
	plan, err := codec.StoredOf(reflect.TypeOf(p).Elem(), isKey)
	if d.Fail(err); err != nil {
		return
	}
	d.Label(plan.Shape())
	for _, t := range plan.ByAddress() {
		if isKey && !keys.IsOptional(t) && keys.TextsOf(t) == nil {
			d.Fail(fmt.Errorf("the key is or holds a %v, which is compared by address, so a copy would not equal it; use a key such as a string", t))
		}
	}
}

// fieldName returns the path to what p points at inside v, such as ".Price.Most.", or "".
func fieldName(v, p reflect.Value) string {
	if v.Type() == p.Type().Elem() && v.UnsafeAddr() == p.Pointer() {
		return "."
	}
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if rest := fieldName(v.Field(i), p); rest != "" {
				return "." + v.Type().Field(i).Name + rest
			}
		}
	case reflect.Array:
		for i := range v.Len() {
			if rest := fieldName(v.Index(i), p); rest != "" {
				return "." + strconv.Itoa(i) + rest
			}
		}
	}
	return ""
}

// planned returns the plan and the address of *p, whose type the describer has accepted.
func planned(p any, isKey bool) (codec.Stored, mem.Pointer) {
	v := reflect.ValueOf(p)
	plan, _ := codec.StoredOf(v.Type().Elem(), isKey)
	return plan, mem.Of(v)
}

type saver struct {
	out codec.Writer
	err error
}

func (s *saver) Reading() bool   { return false }
func (s *saver) Label(string)    {}
func (s *saver) Value(p any)     { s.write(planned(p, false)) }
func (s *saver) Key(p any)       { s.write(planned(p, true)) }
func (s *saver) Check(bool) bool { return s.err == nil }
func (s *saver) Fail(err error)  { s.err = cmp.Or(s.err, err) }

func (s *saver) write(plan codec.Stored, p mem.Pointer) { s.Fail(plan.Write(&s.out, p)) }

func (s *saver) Count(n int) int {
	s.out.Uint(uint64(n))
	return n
}

type loader struct{ in codec.Reader }

func (l *loader) Reading() bool      { return true }
func (l *loader) Label(string)       {}
func (l *loader) Value(p any)        { l.read(planned(p, false)) }
func (l *loader) Key(p any)          { l.read(planned(p, true)) }
func (l *loader) Check(ok bool) bool { return l.in.Check(ok) }
func (l *loader) Fail(err error)     { l.Check(err == nil) }

func (l *loader) read(plan codec.Stored, p mem.Pointer) { plan.Read(&l.in, p) }

// Count allows one more than there are bytes, since a key of no size takes none.
func (l *loader) Count(int) int {
	if n := l.in.Uint(); l.in.Check(n <= uint64(len(l.in.Bytes))+1) {
		return int(n)
	}
	return 0
}
