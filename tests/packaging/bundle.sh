#!/usr/bin/env bash
# Usage: bundle.sh BUILD
# The bundle works from a path with a space, and takes nothing from the system but glibc.
set -euo pipefail

type patchelf zstd dpkg-query >/dev/null || exit 77
wild_write=$(realpath "$(dirname "$0")/wild_write.py") work=$(mktemp -d)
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
echo 'kernel void k(void) {}' >k.cl
"$1/tests/to_spirv" k.cl k.spv
bin/tandem cc k.spv -o k.co
grep -q k.kd k.co
bin/tandem info --json | grep -q "my bundle/lib/tandem/llvm/bin/clang"

# Python, the line of a fault, which the bundle's own libdw must read, and the checker.
[[ $(TANDEM_LOG=error LD_DEBUG=files bin/tandem run -- /usr/bin/python3 "$wild_write" 2>log) == KernelFailed ]]
grep -q "kernel 'poke' had a memory fault.*:5$" log
grep -q 'tandem-libdw.so.1 .*dynamically loaded by .*libtandem.so.1' log
[[ $(bin/tandem check -- /usr/bin/python3 "$wild_write" 2>log || echo $?) == $'Closed\n86' ]]
grep -q 'error \[bounds\]' log

for file in bin/tandem lib/*.so.1 lib/tandem/{,bundled/,check/,hsa/,python/tandem/}*.so* lib/tandem/llvm/bin/* libexec/tandem/tandem-*; do
	if patchelf --print-needed "$file" | grep -Ev '^(tandem-|libtandem|ld-linux|lib(c|m|gcc_s)\.so)'; then
		exit 1
	fi
done

# This system has libdrm, so that is the one whose functions an HSA program's other libraries see.
LD_BIND_NOW=1 LD_DEBUG=bindings bin/tandem --version 2>log
grep -q "libtandem.* to /.*/libdrm\.so.*drmCommandWrite'" log
