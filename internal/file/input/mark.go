package input

import (
	"bytes"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

// This file does the work of BOMOverride in golang.org/x/text/encoding/unicode. That is slow to compile, and waits
// for three bytes even if the first rules out a mark, which would hold back a short first line of a live stream.

// byMark decodes a text as its byte order mark says, and drops the mark. If there is none, it uses its Transformer.
type byMark struct {
	transform.Transformer
	chosen bool
}

func (b *byMark) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	const utf8Mark = "\uFEFF"
	mark := 0
	if !b.chosen {
		switch string(src) {
		case "", "\xef", "\xef\xbb", "\xfe", "\xff": // which a mark may begin with
			if !atEOF {
				return 0, 0, transform.ErrShortSrc
			}
		}
		switch b.chosen = true; {
		case bytes.HasPrefix(src, []byte(utf8Mark)):
			b.Transformer, mark = transform.Nop, len(utf8Mark)
		case bytes.HasPrefix(src, []byte("\xfe\xff")):
			b.Transformer, mark = fromUTF16{high: 0}, 2
		case bytes.HasPrefix(src, []byte("\xff\xfe")):
			b.Transformer, mark = fromUTF16{high: 1}, 2
		case len(src) == 0:
			return 0, 0, nil // an empty text is valid in every encoding
		}
	}
	nDst, nSrc, err = b.Transformer.Transform(dst, src[mark:], atEOF)
	return nDst, mark + nSrc, err
}

// fromUTF16 decodes UTF-16, with U+FFFD in place of what is not valid.
type fromUTF16 struct {
	high int // which of the two bytes of a code unit is the high one
}

func (fromUTF16) Reset() {}

func (u fromUTF16) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, _ error) {
	unit := func(at int) rune { return rune(src[at+u.high])<<8 | rune(src[at+1-u.high]) }
	for nSrc < len(src) {
		left, r, size := len(src)-nSrc, utf8.RuneError, 1
		if left >= 2 {
			r, size = unit(nSrc), 2
		}
		if !atEOF && (left < 2 || left < 4 && utf16.IsSurrogate(r)) {
			return nDst, nSrc, transform.ErrShortSrc
		} else if utf16.IsSurrogate(r) {
			if left >= 4 && unit(nSrc+2)&0xFC00 == 0xDC00 { // the second half of a pair
				r, size = utf16.DecodeRune(r, unit(nSrc+2)), 4
			} else {
				r = utf8.RuneError
			}
		}
		if len(dst)-nDst < utf8.RuneLen(r) {
			return nDst, nSrc, transform.ErrShortDst
		}
		nDst, nSrc = nDst+utf8.EncodeRune(dst[nDst:], r), nSrc+size
	}
	return nDst, nSrc, nil
}
