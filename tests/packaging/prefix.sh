#!/usr/bin/env bash
# Usage: prefix.sh BUILD
# An installed prefix works after a move to a path with a space, and other projects can build against it.
set -euo pipefail

client=$(dirname "$0")/client
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export XDG_CACHE_HOME=$work/cache

# Usage: expect TEXT COMMAND...
expect() {
	local expected=$1 seen
	shift
	seen=$("$@")
	if [[ $seen != *"$expected"* ]]; then
		echo "'$expected' is not in the output of $*: $seen" >&2
		exit 1
	fi
}

cmake --install "$1" --prefix "$work/first" >/dev/null
prefix="$work/moved here"
mv "$work/first" "$prefix"
tandem=$prefix/bin/tandem samples=$prefix/libexec/tandem/samples

printf 123456789 >"$work/digits"
expect cbf43926 "$tandem" run -- "$samples/stream_crc" --device cpu "$work/digits"
expect cbf43926 "$tandem" sim -- "$tandem" run -- "$samples/stream_crc" --device gpu "$work/digits"
expect "steps passed" "$tandem" selftest --device cpu
expect "round trips" "$samples/hsa_dispatch"
expect TANDEM_LOG cat "$prefix/share/man/man1/tandem.1"
expect "size_t size, tandem_uint count, tandem_ulong timeout);" cat "$prefix/share/man/man3/tandem_send.3"
expect "uint32_t senders, receivers;" cat "$prefix/share/man/man3/tandem_channel_create.3"
expect "tandem_channel_create" cat "$prefix/share/doc/tandem/samples/sample_channel.c"
expect "Fails the launch at once" cat "$prefix/share/man/man3/tandem_assert.3"

# A distribution keeps the headers in a package of their own.
mv "$prefix/include" "$work/include"
expect "round trips" "$tandem" run -- "$samples/spin_flag" --device cpu
mv "$work/include" "$prefix/include"

cmake -S "$client" -B "$work/client" -G Ninja -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build "$work/client" >/dev/null
expect 42 "$work/client/client"

# pkg-config escapes the space, and xargs undoes that.
PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs tandem | xargs cc "$client/client.c" -o "$work/plain"
expect 42 env LD_LIBRARY_PATH="$prefix/lib" "$work/plain"
