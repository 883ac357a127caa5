#!/usr/bin/env bash
# Usage: bundle.sh BUILD NAME
# Writes BUILD/NAME.tar.zst: an installed prefix with all that it needs but glibc. The target `bundle` runs it, with
# CMAKE, CC, CLANG, LLD, LLVM_VERSION, TRANSLATOR, VALIDATOR, LIBDIR and DOCDIR set.
#
# A process has one library of each name, whoever loaded it. So every library from elsewhere gets a name of our own,
# and an application that loads libdrm or libstdc++ later still gets its own.
set -euo pipefail

build=$1 name=$2
for tool in dpkg-query patchelf zstd; do
	if ! command -v $tool >/dev/null; then
		echo "The bundle is built on Debian or Ubuntu, with the packages patchelf and zstd: run scripts/install-deps bundle" >&2
		exit 1
	fi
done

top=$build/bundle/$name
bundled=$top/$LIBDIR/tandem/bundled llvm=$top/$LIBDIR/tandem/llvm licences=$top/$DOCDIR/bundled
rm -rf "$build/bundle"
trap 'rm -rf "$build/bundle"' EXIT
"$CMAKE" --install "$build" --prefix "$top" --strip >/dev/null
mkdir -p "$bundled" "$llvm/bin" "$licences" "$top/$LIBDIR/tandem/loader"

# Usage: take FILE DESTINATION
# Copies a file of the system, with the licence and the version of its package.
take() {
	local file package
	file=$(realpath "$1")
	install -D -m "$(stat -c %a "$file")" "$file" "$2"
	package=$({ dpkg-query -S "$file" "${file#/usr}" 2>/dev/null || true; } | sed -n '1s/[:,].*//p')
	if [[ -z $package ]]; then
		echo "$file belongs to no package, so its licence is not known" >&2
		exit 1
	fi
	cp "/usr/share/doc/$package/copyright" "$licences/$package.copyright"
	dpkg-query -W -f '${Package} ${Version}, built from the source package ${source:Package} ${source:Version}\n' \
		"$package" >>"$licences/packages"
}

# glibc loads libgcc_s by itself, so that comes with it. A sample's OpenGL must be the one of the system's driver.
stays_with_the_system() {
	[[ $1 =~ ^(ld-linux-x86-64|lib(c|m|mvec|dl|rt|pthread|gcc_s|OpenGL|GLX|EGL|X11))\.so ]]
}

# Only LLVM's static analyser and line editor call these.
is_never_called() {
	[[ $1 =~ ^lib(z3|edit)\.so ]]
}

# Usage: stand_in LIBRARY DESTINATION
# Makes a library that has the same symbols, and nothing behind them.
stand_in() {
	nm -D --defined-only --without-symbol-versions "$1" |
		awk '$2 ~ /^[TR]$/ { print ($2 == "T" ? "void " $3 "(void) { __builtin_trap(); }" : "const char " $3 "[4096];") }' |
		"$CC" -x c - -shared -fPIC -nostdlib -w -s -o "$2"
}

