package heif

import (
	"context"
	_ "embed" // for the decoder
	"encoding/binary"
	"image"
	"image/draw"
	"math"
)

// avifWasm is libavif with libaom. NOTICES.md gives its source.
// The Go package that wraps libavif is not used, because by default it loads system libraries at every start.
//
//go:embed third_party/avif.wasm.gz
var avifWasm []byte

var av1Decoder = &program{gzipped: &avifWasm}

// rgbaPixels is a tile that the decoder has already converted to RGBA.
type rgbaPixels struct{ *image.RGBA }

func (p rgbaPixels) drawInto(band *image.RGBA, area image.Rectangle) {
	draw.Draw(band, area, p.RGBA, image.Point{}, draw.Src)
}

func (t tile) decodeAV1(ctx context.Context, size image.Point, w *worker) (tilePixels, error) {
	const flagsOffset, highDepthFlag = 2, 0x40 // in the body of the av1C box
	sampleCount, sampleBytes := 4*size.X*size.Y, 1
	if len(t.config) > flagsOffset && t.config[flagsOffset]&highDepthFlag != 0 {
		sampleBytes = 2
	}
	in, err := w.instanceOf(ctx, av1Decoder, t.memoryNeeded(size))
	if err != nil {
		return nil, err
	}
	file := t.asAVIF(size)
	source := in.put(ctx, file)
	out := in.allocate(ctx, sampleCount*sampleBytes)
	// These are the addresses of four results. Only the depth is needed.
	width := in.allocate(ctx, 16)
	height, depth, frameCount := width+4, width+8, width+12
	// The decoder reports success even for a frame that it cannot read, but then leaves the frame's duration unwritten.
	const unwritten = math.MaxInt32
	duration := in.put(ctx, binary.LittleEndian.AppendUint64(nil, unwritten))

	decoded := in.call(ctx, "decode", source, uint64(len(file)), 0, 0, width, height, depth, frameCount, duration, out) != 0
	if !decoded || in.uint32At(duration) == unwritten || (in.uint32At(depth) > 8) != (sampleBytes == 2) {
		return nil, errUndecodableTile
	}
	samples := in.bytesAt(out, sampleCount*sampleBytes)
	if in.failed {
		return nil, errUndecodableTile
	}
	if sampleBytes == 2 {
		reduceTo8Bits(samples, 16)
	}
	return rgbaPixels{&image.RGBA{Pix: samples[:sampleCount], Stride: 4 * size.X, Rect: image.Rectangle{Max: size}}}, nil
}
