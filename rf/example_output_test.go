package rf_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func ExampleUsing() {
	load := rf.Using(func() (rf.Reducer[int, int], func(bool) error, error) {
		fmt.Println("BEGIN")
		insert := rf.Each(func(n int) error {
			if n < 0 {
				return errors.New("negative")
			}
			return nil
		})
		return insert, func(ok bool) error {
			fmt.Println(map[bool]string{true: "COMMIT", false: "ROLLBACK"}[ok])
			return nil
		}, nil
	})
	fmt.Println(rf.Reduce(source.Of(1, 2), load))
	fmt.Println(rf.Reduce(source.Of(1, -2), load))
	// Output:
	// BEGIN
	// COMMIT
	// 2 <nil>
	// BEGIN
	// ROLLBACK
	// 0 negative
}

func ExampleToFile() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "numbers.jsonl")

	save := rf.ToFile(path, rf.WriteJSONLines[int])
	fmt.Println(rf.Reduce(source.Of(1, 2), save))
	fmt.Println(xf.Transduce(source.Of(3), xf.Check(func(int) error { return io.ErrUnexpectedEOF }), save))
	content, err := os.ReadFile(path)
	fmt.Printf("%q %v\n", content, err)
	// Output:
	// 2 <nil>
	// 0 unexpected EOF
	// "1\n2\n" <nil>
}

func ExampleRoute() {
	byLength := rf.Route(func(word string) int { return len(word) }, func(length int) rf.Reducer[string, string] {
		return rf.Join(fmt.Sprint(length))
	})
	fmt.Println(rf.Reduce(source.Of("a", "to", "I", "be"), byLength))
	// Output: map[1:a1I 2:to2be] <nil>
}
