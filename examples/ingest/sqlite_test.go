package main

import (
	"database/sql"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/transduce/transduce/internal/testkit"
)

// A paused is a load whose transaction has begun, and which waits for its input.
type paused struct {
	content chan string
	result  chan error
	report  *string // once there is a result
}

func (s site) pause(args ...string) paused {
	p, asked := paused{make(chan string), make(chan error, 1), new(string)}, make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		close(asked)
		select {
		case content := <-p.content:
			testkit.Must(io.WriteString(w, content))
		case <-r.Context().Done():
		}
	}))
	s.Cleanup(server.Close)
	go func() {
		var err error
		*p.report, err = s.ingest(append(args, server.URL)...)
		p.result <- err
	}()
	select {
	case <-asked:
	case err := <-p.result:
		s.Fatalf("the load ended before it read anything: %v", err)
	}
	return p
}

func (p paused) finish(content string) error {
	p.content <- content
	return <-p.result
}

// hold opens a transaction with a statement, and keeps it until its result is called.
func (s site) hold(statement string) (release func()) {
	db := testkit.Must(sql.Open(s.driver, s.dsn))
	tx := testkit.Must(db.Begin())
	testkit.Must(tx.Exec(statement))
	release = sync.OnceFunc(func() { testkit.NoError(s, errors.Join(tx.Rollback(), db.Close())) })
	s.Cleanup(release)
	return release
}

func TestLoadsThatCreateOneFileLoseNoRows(t *testing.T) {
	s := sqliteSite(t)
	a, b, c, d := s.pause("-table", "a"), s.pause("-table", "b"), s.pause("-table", "c"), s.pause("-table", "c")
	testkit.Says(t, a.finish("x,y\n1,2\n3\n"), "1 fields")
	testkit.NoError(t, c.finish("x\nc\n"))
	testkit.NoError(t, b.finish("x\nb\n"))
	testkit.Says(t, d.finish("x\nd\n"), "exists", "-append")
	s.expect("SELECT name FROM sqlite_schema ORDER BY name", "name=b", "name=c")
	s.expect("SELECT * FROM b UNION ALL SELECT * FROM c", "x=b", "x=c")
	s.expectFiles("test.db")
}

func TestAppendToATableThatIsMadeMeanwhile(t *testing.T) {
	s := sqliteSite(t)
	text, typed := s.pause("-append"), s.pause("-append", "-table", "typed")
	s.exec("CREATE TABLE data (n TEXT, s TEXT); INSERT INTO data VALUES (0, 'first'); CREATE TABLE typed (n REAL)")
	testkit.NoError(t, text.finish("S,n\n,1\nx,\n"))
	s.expect(all, "n=0, s=first", "n=1, s=", "n=, s=x")
	testkit.Says(t, typed.finish("n\nx\n"), "during the load", "again")
	s.expect("SELECT * FROM typed")
	s.expectFiles("test.db")
}

func TestTheLoserOfARaceKeepsTheWinnersDatabase(t *testing.T) {
	for range 20 {
		s := sqliteSite(t)
		in := s.file("in.csv", "a\n1\n")
		var runs sync.WaitGroup
		for range 2 {
			runs.Go(func() { _, _ = s.ingest(in) })
		}
		runs.Wait()
		s.expect(all, "a=1")
	}
}

func TestADatabaseThatIsRemovedDuringALoad(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be removed there")
	}
	s := sqliteSite(t)
	testkit.NoError(t, os.WriteFile(s.dsn, nil, 0o600)) // SQLite itself notices unless it is empty
	load := s.pause()
	testkit.NoError(t, os.Remove(s.dsn))
	testkit.Says(t, load.finish("a\n1\n"), "removed or replaced")
	s.expectFiles()
}

func TestTheJournalOfARemovedDatabaseIsNotPlayedBack(t *testing.T) {
	old, s := sqliteSite(t), sqliteSite(t)
	old.exec("PRAGMA journal_mode = WAL")
	old.hold("SELECT count(*) FROM sqlite_schema") // which keeps the log from being removed
	old.exec("CREATE TABLE stale (a)")
	testkit.NoError(t, os.WriteFile(s.dsn+"-wal", testkit.Must(os.ReadFile(old.dsn+"-wal")), 0o600))
	s.load(s.file("in.csv", "a\n1\n"))
	s.expect("SELECT name FROM sqlite_schema", "name=data")
	s.expect(all, "a=1")
}

// manyRows is more than SQLite's cache holds.
var manyRows = "a\n" + strings.Repeat(strings.Repeat("x", 99)+"\n", 100_000)

