package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

const sampleColumns = 40

// writeSamples writes two files into dir that share the column id, and returns
// their paths.
func writeSamples(ctx context.Context, dir string, rows int) ([]string, error) {
	a, b := filepath.Join(dir, "a.csv"), filepath.Join(dir, "b.csv")
	return []string{a, b}, errors.Join(writeSample(ctx, a, "a", rows), writeSample(ctx, b, "b", rows))
}

func writeSample(ctx context.Context, path, prefix string, rows int) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	line := func(row int) []byte { // row 0 is the header
		text := []byte("id")
		if row > 0 {
			text = fmt.Appendf(nil, "%012d", row)
		}
		for column := 1; column < sampleColumns; column++ {
			text = strconv.AppendInt(append(text, ","+prefix...), int64(column*(row+1)%10_000), 10)
		}
		return append(text, '\n')
	}
	write := func(lines [][]byte) error {
		_, err := f.Write(bytes.Join(lines, nil))
		return err
	}
	_, err = xf.TransduceContext(ctx, source.Range(0, rows+1), xf.Comp(xf.Map(line), xf.PartitionAll[[]byte](100)), rf.Each(write))
	return errors.Join(err, f.Close())
}
