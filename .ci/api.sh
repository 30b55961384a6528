#!/usr/bin/env bash
# Fails if a program written for the last release could break: every line of .ci/api/release.txt
# must still be in the listing of the exported API. Additions are allowed, and so is the loss of a name
# that CHANGELOG.md lists under "Removed". The check needs no history.
#
# After a release, set its commit below and run ".ci/api.sh record".
set -euo pipefail
cd "$(dirname "$0")/.."

release=f8c2a2d
modules=(. source/cloud source/parquet xf/xfbeam)
released=.ci/api/release.txt
export GOTOOLCHAIN=go1.27.3 GOWORK=off LC_ALL=C # older versions of Go leave out the chain methods

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
go build -o "$scratch/list" .ci/api/list.go

# This prints the API of the tree in the folder $1. A release may lack some of the modules.
list() (
	cd "$1"
	for module in "${modules[@]}"; do
		[ ! -d "$module" ] || "$scratch/list" "$module"
	done | sort -u
)

case "$*" in
record)
	mkdir "$scratch/tree"
	git archive "$release" | tar -x -C "$scratch/tree"
	list "$scratch/tree" >"$scratch/api"
	cp "$scratch/api" "$released"
	;;
"")
	if [ ! -s "$released" ]; then
		echo "$released is missing or empty; restore it, or run .ci/api.sh record" >&2
		exit 1
	fi
	go test .ci/api/*.go
	list . >"$scratch/api"
	lost=$(comm -23 "$released" "$scratch/api" | awk -f .ci/api/unannounced.awk CHANGELOG.md -)
	if [ -n "$lost" ]; then
		printf 'These parts of the release %s have been removed or changed, and CHANGELOG.md does not list them:\n%s\n' "$release" "$lost" >&2
		exit 1
	fi
	echo "the $(wc -l <"$released") lines of the API of $release still hold, or are in CHANGELOG.md"
	;;
*)
	echo "usage: .ci/api.sh [record]" >&2
	exit 2
	;;
esac
