#!/usr/bin/env bash
# Six of GEGL's operations on a generated picture, three times over.
set -euo pipefail

width=1024 height=768
steps=(gaussian-blur std-dev-x=4 std-dev-y=4 brightness-contrast contrast=1.2 box-blur radius=4 motion-blur-linear
	vignette pixelize size-x=2 size-y=2 crop "width=$width" "height=$height")
GEGL_USE_OPENCL=yes gegl -o picture.npy -- checkerboard x=37 y=23 crop "width=$width" "height=$height" \
	"${steps[@]}" "${steps[@]}" "${steps[@]}" &>log || { cat log >&2 && false; } # it always complains as it ends
tail -c $((width * height * 3 * 4)) picture.npy
