package table

import (
	"bytes"
	"fmt"
	"io"
	"iter"

	"github.com/transduce/transduce/internal/csvscan"
	"github.com/transduce/transduce/internal/lines"
)

// This file has what a reader learns by looking past the record in hand.

// isEmpty reports whether rec, which has just been scanned, holds nothing.
func (r *reader) isEmpty(rec *csvscan.Record) bool {
	return rec.Empty || r.header.width > 1 && len(r.scanner.Ends()) == 1 && len(bytes.TrimSpace(r.scanner.Text(rec))) == 0
}

// ahead returns the records after rec that are neither empty nor comments, each just
// scanned. It consumes nothing. It ends with an error: io.EOF, or a failure.
func (r *reader) ahead(rec *csvscan.Record) iter.Seq2[*csvscan.Record, error] {
	return func(yield func(*csvscan.Record, error) bool) {
		limit := max(r.config.dialect.Limit, lines.DefaultLimit)
		for next := *rec; ; {
			err := r.scanner.Scan(&next, next.Next)
			if err == nil && next.Start-rec.Next > limit {
				err = fmt.Errorf("the rows that SkipFooter must look at take more than %d bytes; raise the limit with the option MaxRowBytes", limit)
			}
			if err != nil {
				yield(&next, err)
				return
			}
			if !next.Comment && !r.isEmpty(&next) && !yield(&next, nil) {
				return
			}
		}
	}
}

// inFooter reports whether fewer rows follow rec than SkipFooter has asked for. It notes
// in r.beforeFooter how far the rows in the buffer are known not to be in the footer.
func (r *reader) inFooter(rec *csvscan.Record) (bool, error) {
	offset := r.scanner.Position().Offset
	if offset < r.beforeFooter {
		return false, nil
	}
	var starts []int
	for next, err := range r.ahead(rec) {
		if err != nil {
			if len(starts) < r.config.skipFooter && err == io.EOF {
				return true, nil
			} else if len(starts) < r.config.skipFooter {
				return false, err // so it cannot be told whether rec is a row
			}
			break
		}
		if starts = append(starts, next.Start); len(starts) >= r.config.skipFooter && !r.scanner.Holds(next.Next+2*(next.Next-next.Start)) {
			break
		}
	}
	r.beforeFooter = offset + int64(starts[len(starts)-r.config.skipFooter])
	return false, nil
}

// How many rows, and how far, a reader looks ahead to explain a fault.
const (
	fewRows  = 10
	fewBytes = 64 << 10
)

// raggedToEnd returns how many rows there are from rec, which is ragged, to the end of
// the file, if they are few and all ragged. Otherwise it returns 0.
func (r *reader) raggedToEnd(rec *csvscan.Record) int {
	next, count := *rec, 1
	for count <= fewRows && next.Next < rec.Next+fewBytes {
		switch err := r.scanner.Scan(&next, next.Next); {
		case err == io.EOF:
			return count
		case err != nil:
			return 0
		case next.Comment || r.isEmpty(&next):
		case next.Fault == nil && len(r.scanner.Ends()) == r.header.width:
			return 0
		default:
			count++
		}
	}
	return 0
}

// hasStrayQuote reports whether the first lines that a quote in rec has swallowed are rows,
// so that it is a stray one and not the start of a field that is too long.
func (r *reader) hasStrayQuote(rec *csvscan.Record) bool {
	fitting := 0
	for next, err := range r.ahead(rec) {
		if err != nil || next.Fault != nil || next.End > r.config.dialect.Limit || len(r.scanner.Ends()) != r.header.width {
			return false
		}
		if fitting++; fitting == fewRows {
			break
		}
	}
	return r.header.width > 1
}
