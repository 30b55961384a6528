package table_test

import (
	"archive/zip"
	"io"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

// archiveOf returns a zip archive of one member, which is not compressed.
func archiveOf(name, content string) string {
	var archive strings.Builder
	w := zip.NewWriter(&archive)
	testkit.Must(io.WriteString(testkit.Must(w.CreateHeader(&zip.FileHeader{Name: name})), content))
	if err := w.Close(); err != nil {
		panic(err)
	}
	return archive.String()
}

func TestAWorkbookIsNamedAsOne(t *testing.T) {
	recipe := []string{"is an Excel workbook", ".xlsm", "excelize", "examples/recipes"}
	for content, says := range map[string][]string{
		archiveOf("[Content_Types].xml", "<Types/>"):                            recipe,
		archiveOf("_rels/.rels", "<Relationships/>"):                            recipe,
		archiveOf("docProps/app.xml", "<Properties/>"):                          recipe,
		archiveOf("xl/worksheets/sheet1.xml", "<worksheet/>"):                   recipe,
		archiveOf("mimetype", "application/vnd.oasis.opendocument.spreadsheet"): {"is an .ods workbook", "as CSV"},
		"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00\x00":                              {"is an .xls workbook", "password", "as CSV"},
		archiveOf("mimetype", "application/epub+zip"):                           {"is a zip archive, not text", "source.FS"},
		archiveOf("xl.csv", "a\n1\n"):                                           {"is a zip archive, not text", "source.FS"},
		archiveOf("xl/workbook.xml", "<workbook/>")[:20]:                        {"is a zip archive, not text"},
	} {
		// A name does not tell, since people rename workbooks to .csv.
		for _, in := range []source.Input{source.File(testkit.File(t, "in.csv", content)), source.Text(testkit.Gzip(content)).Gzip()} {
			type record struct{ A string }
			testkit.Says(t, testkit.Err(rf.Reduce(table.Rows(in), rf.Count[table.Row]())), says...)
			testkit.Says(t, testkit.Err(xf.Fold(t.Context(), table.Structs[record](in), xf.Identity[record](), rf.Count[record]())), says...)
		}
	}
}
