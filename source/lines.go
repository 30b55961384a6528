package source

import (
	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/file/input"
	"github.com/transduce/transduce/internal/file/lines"
)

// An Option changes how [Lines], [BorrowedLines], [JSONLines] and [JSONArray]
// read.
type Option struct{ apply func(*lineConfig) }

type lineConfig struct {
	name     string // of the source
	input    input.Spec
	format   lines.Format
	skip     int // how many lines
	onError  func(*Error) error
	explain  func(line []byte, err error) error // adds a remedy to the fault of a line; may be nil
	borrowed bool                               // its elements point into the buffer
}

func newLineConfig(fn string, in Input, opts []Option) *lineConfig {
	config := &lineConfig{input: in.spec(fn), format: lines.DefaultFormat}
	config.name = stages.Call(fn, config.input.Name)
	for _, opt := range opts {
		arg.Check(opt.apply != nil, fn, "zero-value option")
		opt.apply(config)
	}
	return config
}

func (c *lineConfig) inFile(err error) error { return inFile(c.input.Name, err) }

// Separator makes lines end at exactly sep, and not at LF or CRLF. For [JSONLines], "}{" reads objects that follow each
// other, wherever the lines end. It panics unless sep is 1 to 255 bytes long.
func Separator(sep string) Option {
	separator := lines.NewSeparator("source.Separator", sep)
	return Option{func(c *lineConfig) { c.format.Separator = separator }}
}

// MaxLineBytes sets the length past which a line is refused. Finding that out takes little more than n
// bytes of memory. The default is 64 MiB, and anything above 1 GiB means 1 GiB. It panics if n is less than
// 1.
func MaxLineBytes(n int) Option {
	limit := lines.Limit("source.MaxLineBytes", n)
	return Option{func(c *lineConfig) { c.format.Limit = limit }}
}

// SkipLines passes over the first n lines, such as a header, whatever they hold and however long
// they are. Unlike xf.Drop, it lets xf.Fold read the rest in parallel. Line numbers in errors count
// the skipped lines. An input with fewer lines counts as empty. It panics if n is negative.
func SkipLines(n int) Option {
	arg.AtLeast(0, n, "source.SkipLines", "n")
	return Option{func(c *lineConfig) { c.skip = n }}
}

// OnError hands each bad line to handle: one that is too long or, for
// [JSONLines], does not decode. If handle returns nil the line is skipped, and
// otherwise its error ends the run. Failed reads and the failures of later
// stages are not handed over. Under xf.Fold, handle is called concurrently. To keep
// the bad lines, in order, use [Checked].
func OnError(handle func(*Error) error) Option {
	arg.Func(handle != nil, "source.OnError")
	return Option{func(c *lineConfig) { c.onError = handle }}
}

// Lines returns the lines of in, without their ends. A line ends at LF or CRLF; a lone CR is data, unless
// it is made the [Separator]. A final line needs no end, an empty line is "", and a byte order mark is not
// data. Bytes that are not UTF-8 are passed on as they are, but a format that is not text, such as zip, is
// refused with an error that names the format. xf.Fold reads it in parallel as [Input] describes.
func Lines(in Input, opts ...Option) Source[string] {
	return lineSource(newLineConfig("source.Lines", in, opts), func() func([]byte) (string, error) {
		return func(line []byte) (string, error) { return string(line), nil }
	})
}

// BorrowedLines is [Lines] with no allocation for a line, which is valid only
// until the next element, as [bufio.Scanner.Bytes] is. Copy it before anything
// that holds elements: a partition, rf.Collect, rf.InOrder, xf.Parallel, merge.Sorted or
// merge.Join.
func BorrowedLines(in Input, opts ...Option) Source[[]byte] {
	config := newLineConfig("source.BorrowedLines", in, opts)
	config.borrowed = true
	return lineSource(config, func() func([]byte) ([]byte, error) {
		return func(line []byte) ([]byte, error) { return line, nil }
	})
}
