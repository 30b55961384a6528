package bench

import (
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/transduce/transduce/internal/testkit"
)

// An answerCell is a field of an answer. Programs differ in how they write a
// time or a number, and in the last digits of that.
type answerCell struct {
	Text   string
	Number float64
}

func cellOf(field string) answerCell {
	if number, err := strconv.ParseFloat(field, 64); err == nil {
		return answerCell{Number: number}
	}
	for _, zone := range []string{"Z07:00", "Z0700", "Z07", ""} {
		if t, err := time.Parse(time.DateTime+zone, strings.Replace(field, "T", " ", 1)); err == nil {
			return answerCell{Text: t.UTC().String()}
		}
	}
	return answerCell{Text: field}
}

// answer reads the output of a program.
func (j wholeJob) answer(path string) (cells []answerCell) {
	if strings.HasSuffix(path, ".parquet") {
		copyWithDuckDB("COPY (FROM IN) TO OUT", path, path+".csv")
		path += ".csv"
	}
	file := testkit.Must(os.Open(path))
	defer func() { check(file.Close()) }()
	var text io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		text = testkit.Must(gzip.NewReader(file))
	}
	var rows [][]string
	if strings.HasSuffix(path, ".jsonl") {
		rows = [][]string{jsonTokens(text)}
	} else {
		rows = testkit.Must(csv.NewReader(text).ReadAll())
	}
	if !j.ordered {
		slices.SortFunc(rows, slices.Compare)
	}
	for _, field := range slices.Concat(rows...) {
		cells = append(cells, cellOf(field))
	}
	return cells
}

func jsonTokens(text io.Reader) (tokens []string) {
	for decoder := json.NewDecoder(text); ; {
		token, err := decoder.Token()
		if err == io.EOF {
			return tokens
		}
		check(err)
		tokens = append(tokens, fmt.Sprint(token))
	}
}
