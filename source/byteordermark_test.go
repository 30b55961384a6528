package source_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/source"
)

func TestMarkedTextIsDecodedAsXTextDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	marks := []string{"", "\xef", "\xef\xbb", "\xef\xbb\xbf", "\xfe", "\xfe\xff", "\xff", "\xff\xfe"}
	const alphabet = "\x00a\x20\xd8\xdb\xdc\xdf\xe0\xfe\xff" // which makes whole and broken surrogate pairs
	for i := range 800 {
		data, size := []byte(marks[i%len(marks)]), random.IntN(12)
		if i < 2*len(marks) {
			size = 10_000 // more than a buffer
		}
		for range size {
			data = append(data, alphabet[random.IntN(len(alphabet))])
		}
		want, _, err := transform.Bytes(unicode.BOMOverride(charmap.Windows1252.NewDecoder()), data)
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range []io.Reader{bytes.NewReader(data), iotest.OneByteReader(bytes.NewReader(data))} {
			text := testkit.Must(source.Reader(r).Encoding(charmap.Windows1252).Open())
			got, err := io.ReadAll(text)
			if closeErr := text.Close(); err != nil || closeErr != nil || !bytes.Equal(got, want) {
				t.Fatalf("%.40q: got %.40q, %v, %v; want %.40q", data, got, err, closeErr, want)
			}
		}
	}
}