func TestALockedDatabaseIsRefused(t *testing.T) {
	defer func(usual time.Duration) { lockWait = usual }(lockWait)
	lockWait = 50 * time.Millisecond
	for _, other := range []string{all, "INSERT INTO data VALUES ('other')"} {
		for _, content := range []string{"a\n1\n", manyRows} {
			s := sqliteSite(t)
			s.exec("CREATE TABLE data (a TEXT)")
			in, release := s.file("in.csv", content), s.hold(other)
			s.refuses(argv("-append", in), "locked", "another program", "journal_mode = WAL")
			release()
			s.expect(all)
			s.expectFiles("test.db")
		}
	}

	s := sqliteSite(t)
	s.exec("PRAGMA journal_mode = WAL; CREATE TABLE data (a TEXT)")
	s.hold(all)
	s.load("-append", s.file("in.csv", manyRows))
	s.expect("SELECT count(*) AS n FROM data", "n=100000")
}

func TestTheInputMayComeFromTheSameDatabase(t *testing.T) {
	s := sqliteSite(t)
	s.exec("CREATE TABLE old (a TEXT); INSERT INTO old VALUES ('1')")
	load := s.pause()
	s.expect("SELECT * FROM old", "a=1")
	testkit.NoError(t, load.finish("a\n1\n"))
	s.expect(all, "a=1")
}

func TestAConstraintThatRollsBackLeavesNothing(t *testing.T) {
	s := sqliteSite(t)
	s.exec("CREATE TABLE data (a TEXT UNIQUE ON CONFLICT ROLLBACK)")
	s.refuses(argv("-append", s.file("in.csv", "a\n1\n2\n1\n3\n")), "in.csv:4:", "constraint")
	s.expect(all)
	s.expectFiles("test.db")
}

func TestAnUnknownColumnDoesNotGoIntoTheRowID(t *testing.T) {
	const create = "CREATE TABLE data (id INTEGER PRIMARY KEY, name TEXT)"
	for _, name := range []string{"oid", "rowid", "_rowid_", "OID"} {
		content := "id,name," + name + "\n1,Ann,77\n"
		s := sqliteSite(t)
		meanwhile := s.pause("-append")
		s.exec(create)
		testkit.Says(t, meanwhile.finish(content), `no column "`+name+`"`)
		in := s.file("in.csv", content)
		s.refuses(argv("-append", in), "in.csv:2:", `no column "`+name+`"`, "-header NAMES and -skip 1")
		s.expect(all)

		s.exec("ALTER TABLE data ADD COLUMN old TEXT")
		s.load("-append", "-header", "id,name,old", "-skip", "1", in)
		s.expect(all, "id=1, name=Ann, old=77")

		s.load("-table", "own", in)
		s.load("-table", "own", "-append", in)
		s.expect("SELECT "+name+" AS n FROM own", "n=77", "n=77")
	}
}

func TestSQLiteCountsTheRowsThatAreStored(t *testing.T) {
	const (
		ignoring = "CREATE TABLE data (a TEXT UNIQUE ON CONFLICT IGNORE)"
		tables   = "CREATE TABLE log (a); CREATE TABLE other (a);"
	)
	for _, c := range []struct{ reason, schema string }{
		{"a conflict", ignoring},
		{"a trigger that skips", "CREATE TABLE data (a); CREATE TRIGGER t BEFORE INSERT ON data WHEN new.a = '2' BEGIN SELECT RAISE(IGNORE); END"},
		{"a trigger that logs", tables + ignoring + "; CREATE TRIGGER t BEFORE INSERT ON data BEGIN INSERT INTO log VALUES (new.a); END"},
		{"a view", tables + `CREATE VIEW data AS SELECT * FROM other; CREATE TRIGGER t INSTEAD OF INSERT ON data WHEN new.a <> '2'
			BEGIN INSERT INTO other VALUES (new.a); INSERT INTO log VALUES (new.a); END`},
	} {
		t.Run(c.reason, func(t *testing.T) {
			s := sqliteSite(t)
			s.exec(c.schema)
			contains(t, s.load("-append", "-batch", "3", s.file("in.csv", "a\n1\n2\n1\n3\n")), "loaded 3 rows", "1 of the 4 rows")
			s.expect("SELECT count(*) AS n FROM data", "n=3")
		})
	}

	s := sqliteSite(t)
	meanwhile := s.pause("-append")
	s.exec(ignoring)
	testkit.NoError(t, meanwhile.finish("a\n1\n1\n"))
	contains(t, *meanwhile.report, "loaded 1 rows", "1 of the 2 rows")
	lacks(t, s.load("-append", s.file("in.csv", "a\n2\n")), "not stored")
}

