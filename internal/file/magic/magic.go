// Package magic tells formats that are not text by their first bytes.
package magic

import (
	"bytes"

	"github.com/transduce/transduce/internal/remedy"
)

// A Format is one that people mistake for text.
type Format struct {
	What   string
	Ending string // of a file's name, if that promises this format
	// signatures are the ways in which it begins, as no text does. A ? is any byte, a # any digit, and a ~ any byte from 0x50 to 0x5f.
	signatures []string
	// Remedy is the way to read it.
	Remedy remedy.Remedy
}

// HeadBytes is how many bytes it takes to tell a Format from text.
const HeadBytes = 16

const skippableFrame = "~\x2a\x4d\x18" // which may come first in both zstd and lz4

// A workbook is a zip archive, which the name of its first member gives away. Each program writes another first.
const (
	zipMember = "PK\x03\x04??????????????????????????" // up to the name
	office    = "an Excel workbook (or another Office document)"
)

var xlsxRemedy = remedy.ReadWorkbook.Worded("save the sheet as CSV, or read an .xlsx or .xlsm file with excelize, " +
	"as the recipe in github.com/transduce/transduce/examples/recipes does")

// Of the formats that match, the first wins.
var formats = []Format{
	{"gzip data", ".gz", []string{"\x1f\x8b\x08"}, remedy.Gunzip.Worded("call Gzip() on its source.Input")},
	{"bzip2 data", ".bz2", []string{"BZh#1AY&SY", "BZh#\x17rE8P\x90"}, remedy.Bunzip2.Worded("read it with source.File under a name that ends in .bz2, or call Decompress on its source.Input")},
	{"zstd data", ".zst", []string{"\x28\xb5\x2f\xfd", skippableFrame}, remedy.Unzstd.Worded("call Decompress on its source.Input, with a reader from github.com/klauspost/compress/zstd")},
	{"xz data", ".xz", []string{"\xfd7zXZ\x00"}, remedy.Unxz.Worded("call Decompress on its source.Input, with a reader from github.com/ulikunitz/xz")},
	{"lz4 data", ".lz4", []string{"\x04\x22\x4d\x18", "\x02\x21\x4c\x18", skippableFrame}, remedy.Unlz4.Worded("call Decompress on its source.Input, with a reader from github.com/pierrec/lz4")},
	{"an Excel workbook", "", []string{zipMember + "xl/"}, xlsxRemedy},
	{office, "", []string{zipMember + "[Content_Types].xml", zipMember + "_rels/", zipMember + "docProps/"}, xlsxRemedy},
	{"an .ods workbook", "", []string{zipMember + "mimetypeapplication/vnd.oasis.opendocument.spreadsheet"}, remedy.ReadWorkbook.Worded("save the sheet as CSV")},
	{"a zip archive", ".zip", []string{"PK\x03\x04", "PK\x05\x06"}, remedy.Unzip.Worded("open the archive with archive/zip and read a member with source.FS")},
	{"an .xls workbook or a workbook with a password (or another Office document)", "", []string{"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"}, remedy.ReadWorkbook.Worded("save the sheet as CSV")},
	{"a Parquet file", "", []string{"PAR1\x15"}, remedy.ReadParquet.Worded("read it with Structs, of the module github.com/transduce/transduce/source/parquet")},
	{"a SQLite database", "", []string{"SQLite format 3\x00"}, remedy.ReadSQLite.Worded("read it with source.Query")},
}

// ByEnding returns the format that the ending of a name promises, such as ".gz", or nil.
func ByEnding(ending string) *Format {
	for i := range formats {
		if ending != "" && formats[i].Ending == ending {
			return &formats[i]
		}
	}
	return nil
}

// Recognise returns the format that begins with head, or nil. It also reports whether more bytes could change the answer.
func Recognise(head []byte) (format *Format, undecided bool) {
	for i := range formats {
		begins, mayBegin := formats[i].Begins(head)
		if begins {
			return &formats[i], undecided
		}
		undecided = undecided || mayBegin
	}
	return nil, undecided
}

// Begins reports whether head is the start of f and, if not, whether it could be with more bytes.
func (f *Format) Begins(head []byte) (begins, mayBegin bool) {
	for _, signature := range f.signatures {
		same := 0
		for same < min(len(head), len(signature)) && matches(signature[same], head[same]) {
			same++
		}
		if same == len(signature) {
			return true, false
		}
		mayBegin = mayBegin || same == len(head)
	}
	return false, mayBegin
}

func matches(pattern, c byte) bool {
	return pattern == c || pattern == '?' || pattern == '#' && c-'0' <= 9 || pattern == '~' && c>>4 == 5
}

// ByteOrderMark looks for one at the start of data. It returns the length of a
// UTF-8 one, and whether there is a UTF-16 one.
func ByteOrderMark(data []byte) (length int, utf16 bool) {
	if bytes.HasPrefix(data, []byte("\uFEFF")) {
		return len("\uFEFF"), false
	}
	return 0, bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff})
}
