package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/transduce/transduce/internal/testkit"
)

func TestWhatPostgresWouldChangeIsRefused(t *testing.T) {
	s := postgresSite(t)
	testkit.Says(t, testkit.Err(s.ingest(s.file("in.csv", strings.Repeat("n", 64)+"\n1\n"))), "in.csv:1:", "63 bytes")
	nul := s.file("in.csv", "a\n1\nx\x00\n3\n")
	testkit.Says(t, testkit.Err(s.ingest(nul)), "in.csv:3:", "NUL")
	s.expectUntouched()
	s.load("-rejects", filepath.Join(t.TempDir(), "bad.csv"), nul)
	s.expect(all, "a=1", "a=3")

	s.exec("CREATE TABLE typed (n integer)")
	testkit.Says(t, testkit.Err(s.ingest("-append", "-table", "typed", s.file("in.csv", "n\n1\nx\n3\n"))), "in.csv:3:", `column "n"`)
}

func TestTheServerReadsEachType(t *testing.T) {
	s := postgresSite(t)
	s.exec("CREATE DOMAIN label AS text")
	s.exec("CREATE TYPE mood AS ENUM ('glad')")
	s.exec(`CREATE TABLE data (price money, at timestamp, zoned timestamptz, n numeric, list int[], doc jsonb, mood mood, label label, ok bool)`)
	s.load("-append", s.file("in.csv", "price,at,zoned,n,list,doc,mood,label,ok\n"+
		`12345.67,2026-01-31T09:30,2026-01-31 09:30+01,1e3,"{1,2}","{""a"": ""\n""}",glad,x,yes`+"\n,,,0,,,,,\n"))
	s.expect(`SELECT price::numeric, at::text, (zoned AT TIME ZONE 'UTC')::text AS zoned, n, list[2], doc->>'a' AS doc, mood, label, ok FROM data`,
		"price=12345.67, at=2026-01-31 09:30:00, zoned=2026-01-31 08:30:00, n=1000, list=2, doc=\n, mood=glad, label=x, ok=true",
		"price NULL, at NULL, zoned NULL, n=0, list NULL, doc NULL, mood NULL, label=, ok NULL")
}

func TestColumnsThatDifferOnlyInCase(t *testing.T) {
	s := postgresSite(t)
	s.exec(`CREATE TABLE data (id text, "ID" text)`)
	s.refuses(argv("-append", s.file("in.csv", "Id\n1\n")), `"id", "ID"`, "spell it exactly")
	s.load("-append", s.file("in.csv", "ID\n1\n"))
	s.expect(all, "id NULL, ID=1")
}

func TestASchemaBeforeTheTable(t *testing.T) {
	s, sales := postgresSite(t), postgresSite(t)
	in := s.file("in.csv", "n\n1\n")
	sales.exec("CREATE TABLE orders (n integer)")
	s.refuses(argv("-table", sales.schema()+".orders", in), "exists")
	s.load("-append", "-table", sales.schema()+".orders", in)
	s.load("-append", "-table", strings.ToUpper(sales.schema())+".Orders", in)
	s.refuses(argv("-append", "-table", sales.schema()+".orders", s.file("bad.csv", "n\n1\nx\n")), "bad.csv:3:")
	sales.expect("SELECT * FROM orders", "n=1", "n=1")

	long := strings.Repeat("t", 63) // so that only the two together are too long
	s.load("-table", sales.schema()+"."+long, in)
	sales.expect("SELECT * FROM "+long, "n=1")
	s.expectUntouched()
}

func TestNamesWithLettersBeyondASCII(t *testing.T) {
	s := postgresSite(t)
	in, schema := s.file("in.csv", "CAFÉ\n1\n"), "ÉTÉ_"+strings.ToUpper(s.schema())
	s.exec("CREATE SCHEMA " + schema)
	t.Cleanup(func() { s.exec("DROP SCHEMA " + schema + " CASCADE") })
	for _, name := range []string{"DONNÉES", schema + ".DONNÉES"} {
		s.exec("CREATE TABLE " + name + " (CAFÉ text)")
		lacks(t, s.load("-append", "-table", name, in), "warning")
		s.expect("SELECT CAFÉ AS n FROM "+name, "n=1")
	}
	s.exec("CREATE TABLE années (café text)")
	s.load("-append", "-table", "ANNÉES", in)
	s.expect("SELECT * FROM années", "café=1")
	s.expect("SELECT count(*) AS n FROM pg_tables WHERE schemaname = current_schema()", "n=2")
}

func TestPostgresCountsTheRowsThatAreStored(t *testing.T) {
	s := postgresSite(t)
	s.exec("CREATE TABLE data (a text)")
	s.exec("CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'")
	s.exec("CREATE TRIGGER t BEFORE INSERT ON data FOR EACH ROW WHEN (new.a = '2') EXECUTE FUNCTION skip()")
	contains(t, s.load("-append", "-batch", "3", s.file("in.csv", "a\n1\n2\n1\n3\n")), "loaded 3 rows", "1 of the 4 rows")
	s.expect(all, "a=1", "a=1", "a=3")
}

func TestAColumnWithTheNameOfASystemColumn(t *testing.T) {
	s := postgresSite(t)
	in := s.file("in.csv", "xmin,ymin,xmax\n1,2,3\n")
	says := argv(`"xmin", "xmax"`, "-header NAMES and -skip 1")
	s.refuses(argv(in), says...)
	s.expectUntouched()
	s.load("-header", "x_min,ymin,x_max", "-skip", "1", in)
	s.expect(all, "x_min=1, ymin=2, x_max=3")
	lacks(t, s.refuses(argv("-append", in), says...), "add the column")

	s.exec(`CREATE TABLE upper ("XMIN" text, ymin text, "XMAX" text)`)
	s.load("-append", "-table", "upper", in)
	s.expect("SELECT * FROM upper", "XMIN=1, ymin=2, XMAX=3")
}

func TestADotThatIsPartOfTheName(t *testing.T) {
	s := postgresSite(t)
	in := s.file("in.csv", "n\n1\n")
	contains(t, s.load("-table", "report.2026", in), `warning: there is no schema "report"`)
	lacks(t, s.load("-append", "-table", "report.2026", in), "warning")
	s.load("-append", "-table", s.schema()+".report.2026", in)
	s.expect(`SELECT * FROM "report.2026"`, "n=1", "n=1", "n=1")

	dotted := s.schema() + ".old"
	s.exec("CREATE TABLE " + quote(dotted) + " (n text)")
	contains(t, s.load("-append", "-table", dotted, in), "warning", "dot included")
	s.expect("SELECT * FROM "+quote(dotted), "n=1")
}

func TestARefusedCommit(t *testing.T) {
	s := postgresSite(t)
	s.exec("CREATE TABLE data (a text UNIQUE DEFERRABLE INITIALLY DEFERRED)")
	lacks(t, s.refuses(argv("-append", s.file("in.csv", "a\n1\n1\n")), "unique constraint"), "did not confirm")
	s.expect(all)
}

func TestSettingsInPlaceOfAURL(t *testing.T) {
	s := postgresSite(t)
	c := testkit.Must(pgconn.ParseConfig(s.dsn))
	t.Chdir(t.TempDir())
	settings := fmt.Sprintf("host=%s port=%d user=%s password='%s' dbname=%s search_path=%s", c.Host, c.Port, c.User, c.Password, c.Database, s.schema())
	s.load("-db", settings, s.file("in.csv", "a\n1\n"))
	s.expect(all, "a=1")
	testkit.Equal(t, namesIn("."), nil)
}
