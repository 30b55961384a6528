// Lines answers questions about a text file of any size, by mapping it.
//
// Usage:
//
//	lines count FILE          how many lines it has
//	lines print FILE N [LAST] line N, or lines N to LAST, counted from 1
//	lines fields FILE         how many non-empty tab-separated fields it has
package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/transduce/transduce/mmapvec"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/xf"
)

var errUsage = errors.New("usage: lines count FILE | lines print FILE N [LAST] | lines fields FILE")

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "lines:", err)
		os.Exit(1)
	}
}

func run(args []string, out io.Writer) error {
	var count int
	var err error
	switch n := len(args); {
	case n == 2 && args[0] == "count":
		count, err = countLines(args[1])
	case n == 2 && args[0] == "fields":
		count, err = countFields(args[1])
	case (n == 3 || n == 4) && args[0] == "print":
		return printLines(out, args[1], args[2], args[n-1])
	default:
		return errUsage
	}
	if err == nil {
		_, err = fmt.Fprintln(out, count)
	}
	return err
}

func countLines(path string) (int, error) {
	vec, err := mmapvec.Open(path)
	if err != nil {
		return 0, err
	}
	return vec.Len(), vec.Close()
}

// countFields reads the file once, on all cores, and needs no index.
func countFields(path string) (int, error) {
	nonEmpty := func(line []byte) (n int) {
		for field := range bytes.SplitSeq(line, []byte("\t")) {
			n += min(len(field), 1)
		}
		return n
	}
	return xf.Fold(context.Background(), mmapvec.BorrowedLines(path), xf.Map(nonEmpty), rf.Sum[int]())
}

func printLines(out io.Writer, path, from, to string) (err error) {
	first, firstErr := strconv.Atoi(from)
	last, lastErr := strconv.Atoi(to)
	if firstErr != nil || lastErr != nil || first < 1 || last < first {
		return errors.New("give whole numbers, with 1 <= N <= LAST")
	}
	vec, err := mmapvec.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, vec.Close()) }()
	if last > vec.Len() {
		return fmt.Errorf("there is no line %d: %s has %d lines", last, path, vec.Len())
	}
	chosen, err := vec.Sub(first-1, last)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(out)
	err = chosen.Reduce(func(line string) error {
		_, err := fmt.Fprintln(buffered, line)
		return err
	})
	return errors.Join(err, buffered.Flush())
}
