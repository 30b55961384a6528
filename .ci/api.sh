#!/usr/bin/env bash
# Fails if the exported API has changed in a way that can break users of the
# release. Internal packages do not count, and additions are allowed.
#
# The released API is checked in as .ci/api.zip, in apidiff's own format, so the
# check needs no history. After a release, or to move to another version of
# apidiff, change the variables below and run ".ci/api.sh record".
set -euo pipefail
cd "$(dirname "$0")/.."

release=8a988eb
tool=golang.org/x/exp/cmd/apidiff@v0.0.0-20261121134650-e1094eeca1b5

module=$(GOWORK=off go list -m)
released=$PWD/.ci/api.zip
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# This runs apidiff, and shows what it says on stderr only if it fails.
apidiff() {
	go run "$tool" -m "$@" 2>"$scratch/log" || {
		cat "$scratch/log" >&2
		return 1
	}
}

case "$*" in
record)
	mkdir "$scratch/tree"
	git archive "$release" | tar -x -C "$scratch/tree"
	(cd "$scratch/tree" && GOFLAGS=-trimpath apidiff -w "$released" "$module")
	;;
"")
	if [ ! -f "$released" ]; then
		echo "$released is missing; restore it, or run .ci/api.sh record" >&2
		exit 1
	fi
	# apidiff exits with 0 whatever it finds, so its output decides.
	changes=$(apidiff -incompatible "$released" "$module")
	if [ -n "$changes" ]; then
		printf 'The API is incompatible with the release %s:\n%s\n' "$release" "$changes" >&2
		exit 1
	fi
	;;
*)
	echo "usage: .ci/api.sh [record]" >&2
	exit 2
	;;
esac
