module github.com/transduce/transduce/bench/jobs

go 1.26.0

require (
	github.com/klauspost/pgzip v1.3.1
	github.com/samber/lo v1.53.0
	github.com/transduce/transduce v0.0.0
	github.com/transduce/transduce/source/parquet v0.0.0
)

require (
	github.com/andybalholm/brotli v1.3.0 // indirect
	github.com/klauspost/compress v1.21.0 // indirect
	github.com/parquet-go/bitpack v1.1.1 // indirect
	github.com/parquet-go/parquet-go v0.34.0 // indirect
	github.com/pierrec/lz4/v4 v4.1.35 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/text v0.44.0 // indirect
)

replace github.com/transduce/transduce => ../..

replace github.com/transduce/transduce/source/parquet => ../../source/parquet
