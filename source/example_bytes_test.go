package source_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"strings"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// uint16s is a cursor over numbers of two bytes each.
type uint16s struct{ io.Reader }

func (r uint16s) Next() (n uint16, ok bool, err error) {
	if err = binary.Read(r, binary.BigEndian, &n); err == io.EOF {
		return 0, false, nil
	}
	return n, err == nil, err
}

func (uint16s) Close() error { return nil }

func ExampleSections() {
	open := func(ranges []io.Reader) (source.Cursor[uint16], error) { return uint16s{ranges[0]}, nil }
	numbers := source.Sections(source.Text("\x00\x01\x01\x00"), func(_ io.ReaderAt, size, sectionBytes int64) (all []source.Section[uint16], _ error) {
		sectionBytes += sectionBytes % 2 // so that no number is cut in two
		for at := int64(0); at < size; at += sectionBytes {
			all = append(all, source.Section[uint16]{Ranges: []source.ByteRange{{Offset: at, Length: min(sectionBytes, size-at)}}, Open: open})
		}
		return all, nil
	})
	fmt.Println(xf.Fold(context.Background(), numbers, xf.Identity[uint16](), rf.Sum[uint16]()))
	// Output: 257 <nil>
}

func ExampleInput_OpenBinary() {
	r, err := source.Text("\xff\xfe\x01").OpenBinary(context.Background()) // which Open would take for UTF-16
	if err != nil {
		log.Fatal(err)
	}
	data, err := io.ReadAll(r)
	fmt.Printf("%x %v %v\n", data, err, r.Close())
	// Output: fffe01 <nil> <nil>
}

func ExampleRemote() {
	const stored = "first\nsecond\n" // which would be on a server
	in := source.Remote("server/log", func(context.Context) (source.RemoteFile, error) {
		return source.RemoteFile{Size: int64(len(stored)), Read: func(_ context.Context, offset, length int64) (io.ReadCloser, error) {
			return io.NopCloser(strings.NewReader(stored[offset : offset+length])), nil
		}}, nil
	})
	fmt.Println(source.Collect(source.Lines(in)))
	// Output: [first second] <nil>
}

func ExampleReadEach() {
	inputs := source.Of(source.Text("1\n2\n"), source.Text("3\n"))
	numbers := source.ReadEach(inputs, func(in source.Input) source.Source[int] { return source.JSONLines[int](in) })
	fmt.Println(source.Collect(numbers))
	// Output: [1 2 3] <nil>
}

func ExampleReword() {
	_, err := source.Collect(source.Lines(source.Text("\x28\xb5\x2f\xfd")))
	fmt.Println(source.Reword(err, func(remedy string, _ []string) string { return "pipe it through " + remedy + " -dc" }))
	// Output: text: the input is zstd data, not text; pipe it through zstd -dc
}
