#!/usr/bin/env bash
# Tests `tandem cc` with SPIR-V.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
assembly=$(realpath "$(dirname "$0")/constants.spvasm")
cd "$scratch"

cc() {
	"$TEST_PREFIX/bin/tandem" cc --target gfx90c "$@"
}

# Usage: refuses MESSAGE CONSTANT
refuses() {
	local status=0
	cc --constant "$2" constants.spv -o refused.co 2>log || status=$?
	[[ $status == 2 && ! -e refused.co ]] && grep -qF -- "$1" log
}

"$TEST_PREFIX/tests/to_spirv" "$assembly" constants.spv
sed 's/ConstantFalse/ConstantTrue/; s/%char 5/%char 255/; s/%float 20/%float 2.5e3/' "$assembly" >edited.spvasm
"$TEST_PREFIX/tests/to_spirv" edited.spvasm edited.spv
cc --constant 1=true --constant=2=-1 --constant 40=2500 constants.spv -o set.co
cc - -o edited.co <edited.spv
cmp set.co edited.co

echo 'kernel void other(void) {}' >other.cl
cc constants.spv other.cl -o both.co
grep -q constants.kd both.co
grep -q other.kd both.co

refuses 'takes ID=VALUE' seven
refuses 'no SPIR-V module has' 7=1
refuses 'true or false' 1=yes
refuses 'an integer that fits' 2=256
refuses 'a number that fits' 40=1e39
