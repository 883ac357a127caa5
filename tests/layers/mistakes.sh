#!/usr/bin/env bash
# Usage: mistakes.sh SOURCE
# Plants each kind of mistake in a tiny tree, and fails unless layers.sh names it.
set -euo pipefail

check=$(realpath "$(dirname "$0")/layers.sh")
tree=$(mktemp -d)
trap 'rm -r "$tree"' EXIT
mkdir -p "$tree"/{docs,build,runtime/{core,queues,new},clshim/{gl,program},sim/cp}
cp "$1/docs/architecture.md" "$tree/docs"
cd "$tree"
touch runtime/{core,queues}/a.h clshim/gl/a.h

# Usage: expect FILE TEXT COMPLAINT [BUILD]
expect() {
	local output
	echo "$2" >"$1"
	if [[ ${4:-} ]]; then
		cc -c "$1" -o build/user.o
	fi
	if output=$("$check" . ${4:+"$4"}) || [[ $output != *"$3"* ]]; then
		echo "'$2' in $1 gave '$output', not '$3'" >&2
		exit 1
	fi
	rm "$1"
}

echo '#include "runtime/core/a.h"' >runtime/queues/right.h
"$check" .
expect runtime/core/b.c '#include "runtime/queues/a.h"' 'runtime/queues/ is not below runtime/core/'
expect clshim/program/b.c '#include <clshim/gl/a.h>' 'clshim/gl/ is not below clshim/program/'
expect sim/cp/b.c '#include "runtime/core/a.h"' 'sim/ may not use runtime/core/'
expect runtime/core/b.c '#include "../queues/a.h"' 'runtime/queues/ is not below runtime/core/'
expect runtime/new/b.c '' 'is in no layer'

echo 'void above(void) {}' | cc -x c -c - -o build/above.o
jq -n --arg root "$PWD/runtime" '[{ file: ($root + "/queues/above.c"), command: "cc -o above.o" },
	{ file: ($root + "/core/b.c"), command: "cc -o user.o" }]' >build/compile_commands.json
expect runtime/core/b.c 'void above(void); void below(void) { above(); }' 'b.c uses above' build
