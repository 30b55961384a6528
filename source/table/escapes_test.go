package table_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/source/table"
)

func TestQuotedBackslashReadsAnyField(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(9, 10)), []string{"n", "N", `\`, `\`, `"`, ",", "\n", "\r\n", "é"}
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
	field := func() (value, raw string) {
		for range 1 + random.IntN(5) {
			value += pieces[random.IntN(len(pieces))]
		}
		if strings.ContainsAny(value, "\",\n") {
			return value, `"` + escape(value) + `"`
		}
		return value, value
	}
	var content, want strings.Builder
	for range 2000 {
		a, rawA := field()
		b, rawB := field()
		content.WriteString(rawA + "," + rawB + "\n")
		want.WriteString("{a:" + a + " b:" + b + "}")
	}
	testkit.Equal(t, testkit.Must(everyWay(t, "a,b\n"+content.String(), table.QuotedBackslash())), want.String())

	row := firstRow("a,b\n"+`LAB\nina,"\"\\"`, table.QuotedBackslash())
	for _, row := range copies(row) {
		testkit.Equal(t, row.Fields(), []string{`LAB\nina`, `"\`})
	}
}
