package source_test

import (
	"fmt"

	"github.com/transduce/transduce/source"
)

func ExampleMatchKeys() {
	list := func(prefix string, _ bool) ([]string, error) {
		fmt.Println("listing", prefix)
		return []string{"logs/2026/", "logs/2026/b.csv", "logs/2026/_SUCCESS", "logs/a.csv"}, nil
	}
	fmt.Println(source.MatchKeys("logs/**", list))
	// Output:
	// listing logs/
	// [logs/2026/b.csv logs/a.csv] <nil>
}
