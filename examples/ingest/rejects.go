package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

// A reject is one row of the file that -rejects names.
type reject struct {
	File   string `csv:"file"`
	Line   int    `csv:"line"`
	Cause  string `csv:"cause"`
	Record string `csv:"record"`
}

// rejectsHeader is how that file begins, after its byte order mark.
const rejectsHeader = "file,line,cause,record"

// rejects is that file.
type rejects struct {
	options options
	out     *rf.Accumulator[reject, int]
	rows    int
	causes  map[string]string // reworded, since the same few come again and again
}

func newRejects(o options) *rejects { return &rejects{options: o, causes: map[string]string{}} }

// around returns inner, with the file open for as long as that runs. After a failed
// load, the file has the rows that were rejected up to then.
func (r *rejects) around(inner rf.Reducer[*batch, int]) rf.Reducer[*batch, int] {
	if r.options.rejects == "" {
		return inner
	}
	return rf.Using(func() (rf.Reducer[*batch, int], func(bool) error, error) {
		if err := checkRejectsPath(r.options); err != nil {
			return inner, nil, err
		}
		f, err := os.Create(r.options.rejects)
		if err != nil {
			return inner, nil, err
		}
		r.out = table.WriteStructs[reject](f, table.ForSpreadsheet()).Start()
		return inner, func(bool) error {
			_, err := r.out.Result()
			return errors.Join(err, f.Close())
		}, nil
	})
}

func (r *rejects) write(e *source.Error) error {
	r.rows++
	cause := e.Err.Error()
	if _, known := r.causes[cause]; !known {
		r.causes[cause] = withFlags(e.Err).Error()
	}
	return r.out.Step(reject{e.Name, e.Line, r.causes[cause], strings.ToValidUTF8(e.Record, "\uFFFD")})
}

// checkRejectsPath refuses to overwrite anything but an earlier list of rejects.
func checkRejectsPath(o options) error {
	path := absolute(o.rejects)
	info, _ := os.Stat(path)
	for _, other := range append([]string{o.db, o.db + "-journal", o.db + "-wal", o.db + "-shm"}, o.inputs...) {
		otherInfo, _ := os.Stat(other)
		if other == "-" {
			otherInfo, _ = os.Stdin.Stat()
		}
		if absolute(other) == path || os.SameFile(info, otherInfo) {
			return fmt.Errorf("-rejects would overwrite %s; name another file", other)
		}
		if matches, _ := filepath.Match(absolute(other), path); matches && o.concat && isPattern(other) {
			return fmt.Errorf("-rejects %s matches %s, so it would be loaded too; name another file", o.rejects, other)
		}
	}
	if isRegular(path) && info.Size() > 0 && !holdsRejects(path) {
		return fmt.Errorf("-rejects would overwrite %s, which is not a list of rejected rows; name another file, or remove that one", o.rejects)
	}
	return nil
}

// absolute returns path in full, or as it is if the working folder is gone.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

func holdsRejects(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }() // it is only read
	head, _ := io.ReadAll(io.LimitReader(f, 100))
	line, _, _ := strings.Cut(string(head), "\n")
	return strings.Trim(line, "\uFEFF\r") == rejectsHeader
}

// setAside returns the stage that writes each bad row, and gives the others. If rows are paired by their place, it gives a
// zero Row for a bad one, since every later row would otherwise land beside the wrong partner.
func (r *rejects) setAside(paired bool) xf.Pullable[source.Result[table.Row], table.Row] {
	return xf.New(func() xf.Machine[source.Result[table.Row], table.Row] {
		return xf.Machine[source.Result[table.Row], table.Row]{Step: func(row source.Result[table.Row]) (table.Row, bool, error) {
			if row.Err != nil {
				return table.Row{}, paired, r.write(row.Err)
			}
			return row.Value, true, nil
		}}
	})
}

func isGap(p pair) bool { return p.Left.Len() == 0 && p.Right.Len() == 0 }
