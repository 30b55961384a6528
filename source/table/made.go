package table

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/file/lines"
	"github.com/transduce/transduce/source/table/internal/csvlayout"
	"github.com/transduce/transduce/source/table/internal/csvscan"
)

// NewRow returns a row with the given names and fields, which are copied. Names are
// made distinct as [Rows] makes them. The row has no file and no line, and its numbers
// and times are read with no options. With no names it is the zero Row. NewRow panics
// if the two differ in length, or the fields hold more than 1 GiB.
func NewRow(header, fields []string) Row {
	const fn = "table.NewRow"
	if len(header) != len(fields) {
		panic(fmt.Sprintf("%s: there are %d names and %d fields", fn, len(header), len(fields)))
	} else if len(header) == 0 {
		return Row{}
	}
	return Row{shape: &madeColumns(header, false).unmerged, data: packFields(fn, fields)}
}

// packFields returns the data of a row that no file holds, given the raw text of its fields.
func packFields(fn string, fields []string) string {
	raw := strings.Join(fields, madeDialect.Delimiter)
	arg.Check(len(raw) <= lines.MaxLimit, fn, "the fields hold more than 1 GiB")
	ends, end := make([]uint32, 0, 16), 0
	for _, field := range fields {
		ends, end = append(ends, uint32(end+len(field))), end+len(field)+len(madeDialect.Delimiter)
	}
	return pack(make([]byte, packedSize(len(ends), len(raw))), ends, 0, []byte(raw))
}

// The rows that no file holds have these.
var (
	madeConfig  = new(config)
	madeDialect = csvscan.Dialect{Delimiter: ",", NoQuotes: true}
)

// recentShapes lets rows that are made with the same names share their columns, which
// spares each an index of its own, and lets Merge and Write reuse their plans.
var (
	recentShapes [64]atomic.Pointer[recentShape]
	shapeSeed    = maphash.MakeSeed()
)

type recentShape struct {
	header []string
	cols   *columns
}

func madeColumns(header []string, jsonKinds bool) *columns {
	var hash uint64
	if jsonKinds {
		hash = 1
	}
	for _, name := range header {
		hash = 31*hash + maphash.String(shapeSeed, name)
	}
	slot := &recentShapes[hash%uint64(len(recentShapes))]
	recent := slot.Load()
	if recent == nil || recent.cols.jsonKinds != jsonKinds || !slices.Equal(recent.header, header) {
		recent = new(recentShape)
		for _, name := range header {
			recent.header = append(recent.header, strings.Clone(name))
		}
		recent.cols = newColumns(csvlayout.Distinct(recent.header))
		recent.cols.setMade(jsonKinds)
		slot.Store(recent)
	}
	return recent.cols
}

// setMade makes c the columns of rows that no file holds.
func (c *columns) setMade(jsonKinds bool) {
	c.config, c.dialect = madeConfig, madeDialect
	c.jsonKinds, c.verbatim, c.dialect.NoQuotes = jsonKinds, jsonKinds, !jsonKinds
}

// With returns r with value in the named column, which is added at the end unless
// [Row.Lookup] finds it. The result keeps r's [Row.File] and [Row.Line]. As a number or a
// time, value is read with no options, so strconv's forms are right in any file.
func (r Row) With(name, value string) Row { return Overlay(r, NewRow([]string{name}, []string{value})) }
