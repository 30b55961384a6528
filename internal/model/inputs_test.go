package model_test

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"strconv"
	"strings"
	"testing/fstest"
	"testing/iotest"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// A link is how a remote input behaves. From an offset on its reads fail, as they do once the input has changed,
// or else give too little.
type link struct {
	slow    bool
	badFrom int64
	fault   error // nil if no read is bad
}

func (d *drawer) link(badFrom int64) link {
	return link{d.evenly(2) == 1, badFrom, oneOf(d,
		func() error { return nil }, func() error { return nil },
		func() error { return d.fault(d.evenly(4) == 3) }, func() error { return io.ErrUnexpectedEOF })}
}

// remote returns an input whose bytes at an offset are what at gives.
func (l link) remote(w *world, name string, size int, at func(offset, length int64) string) source.Input {
	return source.Remote(name, func(context.Context) (source.RemoteFile, error) {
		return source.RemoteFile{Size: int64(size), Read: func(_ context.Context, offset, length int64) (io.ReadCloser, error) {
			if l.fault == io.ErrUnexpectedEOF && offset >= l.badFrom {
				length--
			} else if l.fault != nil && offset >= l.badFrom {
				return nil, w.raise(l.fault)
			}
			var body io.Reader = strings.NewReader(at(offset, length))
			if l.slow {
				runtime.Gosched()
				body = iotest.OneByteReader(body)
			}
			return struct {
				io.Reader
				io.Closer
			}{body, testkit.Closer(w.ledger.Open())}, nil
		}}, nil
	})
}

// A textInput is lines of numbers, below a header, in some kind of input.
type textInput struct {
	name   string
	build  func(w *world, folder string) source.Input
	values []int
	fault  error
}

func (d *drawer) textInput() textInput {
	values := d.values()
	text := "header\n" + strings.Join(lo.Map(values, func(v, _ int) string { return strconv.Itoa(v) }), "\n")
	kind := []string{"Text", "FS", "Remote", "Remote", "Remote.gz"}[d.evenly(5)]
	in := textInput{name: fmt.Sprint(kind, values), values: values}
	switch kind {
	case "Text":
		in.build = func(*world, string) source.Input { return source.Text(text) }
	case "FS":
		in.build = func(_ *world, folder string) source.Input {
			return source.FS(fstest.MapFS{folder + kind: {Data: []byte(text)}}, folder+kind)
		}
	default:
		if kind == "Remote.gz" {
			text = testkit.Gzip(text)
		}
		l := d.link(0)
		if in.name += fmt.Sprint(l); l.fault != nil {
			in.values, in.fault = nil, l.fault
		}
		in.build = func(w *world, folder string) source.Input {
			return l.remote(w, folder+kind, len(text), func(offset, length int64) string { return text[offset:][:length] })
		}
	}
	return in
}

func numbersIn(in source.Input) ints {
	return source.Through(source.Lines(in, source.SkipLines(1)), xf.TryMap(strconv.Atoi))
}

// ofInputs draws a source that reads one input as lines or in sections, or several in turn.
func (d *drawer) ofInputs() input {
	return oneOf(d, func() input {
		in := d.textInput()
		return leaf(in.name, in.values, in.fault, func(w *world) ints { return numbersIn(in.build(w, "")) })
	}, d.readEach, d.sections)
}

func (d *drawer) readEach() input {
	ins, name := lo.Times(d.evenly(4), func(int) textInput { return d.textInput() }), "ReadEach"
	var values []int
	var fault error
	leftOut := d.evenly(6) // the partition that is not read, if there is such a one
	for i, in := range ins {
		if name += " " + lo.Ternary(i == leftOut, "not ", "") + in.name; fault == nil && (i != leftOut || strings.HasPrefix(in.name, "Text")) {
			values, fault = append(values, in.values...), in.fault
		}
	}
	return leaf(name, values, fault, func(w *world) ints {
		return source.ReadEach(source.Slice(lo.Map(ins, func(in textInput, i int) source.Input { return in.build(w, fmt.Sprintf("n=%d/", i)) })), func(in source.Input) ints {
			if n, _ := in.Partition("n"); n == strconv.Itoa(leftOut) {
				return source.Of[int]()
			}
			return numbersIn(in)
		})
	})
}

// sections draws a format with a section of one byte for each value. They are so far apart that each is a request of its own.
func (d *drawer) sections() input {
	const stride = 1 << 20
	values := d.values()
	good := d.evenly(len(values) + 1)
	l := d.link(int64(good) * stride)
	if l.fault == nil || good == len(values) {
		l.fault, good = nil, len(values)
	}
	return leaf(fmt.Sprint("Sections", values, l), values[:good], l.fault, func(w *world) ints {
		in := l.remote(w, "sections", len(values)*stride, func(offset, length int64) string { return string(rune(values[offset/stride]))[:length] })
		return source.Sections(in, func(_ io.ReaderAt, size, _ int64) (all []source.Section[int], _ error) {
			for at := int64(0); at < size; at += stride {
				all = append(all, source.Section[int]{Ranges: []source.ByteRange{{Offset: at, Length: 1}}, Open: func(ranges []io.Reader) (source.Cursor[int], error) {
					data, err := io.ReadAll(ranges[0])
					if err != nil {
						return nil, err
					}
					return &testkit.Cursor[int]{Closer: testkit.Closer(w.ledger.Open()), Items: []int{int(data[0])}}, nil
				}})
			}
			return all, nil
		})
	})
}
