package input

import (
	"bytes"
	"io"
	"strings"

	"github.com/transduce/transduce/internal/remedy"
)

// ByteOrderMark looks for one at the start of data. It returns the length of a
// UTF-8 one, and whether there is a UTF-16 one.
func ByteOrderMark(data []byte) (length int, utf16 bool) {
	if bytes.HasPrefix(data, []byte("\uFEFF")) {
		return len("\uFEFF"), false
	}
	return 0, bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff})
}

// A Binary is a format that people mistake for text.
type Binary struct {
	signature string // how it begins, as no text does; ? is any digit, and * any byte
	What      string
	remedy    remedy.Remedy
}

// SignatureBytes is how many bytes it takes to tell a [Binary] from text.
const SignatureBytes = 16

var bzip2Remedy = remedy.Bunzip2.Worded("read it with source.File under a name that ends in .bz2, or call Decompress on its source.Input")

// A workbook is a zip archive, which the name of its first member gives away. Each program writes another first.
const (
	zipMember = "PK\x03\x04**************************" // up to the name
	office    = "an Excel workbook (or another Office document)"
)

var xlsxRemedy = remedy.ReadWorkbook.Worded("save the sheet as CSV, or read an .xlsx or .xlsm file with excelize, " +
	"as the recipe in github.com/transduce/transduce/examples/recipes does")

// Of the signatures that match, the first wins.
var binaries = []Binary{
	{"\x1f\x8b\x08", "gzip data", remedy.Gunzip.Worded("call Gzip() on its source.Input")},
	{"BZh?1AY&SY", "bzip2 data", bzip2Remedy},
	{"BZh?\x17rE8P\x90", "bzip2 data", bzip2Remedy}, // of an empty text
	{"\x28\xb5\x2f\xfd", "zstd data", remedy.Unzstd.Worded("call Decompress on its source.Input, with a reader from github.com/klauspost/compress/zstd")},
	{"\xfd7zXZ\x00", "xz data", remedy.Unxz.Worded("call Decompress on its source.Input, with a reader from github.com/ulikunitz/xz")},
	{"\x04\x22\x4d\x18", "lz4 data", remedy.Unlz4.Worded("call Decompress on its source.Input, with a reader from github.com/pierrec/lz4")},
	{zipMember + "xl/", "an Excel workbook", xlsxRemedy},
	{zipMember + "[Content_Types].xml", office, xlsxRemedy},
	{zipMember + "_rels/", office, xlsxRemedy},
	{zipMember + "docProps/", office, xlsxRemedy},
	{zipMember + "mimetypeapplication/vnd.oasis.opendocument.spreadsheet", "an .ods workbook", remedy.ReadWorkbook.Worded("save the sheet as CSV")},
	{"PK\x03\x04", "a zip archive", remedy.Unzip.Worded("open the archive with archive/zip and read a member with source.FS")},
	{"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "an .xls workbook or a workbook with a password (or another Office document)", remedy.ReadWorkbook.Worded("save the sheet as CSV")},
	{"PAR1\x15", "a Parquet file", remedy.ReadParquet.Worded("read it with Structs, of the module github.com/transduce/transduce/source/parquet")},
	{"SQLite format 3\x00", "a SQLite database", remedy.ReadSQLite.Worded("read it with source.Query")},
}

// Recognise returns the format that begins with head, or nil. It also reports
// whether more bytes could change the answer.
func Recognise(head []byte) (format *Binary, undecided bool) {
	for i := range binaries {
		signature, same := binaries[i].signature, 0
		for same < min(len(head), len(signature)) && matches(signature[same], head[same]) {
			same++
		}
		if same == len(signature) {
			return &binaries[i], undecided
		}
		undecided = undecided || same == len(head)
	}
	return nil, undecided
}

func matches(pattern, c byte) bool {
	return pattern == c || pattern == '*' || pattern == '?' && c-'0' <= 9
}

// refuseBinary returns all of r, unless that is a Binary. It reads no further than
// it must to tell, so that it does not wait on a live stream.
func refuseBinary(r io.Reader) (io.Reader, error) {
	var head []byte
	format, undecided := Recognise(head)
	for one := make([]byte, 1); undecided; format, undecided = Recognise(head) {
		if _, err := io.ReadFull(r, one); err != nil {
			r = readFunc(func([]byte) (int, error) { return 0, err })
			break
		}
		head = append(head, one[0])
	}
	if format != nil {
		return nil, remedy.Errorf("the input is %s, not text; %v", format.What, format.remedy)
	}
	return io.MultiReader(strings.NewReader(string(head)), r), nil
}
