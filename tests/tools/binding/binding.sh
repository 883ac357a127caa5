#!/usr/bin/env bash
# Usage: binding.sh TANDEM ROCR CC [FLAG...]
# However a program reaches for its own copy of ROCr, `tandem run` gives it Tandem, or says that it cannot.
set -euo pipefail

tandem=$1 rocr=$2 compile=("${@:3}" -D_GNU_SOURCE)
here=$(realpath "$(dirname "$0")")
work=$(mktemp -d -p "$PWD")
trap 'rm -r "$work"' EXIT
cd "$work"

# Usage: expect PATTERN COMMAND...
expect() {
	local output
	# shellcheck disable=SC2053 # it is a pattern
	if ! output=$("$tandem" sim -- "${@:2}" 2>&1) || [[ $output != $1 ]]; then
		echo "'${*:2}' gave '$output', not '$1'" >&2
		exit 1
	fi
}

# A new name has the length of the old, so the library stays whole.
copy_rocr() {
	LC_ALL=C sed "s/libhsa-runtime64\.so\.1/$1/g" "$rocr" >"own/$1"
}

mkdir own "with space"
cp -al "${tandem%/bin/tandem}"/{bin,lib*,share} "with space"
for name in libhsa-runtime64.so.1 libhsa-runtime64-a.so libsomething-new.so.1; do
	copy_rocr $name
	"${compile[@]}" "$here/client.c" own/$name -Wl,--disable-new-dtags,-rpath,"$work/own" -o linked
	expect ROCr ./linked
	expect Tandem "$tandem" run -- ./linked
	expect Tandem "with space/bin/tandem" run -- ./linked
done

"${compile[@]}" -DOPENS "$here/client.c" -Wl,--enable-new-dtags,-rpath,"$work/own" -o opens
expect Tandem "$tandem" run -- ./opens "$work/own/libhsa-runtime64.so.1"
expect Tandem "$tandem" run -- ./opens libhsa-runtime64-a.so
# This also shows that dlopen() still searches its caller's RUNPATH.
expect "tandem run: cannot bind opens to Tandem;*/own/libsomething-new.so.1?ROCr" \
	"$tandem" run -- ./opens libsomething-new.so.1

"${compile[@]}" -shared -fPIC "$here/wrapper.c" -o wrapper.so
expect "wrapped Tandem" env LD_PRELOAD="$work/wrapper.so" "$tandem" run -- ./linked
"${compile[@]}" "$here/client.c" "$rocr" -fsanitize=address -o sanitized
expect Tandem "$tandem" run -- env ASAN_OPTIONS=detect_leaks=0 ./sanitized
"${compile[@]}" "$here/client.c" "$rocr" -o plain
expect "wrapped Tandem" "$tandem" run -- env LD_PRELOAD="$work/wrapper.so" ./plain
