#!/usr/bin/env bash
# The completion for bash, as the prefix has it.
set -euo pipefail

PATH=$TEST_PREFIX/bin:$PATH
# shellcheck source=../../packaging/completion/tandem
source "$TEST_PREFIX/share/bash-completion/completions/tandem"

# Usage: offers WORD...
offers() {
	COMP_WORDS=(tandem "$@") COMP_CWORD=$#
	_tandem tandem "${COMP_WORDS[-1]}"
	echo "${COMPREPLY[*]}"
}

# Usage: expect OFFERS WORD...
expect() {
	local seen
	seen=$(offers "${@:2}")
	if [[ $seen != "$1" ]]; then
		echo "after 'tandem ${*:2}' it offers '$seen', not '$1'" >&2
		exit 1
	fi
}

expect "selftest sim stress" s
expect selftest help se
expect "--device --report --help" selftest -
expect "cpu gpu" selftest --device ""
expect gpu selftest --device = g
expect "" selftest --report ""
expect "" stress --list ""
expect atomics,channels stress --only atomics,chan
expect idle,churn stress --fail-fast --rounds 5 --skip idle,chu
expect compare stress co
expect "" stress compare ""
expect "" stress compare old.json --
expect stencil bench --only sten
expect "gfx1033 gfx1035 gfx1036" sim --gpu gfx103
expect mainline sim --driver m
expect lost-interrupts sim --fail-fast --inject lost-i
expect gfx90c cc --target gfx90c
expect "x86-64-v2 x86-64-v3 x86-64-v4" cc --target x86-64-
expect --report sim --gpu gfx90c --inject reset = 2 -- tandem selftest --r
expect "" run -- ls --
expect "" check --json ls --
for command in run check sim; do
	[[ " $(offers "$command" -- tand) " == *" tandem "* ]]
done

# Every command is in the man page, and every option that its help lists is offered.
for command in $(offers ""); do
	grep -qE "^\.B[IR] \"?$command " "$TEST_PREFIX/share/man/man1/tandem.1" ||
		{ echo "the man page lacks $command" >&2 && exit 1; }
	for option in $(tandem "$command" --help | grep -oP '^  (-., )?\K--[a-z-]+'); do
		[[ " $(offers "$command" --) " == *" $option "* ]] || { echo "$command lacks $option" >&2 && exit 1; }
	done
done
