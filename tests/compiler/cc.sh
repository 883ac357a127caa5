#!/usr/bin/env bash
# Tests `tandem cc`, and what becomes of a build when the compiler is changed, broken or missing.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export XDG_CACHE_HOME=$scratch/cache
tandem=$TEST_PREFIX/bin/tandem

# expect STATUS MESSAGE ARGUMENT...
expect() {
	local wanted=$1 message=$2 status=0 output
	shift 2
	output=$("$tandem" cc --target gfx90c "$@" 2>&1) || status=$?
	if [[ $status != "$wanted" || $output != *"$message"* ]]; then
		echo "tandem cc $*: wanted status $wanted and '$message', got $status and: $output"
		exit 1
	fi
}

mkdir 'my kernels'
echo '#define NAME beside_the_source' >'my kernels/name.h'
echo '#define NAME in_the_current_folder' >name.h
printf '#include "name.h"\nint f(void);\nkernel void NAME(global int *p) { *p = f(); }\n' >'my kernels/main.cl'
echo 'int f(void) { return sizeof(TEXT); }' >f.cl
echo 'kernel void k(void) {}' >k.cl

expect 0 '' -c -D 'TEXT="a \"b\" c"' f.cl -o f.o
expect 0 '' -create-library f.o -o f.a
expect 0 '' 'my kernels/main.cl' f.a -o main.co
grep -q beside_the_source.kd main.co
"$tandem" cc --target=gfx90c - -o - <k.cl >k.co
grep -q k.kd k.co

expect 1 'f.cl:1:29: error' f.cl -o failed.co
[[ ! -e failed.co ]]
expect 1 'cannot read absent.cl: No such file' absent.cl -o k.co
expect 1 'cannot write absent/k.co' k.cl -o absent/k.co
expect 1 'main.co is not an object or library' main.co -o k.co
expect 1 'f.o was made for another target' --target host f.o -o k.co
expect 2 'would overwrite the input' k.cl -o ./k.cl
expect 2 'would overwrite the input' - -o k.cl <./k.cl
for _ in compiled cached; do
	expect 2 'would overwrite the input my kernels/name.h' -c 'my kernels/main.cl' -o 'my kernels/name.h'
done
grep -q beside_the_source 'my kernels/name.h'

# The program comes from the cache, so only the output meets the limit.
expect 0 '' k.cl -o k.co
cp k.co good.co
(ulimit -f 1 && expect 1 'cannot write k.co: File too large' k.cl -o k.co)
cmp k.co good.co
echo 'an earlier line' >log
"$tandem" cc --target gfx90c k.cl -o /dev/stdout >>log
cat <(echo 'an earlier line') good.co | cmp - log

expect 2 'no output file' k.cl
expect 2 "unknown option '-x'" -x k.cl -o k.co
expect 0 'Usage: tandem cc' --help

mkdir -p copy/{bin,share/tandem,libexec/tandem}
cp "$tandem" copy/bin/
ln -s "$TEST_PREFIX/lib" copy/lib
tandem=copy/bin/tandem
compiler=copy/libexec/tandem/tandem-compile

expect 1 'cannot run the compiler' k.cl -o k.co
printf '#!/bin/sh\nexec "%s" "$@"\n' "$TEST_PREFIX/libexec/tandem/tandem-compile" >$compiler
chmod +x $compiler
expect 0 '' k.cl -o k.co
printf '#!/bin/sh\nulimit -c 0\necho last words >&2\nkill -SEGV $$\n' >$compiler
expect 1 'crashed: Segmentation fault' k.cl -o k.co
expect 1 'last words' k.cl -o k.co
printf '#!/bin/sh\necho half an answer\n' >$compiler
expect 1 'ended without an answer' k.cl -o k.co
