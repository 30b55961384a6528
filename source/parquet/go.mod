module github.com/transduce/transduce/source/parquet

go 1.26.0

require (
	github.com/andybalholm/brotli v1.3.0
	github.com/google/go-cmp v0.7.0
	github.com/klauspost/compress v1.21.0
	github.com/parquet-go/bitpack v1.1.1
	github.com/parquet-go/parquet-go v0.34.0
	github.com/pierrec/lz4/v4 v4.1.35
	github.com/transduce/transduce v0.0.0-20261230102607-b3dfbfa731e5
)

require (
	github.com/google/uuid v1.6.0 // indirect
	github.com/parquet-go/jsonlite v1.5.7 // indirect
	github.com/samber/lo v1.53.0 // indirect
	github.com/twpayne/go-geom v1.6.1 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/text v0.44.0 // indirect
	google.golang.org/protobuf v1.36.12 // indirect
)

// This applies only inside the repository. Users get the commit that is required above, or a later one.
replace github.com/transduce/transduce => ../..
