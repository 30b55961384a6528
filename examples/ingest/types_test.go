package main

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
)

// A typed is a value for a column of some type.
type typed struct {
	declared, value string
	says            string // in the refusal, or "" if the value is loaded
	stored          string // if it is loaded, or else under -lossy; "" if that is refused too
}

// check loads the value with the flags, and follows each remedy of a refusal.
func (c typed) check(s site, flags ...string) {
	s.Helper()
	for name, declared := range map[string]string{"plain": "TEXT", "data": c.declared} {
		s.exec("DROP TABLE IF EXISTS " + name)
		s.exec("CREATE TABLE " + name + " (id TEXT, v " + declared + ")")
	}
	in := s.file("in.csv", "id,v\nfirst,\nsecond,\""+strings.ReplaceAll(c.value, `"`, `""`)+"\"\n")
	load := func(more ...string) []string { return append(append(more, flags...), "-append", in) }
	if c.says != "" {
		message := s.refuses(load(), "in.csv:3:", `column "v"`, strconv.Quote(c.value), c.says)
		s.expect(all)
		testkit.Equal(s, strings.Contains(message, "-lossy"), c.stored != "")
		s.load(load("-table", "plain")...)
		s.expect("SELECT v FROM plain WHERE id = 'second'", "v="+c.value)
		flags = append(flags, "-lossy")
	}
	if c.stored == "" {
		s.refuses(load(), c.says)
		s.load(load("-null", c.value)...)
		s.expect("SELECT v FROM data", "v NULL", "v NULL")
		return
	}
	s.load(load()...)
	s.expect("SELECT CAST(v AS TEXT) AS v FROM data WHERE id = 'second'", "v="+c.stored)
}

func TestTypedColumnsOfSQLite(t *testing.T) {
	testkit.Slow(t)
	s := sqliteSite(t)
	for _, c := range []typed{
		{"REAL", "1,234.50", "not a number", ""},
		{"REAL", "1234.50", "", "1234.5"},
		{"REAL", " -.5e1 ", "", "-5.0"},
		{"DOUBLE PRECISION", "NaN", "not a number", ""},
		{"FLOAT", "0.10000000000000001", "", "0.1"},
		{"REAL", "0.1000000000000000001", "rounded", "0.1"},
		{"REAL", "9007199254740993", "rounded", "9007199254740992.0"},
		{"REAL", "1e999", "rounded", "Inf"},
		{"REAL", "1e-999", "rounded", "0.0"},
		{"INTEGER", "NA", "-null", ""},
		{"INTEGER", " ", "not a number", ""},
		{"INTEGER", "0x10", "not a number", ""},
		{"INTEGER", "1e", "not a number", ""},
		{"INTEGER", "4.0", "", "4"},
		{"INT", "01234", "leading zeros", "1234"},
		{"BIGINT", "-9223372036854775808", "", "-9223372036854775808"},
		{"BIGINT", "100000000000000000001", "rounded", "1.0e+20"},
		{"INTEGER", "9007199254740993.0", "rounded", "9007199254740992"},
		{"INTEGER", "1.234567890123e18", "rounded", "1234567890123000064"},
		{"DECIMAL(30,2)", "19.90", "", "19.9"},
		{"DECIMAL(30,2)", "1234567890123456.78", "rounded", "1234567890123456.8"},
		{"NUMERIC", "1,5", "not a number", ""},
		{"BOOLEAN", "1", "", "1"},
		{"BOOLEAN", "true", "1 or 0", ""},
		{"DATE", "2026-01-31", "", "2026-01-31"},
		{"DATE", "01/02/2026", "2026-01-31", ""},
		{"DATETIME", "2026-01-31T09:30:00Z", "", "2026-01-31T09:30:00Z"},
		{"TIMESTAMP", "1769851800", "", "1769851800"},
		{"TIME", "09:30", "", "09:30"},
		{"TIME", "0930", "leading zeros", "930"},
		{"STRING", "Oslo", "", "Oslo"},
		{"STRING", "-12", "", "-12"},
		{"STRING", "1.5", "", "1.5"},
		{"STRING", "1.10", "as a number", "1.1"},
		{"STRING", "+4712345678", "as a number", "4712345678"},
		{"UUID", "12e3", "as a number", "12000"},
		{"ANY", "007", "as a number", "7"},
		{"INTERVAL", "1 day", "", "1 day"},
		{"VARCHAR(2)", "007", "", "007"},
		{"BLOB", "007", "", "007"},
		{"", "007", "", "007"},
	} {
		t.Run(c.declared+" "+c.value, func(t *testing.T) { c.check(site{t, s.driver, s.dsn}) })
	}

	s.exec("CREATE TABLE strict (v ANY, n INTEGER) STRICT")
	s.refuses(argv("-append", "-table", "strict", s.file("in.csv", "v,n\n007,007\n")), `column "n"`, "leading zeros")
	s.load("-append", "-table", "strict", s.file("in.csv", "v,n\n007,7\n"))
	s.expect("SELECT * FROM strict", "v=007, n=7")
}

