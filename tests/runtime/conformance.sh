#!/usr/bin/env bash
# Usage: conformance.sh SUITE [WRAPPER...]
# Runs the core tests of a built HSA-Runtime-Conformance, each under WRAPPER, such as `tandem sim -- tandem run --`.
# SUITE must also hold the suite's .brig files: a test that lacks its own crashes.
# Prints a line for each: its name, then pass, absent (it is listed but not built in), or known or fail and its last
# words. A failure is known if conformance_failures.txt explains it. The exit status is 0 only if a test passed and
# every failure is known.
set -euo pipefail

known_failures=$(realpath "$(dirname "$0")/conformance_failures.txt")
cd "${1:?usage: conformance.sh SUITE [WRAPPER...]}"
shift

tests=$(tr -d '\r' <test.lst | grep -E ':hsa_(agent|api|aql|async|init|memory|queue|signals)$' || true)
declare -A count=([pass]=0 [absent]=0 [known]=0 [fail]=0)
for test in $tests; do
	name=${test%%:*} result=pass words=
	if ! output=$(CK_RUN_CASE=$name CK_DEFAULT_TIMEOUT=${CK_DEFAULT_TIMEOUT:-360} "$@" "./${test#*:}" 2>&1 </dev/null); then
		result=fail words=" ${output##*[$'\n'/]}"
		# The test must have run and given its own verdict: a program that does not start is no known failure.
		if grep -qxF "$name" "$known_failures" && [[ $output == *"Checks: "* ]]; then
			result=known
		fi
	elif [[ $output == *"Checks: 0,"* ]]; then
		result=absent
	fi
	echo "$name $result$words"
	count[$result]=$((count[$result] + 1))
done

echo "${count[pass]} passed, ${count[fail]} failed, ${count[known]} failed as known, ${count[absent]} absent" >&2
((count[pass] > 0 && count[fail] == 0))
