package recipes_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

type payment struct {
	City   string
	Amount int
}

type reject struct {
	File          string
	Line          int
	Cause, Record string
}

// loadOrSetAside inserts the good payments, and lists the bad ones in a file. It fails as soon as more than mostBad are bad.
// A failed run does neither, unless what fails is its very last step: the list is renamed after the transaction has committed.
func loadOrSetAside(ctx context.Context, payments source.Source[payment], db *sql.DB, rejectsPath string, mostBad int) (batches, rejected int, _ error) {
	checked := source.Checked(payments, func(p payment) error {
		if p.Amount < 0 {
			return errors.New("the amount is negative")
		}
		return nil
	})

	insert := rf.Using(func() (r rf.Reducer[payment, int], end func(ok bool) error, err error) {
		tx, err := db.BeginTx(ctx, nil)
		if err != nil {
			return r, nil, err
		}
		end = func(ok bool) error { return lo.Ternary(ok, tx.Commit, tx.Rollback)() }
		return rf.Chunked(2000, rf.Collect[payment](), rf.Each(func(batch []payment) error {
			for _, p := range batch {
				if _, err := tx.Exec("INSERT INTO payments VALUES (?, ?)", p.City, p.Amount); err != nil {
					return err
				}
			}
			return nil
		})), end, nil
	})

	// A record may be bad because it is not UTF-8, and the list must still be readable.
	describe := func(r source.Result[payment]) reject {
		valid := func(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
		return reject{valid(r.Err.Name), r.Err.Line, valid(r.Err.Err.Error()), valid(r.Err.Record)}
	}
	list := rf.ToFile(rejectsPath, func(w io.Writer) rf.Reducer[reject, int] {
		return table.WriteStructs[reject](w, table.ForSpreadsheet())
	})
	limit := rf.InOrder(rf.Try(func() int { return 0 }, func(before int, r reject) (int, error) {
		if before == mostBad {
			return 0, fmt.Errorf("more than %d rows are bad, the latest at %s:%d", mostBad, r.File, r.Line)
		}
		return before + 1, nil
	}))

	result, err := xf.Fold(ctx, checked, xf.Identity[source.Result[payment]](), rf.Partition(
		func(r source.Result[payment]) bool { return r.Err == nil },
		rf.On(func(r source.Result[payment]) payment { return r.Value }, insert),
		rf.On(describe, rf.Both(list, limit)),
	))
	return result.A, result.B.A, err
}

func TestGoodAndBadRowsCommitTogether(t *testing.T) {
	var text strings.Builder
	var want []reject
	text.WriteString("city,amount\n")
	for line := 2; line < 20_002; line++ {
		record := fmt.Sprint("Oslo,", line)
		if line%1000 == 3 {
			record = []string{"Lima,-1", "K\xf6ln,1", "Pune", "Riga,x", "a\x00b,\x00"}[line/1000%5]
			want = append(want, reject{File: "text", Line: line, Record: strings.ToValidUTF8(record, "\uFFFD")})
		}
		text.WriteString(record + "\n")
	}
	dir := t.TempDir()
	db, path := testkit.Must(sql.Open("sqlite", filepath.Join(dir, "db"))), filepath.Join(dir, "rejects.csv")
	defer func() { testkit.NoError(t, db.Close()) }()
	testkit.Must(db.Exec("CREATE TABLE payments (city TEXT, amount INTEGER)"))
	stored := func() (n int) {
		testkit.NoError(t, db.QueryRow("SELECT count(*) FROM payments").Scan(&n))
		return n
	}
	payments := table.Structs[payment](source.Text(text.String()))

	_, _, err := loadOrSetAside(t.Context(), payments, db, path, 19)
	testkit.Says(t, err, "more than 19 rows are bad, the latest at text:19003")
	testkit.Is(t, testkit.Err(os.Stat(path)), os.ErrNotExist)
	testkit.Equal(t, stored(), 0)

	batches, rejected, err := loadOrSetAside(t.Context(), payments, db, path, 20)
	testkit.NoError(t, err)
	testkit.Equal(t, []int{batches, rejected, stored()}, []int{10, 20, 19_980})
	listed := testkit.Must(xf.Into(table.Structs[reject](source.File(path)), xf.Map(func(r reject) reject {
		r.Cause = lo.Ternary(r.Cause == "", "none", "")
		return r
	})))
	testkit.Equal(t, listed, want)
}
