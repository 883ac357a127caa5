#!/usr/bin/env bash
# Usage: bundle.sh BUILD
# The bundle works from a path with a space, and takes nothing from the system but glibc.
set -euo pipefail

type patchelf zstd dpkg-query >/dev/null || exit 77
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export XDG_CACHE_HOME=$work/cache

ZSTD_CLEVEL=1 cmake --build "$1" --target bundle
mkdir "$work/my bundle"
tar -C "$work/my bundle" --strip-components=1 -xf "$1"/tandem-*-x86_64.tar.zst
rm "$1"/tandem-*-x86_64.tar.zst # packed too loosely to be passed on
cd "$work/my bundle"

printf 123456789 >digits
stream_crc=(bin/tandem run -- libexec/tandem/samples/stream_crc --device)
[[ $("${stream_crc[@]}" cpu digits) == cbf43926* ]]
[[ $(bin/tandem sim --gpu gfx1033 -- "${stream_crc[@]}" gpu digits) == cbf43926* ]]
bin/tandem info --json | grep -q "my bundle/lib/tandem/llvm/bin/clang"

ldd bin/tandem lib/tandem/*.so lib/tandem/llvm/bin/* libexec/tandem/tandem-* >libraries
if grep ' => ' libraries | grep -Ev "^.(libtandem|tandem-).* => $work|^.lib(c|m|gcc_s)\.so"; then
	exit 1
fi
