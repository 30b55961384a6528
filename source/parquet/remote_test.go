package parquet_test

import (
	"context"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/parquet-go/parquet-go/format"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/parquet"
	"github.com/transduce/transduce/xf"
)

// remote returns file as a remote input, which calls request for each range that is fetched.
func remote(file string, request func(offset, length int64) error) source.Input {
	return source.Remote("remote.parquet", func(context.Context) (source.RemoteFile, error) {
		return source.RemoteFile{Size: int64(len(file)), Read: func(_ context.Context, offset, length int64) (io.ReadCloser, error) {
			if err := request(offset, length); err != nil {
				return nil, err
			}
			return io.NopCloser(strings.NewReader(file[offset:][:length])), nil
		}}, nil
	})
}

// drivers returns each way to collect the rows of an input.
func drivers[T any](t *testing.T) map[string]func(source.Input) ([]T, error) {
	return map[string]func(source.Input) ([]T, error){
		"push": func(in source.Input) ([]T, error) { return rf.Reduce(parquet.Structs[T](in), rf.Collect[T]()) },
		"pull": func(in source.Input) (rows []T, err error) {
			c := parquet.Structs[T](in).Pull()
			defer func() { err = errors.Join(err, c.Close()) }()
			for {
				row, ok, err := c.Next()
				if !ok {
					return rows, err
				}
				rows = append(rows, row)
			}
		},
		"fold": func(in source.Input) ([]T, error) {
			return xf.Fold(t.Context(), parquet.Structs[T](in), xf.Identity[T](), rf.Collect[T]())
		},
	}
}

type twoColumns struct{ B, D int64 }

// fourColumns returns a file of three row groups, whose columns do not compress, and two of those columns.
func fourColumns() (file string, want []twoColumns) {
	type row struct{ A, B, C, D int64 }
	random, rows := rand.New(rand.NewPCG(1, 2)), make([]row, 300_000)
	for i := range rows {
		rows[i] = row{random.Int64(), random.Int64(), random.Int64(), random.Int64()}
		want = append(want, twoColumns{rows[i].B, rows[i].D})
	}
	return must(written(rows...)), want
}

func TestOnlyTheNeededColumnsAreFetched(t *testing.T) {
	file, want := fourColumns()
	_, meta := cutFooter(file)
	const tail = 64 << 10
	needed := int64(tail)
	var unneeded []format.ColumnMetaData
	for _, group := range meta.RowGroups {
		needed += group.Columns[1].MetaData.TotalCompressedSize + group.Columns[3].MetaData.TotalCompressedSize
		unneeded = append(unneeded, group.Columns[0].MetaData, group.Columns[2].MetaData)
	}
	for name, collect := range drivers[twoColumns](t) {
		var requests, fetched atomic.Int64
		got := must(collect(remote(file, func(offset, length int64) error {
			requests.Add(1)
			fetched.Add(length)
			for _, chunk := range unneeded {
				if offset < chunk.DataPageOffset+chunk.TotalCompressedSize && chunk.DataPageOffset < offset+length {
					t.Errorf("%s: the %d bytes at %d are partly of column %v", name, length, offset, chunk.PathInSchema)
				}
			}
			return nil
		})))
		if !slices.Equal(got, want) {
			t.Errorf("%s: the rows differ", name)
		}
		t.Logf("%s: %d requests for %d bytes, of %d needed", name, requests.Load(), fetched.Load(), needed)
		if requests.Load() > 24 || fetched.Load() > needed+1024 {
			t.Errorf("%s: too many requests or bytes", name)
		}
	}
}

func TestASmallRemoteFileIsOneRequest(t *testing.T) {
	var requests atomic.Int64
	holds(t, remote(must(written(twoColumns{1, 2})), func(_, _ int64) error { requests.Add(1); return nil }), twoColumns{1, 2})
	equal(t, requests.Load(), 1)
}

func TestARemoteFileThatChangesIsAnError(t *testing.T) {
	file, _ := fourColumns()
	_, meta := cutFooter(file)
	errChanged := errors.New("it is another version")
	for name, collect := range drivers[twoColumns](t) {
		_, err := collect(remote(file, func(offset, length int64) error {
			if offset >= meta.RowGroups[2].Columns[0].MetaData.DataPageOffset && offset+length < int64(len(file)) {
				return errChanged
			}
			return nil
		}))
		if !errors.Is(err, errChanged) {
			t.Errorf("%s: got %v", name, err)
		}
		says(t, err, `remote.parquet:262145: column "B"`)
	}
}

func TestAChunkWhoseSizeLeavesOutAHeader(t *testing.T) {
	file, want := fourColumns()
	short := func(by int64) source.Input {
		return remote(withFooter(file, func(m *format.FileMetaData) {
			for _, group := range m.RowGroups {
				for i := range group.Columns {
					group.Columns[i].MetaData.TotalCompressedSize -= by
				}
			}
		}), func(_, _ int64) error { return nil })
	}
	for name, collect := range drivers[twoColumns](t) {
		if !slices.Equal(must(collect(short(20))), want) {
			t.Errorf("%s: the rows differ", name)
		}
		_, err := collect(short(1000))
		says(t, err, `column "B"`, "damaged")
	}
}

func TestAChunkOutsideTheFileIsAnErrorAtItsRowGroup(t *testing.T) {
	file, _ := fourColumns()
	for _, offset := range []int64{-1, 0, int64(len(file)), math.MaxInt64} {
		moved := withFooter(file, func(m *format.FileMetaData) { m.RowGroups[1].Columns[3].MetaData.DataPageOffset = offset })
		for _, collect := range drivers[twoColumns](t) {
			_, err := collect(source.Text(moved))
			says(t, err, `text:131072: column "D"`, "wrong type, count or place")
		}
	}
}
