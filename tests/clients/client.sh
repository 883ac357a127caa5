#!/usr/bin/env bash
# Usage: client.sh TANDEM NAME
# Builds a program for gfx900 with the distribution's tools, and runs it on a gfx902 that takes that name.
set -euo pipefail

tandem=$1 source=$(dirname "$0")/$2
program=$(mktemp)
trap 'rm -f "$program"' EXIT

need() {
	[[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]] && return
	echo "$1 is not installed: run scripts/install-deps clients"
	exit 77
}

offload() {
	need "gcc-$(gcc -dumpversion)-offload-amdgcn"
	gcc -O2 -no-pie "$1" -foffload=amdgcn-amdhsa -foffload-options=-march=gfx900 "$source.c" -o "$program"
}

hip() {
	need hipcc
	need "lib$(basename "$source")-dev"
	hipcc -O2 -std=c++17 --offload-arch=gfx900 "$source.hip" "$@" -o "$program"
}

case $2 in
openmp) offload -fopenmp; expected=$'device 55\n15 16777216' ;;
openacc) offload -fopenacc; expected='device 15 16777216' ;;
rocrand) hip -lrocrand; expected='10000 numbers are right' ;;
rocprim) hip; expected='sort 1, scan 1, reduce 1' ;;
esac
output=$(HSA_OVERRIDE_GFX_VERSION=9.0.0 "$tandem" sim --gpu gfx902 --fail-fast -- "$tandem" run -- "$program")
diff <(echo "$expected") <(echo "$output")
