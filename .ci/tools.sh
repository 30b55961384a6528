# Sourced by setup.sh and check.sh. Names the tools, and says where they are kept.

modules=". bench/jobs examples source/cloud source/parquet xf/xfbeam"
newest_go=go1.27.3
linter_version=v2.15.0
linter=${TMPDIR:-/tmp}/transduce-lint-$linter_version-$newest_go/golangci-lint
peers=${TMPDIR:-/tmp}/transduce-peers # DuckDB, Polars and pyarrow
command -v duckdb >/dev/null || PATH=$peers/bin:$PATH

step() {
	echo "== $*"
	"$@"
}

postgres_bin() { find /usr/lib/postgresql/*/bin -name initdb -printf '%h\n' 2>/dev/null | sort -V | tail -1; }
has_postgres() { [ -n "${TRANSDUCE_POSTGRES:-}$(postgres_bin)" ]; }
has_ip() { PATH=$PATH:/usr/sbin:/sbin command -v ip >/dev/null; }
