#!/usr/bin/env bash
# Usage: languages.sh CLANG
# Builds languages.c against the headers in TEST_PREFIX with each compiler and language, and runs it.
set -euo pipefail

program=$(mktemp)
trap 'rm -f "$program"' EXIT

check() {
	echo "$*"
	"$@" -O2 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -DCL_TARGET_OPENCL_VERSION=300 \
		-I "$TEST_PREFIX/include" "$(dirname "$0")/languages.c" -o "$program"
	"$program"
}

check gcc -std=c11
check g++ -std=c++11 -x c++
check "$1" -std=c11
check "$1" -std=c++20 -x c++
