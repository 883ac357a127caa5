#!/usr/bin/env bash
# Usage: first_program.sh BLOCKS
# Follows docs/first-program.md: saves its two files, runs its commands, and expects the output that it shows.
set -euo pipefail

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

cp "$1/first-program.1.opencl" squares.cl
cp "$1/first-program.1.c" squares.c
PATH=$TEST_PREFIX/bin:$PATH CPATH=$TEST_PREFIX/include bash -e "$1/first-program.1.sh" >output
cat "$1/first-program.1.text" "$1/first-program.1.text" | diff - output