// SQLite itself is the oracle: it stores random text, and what the checks let pass must come back.
func TestWhatPassesTheChecksSurvivesSQLite(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	digits := func() string { return fmt.Sprint(random.Uint64(), random.Uint64())[:random.IntN(15)+random.IntN(7)] }
	values, content := []string{}, "n,r,s\n"
	for range 3000 {
		v := pick("", "", "", "-", "+", " ", "0") + digits() + pick("", "", ".", ".0", "."+digits(), "000") +
			pick("", "", "", "", "", "", "e3", "E-7", "e+300", "e", " ", "x", "\x00x")
		if strings.TrimSpace(v) != "" {
			values, content = append(values, v), content+v+","+v+","+v+"\n"
		}
	}
	s := sqliteSite(t)
	s.load("-skip", "0", "-table", "plain", s.file("in.csv", content))
	s.exec("CREATE TABLE data (n NUMERIC, r REAL, s STRING); INSERT INTO data SELECT * FROM plain")
	stored := func(what string) []string { return testkit.Must(s.query("SELECT " + what + " AS v FROM data")) }
	for name, check := range map[string]func(string) error{"n": checkSQLiteNumeric, "r": checkSQLiteReal, "s": checkSQLiteText} {
		kinds, backs, texts, passed := stored("typeof("+name+")"), stored(name), stored("CAST("+name+" AS TEXT)"), 0
		for i, v := range values {
			err, back := check(v), backs[i][len("v="):]
			same := texts[i] == "v="+v
			if name == "s" && kinds[i] == "v=real" { // whose text depends on who prints it
				same = strconv.FormatFloat(testkit.Must(strconv.ParseFloat(back, 64)), 'f', -1, 64) == v
			} else if name != "s" && err == nil {
				want, _ := new(big.Rat).SetString(strings.TrimSpace(v))
				got, isNumber := new(big.Rat).SetString(back)
				// A float that is written with more digits than it needs comes back with fewer.
				same = isNumber && (got.Cmp(want) == 0 || kinds[i] == "v=real" && back == fmt.Sprint(testkit.Must(strconv.ParseFloat(strings.TrimSpace(v), 64))))
			}
			if err == nil && !same || name != "s" && err == nil && kinds[i] == "v=text" || isLoss(err) && kinds[i] == "v=text" {
				t.Errorf("column %s stores %q as %q (%s), and its check gives %v", name, v, back, kinds[i], err)
			}
			if err == nil {
				passed++
			}
		}
		if passed < len(values)/5 {
			t.Errorf("only %d of %d values pass the check of column %s", passed, len(values), name)
		}
	}
}