# Usage: adopt FILE [ORIGINAL]
# Points a program or library of the bundle at the bundle's libraries, and brings those in.
adopt() {
	local file=$1 original=${2:-$1} needed source own changes=()
	for needed in $(patchelf --print-needed "$file"); do
		if stays_with_the_system "$needed" || [[ $needed == libtandem.so* ]]; then
			continue
		fi
		own=tandem-$needed
		# The translator may have an older LLVM, which keeps its version.
		[[ ! $needed =~ ^libLLVM(-|\.so\.)$LLVM_VERSION ]] || own=tandem-libLLVM.so
		changes+=(--replace-needed "$needed" "$own")
		[[ ! -e $bundled/$own ]] || continue
		source=$(ldd "$original" | sed -n "s/^\t$needed => \(.*\) (0x.*/\1/p")
		# ICU's tables are for the encodings that are not Unicode's, which the compiler does not take.
		if is_never_called "$needed" || [[ $needed == libicudata.so* ]]; then
			stand_in "$source" "$bundled/$own"
			continue
		fi
		take "$source" "$bundled/$own"
		patchelf --set-soname "$own" "$bundled/$own"
		adopt "$bundled/$own" "$source"
	done
	((${#changes[@]})) || return 0
	patchelf "${changes[@]}" "$file"
	patchelf --set-rpath "$(from_origin "$file" "$bundled"):$(from_origin "$file" "$top/$LIBDIR")" "$file"
}

# Beside another copy of itself, libnuma would call into that one while it starts, and end the process. patchelf cannot
# add DT_SYMBOLIC (16), so it adds a first entry of another kind, whose tag is then overwritten.
bind_to_itself() {
	local offset
	patchelf --add-needed placeholder "$1"
	offset=$(LC_ALL=C readelf -d "$1" | sed -n 's/^Dynamic section at offset \(0x[0-9a-f]*\).*/\1/p')
	printf '\x10' | dd of="$1" bs=1 seek=$((offset)) conv=notrunc status=none
	[[ $(patchelf --print-needed "$1") != *placeholder* ]]
}

from_origin() {
	echo "\$ORIGIN/$(realpath --relative-to="${1%/*}" "$2")"
}

runtime=$top/$LIBDIR/libtandem.so.1
mapfile -d '' files < <(find "$top" -type f \( -perm -u+x -o -name '*.so*' \) ! -samefile "$runtime" -print0)

# In an HSA program the functions of the runtime's libraries are global, and Mesa would bind to our libdrm. So an empty
# library comes first whose auxiliaries are the system's copies: the dynamic linker puts those in front that exist.
adopt "$runtime"
auxiliaries=()
for file in "$bundled"/*; do
	bind_to_itself "$file"
	[[ $file == */tandem-libhsakmt.* ]] || auxiliaries+=("-Wl,--auxiliary=${file##*/tandem-}")
done
"$CC" -x c /dev/null -shared -nostdlib "${auxiliaries[@]}" -o "$bundled/tandem-system-first.so"
patchelf --add-needed tandem-system-first.so "$runtime"

for file in "${files[@]}"; do
	adopt "$file"
done
# util/source_line.c opens this, and takes libelf's functions through it. They must be the ones that it calls itself.
patchelf --add-needed tandem-system-first.so "$bundled/tandem-libdw.so.1"

declare -A tools=([clang]=$CLANG [ld.lld]=$LLD [llvm-spirv]=$TRANSLATOR [spirv-val]=$VALIDATOR)
for tool in "${!tools[@]}"; do
	take "${tools[$tool]}" "$llvm/bin/$tool"
	adopt "$llvm/bin/$tool" "$(realpath "${tools[$tool]}")"
done
# Of clang's own headers, a kernel can use OpenCL's and those of freestanding C.
resources=$("$CLANG" -print-resource-dir)
headers=$llvm/lib/clang/${resources##*/}/include
take "$resources/include/opencl-c-base.h" "$headers/opencl-c-base.h"
cp "$resources"/include/{opencl-c,std*,__std*,float,__float*,limits,iso646}.h "$headers" 2>/dev/null || [[ -f $headers/stdint.h ]]

# For programs on a system that has no ICD loader: see tools/run.c.
ln -s ../bundled/tandem-libOpenCL.so.1 "$top/$LIBDIR/tandem/loader/libOpenCL.so.1"

sort -u -o "$licences/packages" "$licences/packages"
cp -rL /usr/share/common-licenses "$licences" # which the packages' licences refer to
tar -C "$build/bundle" --sort=name --owner=0 --group=0 --mode=go=u-w -c "$name" |
	zstd -q -f -T0 --long -"${ZSTD_CLEVEL:-9}" -o "$build/$name.tar.zst"
echo "Wrote $build/$name.tar.zst ($(du -h "$build/$name.tar.zst" | cut -f1), and $(du -sh "$top" | cut -f1) unpacked)"
