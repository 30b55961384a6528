package main

import (
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
)

func TestCommands(t *testing.T) {
	path := testkit.File(t, "in.tsv", "\uFEFFa\tb\r\n\t\r\n\nc\t\td")
	output := func(command string) (string, error) {
		var out strings.Builder
		verb, numbers, _ := strings.Cut(command, " ")
		err := run(append([]string{verb, path}, strings.Fields(numbers)...), &out)
		return out.String(), err
	}
	for command, want := range map[string]string{
		"count": "4\n", "fields": "4\n", "print 1": "a\tb\n", "print 2 4": "\t\n\nc\t\td\n",
	} {
		testkit.Equal(t, testkit.Must(output(command)), want)
	}
	for command, want := range map[string]string{
		"print 5": "has 4 lines", "print 0": "1 <= N", "print 3 2": "N <= LAST", "print x": "whole numbers", "print": "usage", "sort": "usage",
	} {
		testkit.Says(t, testkit.Err(output(command)), want)
	}
}