func TestTypedColumnsOfPostgres(t *testing.T) {
	testkit.Slow(t)
	s := postgresSite(t)
	s.exec("CREATE DOMAIN cents AS numeric(5,2)")
	s.exec("CREATE DOMAIN birthday AS date")
	for _, c := range []typed{
		{"integer", "007", "leading zeros", "7"},
		{"numeric", "0.1000000000000000001", "", "0.1000000000000000001"},
		{"numeric(5,2)", "1.250", "", "1.25"},
		{"numeric(5,2)", "NaN", "", "NaN"},
		{"numeric(5,2)", "125e-3", "rounded", "0.13"},
		{"numeric(5)", "1.5", "rounded", "2"},
		{"numeric(5,-2)", "1200", "", "1200"},
		{"numeric(5,-2)", "1230", "rounded", "1200"},
		{"cents", "0.125", "rounded", "0.13"},
		{"numeric(5,2)[]", "{1,0.125}", "rounded", "{1.00,0.13}"},
		{"real", "0.1", "", "0.1"},
		{"real", "16777217", "rounded", "1.6777216e+07"},
		{"float8", "9007199254740993", "rounded", "9.007199254740992e+15"},
		{"money", "-$1,234.50", "", "-$1,234.50"},
		{"money", "1,5", "separator", ""},
		{"money", "0,125", "separator", ""},
		{"money", "0.125", "rounded", "$0.13"},
		{"date", "2026/02/01", "", "2026-02-01"},
		{"date", "1 Feb 2026", "", "2026-02-01"},
		{"date", "2/1/2026 12:00:00 AM", "datestyle=DMY", ""},
		{"date", "Feb 1 2026 12:00:00 AM", "", "2026-02-01"},
		{"date", "2026-02-01T00:00:00Z", "", "2026-02-01"},
		{"date", "2026-02-01 09:30", "time of day", "2026-02-01"},
		{"date", "01/02/2026", "datestyle=DMY", ""},
		{"date", "01-Feb-26", "datestyle=DMY", ""},
		{"date", "010226", "whatever the settings", ""},
		{"birthday", "1.2.26", "datestyle=DMY", ""},
		{"date[]", `{2026-01-31,"01/02/2026"}`, "datestyle=DMY", ""},
		{"daterange", "[01/02/2026,)", "datestyle=DMY", ""},
		{"timestamp", "01/02/2026 09:30", "datestyle=DMY", ""},
		{"timestamp", "2026-02-01T09:30:00.120000000Z", "", "2026-02-01 09:30:00.12"},
		{"timestamp", "2026-02-01 09:30 PM", "", "2026-02-01 21:30:00"},
		{"timestamp", "2026-02-01T09:30-05:00", "time zone", "2026-02-01 09:30:00"},
		{"timestamp", "2026-02-01 09:30:00.5+01", "time zone", "2026-02-01 09:30:00.5"},
		{"timestamp", "2026-02-01 09:30:00+00:00", "", "2026-02-01 09:30:00"},
		{"timestamp(0)", "2026-02-01 09:30:00.7", "rounded", "2026-02-01 09:30:01"},
		{"time", "09:30 CET", "time zone", "09:30:00"},
		{"timestamptz", "2026-02-01 09:30", "timezone=UTC", ""},
		{"timestamptz", "2026-02-01", "timezone=UTC", ""},
		{"timestamptz", "infinity", "", "infinity"},
	} {
		t.Run(c.declared+" "+c.value, func(t *testing.T) { c.check(site{t, s.driver, s.dsn}) })
	}

	typed{"date", "01/02/2026", "", "2026-02-01"}.check(s, "-db", s.dsn+"&datestyle=DMY")
	typed{"date", "01/02/2026", "", "2026-01-02"}.check(s, "-db", s.dsn+"&options=-c%20DateStyle%3DISO,MDY")
	typed{"date", "01/02/2026", "datestyle=DMY", ""}.check(s, "-db", s.dsn+"&datestyle=ISO")
	inUTC := site{t, s.driver, s.dsn + "&timezone=UTC"}
	typed{"timestamptz", "2026-02-01 09:30", "", "2026-02-01 08:30:00+00"}.check(inUTC, "-db", s.dsn+"&timezone=Europe/Oslo")
	typed{"timestamptz", "2026-02-01 09:30 Europe/Oslo", "", "2026-02-01 08:30:00+00"}.check(inUTC, "-db", s.dsn)
}

func TestARefusalNamesTheFileOfTheValue(t *testing.T) {
	inBoth(t, func(s site) {
		s.exec("CREATE TABLE data (k TEXT, x INTEGER, y INTEGER CHECK (y > 0))")
		a := s.file("a.csv", "k,x\np,1\nq,2\n")
		s.refuses(argv("-append", "-join", "k", a, s.file("b.csv", "k,y\nq,07\np,1\n")), "b.csv:2:", `column "y"`)
		s.refuses(argv("-append", "-join", "k", a, s.file("b.csv", "k,y\nq,0\np,1\n")), "a.csv:3:", "b.csv:2:", "constraint")
		s.refuses(argv("-append", "-join", "k", a, s.file("b.csv", "k,y\np,1\nr,0\n")), "b.csv:3:", "constraint")
	})
}
