package mmapvec

import (
	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/file/lines"
	"github.com/transduce/transduce/source"
)

// An Option changes how a file is cut into lines.
type Option struct{ apply func(*config) }

// config has the format twice: for At, and as the options of source.Lines.
type config struct {
	format lines.Format
	stream []source.Option
	skip   int // is not in stream, which also reads views
}

func newConfig(fn string, opts []Option) config {
	c := config{format: lines.DefaultFormat}
	for _, opt := range opts {
		arg.Check(opt.apply != nil, fn, "zero-value option")
		opt.apply(&c)
	}
	return c
}

// Separator makes lines end at exactly sep, and not at LF or CRLF. It panics
// unless sep is 1 to 255 bytes long.
func Separator(sep string) Option {
	separator := lines.NewSeparator("mmapvec.Separator", sep)
	return Option{func(c *config) { c.format.Separator, c.stream = separator, append(c.stream, source.Separator(sep)) }}
}

// MaxLineBytes sets the length past which reading a line fails. The default is
// 64 MiB, and anything above 1 GiB means 1 GiB. It panics if n is less than 1.
func MaxLineBytes(n int) Option {
	limit := lines.Limit("mmapvec.MaxLineBytes", n)
	return Option{func(c *config) { c.format.Limit, c.stream = limit, append(c.stream, source.MaxLineBytes(n)) }}
}

// SkipLines passes over the first n lines of the file, such as a header, so that line 0 of a [Vec] is
// the one after them. Unlike xf.Drop, it lets xf.Fold read the rest in parallel. Line numbers in errors
// and the Index of a [Line] count the skipped lines. It panics if n is negative.
func SkipLines(n int) Option {
	arg.AtLeast(0, n, "mmapvec.SkipLines", "n")
	return Option{func(c *config) { c.skip = n }}
}
