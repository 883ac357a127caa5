#!/usr/bin/env bash
# Usage: exports.sh LIBTANDEM FORWARDER ROCR
# The forwarder exports all functions of this ROCr, and those of later ones. libtandem exports the same under its own
# version, and only Tandem's besides.
set -euo pipefail

exports() {
	nm --dynamic --defined-only --format=posix "$1" | awk '$2 != "A" { print $1 }' | sort
}

rocr=$(exports "$3" | grep '^hsa_')
forwarded=$(exports "$2" | grep -vx -e dlopen -e __asan_default_options)
own=(_amdgpu_r_debug tandem_add_wait_describer
	__jit_debug_descriptor __jit_debug_register_code tandem_kernel_get_info tandem_last_error tandem_queue_error
	tandem_memory_map_file tandem_preview_agents tandem_queue_withdraw)

diff <(echo "$rocr") <(comm -12 <(echo "$rocr") <(echo "$forwarded"))
diff <(echo "$forwarded") <(grep '^hsa_.*@@ROCR_1$' <<<"$forwarded")
diff <(printf '%s\n' "${forwarded//ROCR_1/TANDEM_1}" "${own[@]/%/@@TANDEM_1}" | sort) <(exports "$1")
