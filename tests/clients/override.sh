#!/usr/bin/env bash
# Usage: override.sh TANDEM
# What HSA_OVERRIDE_GFX_VERSION changes, what it leaves true, and what is refused. And which GPU
# ROCR_VISIBLE_DEVICES leaves.
set -euo pipefail

tandem=$1

# CHIP may be followed by further options of the virtual APU.
# Usage: expect CHIP VARIABLE=VALUE PATTERN COMMAND...
expect() {
	local output chip
	read -ra chip <<<"$1"
	output=$(env "$2" "$tandem" sim --gpu "${chip[@]}" -- "${@:4}" 2>&1) || true
	# shellcheck disable=SC2053 # it is a pattern
	if [[ $output != *$3* ]]; then
		echo "$2 on $1 gave no '$3' in: $output" >&2
		exit 1
	fi
}

set_to=HSA_OVERRIDE_GFX_VERSION
expect gfx90c $set_to=9.0.0 "agent: gfx900*--gfx900:xnack-*compiler target   gfx90c" "$tandem" info
expect gfx1151 $set_to=11.0.0 "agent: gfx1100*compiler target   gfx1151" "$tandem" info
expect gfx1035 ${set_to}_1=10.3.0 "agent: gfx1030" "$tandem" info
expect gfx801 $set_to=8.0.1 "agent: gfx801" "$tandem" info
expect gfx1036 $set_to=10.3.0 "Device #0: gfx1036" "$tandem" run -- clinfo --list

refused="tandem: the GPU is not used, since $set_to is"
expect gfx1103 $set_to=10.3.0 "$refused 10.3.0, but this gfx1103 *set it to 11.0.0*No GPU agent" "$tandem" info
expect gfx1103 $set_to=11.5.0 "$refused 11.5.0" "$tandem" info
expect gfx90c $set_to=9.0.6 "$refused 9.0.6" "$tandem" info
expect gfx1013 $set_to=10.3.0 "$refused 10.3.0*set it to 10.1.0" "$tandem" info
for text in "" gfx900 9.0 "9.0.0 " 8.100.0; do
	expect gfx90c $set_to="$text" "$refused '$text', not a version" "$tandem" info
done

visible=ROCR_VISIBLE_DEVICES
for text in 0 "GPU-12ab, 0 ,x"; do
	expect gfx90c $visible="$text" "agent: gfx90c" "$tandem" info
done
for text in "" -1 1 x,0 0x; do
	expect gfx90c $visible="$text" "No GPU agent*$visible leaves the APU out: add 0" "$tandem" info
done
expect "gfx90c --with discrete-card" $visible=0 "No GPU agent*add 1" "$tandem" info
expect "gfx90c --with discrete-card" $visible=0,1 "agent: gfx90c" "$tandem" info
