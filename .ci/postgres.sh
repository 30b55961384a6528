# Sourced by check.sh. Starts a throwaway PostgreSQL server on loopback, and names it in TRANSDUCE_POSTGRES.

# The server refuses to run as root.
as_server() {
	if [ "$(id -u)" = 0 ]; then (cd / && runuser -u postgres -- "$@"); else "$@"; fi
}

start_postgres() {
	postgres_dir=$(as_server mktemp -d -p /tmp)
	trap stop_postgres EXIT
	as_server "$(postgres_bin)/initdb" -D "$postgres_dir/data" -U test -A trust -E UTF8 --locale=C --no-sync >/dev/null
	for port in 54329 54339 54349; do
		if as_server "$(postgres_bin)/pg_ctl" -s -w -D "$postgres_dir/data" -l "$postgres_dir/log" \
			-o "-h 127.0.0.1 -p $port -k $postgres_dir -F" start; then
			export TRANSDUCE_POSTGRES="postgres://test@127.0.0.1:$port/postgres?sslmode=disable"
			return
		fi
	done
	cat "$postgres_dir/log"
	return 1
}

stop_postgres() {
	as_server "$(postgres_bin)/pg_ctl" -s -D "$postgres_dir/data" -m immediate stop || true
	rm -rf "$postgres_dir"
}
