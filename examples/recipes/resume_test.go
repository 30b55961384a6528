package recipes_test

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"database/sql/driver"
	"encoding/hex"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/samber/lo"
	"modernc.org/sqlite"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

const ordersSchema = `
	CREATE TABLE orders (item TEXT, quantity INTEGER);
	CREATE TABLE progress (file TEXT PRIMARY KEY, stored INTEGER NOT NULL, digest TEXT NOT NULL)`

type order struct {
	Item     string
	Quantity int
	Line     int `csv:",line"`
}

// A progress stands for the first rows of a file.
type progress struct {
	rows   int
	digest string // of their values
}

func (p progress) after(o order) progress {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q %d", p.digest, o.Item, o.Quantity))
	return progress{p.rows + 1, hex.EncodeToString(sum[:])}
}

// loadOrders stores the rows of in that no earlier call has stored. Each batch commits together with
// the file's progress, so wherever the process is killed, no row is lost or stored twice.
//
// It fails unless the file begins with the rows that were stored under its name. The later
// ones may change, as when a bad row is mended.
func loadOrders(ctx context.Context, db *sql.DB, in source.Input, batchSize int) error {
	var done, seen progress
	if _, err := db.ExecContext(ctx, "INSERT INTO progress VALUES (?, 0, '') ON CONFLICT DO NOTHING", in.Name()); err != nil {
		return err
	}
	if err := db.QueryRowContext(ctx, "SELECT stored, digest FROM progress WHERE file = ?", in.Name()).Scan(&done.rows, &done.digest); err != nil {
		return err
	}
	// The earlier rows are read again, and compared by their digest.
	earlier := xf.DropWhile(func(o order) bool {
		if seen.rows == done.rows {
			return false
		}
		seen = seen.after(o)
		return true
	})
	same := xf.TakeWhile(func(order) bool { return seen == done })
	store := rf.Try(func() progress { return done }, func(from progress, batch []order) (progress, error) {
		to := from
		for _, o := range batch {
			to = to.after(o)
		}
		return to, storeBatch(ctx, db, in.Name(), from, to, batch)
	})
	_, err := xf.TransduceContext(ctx, table.Structs[order](in), xf.Comp3(earlier, same, xf.PartitionAll[order](batchSize)), store)
	if err == nil && seen != done {
		return fmt.Errorf("%s does not begin with the %d rows that were loaded under that name; "+
			"if it is a new file, rename it or delete its row from the table progress", in.Name(), done.rows)
	}
	return err
}

// storeBatch inserts the rows, and moves the file's progress past them.
func storeBatch(ctx context.Context, db *sql.DB, file string, from, to progress, batch []order) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // which does nothing after a commit
	moved, err := tx.Exec("UPDATE progress SET stored = ?, digest = ? WHERE file = ? AND digest = ?", to.rows, to.digest, file, from.digest)
	if err != nil {
		return err
	}
	if n, err := moved.RowsAffected(); err != nil {
		return err
	} else if n == 0 {
		return errors.New("another process is loading this file")
	}
	for _, o := range batch {
		if _, err := tx.Exec("INSERT INTO orders VALUES (?, ?)", o.Item, o.Quantity); err != nil {
			return &source.Error{Name: file, Line: o.Line, Err: err}
		}
	}
	return tx.Commit()
}

// A load that goes on from where the last one ended.
func Example_resume() {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	db.SetMaxOpenConns(1) // since each connection has a memory of its own
	lo.Must(db.Exec(ordersSchema))

	broken := "item,quantity\nnut,1\nbolt,2\nnail,4\nscrew,eight\nhook,16\n"
	mended := strings.Replace(broken, "eight", "8", 1)
	for _, content := range []string{broken, mended, mended} {
		err := loadOrders(context.Background(), db, source.Text(content), 2) // or source.File("orders.csv"), 2000
		var rows, total int
		lo.Must0(db.QueryRow("SELECT count(*), sum(quantity) FROM orders").Scan(&rows, &total))
		fmt.Printf("failed: %t, rows: %d, total: %d\n", err != nil, rows, total)
	}
	// Output:
	// failed: true, rows: 2, total: 3
	// failed: false, rows: 5, total: 31
	// failed: false, rows: 5, total: 31
}

// Equal rows, a blank line and a row of two lines, so that neither the values nor a count of lines tell the place.
const ordersText = "item,quantity\na,1\na,1\n\n\"b\nc\",2\nd,3\na,1\ne,4\nf,5\n"

