// Package bench measures the library beside its peers and hand-written loops.
//
//	go test -bench . ./bench
//
// Each workload has a sub-benchmark for each implementation, named impl=... for
// benchstat, and a test checks that all of them give the same answer. The flag
// -mb sets the size of the generated files. The figures and their method are in
// docs/performance.md.
package bench
