#!/usr/bin/env bash
# Usage: layers.sh SOURCE [BUILD]
# Fails on an include that runs against the tables of docs/architecture.md, and with BUILD on such a symbol too.
set -euo pipefail

rules=$(realpath "$(dirname "$0")/layers.awk")
build=${2:+$(realpath "$2")}
cd "$1"

list_includes() {
	local files
	mapfile -t files < <(find . \( -path './build*' -o -path ./tests -o -path './.*' \) -prune -o \
		-regex '.*\.\(c\|h\|cl\|S\|def\)' -printf '%P\n')
	printf 'file %s\n' "${files[@]}"
	sed -nsE '/^\s*#\s*include\s*["<]/ { F; s/[^"<]*["<]([^">]*).*/\1/p }' "${files[@]}" | paste - - | sed 's/^/include /'
}

# The virtual APU stands in for some functions of the C library. Calling those is no use of it.
list_symbols() {
	local objects
	nm -D --defined-only --without-symbol-versions "$(cc -print-file-name=libc.so.6)" | awk '{ print "libc", $NF }'
	objects=$(jq -r --arg root "$PWD/" '.[] | (.file | ltrimstr($root)) as $file | select($file | test("^(tests|kernels)?/") | not) |
		"object \($file) \(.command | capture(" -o (?<name>[^ ]+)").name)"' "$build/compile_commands.json")
	echo "$objects"
	cut -d ' ' -f 3 <<<"$objects" | (cd "$build" && xargs nm -gAP) | sed 's/^/symbol /; s/: / /'
}

{
	list_includes
	[[ -z $build ]] || list_symbols
} | awk -f "$rules" docs/architecture.md -
