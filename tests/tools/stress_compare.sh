#!/usr/bin/env bash
# `tandem stress compare`, on reports that Tandem 0.1.0 stored, on edited copies of them, and on other files.
set -euo pipefail

PATH=$TEST_PREFIX/bin:$PATH
stored=$(realpath "$(dirname "$0")/stored")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
cp "$stored/stress-0.1.0-pocl.json" pocl
cp "$stored/stress-0.1.0-virtual-apu.json" apu

# Usage: expect STATUS OLD NEW [PART...]
expect() {
	local status=0 part
	timeout 20 tandem stress compare "$2" "$3" >output 2>&1 || status=$?
	for part in "${@:4}"; do
		grep -qF -- "$part" output || status="$status without '$part'"
	done
	if [[ $status != "$1" ]]; then
		echo "compare $2 $3 gave $status, not $1, after:" && cat output && exit 1
	fi
}

# Everything in a stored report can be shown.
expect 1 apu pocl "result: passed -> running" "duration_seconds: 0 -> 24" "destructive: true -> false" \
	"machine.platform: Tandem -> Portable Computing Language" "machine.kfd_version: 1.17 -> (not recorded)" \
	"rectangles       passed -> failed" "faulting-kernel  passed -> absent" "  new, after 1 round and 0.1 s:" \
	"    during:   a graph of 53 nodes" "    expected: the result of kernel 18 is 3089326250" \
	"    seen:     it was ended by signal 11 (Segmentation fault)" \
	"    repeat:   tandem stress --platform 'Portable Computing Language' --device cpu --seed 1 --only rectangles" \
	"fork             absent -> running (it never ended)" "it tests what only Tandem promises" \
	"3 newly failing, 0 still failing, 0 fixed, 4 otherwise changed, 0 unchanged"
expect 0 pocl apu "rectangles       failed -> passed" "  old, after 1 round and 0.1 s:" "0 still failing, 1 fixed"
expect 0 apu apu
[[ $(<output) == "0 newly failing, 0 still failing, 0 fixed, 0 otherwise changed, 2 unchanged" ]]

# A copy that an editor or another JSON tool has saved is the same report.
expect 0 pocl pocl "0 newly failing, 3 still failing, 0 fixed, 0 otherwise changed, 3 unchanged"
mv output same
for edit in '1s/^/\xef\xbb\xbf/' 's/$/\r/' '1s/^/\xef\xbb\xbf/; s/$/\r/' 's/\.0,/,/; s/^ *//'; do
	sed "$edit" pocl >saved
	expect 0 pocl saved
	diff same output
done
expect 0 <(cat pocl) <(tr -d '\n' <pocl)
diff same output

# Figures count only when they change by more than noise.
sed 's/"rounds": 23/"rounds": 30/; s/79480/80000/' pocl >noise
expect 0 pocl noise "3 unchanged"
sed 's/"rounds": 23/"rounds": 230/; s/79480/99480/' pocl >grown
expect 0 pocl grown "idle             3.5 -> 35.1 rounds a second" "idle             79480 -> 99480 KiB resident"
sed 's/730/731/; s/"device": "gfx90c/&\\u001b[2J\\n/' apu >updated
expect 0 apu updated "machine.agents.0.firmware_version: 730 -> 731" 'machine.device: gfx90c -> gfx90c\x1b[2J\x0a'

# Today's reports, beside the stored ones.
tandem stress --device cpu --only rectangles --rounds 2 --report today >/dev/null
expect 0 pocl today "rectangles       failed -> passed" "last_round: (not recorded) -> 2" "duration_seconds: 24 -> none"
tandem stress --platform "no such" --only rectangles --report gone 2>/dev/null || true
expect 1 today gone "reason: (not recorded) -> there is no such device" "rectangles       passed -> not run"

# Usage: refused MESSAGE <FILE
refused() {
	cat >bad
	expect 2 apu bad "'bad' $1"
	expect 2 bad apu "'bad' $1"
}

for bytes in $(seq 1 7 130) $(($(wc -c <pocl) - 2)); do
	head -c "$bytes" pocl | refused "is truncated"
done
printf '{"a": "\xc3' | refused "is truncated"
printf '{"a": fal\r\n' | refused "is truncated"
refused "is empty" </dev/null
printf '\xef\xbb\xbf\r\n' | refused "is empty"
iconv -t UTF-16 pocl | refused "is in UTF-16"
echo '<?xml version="1.0"?>' | refused "is XML"
echo 'rectangles passed' | refused "is not a JSON report of tandem stress"
echo '[1]' | refused "is not a JSON report of tandem stress"
tandem info --json | refused 'is not a JSON report of tandem stress: it has no list of "scenarios"'
sed /format_version/d pocl | refused 'is not a JSON report of tandem stress: it has no valid "format_version"'
sed '/format_version/s/1/2/' pocl | refused "is from a newer Tandem: its format has version 2"
sed '4s/,//' pocl | refused "is damaged: its JSON is wrong at line 5"
cat pocl pocl | refused "is damaged"
sed 's/"idle"/"fork"/' pocl | refused "is damaged: scenario 5"
sed 's/"skipped"/7/' pocl | refused "is damaged: scenario 1"
expect 2 apu /dev/zero "more than 1 MiB"
expect 2 apu missing "cannot read 'missing': No such file"
expect 2 apu . "cannot read '.': Is a directory"
expect 2 apu -- "give two reports"
