package drivers_test

import (
	"database/sql"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/merge/spill"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

func TestJoinOfShuffledFilesAgreesWithSQLite(t *testing.T) {
	db := testkit.Must(sql.Open("sqlite", ":memory:"))
	defer func() { testkit.NoError(t, db.Close()) }()
	db.SetMaxOpenConns(1)
	load := func(name, file string) source.Source[table.Row] {
		rows := testkit.Must(rf.Reduce(table.Rows(source.File(testkit.Corpus(t, "ourairports/"+file))), rf.Collect[table.Row]()))
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		testkit.Must(db.Exec("CREATE TABLE " + name + " (id TEXT, ident TEXT); CREATE INDEX by_" + name + " ON " + name + " (ident)"))
		for _, row := range rows {
			testkit.Must(db.Exec("INSERT INTO "+name+" VALUES (?, ?)", row.Get("id"), row.Get("airport_ident")))
		}
		return source.Slice(rows)
	}
	runways, frequencies := load("r", "runways.csv"), load("f", "airport-frequencies.csv")
	ident := func(row table.Row) (string, error) { return row.Get("airport_ident"), nil }
	ids := xf.Map(func(p merge.Pair[table.Row, table.Row]) string { return p.Left.Get("id") + "/" + p.Right.Get("id") })
	scan := func(rows *sql.Rows) (text string, err error) {
		err = rows.Scan(&text)
		return text, err
	}
	for word, kind := range map[string]merge.Kind{"INNER": merge.Inner, "LEFT": merge.Left, "RIGHT": merge.Right, "FULL": merge.Full} {
		query := "SELECT coalesce(r.id, '') || '/' || coalesce(f.id, '') FROM r " + word + " JOIN f ON r.ident = f.ident " +
			"ORDER BY coalesce(r.ident, f.ident), r.rowid, f.rowid"
		want := testkit.Must(rf.Reduce(source.Query(t.Context(), db, scan, query), rf.Collect[string]()))
		got := testkit.Must(xf.Into(spill.Join(kind, runways, frequencies, ident, ident, spill.Memory(1<<20)), ids))
		if len(want) < 10_000 || !slices.Equal(got, want) {
			t.Errorf("%s JOIN: got %d pairs that differ from the %d of SQLite", word, len(got), len(want))
		}
	}
}
