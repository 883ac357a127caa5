#!/bin/bash
# Usage: pairs.sh TANDEM PROGRAM host|plain [PATTERN [RUNS]]
# Runs the pairs of pairs.h whose name or rule matches. With `plain`, the program is not instrumented.
set -u
tandem=$1 program=$2 host=$3 pattern=${4:-.} runs=${5:-1}
folder=$(dirname "$0")

fail() {
	printf '%s\n%s\n\n' "$1" "$2"
	return 1
}

try_right() {
	local output
	output=$("$tandem" check -- "$program" "$1" right 2>&1) && [ -z "$output" ] && return
	fail "the corrected $1 is not clean:" "$output"
}

try_wrong() {
	local name=$1 rule=$2 output status=0 wanted=86 severity=error place
	[ "$rule" = seq-cst ] && wanted=0 severity=warning
	output=$("$tandem" check -- "$program" "$name" wrong 2>&1) || status=$?
	[ $status = $wanted ] || fail "the wrong $name has status $status:" "$output" || return
	grep -q "^tandem check: $severity \[$rule\]: " <<<"$output" || fail "the wrong $name lacks [$rule]:" "$output" || return
	for place in $(cd "$folder" && grep -nF "[$name]" ./*.c ./*.cl ./*.cpp | cut -d: -f1,2); do
		grep -q "${place#.} in .*\[$name\]" <<<"$output" || fail "the wrong $name lacks $place:" "$output" || return
	done
}

try_pair() {
	for ((run = 0; run < runs; run++)); do
		try_right "$1" || return
		[ "$3" = host ] && [ "$host" = plain ] && continue
		try_wrong "$1" "$2" || return
	done
}

# The first fills the cache. Hangs take seconds, and so run side by side.
try_pair plain_counter missing-barrier any || exit
pairs=$("$tandem" check -- "$program" 2>/dev/null | grep -E "$pattern") || fail "no pair matches" "$pattern" || exit
failed=0 hangs=()
while read -r name rule needs; do
	if [ "$rule" = hang ]; then
		try_pair "$name" "$rule" "$needs" &
		hangs+=($!)
	else
		try_pair "$name" "$rule" "$needs" || failed=1
	fi
done <<<"$pairs"
for hang in "${hangs[@]}"; do
	wait "$hang" || failed=1
done
exit $failed
