package rf_test

import (
	"fmt"
	"log"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

func ExampleAccumulator_MarshalBinary() {
	mean := rf.Mean[int]().Start()
	defer func() { _ = mean.Close() }()
	if err := source.Of(1, 2, 6).Reduce(mean.Step); err != nil {
		log.Fatal(err)
	}
	data, err := mean.MarshalBinary()
	fmt.Println(len(data), "bytes", err)
	// Output: 43 bytes <nil>
}

func ExampleReducer_Resume() {
	visits := rf.Frequencies[string]()

	yesterday := visits.Start()
	defer func() { _ = yesterday.Close() }()
	if err := source.Of("Oslo", "Lima").Reduce(yesterday.Step); err != nil {
		log.Fatal(err)
	}
	stored, err := yesterday.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}

	today, err := visits.Resume(stored)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = today.Close() }()
	if err := source.Of("Oslo", "Pune").Reduce(today.Step); err != nil {
		log.Fatal(err)
	}
	fmt.Println(today.Result())
	// Output: map[Lima:1 Oslo:2 Pune:1] <nil>
}
