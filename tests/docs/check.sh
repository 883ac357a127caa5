#!/usr/bin/env bash
# Usage: check.sh BLOCKS
# Follows docs/check.md: expects the report that it shows, the same as JSON, and none after the cure.
set -euo pipefail

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
export PATH=$TEST_PREFIX/bin:$PATH

cp "$1/check.1.opencl" answer.cl
cp "$1/check.1.c" answer.c
status=0
bash -e "$1/check.1.sh" >output 2>report || status=$?
sed "s|$(pwd -P)/||" report | diff "$1/check.1.text" -
diff "$1/check.1.text" "$1/README.1.text"
[[ $status == 86 && $(<output) == 42 ]]

tandem check --json -- ./answer >report.json 2>/dev/null || true
jq -e '.version == 1 and .errors == 1 and .warnings == 0 and .reports[0].rule == "missing-acquire" and
	[.reports[0].accesses[].frames[0].line] == [3, 29]' report.json

sed -i '27s/memory_order_relaxed/memory_order_acquire/' answer.c
bash -e "$1/check.1.sh" >output 2>&1
[[ $(<output) == 42 ]]
