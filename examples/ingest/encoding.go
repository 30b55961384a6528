package main

import (
	"bytes"
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// replacement is what the decoders of x/text put in place of bytes that are not valid.
const replacement = "\uFFFD"

// findEncoding returns the encoding with that name. It is nil for UTF-8, which the
// table reader checks for itself.
func findEncoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return nil, nil
	}
	enc, err := htmlindex.Get(name)
	if err != nil || enc == encoding.Replacement { // which stands for those that x/text cannot decode
		return nil, fmt.Errorf("-encoding %q is unknown; try a name such as windows-1252 or utf-16le", name)
	}
	if enc == unicode.UTF8 {
		return nil, nil
	}
	if _, err := enc.NewEncoder().String(replacement); err == nil {
		return enc, nil // in which that character may be part of the text
	}
	return strictEncoding{enc}, nil
}

// A strictEncoding decodes bytes that are not valid to bytes that are not UTF-8. The
// table reader then refuses their row, where it would have taken a replacement.
type strictEncoding struct{ encoding.Encoding }

func (e strictEncoding) NewDecoder() *encoding.Decoder {
	return &encoding.Decoder{Transformer: strictDecoder{e.Encoding.NewDecoder()}}
}

type strictDecoder struct{ transform.Transformer }

func (d strictDecoder) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	nDst, nSrc, err = d.Transformer.Transform(dst, src, atEOF)
	for rest := dst[:nDst]; ; {
		at := bytes.Index(rest, []byte(replacement))
		if at < 0 {
			return nDst, nSrc, err
		}
		rest[at], rest = 0xff, rest[at:] // no UTF-8 has this byte
	}
}
