#!/usr/bin/env bash
# Installs whatever .ci/check.sh needs and does not find. It needs root or sudo only for a Debian package.
set -euo pipefail
cd "$(dirname "$0")/.."
. .ci/tools.sh

packages=
has_postgres || packages+=" postgresql"
has_ip || packages+=" iproute2"
if [ -n "$packages" ]; then
	sudo=
	[ "$(id -u)" = 0 ] || sudo=sudo
	step $sudo apt-get update -qq
	step $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $packages
fi

if ! command -v duckdb >/dev/null && command -v micromamba >/dev/null; then
	step micromamba create -q -y -p "$peers" -c conda-forge duckdb-cli duckdb-extension-httpfs polars pyarrow
fi

export GOTOOLCHAIN=$newest_go
step go version
[ -x "$linter" ] || step env GOBIN="$(dirname "$linter")" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$linter_version
