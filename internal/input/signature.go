package input

import (
	"bytes"
	"errors"
)

// IsGzip reports whether data begins as a gzip stream does, which no text does.
func IsGzip(data []byte) bool { return bytes.HasPrefix(data, []byte{0x1f, 0x8b, 0x08}) }

// ByteOrderMark looks for one at the start of data. It returns the length of a
// UTF-8 one, and whether there is a UTF-16 one.
func ByteOrderMark(data []byte) (length int, utf16 bool) {
	if bytes.HasPrefix(data, []byte("\uFEFF")) {
		return len("\uFEFF"), false
	}
	return 0, bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff})
}

// Failures of an input that is not the text it was taken for.
var (
	ErrGzip    = errors.New("the input is gzip data, not text; call Gzip() on its source.Input")
	ErrNotUTF8 = errors.New("the text is not UTF-8; name its encoding on the source.Input, as in Encoding(charmap.Windows1252)")
)
