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
// It is embedded here because the Go package that wraps it would, by default, load system libraries whenever this program starts.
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
	isHighDepth := len(t.config) > flagsOffset && t.config[flagsOffset]&highDepthFlag != 0
	sampleCount, sampleBytes := 4*size.X*size.Y, 1
	if isHighDepth {
		sampleBytes = 2
	}
	in, err := w.instanceOf(ctx, av1Decoder, t.memoryNeeded(size))
	if err != nil {
		return nil, err
	}
	file := t.asAVIF(size)
	source := in.put(ctx, file)
	out := in.allocate(ctx, sampleCount*sampleBytes)
	// The decoder writes four 32-bit results to these addresses. Only the bit depth is needed.
	widthAt := in.allocate(ctx, 16)
	heightAt, depthAt, frameCountAt := widthAt+4, widthAt+8, widthAt+12
	// The decoder reports success even for a frame that it cannot read, but then leaves the frame's duration unwritten.
	const unwritten = math.MaxInt32
	durationAt := in.put(ctx, binary.LittleEndian.AppendUint64(nil, unwritten))

	const configOnly, allFrames = 0, 0 // Both options are off.
	succeeded := in.call(ctx, "decode", source, uint64(len(file)), configOnly, allFrames,
		widthAt, heightAt, depthAt, frameCountAt, durationAt, out) != 0
	decodedHighDepth := in.uint32At(depthAt) > 8
	if !succeeded || in.uint32At(durationAt) == unwritten || decodedHighDepth != isHighDepth {
		return nil, errUndecodableTile
	}
	samples := in.bytesAt(out, sampleCount*sampleBytes)
	if in.failed {
		return nil, errUndecodableTile
	}
	if isHighDepth {
		reduceTo8Bits(samples, 16)
	}
	return rgbaPixels{&image.RGBA{Pix: samples[:sampleCount], Stride: 4 * size.X, Rect: image.Rectangle{Max: size}}}, nil
}
