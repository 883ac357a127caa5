# shellcheck shell=bash
# Shared by the scripts of this folder, which run from the repository's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

heading() {
	printf '\n== %s\n' "$*"
}

# Usage: build FOLDER [CMAKE_OPTION...]
build() {
	local folder=$1
	shift
	cmake -S . -B "$folder" -G Ninja --log-level=WARNING -DTANDEM_LLVM_VERSION="${TANDEM_LLVM_VERSION:-}" "$@" >/dev/null
	cmake --build "$folder" -j "$(nproc)" | show_progress
}

# Ninja's line for each step would bury the results in a log.
show_progress() {
	if [[ -t 1 ]]; then
		awk '/^\[[0-9]+\/[0-9]+\]/ { printf "\rBuilding %s", $1; fflush(); next } { print } END { print "" }'
	else
		grep -Ev '^\[[0-9]+/[0-9]+\]' || true
	fi
}

# Usage: run_on BUILD DEVICE COMMAND...
# Runs COMMAND on Tandem. DEVICE is cpu, or a chip of the virtual APU.
run_on() {
	local tandem=$1/bin/tandem device=$2
	shift 2
	if [[ $device == cpu ]]; then
		"$tandem" run -- "$@"
	else
		"$tandem" sim --gpu "$device" -- "$tandem" run -- "$@"
	fi
}
