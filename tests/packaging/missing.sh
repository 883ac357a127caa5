#!/usr/bin/env bash
# Usage: missing.sh SOURCE
# On a system whose pkg-config knows no library, one message names the package of each.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
if PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$work cmake -S "$1" -B "$work" -G Ninja >"$work/log" 2>&1; then
	exit 1
fi
cat "$work/log"
[[ $(grep -c 'CMake Error' "$work/log") == 1 ]]
for piece in jansson msgpack xxhash; do
	grep -q "$piece, from the package .*$piece" "$work/log"
done
