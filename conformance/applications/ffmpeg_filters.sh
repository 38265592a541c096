#!/bin/sh
# Runs FFmpeg's OpenCL filters on a test pattern, and prints a checksum of each graph's frames.
set -eu

run() {
	printf '%s\t' "$1"
	ffmpeg -nostdin -v error -init_hw_device opencl=o:0.0 -filter_hw_device o -filter_complex "$2" -f md5 -
}

pattern=testsrc2=s=160x96:d=0.12
up=format=yuv420p,hwupload
down=hwdownload,format=yuv420p
hdr=format=p010,setparams=color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc

run eleven "$pattern,$up,avgblur_opencl=3,sobel_opencl,unsharp_opencl,transpose_opencl,erosion_opencl,dilation_opencl,
	prewitt_opencl,roberts_opencl,boxblur_opencl=2,convolution_opencl=0 -1 0 -1 5 -1 0 -1 0,pad_opencl=128:192:8:8,$down"
run nlmeans "$pattern,$up,nlmeans_opencl=10:5:5:5:5,$down"
run colorkey "$pattern,format=rgba,hwupload,colorkey_opencl=green:0.3:0.1,hwdownload,format=rgba"
run deshake "testsrc2=s=160x96:d=0.6:r=10,$up,deshake_opencl,$down"
run overlay "$pattern,${up}[a];smptebars=s=64x48:d=0.12,format=yuva420p,hwupload[b];[a][b]overlay_opencl=8:8,$down"
run tonemap "$pattern,$hdr,hwupload,tonemap_opencl=tonemap=hable:t=bt709:format=nv12,hwdownload,format=nv12"
