// Package sqlite3 is the part of SQLite's C API that a load needs, over the translation
// to Go in modernc.org/sqlite.
//
// The drivers allocate memory for each value that they bind, which takes longer than
// storing it does. Here all the values of a statement share one buffer.
package sqlite3

import (
	"errors"

	"modernc.org/libc"
	_ "modernc.org/sqlite" // whose init prepares lib
	lib "modernc.org/sqlite/lib"
)

// ErrBusy is the failure of a call that needs a lock which another connection holds.
// No call waits for one. A BEGIN, a COMMIT or a Flush may be tried again.
var ErrBusy = errors.New("the database is locked")

// A Conn is an open database. It is not for concurrent use.
type Conn struct {
	tls    *libc.TLS
	handle uintptr

	// The text of the values that are bound, in memory that is SQLite's and not Go's.
	buffer     uintptr
	bufferSize int
}

// Open opens the file at path, and creates it if there is none.
func Open(path string) (*Conn, error) {
	c := &Conn{tls: libc.NewTLS()}
	err := c.call(path, func(path uintptr) (code int32) {
		c.handle, code = c.receive(func(handle uintptr) int32 {
			return lib.Xsqlite3_open_v2(c.tls, path, handle, lib.SQLITE_OPEN_READWRITE|lib.SQLITE_OPEN_CREATE|lib.SQLITE_OPEN_NOMUTEX, 0)
		})
		return code
	})
	if err != nil {
		return nil, errors.Join(err, c.Close()) // since even a failure gives a handle
	}
	return c, nil
}

// Exec runs statements that have no parameters.
func (c *Conn) Exec(statements string) error {
	return c.call(statements, func(text uintptr) int32 { return lib.Xsqlite3_exec(c.tls, c.handle, text, 0, 0, 0) })
}

// Changes returns how many rows the latest INSERT has put in its own table, which is none for a
// view, and how many rows all statements and their triggers have changed since Open.
func (c *Conn) Changes() (latest, total int64) {
	return lib.Xsqlite3_changes64(c.tls, c.handle), lib.Xsqlite3_total_changes64(c.tls, c.handle)
}

// Flush writes the pages that the transaction has changed to the file. Until that
// succeeds, SQLite may be holding all of them in memory.
func (c *Conn) Flush() error {
	code := lib.Xsqlite3_db_cacheflush(c.tls, c.handle)
	if code == lib.SQLITE_OK || code == lib.SQLITE_BUSY {
		return c.failure(code)
	}
	return errors.New(libc.GoString(lib.Xsqlite3_errstr(c.tls, code))) // this call sets no message
}

// Close rolls back any transaction. Every Stmt must have been closed.
func (c *Conn) Close() error {
	if err := c.failure(lib.Xsqlite3_close(c.tls, c.handle)); err != nil {
		return err
	}
	lib.Xsqlite3_free(c.tls, c.buffer)
	c.tls.Close()
	*c = Conn{}
	return nil
}

// call calls f with text as a C string, and returns the failure that its code stands for.
func (c *Conn) call(text string, f func(text uintptr) (code int32)) error {
	pointer, err := libc.CString(text)
	if err != nil {
		return err
	}
	defer libc.Xfree(c.tls, pointer)
	return c.failure(f(pointer))
}

// receive calls f with the address of a pointer, and returns what f has put there.
func (c *Conn) receive(f func(address uintptr) (code int32)) (uintptr, int32) {
	const size = 8
	address := c.tls.Alloc(size)
	defer c.tls.Free(size)
	clear(libc.GoBytes(address, size))
	code := f(address)
	return libc.AtomicLoadPUintptr(address), code
}

// failure returns the error for the code of the latest call, or nil.
func (c *Conn) failure(code int32) error {
	switch code {
	case lib.SQLITE_OK:
		return nil
	case lib.SQLITE_BUSY:
		return ErrBusy
	}
	return errors.New(libc.GoString(lib.Xsqlite3_errmsg(c.tls, c.handle)))
}
