package main

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
)

// foreignKeys finds the rows that a load leaves without their parent. PRAGMA foreign_keys would do
// more than refuse those: where a row replaces another, it would delete that one's children.
type foreignKeys struct {
	db     *sqlite
	broken string // the query for the rows that break a key, or "" if the load can break none
	before string // a temporary table of what that gave before the load
}

// watchForeignKeys notes the rows that break a key already, which are no fault of this load. It looks
// only at the table itself, unless a trigger or a replaced row could change another.
func (s *sqlite) watchForeignKeys(table string) (foreignKeys, error) {
	tables, err := s.query(`SELECT quote(name) FROM sqlite_schema AS t WHERE type = 'table' AND EXISTS (SELECT * FROM pragma_foreign_key_list(t.name))
		AND (name = ?1 COLLATE NOCASE OR EXISTS (
			SELECT * FROM sqlite_schema WHERE tbl_name = ?1 COLLATE NOCASE AND (type = 'trigger' OR sql LIKE '%CONFLICT%REPLACE%')))`, table)
	if err != nil || len(tables) == 0 {
		return foreignKeys{}, err
	}
	k := foreignKeys{db: s, before: "temp.broken_" + rand.Text()}
	// The count is for a table WITHOUT ROWID, whose rows cannot be told apart here.
	k.broken = fmt.Sprintf(`SELECT k."table" AS child, k.rowid AS id, k.parent, k.fkid, count(*) AS n
		FROM (VALUES (%s)) AS t, pragma_foreign_key_check(t.column1) AS k GROUP BY 1, 2, 3, 4`, strings.Join(slices.Concat(tables...), "), ("))
	err = s.conn.Exec("CREATE TABLE " + k.before + " AS " + k.broken)
	if err != nil && strings.Contains(err.Error(), "foreign key mismatch") {
		err = fmt.Errorf("%w: the key cannot be checked unless the columns that it refers to exist, and have a primary key or a UNIQUE index", err)
	}
	return k, err
}

// check fails if a row breaks a key that it did not break before.
func (k foreignKeys) check() error {
	if k.broken == "" {
		return nil
	}
	rows, err := k.db.query(fmt.Sprintf(`SELECT child, id, parent, fkid FROM (SELECT *, 1 AS sign FROM (%s) UNION ALL SELECT *, -1 FROM %s)
		GROUP BY 1, 2, 3, 4 HAVING sum(n * sign) > 0 LIMIT 1`, k.broken, k.before))
	if err != nil || len(rows) == 0 {
		return err
	}
	child, id, parent := rows[0][0], rows[0][1], rows[0][2]
	names, err := k.db.query(`SELECT "from" FROM pragma_foreign_key_list(?) WHERE id = CAST(? AS INTEGER) ORDER BY seq`, child, rows[0][3])
	if err != nil {
		return err
	}
	var key []column
	for _, name := range names {
		key = append(key, column{name: name[0]})
	}
	what := "a value of " + listNames(namesOf(key))
	// A table WITHOUT ROWID fails this query, and the message then has no value.
	if values, _ := k.db.query(fmt.Sprintf("SELECT %s FROM %s WHERE _rowid_ = ?", quoteAll(key, ""), quote(child)), id); len(values) == 1 {
		what = fmt.Sprintf("%s in %s", listNames(values[0]), listNames(namesOf(key)))
	}
	return fmt.Errorf("a foreign key would be broken: a row of %q has %s, which matches no row of %q. Load that table first, or correct the row. %s",
		child, what, parent, nullAdvice)
}
