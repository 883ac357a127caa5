#!/usr/bin/env bash
# Usage: log_filter.sh short|long|service|gigabyte
# log_filter against grep, on the device that TEST_DEVICE names.
set -euo pipefail

export LC_ALL=C
filter=("$TEST_PREFIX/libexec/tandem/samples/log_filter" --device "$TEST_DEVICE")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
	echo "$*" >&2
	cat errors >&2
	exit 1
}

# Usage: repeat COUNT CHARACTER
repeat() {
	head -c "$1" /dev/zero | tr '\0' "$2"
}

# Usage: same_as_grep TEXT... <INPUT
same_as_grep() {
	local text expected seen
	cat >input
	for text; do
		expected=0 seen=0
		grep -aF -e "$text" <input >expected.out || expected=$?
		timeout 150 "${filter[@]}" "$text" <input >seen.out 2>errors || seen=$?
		((seen == expected)) || fail "line ${BASH_LINENO[0]}, '${text:0:40}': status $seen, not $expected"
		cmp expected.out seen.out || fail "line ${BASH_LINENO[0]}, '${text:0:40}': other lines"
	done
}

# Usage: expect_failure STATUS MESSAGE SEEN_STATUS
expect_failure() {
	(($3 == $1)) || fail "status $3, not $1"
	grep -qF -- "$2" errors || fail "'$2' was not said"
}

short() {
	same_as_grep "" </dev/null
	printf 'one\r\ntwo\r\n\nstone\n\0on\0e\0\n\xff\xfeone\xff\naabaabaac\n-v\nlast one' |
		same_as_grep one "" $'two\r\n\xfe\naabaac' $'absent\n' -v absent
	# The pieces of a long line have 65,536 bytes. Two halves in different lines are no match.
	{
		repeat 65533 . && printf needle && repeat 70000 . && echo
		repeat 140000 . && printf 'nee\ndle\nneedle'
	} | same_as_grep needle
}

long() {
	for offset in 0 65531 65535 65536 1500000 2999994; do
		repeat "$offset" n && printf needle && repeat $((2999994 - offset)) e && printf '\nshort\n'
	done | same_as_grep needle
	for size in 131070 131071 131072 262143 262144; do
		repeat "$size" . && printf 'x\n' && repeat "$size" . && echo
	done | same_as_grep x
	{ repeat 300000 a && echo b && repeat 99999 a && echo b && repeat 300000 a; } | same_as_grep "$(repeat 100000 a)b"
	head -c 300000 "$TEST_PREFIX/lib/libtandem.so.1" | same_as_grep hsa_ $'\xff\xff\n\x01\x02' ""
	seq 3000 | same_as_grep "$(seq 7 97 2000)" --help
}

# Usage: cpu_ns PID
cpu_ns() {
	cat "/proc/$1"/task/*/schedstat | awk '{ sum += $1 } END { printf "%.0f\n", sum }'
}

# Usage: peak_kib PID
peak_kib() {
	awk '/^VmHWM/ { print $2 }' "/proc/$1/status"
}

# Usage: expect_answer LINE
expect_answer() {
	local answer
	printf 'other\n%s\n' "$1" >&3
	read -r -t 60 answer <&4 || fail "'$1' got no answer while the input was open"
	[[ $answer == "$1" ]] || fail "'$1' came back as '$answer'"
}

start_service() {
	rm -f in out
	mkfifo in out
	"${filter[@]}" match <in >out 2>errors &
	pid=$!
	exec 3>in 4<out
	expect_answer "first match"
}

service() {
	local pid before status
	TANDEM_WATCHDOG_MS=400 start_service
	before=$(cpu_ns "$pid")
	sleep 1
	# A GPU cannot sleep, and the virtual one spends our time.
	[[ $TEST_DEVICE == gpu ]] || (($(cpu_ns "$pid") - before < 10000000)) || fail "it used 1% of a core while idle"
	expect_answer "a match after more than twice the watchdog's limit"
	if [[ $TEST_DEVICE == cpu ]]; then
		before=$(peak_kib "$pid")
		seq 3000000 >&3
		expect_answer "a match after 20 MB"
		(($(peak_kib "$pid") - before < 2048)) || fail "its memory grew with the input"
	fi

	# The input stays open, so only the closed output can end it.
	exec 4<&-
	echo match >&3
	status=0 && wait "$pid" || status=$?
	expect_failure 141 device $status

	# Nobody reads the output, so the kernel waits for room.
	start_service
	repeat 500000 '\n' | sed 's/^/match/' | timeout 0.5 cat >&3 || true
	kill "$pid"
	status=0 && wait "$pid" || status=$?
	expect_failure 143 device $status

	status=0 && "${filter[@]}" match <<<match >/dev/full 2>errors || status=$?
	expect_failure 2 "cannot write: No space left on device" $status
	status=0 && "${filter[@]}" match </ 2>errors || status=$?
	expect_failure 2 "cannot read: Is a directory" $status
	status=0 && "${filter[@]}" </dev/null 2>errors || status=$?
	expect_failure 2 Usage $status
}

gigabyte() {
	lines() {
		seq -f '2026-01-01 12:00:00 host service[42]: request %.0f was served in good time' 1000 >block
		yes block | head -n 14000 | xargs cat
	}
	set +o pipefail
	[[ $(lines | "${filter[@]}" 77 | cksum) == $(lines | grep -aF -e 77 | cksum) ]]
}

"$1"
