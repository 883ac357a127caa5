#!/usr/bin/env bash
# Usage: coverage.sh BLOCKS
# Fails if the manual has a block of code that no test of this folder uses, or a link to a file that is not there.
set -euo pipefail

tests=$(dirname "$0")
status=0
for block in "$1"/*; do
	case ${block##*.} in
	sh | text) ;; # commands.sh takes all of the first kind, and the second is no code
	*)
		if ! grep -rqF "${block##*/}" "$tests"; then
			echo "no test uses the block ${block##*/}" >&2
			status=1
		fi
		;;
	esac
done

# Usage: has_heading PAGE ANCHOR
has_heading() {
	sed -n 's/^#\+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-' | grep -xF -- "$2" >/dev/null
}

for page in "$tests"/../../{README,CHANGELOG}.md "$tests"/../../docs/*.md; do
	while IFS='#' read -r file anchor; do
		target=$(dirname "$page")/${file:-${page##*/}}
		if [[ ! -e $target ]] || { [[ $anchor ]] && ! has_heading "$target" "$anchor"; }; then
			echo "${page##*/} links to $file#$anchor, which is not there" >&2
			status=1
		fi
	done < <(grep -oP '\]\(\K(?!https:)[^)]+' "$page")
done
exit $status
