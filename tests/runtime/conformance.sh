#!/usr/bin/env bash
# Usage: conformance.sh SUITE [WRAPPER...]
# Runs the core tests of a built HSA-Runtime-Conformance, each under WRAPPER, such as `tandem sim -- tandem run --`.
# SUITE must also hold the suite's .brig files: a test that lacks its own crashes.
# Prints a line for each: its name, then pass, absent (it is listed but not built in), or fail and its last words.
set -euo pipefail

cd "${1:?usage: conformance.sh SUITE [WRAPPER...]}"
shift

grep -E ':hsa_(agent|api|aql|async|init|memory|queue|signals)$' test.lst | while IFS=: read -r name program; do
	if ! output=$(CK_RUN_CASE=$name CK_DEFAULT_TIMEOUT=${CK_DEFAULT_TIMEOUT:-360} "$@" "./$program" 2>&1 </dev/null); then
		echo "$name fail ${output##*[$'\n'/]}"
	elif [[ $output == *"Checks: 0,"* ]]; then
		echo "$name absent"
	else
		echo "$name pass"
	fi
done
