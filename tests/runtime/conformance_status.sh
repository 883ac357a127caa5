#!/usr/bin/env bash
# The exit status of conformance.sh, on a suite whose one program passes the tests named good and fails all others.
set -euo pipefail

runner=$(dirname "$0")/conformance.sh
suite=$(mktemp -d)
trap 'rm -r "$suite"' EXIT
cat >"$suite/hsa_api" <<'END'
#!/bin/sh
echo "Checks: 1, and the verdict"
test "$CK_RUN_CASE" = good
END
chmod +x "$suite/hsa_api"

# expect STATUS LAST_LINE TEST...
expect() {
	local status=0 output
	printf '%s\n' "${@:3}" >"$suite/test.lst"
	output=$("$runner" "$suite" 2>&1) || status=$?
	if [[ $status != "$1" || ${output##*$'\n'} != "$2"* ]]; then
		echo "${*:3}: status $status, not $1, or no '$2' after: $output"
		exit 1
	fi
}

expect 1 "1 passed, 1 failed" bad:hsa_api good:hsa_api
expect 0 "1 passed, 0 failed, 1 failed as known" good:hsa_api iterate_null_data:hsa_api
expect 1 "1 passed, 1 failed" good:hsa_api iterate_null_data:hsa_agent
expect 1 "0 passed" good:hsa_other