func TestSQLiteForeignKeys(t *testing.T) {
	for suffix, says := range map[string]string{"": `"9" in "up"`, "WITHOUT ROWID": `a value of "up"`} {
		s := sqliteSite(t)
		s.exec(`CREATE TABLE parent (id INTEGER PRIMARY KEY); INSERT INTO parent VALUES (1);
			CREATE TABLE data (id INTEGER PRIMARY KEY, up INTEGER REFERENCES parent, boss INTEGER REFERENCES data) ` + suffix +
			"; INSERT INTO data VALUES (1, 77, NULL)") // which is no fault of a later load
		in := s.file("in.csv", "id,up,boss\n2,1,4\n3,9,\n4,,2\n")
		s.refuses(argv("-append", "-batch", "1", "-table", "DATA", in), "foreign key", says, `"parent"`, "Load that table first")
		s.expect("SELECT id FROM data", "id=1")

		s.load("-append", "-table", "parent", s.file("parent.csv", "id\n9\n"))
		s.load("-append", "-batch", "1", in)
		s.expect(all, "id=1, up=77, boss NULL", "id=2, up=1, boss=4", "id=3, up=9, boss NULL", "id=4, up NULL, boss=2")
	}
}

func TestSQLiteForeignKeysOfOtherTables(t *testing.T) {
	s := sqliteSite(t)
	s.exec(`CREATE TABLE data (id INTEGER PRIMARY KEY ON CONFLICT REPLACE, name TEXT UNIQUE ON CONFLICT REPLACE); INSERT INTO data VALUES (1, 'a');
		CREATE TABLE child (up INTEGER REFERENCES data ON DELETE CASCADE); INSERT INTO child VALUES (1);
		CREATE VIEW door AS SELECT * FROM child; CREATE TRIGGER t INSTEAD OF INSERT ON door BEGIN INSERT INTO child VALUES (new.up); END`)
	s.load("-append", s.file("in.csv", "id,name\n1,b\n"))
	s.refuses(argv("-append", s.file("in.csv", "id,name\n2,b\n")), `a row of "child" has "1" in "up"`)
	s.refuses(argv("-append", "-table", "door", s.file("in.csv", "up\n5\n")), `a row of "child" has "5" in "up"`)
	s.expect("SELECT * FROM data, child", "id=1, name=b, up=1")
}

func TestASQLiteForeignKeyThatCannotBeChecked(t *testing.T) {
	s := sqliteSite(t)
	s.exec("CREATE TABLE parent (code TEXT); INSERT INTO parent VALUES ('a'); CREATE TABLE data (up TEXT REFERENCES parent (code))")
	args := argv("-append", s.file("in.csv", "up\na\n"))
	s.refuses(args, `"parent"`, "UNIQUE index")
	s.exec("CREATE UNIQUE INDEX codes ON parent (code)")
	s.load(args...)
	s.expect(all, "up=a")
}

func TestSQLiteTypes(t *testing.T) {
	s := sqliteSite(t)
	s.exec("CREATE TABLE data (untyped, n INTEGER); CREATE TABLE strict (n INTEGER) STRICT")
	s.load("-append", "-table", "main.data", s.file("in.csv", "untyped,n\n,12\n"))
	s.expect("SELECT untyped, n, typeof(n) AS t FROM data", "untyped=, n=12, t=integer")
	s.refuses(argv("-append", "-table", "strict", s.file("in.csv", "n\n1\n1.5\n")), "in.csv:3:", "INTEGER")
	s.load("-table", "sales.orders", s.file("in.csv", "a,b\nx\x00y,1\n"))
	s.expect(`SELECT hex(a) AS a FROM "sales.orders"`, "a=780079")
}

func TestASQLitePathIsOnlyAPath(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a ? is not allowed in a path there")
	}
	for _, odd := range []string{"a?mode=ro #%41.db", "file:a.db", ":memory:", "day=1", "host=web1.db", "./user=ann"} {
		s := sqliteSite(t)
		t.Chdir(t.TempDir())
		for range 2 { // as a new file, and as one that exists
			s.load("-append", "-db", odd, s.file("in.csv", "a\n1\n"))
		}
		testkit.NoError(t, os.Rename(odd, s.dsn))
		s.expect(all, "a=1", "a=1")
	}
}

func TestALinkToANewDatabase(t *testing.T) {
	s := sqliteSite(t)
	if err := os.Symlink("real.db", s.dsn); err != nil {
		t.Skip(err)
	}
	s.refuses(argv(s.file("in.csv", "")), "empty")
	s.expectFiles("test.db")
	s.load(s.file("in.csv", "a\n1\n"))
	s.expectFiles("real.db", "test.db")
	s.expect(all, "a=1")
}
