#!/usr/bin/env bash
# Usage: check.sh PROGRAM
# Tests `tandem check` with halves, in a SPIR-V module that has lines.
set -euo pipefail

program=$1 source=$(dirname "$0")/checked.cl
module=$(mktemp)
trap 'rm "$module"' EXIT
"$TEST_PREFIX/tests/to_spirv" "$source" "$module" "-O1 -gline-tables-only"

# Usage: finds KERNEL RULE
finds() {
	local output status=0 line
	line=$(grep -nF "[$2]" "$source" | cut -d: -f1)
	output=$("$TEST_PREFIX/bin/tandem" check -- "$program" "$module" "$1" 2>&1) || status=$?
	if [[ $status != 86 || $output != *"error [$2]"*"checked.cl:$line in $1"* ]]; then
		echo "$1 ended with status $status and: $output"
		exit 1
	fi
}

"$TEST_PREFIX/bin/tandem" check -- "$program" "$module" right
finds lacks_a_barrier missing-barrier
finds stores_too_far bounds
