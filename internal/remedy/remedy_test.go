package remedy_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/transduce/transduce/internal/remedy"
	"github.com/transduce/transduce/internal/testkit"
)

func onlySkip(kind string, args []string) string {
	if kind != "SkipLines" {
		return ""
	}
	return "-skip " + args[0]
}

func TestReword(t *testing.T) {
	skip := remedy.Errorf("use %v", remedy.SkipLines.Option().WithCount(2))
	require := remedy.Clause(", or %v", remedy.Require.Name().WithTexts("a", "50%"))
	for _, c := range []struct {
		reason            string
		err               error
		library, reworded string
	}{
		{"no remedy", io.EOF, "EOF", "EOF"},
		{"one remedy", skip, "use the option SkipLines(2)", "use -skip 2"},
		{"a clause that is not offered", remedy.Errorf("%w%v", skip, require), `use the option SkipLines(2), or Require("a", "50%")`, "use -skip 2"},
		{"a clause with other words", remedy.Errorf("stop%v", require.Or("!")), `stop, or Require("a", "50%")`, "stop!"},
		{"a remedy that is not offered, outside a clause", remedy.Errorf("use %v", remedy.Require.Name()), "use Require", "use Require"},
		{"a wrapper whose own words are the same", fmt.Errorf("%s: %w.", skip.Error(), skip),
			"use the option SkipLines(2): use the option SkipLines(2).", "use the option SkipLines(2): use -skip 2."},
		{"joined errors", errors.Join(skip, io.EOF, skip), "use the option SkipLines(2)\nEOF\nuse the option SkipLines(2)", "use -skip 2\nEOF\nuse -skip 2"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			testkit.Equal(t, c.err.Error(), c.library)
			testkit.Equal(t, remedy.Reword(c.err, onlySkip), c.reworded)
		})
	}
}

func TestErrorfWraps(t *testing.T) {
	testkit.Is(t, remedy.Errorf("%w; use %v", io.EOF, remedy.NoQuotes.Name()), io.EOF)
}
