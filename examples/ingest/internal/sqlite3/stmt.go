package sqlite3

import (
	"database/sql"
	"fmt"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// A Stmt is a prepared statement.
type Stmt struct {
	conn   *Conn
	handle uintptr
}

// Prepare compiles one statement.
func (c *Conn) Prepare(statement string) (*Stmt, error) {
	s := &Stmt{conn: c}
	err := c.call(statement, func(text uintptr) (code int32) {
		s.handle, code = c.receive(func(handle uintptr) int32 { return lib.Xsqlite3_prepare_v2(c.tls, c.handle, text, -1, handle, 0) })
		return code
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Run runs s to its end, with a value for each parameter. It returns the rows that s
// gives, if any, with NULL as "".
func (s *Stmt) Run(values []sql.NullString) (rows [][]string, err error) {
	tls := s.conn.tls
	if err := s.bind(values); err != nil {
		return nil, err
	}
	for lib.Xsqlite3_step(tls, s.handle) == lib.SQLITE_ROW {
		row := make([]string, lib.Xsqlite3_column_count(tls, s.handle))
		for i := range row {
			row[i] = libc.GoString(lib.Xsqlite3_column_text(tls, s.handle, int32(i)))
		}
		rows = append(rows, row)
	}
	return rows, s.conn.failure(lib.Xsqlite3_reset(tls, s.handle)) // which gives the failure of a step
}

// bind copies values into the connection's buffer, and tells SQLite to read them there.
// It insists on all of them, since one that is left from an earlier run is overwritten.
func (s *Stmt) bind(values []sql.NullString) error {
	c := s.conn
	if want := int(lib.Xsqlite3_bind_parameter_count(c.tls, s.handle)); len(values) != want {
		return fmt.Errorf("the statement takes %d values, not %d", want, len(values))
	}
	size := 1 // so that even an empty string has an address, and is not taken for NULL
	for _, value := range values {
		size += len(value.String)
	}
	if size > c.bufferSize {
		lib.Xsqlite3_free(c.tls, c.buffer)
		if c.buffer, c.bufferSize = lib.Xsqlite3_malloc64(c.tls, uint64(size)), size; c.buffer == 0 {
			c.bufferSize = 0
			return fmt.Errorf("there is no memory for %d bytes of values", size)
		}
	}
	buffer, used := libc.GoBytes(c.buffer, size), 0
	for i, value := range values {
		var text uintptr // none, which binds NULL
		length := copy(buffer[used:], value.String)
		if value.Valid {
			text = c.buffer + uintptr(used)
		}
		if code := lib.Xsqlite3_bind_text(c.tls, s.handle, int32(i+1), text, int32(length), lib.SQLITE_STATIC); code != lib.SQLITE_OK {
			return c.failure(code)
		}
		used += length
	}
	return nil
}

// Close releases s.
func (s *Stmt) Close() {
	lib.Xsqlite3_finalize(s.conn.tls, s.handle) // whose result is that of the last run
	s.handle = 0
}
