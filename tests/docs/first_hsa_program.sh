#!/usr/bin/env bash
# Usage: first_hsa_program.sh BLOCKS
# Follows docs/first-hsa-program.md: saves its two files, runs its commands, and expects the output that it shows.
set -euo pipefail

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

cp "$1/first-hsa-program.1.opencl" square.cl
cp "$1/first-hsa-program.1.c" square.c
PATH=$TEST_PREFIX/bin:$PATH CPATH=$TEST_PREFIX/include LIBRARY_PATH=$TEST_PREFIX/lib LD_RUN_PATH=$TEST_PREFIX/lib \
	bash -e "$1/first-hsa-program.1.sh" >output
cat "$1/first-hsa-program.1.text" "$1/first-hsa-program.1.text" | diff - output
