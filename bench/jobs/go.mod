module github.com/transduce/transduce/bench/jobs

go 1.26.0

require (
	github.com/klauspost/pgzip v1.3.1
	github.com/samber/lo v1.53.0
	github.com/transduce/transduce v0.0.0
)

require (
	github.com/klauspost/compress v1.21.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/text v0.44.0 // indirect
)

replace github.com/transduce/transduce => ../..
