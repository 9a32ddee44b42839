#!/bin/sh
# Makes the test pictures, with Debian's libheif-examples, libavif-bin and libimage-exiftool-perl.
# Each but stale.heic is 256 by 128: red and green above blue and yellow. In the clear ones the yellow is transparent.
set -eu
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
go run quarters.go "$work"

heif-enc -o plain.heic "$work/plain.png"
exiftool -q -overwrite_original -Artist=PRIVATE plain.heic
heif-enc -o clear.heic "$work/clear.png"
heif-enc -o deep.heic -b 10 -p chroma=422 "$work/deep.png"
# heif-enc 1.15 ignores its own options for the matrix and the range. These options of x265 label the samples without changing them.
heif-enc -o limited.heic -p x265:colormatrix=bt709 -p x265:range=limited "$work/plain.png"
heif-enc -o lossless.heic --lossless -p chroma=444 "$work/plain.png"

avif() { avifenc --speed 8 --yuv 420 "$@" >/dev/null; }
avif "$work/plain.png" plain.avif
avif "$work/clear.png" clear.avif
avif --depth 10 --range limited --cicp 1/13/1 "$work/plain.png" deep.avif
avif --grid 2x2 "$work/plain.png" grid.avif
avif --cicp 9/16/9 --depth 10 "$work/plain.png" hdr.avif
avif --cicp 12/13/6 "$work/plain.png" p3.avif
avif --crop 64,32,192,96 "$work/plain.png" cropped.avif
printf '%16sRGB %16sacsp%88s' '' '' '' >"$work/profile.icc"
avif --icc "$work/profile.icc" "$work/plain.png" profile.avif
for turns in 1 2 3; do avif --irot $turns "$work/plain.png" turn$turns.avif; done
for axis in 0 1; do
	avif --imir $axis "$work/plain.png" mirror$axis.avif
	avif --irot 1 --imir $axis "$work/plain.png" turn1-mirror$axis.avif
done

# Their EXIF says to turn them clockwise. The container of the second says so too, and the third is upright already.
heif-enc -o tagged.heic "$work/plain.png"
avif --irot 3 "$work/plain.png" both.avif
heif-enc -o stale.heic "$work/small.png"
exiftool -q -overwrite_original -Orientation#=6 tagged.heic both.avif stale.heic
