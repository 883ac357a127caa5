#!/usr/bin/env bash
# Usage: python.sh BLOCKS BUILD
# Follows docs/python.md with an installed Tandem, and expects the output that it shows.
set -euo pipefail

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

cmake --install "$2" --prefix "$folder/installed here" >/dev/null
export PATH="$folder/installed here/bin:$PATH"
cp "$1/python.1.python" words.py
bash -e "$1/python.1.sh" | diff "$1/python.1.text" -
tandem sim -- bash -e "$1/python.1.sh" | diff "$1/python.1.text" -
tandem check -- /usr/bin/python3 words.py 2>&1 | diff "$1/python.1.text" - # pyopencl warns of any text in a build's log
