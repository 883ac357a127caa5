#!/usr/bin/env bash
# ffmpeg's OpenCL filters on a test pattern: six simple ones, or under the name ffmpeg-nlmeans its denoiser.
set -euo pipefail

if [[ $0 == *-nlmeans ]]; then
	size=640x360 filters=(nlmeans_opencl=4:5:5:5:5)
else
	size=1280x720 filters=(avgblur_opencl=3 {unsharp,sobel,convolution,erosion}_opencl transpose_opencl)
fi

# Each gets the pattern itself, so that none magnifies the rounding of another.
outputs=()
for filter in "${filters[@]}"; do
	planes='extractplanes=y+u+v[y][u][v]; [u][v]hstack[uv]; [y][uv]vstack'
	outputs+=(-filter_complex "[0]format=yuv420p,hwupload,$filter,hwdownload,format=yuv420p,$planes"
		-frames:v 4 -pix_fmt grayf32le -f rawvideo "${filter%%=*}.raw")
done
ffmpeg -nostdin -v error -init_hw_device opencl=device:0.0 -filter_hw_device device -f lavfi -i "testsrc2=$size:d=0.16" "${outputs[@]}"
cat ./*.raw
