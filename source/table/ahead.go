package table

import (
	"bytes"
	"io"
	"iter"

	"github.com/transduce/transduce/internal/file/lines"
	"github.com/transduce/transduce/internal/remedy"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table/internal/csvscan"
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
				err = remedy.Errorf("the rows that %v must look at take more than %d bytes%v", remedy.SkipFooter.Name(), limit, csvscan.RaiseLimit)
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

// footerFrom returns how many rows there are from rec to the end of the file, if they are few,
// and each after rec is ragged or is already left out by SkipFooter. Otherwise it returns 0.
func (r *reader) footerFrom(rec *csvscan.Record) int {
	next, count, most := *rec, 1, fewRows+r.config.skipFooter
	for count <= most && next.Next < rec.Next+fewBytes {
		switch err := r.scanner.Scan(&next, next.Next); {
		case err == io.EOF:
			return count
		case err != nil:
			return 0
		case next.Comment || r.isEmpty(&next):
		case next.Fault == nil && len(r.scanner.Ends()) == r.header.width:
			most = min(most, count+r.config.skipFooter)
			fallthrough
		default:
			count++
		}
	}
	return 0
}

// suggestFooter returns bad, which is the failure to decode the row last taken. If that is the
// last row and not the only one, SkipFooter becomes its first remedy, since any other would count a total as data.
func (r *reader) suggestFooter(bad *source.Error) *source.Error {
	first := r.header.layout.Line
	if r.header.layout.Record != "" {
		first++
	}
	if r.mayBeLive || bad.Line <= first || r.taken < len(r.rows.Starts) {
		return bad
	}
	if count := r.footerFrom(&csvscan.Record{}); count > 0 { // the row has been consumed
		bad.Err = remedy.Errorf("if this row is a footer, such as a total, use %v; otherwise, %w", remedy.SkipFooter.Option().WithCount(count), bad.Err)
	}
	return bad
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
