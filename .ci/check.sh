#!/usr/bin/env bash
# Everything that a change must pass. It installs nothing, so run .ci/setup.sh first.
set -euo pipefail
cd "$(dirname "$0")/.."
. .ci/tools.sh
. .ci/postgres.sh

missing=
has_postgres || missing+=" PostgreSQL"
has_ip || missing+=" ip"
[ -x "$linter" ] || missing+=" golangci-lint"
if [ -n "$missing" ]; then
	echo "not installed:$missing; run .ci/setup.sh" >&2
	exit 1
fi
command -v duckdb >/dev/null || echo "there is no duckdb, so the comparisons with it are skipped"

[ -n "${TRANSDUCE_POSTGRES:-}" ] || start_postgres
if [ -z "${TRANSDUCE_CORPUS:-}" ] && [ -d ../shared/data ]; then
	TRANSDUCE_CORPUS=$(realpath ../shared/data)
	export TRANSDUCE_CORPUS
fi

export TRANSDUCE_LONG=1

step .ci/api.sh
step go test ./...
step go test -race -shuffle=on ./...
step go test -cpu=1,8 ./xf ./mmapvec
step go test -tags purego ./source/table/internal/mark ./source/table
step go test -run '^$' -bench . -benchtime 1x ./bench -args -mb 1
step go -C examples test ./...
step go -C examples test -tags buckets -run Bucket ./ingest
step go -C examples run ./ingest
step go -C examples run ./service -for 300ms
step go -C examples test -run '^$' -bench . -benchtime 1x ./ingest ./service ./recipes
step go -C source/parquet test -bench . -benchtime 1x ./...
step .ci/goget.sh source/parquet example_test.go go test .
step go -C source/cloud test ./...
step .ci/goget.sh source/cloud example_test.go go test .
step go -C xf/xfbeam test -bench . -benchtime 1x ./...
step .ci/goget.sh xf/xfbeam example/main.go go run -exec "$PWD/xf/xfbeam/isolate.sh" . -files "$PWD/xf/xfbeam/testdata/orders-*.csv"
step go vet ./...

# The chain methods need Go 1.27, and so do the tools that must read them.
export GOTOOLCHAIN=$newest_go
step go test ./...

unformatted=$("$(go env GOROOT)/bin/gofmt" -l .)
if [ -n "$unformatted" ]; then
	echo "gofmt would change: $unformatted"
	exit 1
fi
for module in $modules; do
	step go -C $module vet ./...
	step env -C $module "$linter" run ./...
	step go -C $module mod tidy -diff
done
for target in windows/amd64 darwin/arm64 linux/386 js/wasm; do
	step env GOOS=${target%/*} GOARCH=${target#*/} go build ./...
done
