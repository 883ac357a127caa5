#!/usr/bin/env bash
# Follows docs/first-program.md: saves its two files, runs its commands, and expects the output that it shows.
set -euo pipefail

page=$(realpath "$(dirname "$0")/../../docs/first-program.md")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

block() {
	awk -v fence="\`\`\`$1" '/^```/ { inside = $0 == fence; next } inside' "$page"
}

block opencl >squares.cl
block c >squares.c
block sh >commands.sh
PATH=$TEST_PREFIX/bin:$PATH CPATH=$TEST_PREFIX/include bash -e commands.sh >output
diff <(block text && block text) output
test -s output
