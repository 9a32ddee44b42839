package heif

import (
	"context"
	_ "embed" // for the decoders
	"encoding/binary"
	"image"
	"math"

	"xhs-mcp/internal/base/messages"
)

// The decoders are WebAssembly builds of libheif with libde265, and of libavif with libaom. NOTICES.md says where they are from.
// They are embedded, since the Go packages around them load the system's libraries at every start unless a build tag forbids it.
var (
	//go:embed third_party/heif.wasm.gz
	heifProgram []byte
	//go:embed third_party/avif.wasm.gz
	avifProgram []byte

	heifDecoder, avifDecoder = &program{packed: &heifProgram}, &program{packed: &avifProgram}
)

var errTile = messages.Errorf("a tile cannot be decoded")

// memoryNeeded is what a decoder usually needs for a tile.
func (t tile) memoryNeeded(size image.Point) int {
	const chromaFormat, extraBits, chroma420 = 24, 25, 1 // in the hvcC box
	perPixel := 20
	if t.codec == "hvc1" && len(t.config) > extraBits && t.config[chromaFormat]&3 == chroma420 && t.config[extraBits]&7 == 0 {
		perPixel = 12 // Nearly every phone's photos are of this kind.
	}
	return reusableBytes + perPixel*size.X*size.Y
}

// decode returns the tile's opaque pixels. They are valid until the worker's next tile.
func (t tile) decode(ctx context.Context, size image.Point, w *worker) (*image.RGBA, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	} else if t.codec == "av01" {
		return t.decodeAV1(ctx, size, w)
	}
	return t.decodeHEVC(ctx, size, w)
}

func (t tile) decodeHEVC(ctx context.Context, size image.Point, w *worker) (*image.RGBA, error) {
	file := t.asFile(size)
	// libheif's rows hold at least 64 pixels, and a multiple of 4.
	stride := 4 * max(64, (size.X+3)&^3)
	in, err := w.start(ctx, heifDecoder, t.memoryNeeded(size))
	if err != nil {
		return nil, err
	}
	source, info, out := in.put(ctx, file), in.reserve(ctx, 20), in.reserve(ctx, stride*size.Y)
	const rgb = 1
	in.call(ctx, "decode", source, uint64(len(file)), 0, info, info+4, info+8, info+12, info+16, out)
	if in.failed || in.uint32At(info+8) != rgb {
		return nil, errTile
	}
	return &image.RGBA{Pix: w.memory.bytes[out:][:stride*size.Y], Stride: stride, Rect: image.Rectangle{Max: size}}, nil
}

func (t tile) decodeAV1(ctx context.Context, size image.Point, w *worker) (*image.RGBA, error) {
	const flags, highDepth = 10, 0x40 // in the av1C box
	file, samples, sampleSize := t.asFile(size), 4*size.X*size.Y, 1
	if len(t.config) > flags && t.config[flags]&highDepth != 0 {
		sampleSize = 2
	}
	in, err := w.start(ctx, avifDecoder, t.memoryNeeded(size))
	if err != nil {
		return nil, err
	}
	// The decoder reports success even for a frame that it cannot read, but then leaves its duration unwritten.
	const unwritten = math.MaxInt32
	source, info, out := in.put(ctx, file), in.reserve(ctx, 16), in.reserve(ctx, samples*sampleSize)
	duration := in.put(ctx, binary.LittleEndian.AppendUint64(nil, unwritten))
	in.call(ctx, "decode", source, uint64(len(file)), 0, 0, info, info+4, info+8, info+12, duration, out)
	if in.failed || in.uint32At(duration) == unwritten || (in.uint32At(info+8) > 8) != (sampleSize == 2) {
		return nil, errTile
	}
	pixels := w.memory.bytes[out:][:samples*sampleSize]
	if sampleSize == 2 {
		for i := range samples {
			pixels[i] = pixels[2*i+1]
		}
	}
	return &image.RGBA{Pix: pixels[:samples], Stride: 4 * size.X, Rect: image.Rectangle{Max: size}}, nil
}
