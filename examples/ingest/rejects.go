package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
)

// A reject is one row of the file that -rejects names.
type reject struct {
	File   string `csv:"file"`
	Line   int    `csv:"line"`
	Cause  string `csv:"cause"`
	Record string `csv:"record"`
}

// rejects is that file, open for writing.
type rejects struct {
	write func(reject) error
	close func() error // idempotent
	rows  int
}

func openRejects(o options) (*rejects, error) {
	if o.rejects == "" {
		return &rejects{close: func() error { return nil }}, nil
	}
	if err := checkDistinct(o.rejects, append([]string{o.db}, o.inputs...)); err != nil {
		return nil, err
	}
	f, err := os.Create(o.rejects)
	if err != nil {
		return nil, err
	}
	out := table.WriteStructs[reject](f, table.ForSpreadsheet()).Start()
	return &rejects{write: out.Step, close: sync.OnceValue(func() error {
		_, err := out.Result()
		return errors.Join(err, f.Close())
	})}, nil
}

// checkDistinct refuses a path whose file is also one of the others.
func checkDistinct(path string, others []string) error {
	info, _ := os.Stat(path)
	for _, other := range others {
		otherInfo, _ := os.Stat(other)
		if other == "-" {
			otherInfo, _ = os.Stdin.Stat()
		}
		if other == path || os.SameFile(info, otherInfo) {
			return fmt.Errorf("-rejects would overwrite %s; name another file", other)
		}
	}
	return nil
}

// rejecting sends the bad rows of one input to the rejects.
type rejecting struct {
	*rejects
	gaps int // that withGaps has yet to give
}

func (r *rejecting) reject(e *source.Error) error {
	r.rows++
	r.gaps++
	return r.write(reject{e.Name, e.Line, e.Err.Error(), strings.ToValidUTF8(e.Record, "\uFFFD")})
}

func (r *rejecting) rejectRow(row table.Row, err error) error {
	return r.reject(&source.Error{Name: row.File(), Line: row.Line(), Record: row.String(), Err: err})
}

// withGaps puts a zero Row in the place of each rejected one. In a merge row by
// row, every later row would otherwise land beside the wrong partner.
func (r *rejecting) withGaps(rows source.Source[table.Row]) source.Source[table.Row] {
	return source.FromSeq2(func(yield func(table.Row, error) bool) {
		for row, err := range rows.All() {
			for ; r.gaps > 0; r.gaps-- {
				if !yield(table.Row{}, nil) {
					return
				}
			}
			if !yield(row, err) {
				return
			}
		}
	})
}

func isGap(row table.Row) bool { return row.Len() == 0 }
