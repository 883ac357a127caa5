#!/usr/bin/env bash
# Usage: expect_output.sh PATTERN COMMAND...
# Fails if the command does, or if no line of its output or errors matches the extended regular expression.
output=$("${@:2}" 2>&1)
status=$?
printf '%s\n' "$output"
((status == 0)) || exit "$status"
grep -Eq -- "$1" <<<"$output" || {
	echo "no line matches: $1"
	exit 1
}
