#!/usr/bin/env bash
# Usage: exports.sh LIBTANDEM FORWARDER ROCR
# Both libraries export all of ROCr's functions, each under its own version, and libtandem only Tandem's besides.
set -euo pipefail

exports() {
	nm --dynamic --defined-only --format=posix "$1" | awk '$2 != "A" { print $1 }' | sort
}

rocr=$(exports "$3" | grep '^hsa_')
own=(__jit_debug_descriptor __jit_debug_register_code tandem_kernel_get_info tandem_last_error tandem_queue_error
	tandem_preview_agents)

diff <(echo "$rocr") <(exports "$2")
diff <(printf '%s\n' "${rocr//ROCR_1/TANDEM_1}" "${own[@]/%/@@TANDEM_1}" | sort) <(exports "$1")
