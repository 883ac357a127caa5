#!/usr/bin/env bash
# Usage: model.sh holds|fails MODEL [-DNAME[=VALUE]...]
# Searches all states of a model with spin. A model with a planted fault must fail, or the search proves nothing.
set -euo pipefail

verdict=$1
model=$(realpath "$(dirname "$0")/$2")
shift 2
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

spin "$@" -a "$model"
cc -O1 -w -DSAFETY -DCOLLAPSE pan.c -o pan
./pan -n -w22 | tee report
case $verdict in
holds) grep -q 'errors: 0$' report && ! grep -qE 'Search not completed|depth too small' report ;;
fails) grep -qE '^pan:1: (assertion violated|invalid end state)' report ;;
*) exit 2 ;;
esac
