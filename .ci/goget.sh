#!/usr/bin/env bash
# Usage: goget.sh FOLDER FILE COMMAND...
#
# Checks that the module in FOLDER works after a plain go get, when its replace directive does
# not apply: COMMAND is run in a new module that has only a copy of FILE. A local copy of the
# repository stands in for the real one.
set -euo pipefail
cd "$(dirname "$0")/.."

folder=$1 file=$2
shift 2
core=$(go list -m)
if go -C "$folder" list -f '{{join .Imports "\n"}}' ./... | grep "^$core/internal"; then
	echo "$folder must not import that, since Go may pair it with a newer core"
	exit 1
fi
if [ "$(git rev-parse --is-shallow-repository 2>/dev/null)" != false ]; then
	echo "skipped: $folder requires a commit of the core, and this checkout has no history to find that in"
	exit
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
git init -q --bare -b main "$scratch/origin"
git push -q "$scratch/origin" HEAD:refs/heads/main
commit=$(git rev-parse HEAD)

mkdir "$scratch/user"
cp "$folder/$file" "$scratch/user"
cd "$scratch/user"
export GOPRIVATE=$core GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.file://$scratch/origin.insteadOf" GIT_CONFIG_VALUE_0="https://$core"
go mod init example.com/user
go get "$core/$folder@$commit"
go mod tidy
"$@"