var ordersStored = []string{"a 1", "a 1", "b\nc 2", "d 3", "a 1", "e 4", "f 5"}

func openOrders(t *testing.T, path string) *sql.DB {
	db := testkit.Must(sql.Open("sqlite", path))
	t.Cleanup(func() { testkit.NoError(t, db.Close()) })
	return db
}

func storedOrders(t *testing.T, db *sql.DB) []string {
	scan := func(rows *sql.Rows) (text string, err error) {
		err = rows.Scan(&text)
		return text, err
	}
	return testkit.Must(rf.Reduce(source.Query(t.Context(), db, scan, "SELECT item || ' ' || quantity FROM orders ORDER BY rowid"), rf.Collect[string]()))
}

// The test starts itself again, and a trigger ends that process in the middle of a statement.
func TestALoadThatIsKilledAtEveryRowResumes(t *testing.T) {
	const variable, killed, batchSize = "ORDERS_DATABASE", 9, 2
	if path := os.Getenv(variable); path != "" {
		sqlite.MustRegisterScalarFunction("die", 0, func(*sqlite.FunctionContext, []driver.Value) (driver.Value, error) {
			os.Exit(killed)
			return nil, nil
		})
		testkit.NoError(t, loadOrders(t.Context(), openOrders(t, path), source.Text(ordersText), batchSize))
		return
	}
	for row := range ordersStored {
		for _, event := range []string{"BEFORE INSERT ON orders WHEN (SELECT count(*) FROM orders) = %d", "AFTER INSERT ON orders WHEN new.rowid = %d + 1"} {
			path := filepath.Join(t.TempDir(), "shop.db")
			db := openOrders(t, path)
			testkit.Must(db.Exec(ordersSchema + "; CREATE TRIGGER crash " + fmt.Sprintf(event, row) + " BEGIN SELECT die(); END"))
			child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
			child.Env = append(os.Environ(), variable+"="+path)
			if output, _ := child.CombinedOutput(); child.ProcessState.ExitCode() != killed {
				t.Fatalf("the load was not killed at row %d: %s", row, output)
			}
			testkit.Equal(t, storedOrders(t, db), ordersStored[:row-row%batchSize])

			testkit.Must(db.Exec("DROP TRIGGER crash"))
			testkit.NoError(t, loadOrders(t.Context(), db, source.Text(ordersText), batchSize+1))
			testkit.Equal(t, storedOrders(t, db), ordersStored)
		}
	}
}

func TestALoadDoesNotGoOnInAnotherFileOfTheSameName(t *testing.T) {
	for rows, want := range map[string][]string{
		"x,1\nb,2\nc,3\n":  {"x 1", "b 2", "c 3"},
		"a,1\nb,22\nc,3\n": {"a 1", "b 22", "c 3"},
		"b,2\na,1\n":       {"b 2", "a 1"},
		"a,1\n":            {"a 1"},
		"":                 nil,
	} {
		db := openOrders(t, filepath.Join(t.TempDir(), "shop.db"))
		testkit.Must(db.Exec(ordersSchema))
		load := func(rows string) error { return loadOrders(t.Context(), db, source.Text("item,quantity\n"+rows), 1) }
		testkit.NoError(t, load("a,1\nb,2\n"))
		testkit.NoError(t, load("\na,1\r\n\"b\",2\n")) // the same rows, saved again
		testkit.Says(t, load(rows), "does not begin with the 2 rows", "delete its row")
		testkit.Equal(t, storedOrders(t, db), []string{"a 1", "b 2"})

		testkit.Must(db.Exec("DELETE FROM progress"))
		testkit.NoError(t, load(rows))
		testkit.Equal(t, storedOrders(t, db), append([]string{"a 1", "b 2"}, want...))
	}
}

func TestTwoLoadsOfOneFileStoreItOnce(t *testing.T) {
	db := openOrders(t, filepath.Join(t.TempDir(), "shop.db"))
	testkit.Must(db.Exec(ordersSchema))
	// The second load runs when the first has asked where to begin, and is reading its file.
	overtaken := source.Text(ordersText).Progress(func(int64, int64) {
		testkit.NoError(t, loadOrders(t.Context(), db, source.Text(ordersText), 2))
	})
	testkit.Says(t, loadOrders(t.Context(), db, overtaken, 2), "another process")
	testkit.Equal(t, storedOrders(t, db), ordersStored)
}
