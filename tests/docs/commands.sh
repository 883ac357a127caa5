#!/usr/bin/env bash
# Usage: commands.sh BLOCKS
# Runs each line of the manual's shell blocks, in a folder that has the files which they name. The programs among those
# check their own results.
set -euo pipefail

blocks=$1 client=$(realpath "$(dirname "$0")/../packaging/client/client.c")
samples=$TEST_PREFIX/libexec/tandem/samples
export PATH=$TEST_PREFIX/bin:$PATH CPATH=$TEST_PREFIX/include LIBRARY_PATH=$TEST_PREFIX/lib
export PKG_CONFIG_PATH=$TEST_PREFIX/lib/pkgconfig
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

make_files() {
	ln -s "$TEST_PREFIX" build
	rm -f build/tandem_*.deb
	ln -s "$samples/spin_flag" program
	ln -s "$samples/spin_flag" my_program
	echo 'int main(void) { return hsa_init() || hsa_shut_down(); }' |
		cc -include hsa/hsa.h -x c - -lhsa-runtime64 -o built-for-rocr
	cp "$client" program.c
	cp "$client" hsa_program.c
	echo 'int twice(int x) { return 2 * x; }' >helpers.cl
	echo 'int thrice(int x) { return 3 * x; }' >more.cl
	echo 'kernel void fill(global int *out) { *out = 6; }' >kernel.cl
}

# Prints the line as it is to be run here, or nothing.
adapt() {
	case $1 in
	# These build Tandem or run its tests, which is what has started us.
	scripts/demo* | scripts/test* | scripts/install-deps* | "cmake -S"* | "cmake --build build" | ctest*) ;;
	# These change the machine, or need a suite from elsewhere.
	sudo* | "cmake --install"* | scripts/install-peers* | scripts/bench-* | scripts/run-* | scripts/hip-tests* | tests/runtime/conformance.sh*) ;;
	# These take minutes, and tests of their own do the same for less long.
	*build/tests/* | *fuzz_loader* | scripts/check-instructions*) ;;
	*my_hip_program* | *uses_rocrand*) ;; # tests/clients has such programs
	"git bisect"*) ;; # needs a history
	"tandem stress compare"*) echo "$1" ;;
	*"tandem stress"*--rounds*) echo "${1%%#*} --rounds 2" ;;
	*"tandem stress"*) echo "${1%%#*} --only event-wakes --duration 0" ;;
	*"tandem bench"*) echo "${1%%#*} --only rectangle --rounds 1 --no-peers" ;;
	*) echo "$1" ;;
	esac
}

# Usage: run COMMAND
run() {
	echo "$1"
	bash -c "$1" >output 2>&1 </dev/null || { cat output && return 1; }
}

check_cmake_project() {
	cp "$blocks/first-program.1.c" opencl_program.c
	cp "$blocks/first-program.1.opencl" squares.cl
	cat - "$blocks/building.1.cmake" >CMakeLists.txt <<-END
		cmake_minimum_required(VERSION 3.25)
		project(Reader C)
		add_executable(hsa_program hsa_program.c)
		add_executable(opencl_program opencl_program.c)
	END
	run "unset CPATH LIBRARY_PATH; cmake -B project -G Ninja -DCMAKE_PREFIX_PATH=\"\$TEST_PREFIX\" && ninja -C project"
	[[ $(project/hsa_program) == 42 ]]
	tandem run -- project/opencl_program | diff "$blocks/first-program.1.text" -
}

make_files
for block in "$blocks"/*.sh; do
	[[ $block != */first-*program.* && $block != */python.* && $block != */check.* ]] || continue # these have scripts of their own
	while read -r line; do
		command=$(adapt "$line")
		[[ -z $command ]] || run "$command"
	done <"$block"
done
check_cmake_project
grep -q traceEvents run.json
grep -q '"passed"' apu.json
dpkg-deb --contents build/tandem_*.deb >packaged
for file in etc/OpenCL/vendors/tandem.icd usr/bin/tandem usr/share/doc/tandem/copyright.libclc; do
	grep -q "/$file\$" packaged
done
