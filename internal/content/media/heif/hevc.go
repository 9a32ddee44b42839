package heif

import (
	"bytes"
	"context"
	_ "embed" // for the decoder
	"image"
	"slices"
)

// de265Wasm is libde265, built with WebAssembly's vector instructions. NOTICES.md gives its source, and de265.h its API.
//
//go:embed third_party/de265.wasm.gz
var de265Wasm []byte

var hevcDecoder = &program{gzipped: &de265Wasm}

// Offsets in the body of the hvcC box.
const (
	chromaFormatOffset = 16
	lumaDepthOffset    = 17
	lengthSizeOffset   = 21
)

// The values of chroma_format_idc in HEVC.
const (
	monochrome = iota
	chroma420
	chroma422
)

func (t tile) is8Bit420() bool {
	if len(t.config) <= lumaDepthOffset {
		return false
	}
	chromaFormat, lumaBitsAbove8 := t.config[chromaFormatOffset]&0b11, t.config[lumaDepthOffset]&0b111
	return chromaFormat == chroma420 && lumaBitsAbove8 == 0
}

// maxNALUnits limits the pieces of a tile's stream. Each slice is one piece, and HEVC allows only 600 slices in a picture.
const maxNALUnits = 4096

// nalUnits returns the pieces of the tile's HEVC stream: the parameter sets from its hvcC box, and then its own data.
func (t tile) nalUnits() (units [][]byte, ok bool) {
	config := cursor{rest: t.config}
	config.skip(lengthSizeOffset)
	lengthSize := (config.number(1) & 0b11) + 1 // In the tile's data, each unit starts with its length, in this many bytes.
	for range config.times(config.number(1)) {  // each group of units
		config.skip(1)                             // the type of the units in this group
		for range config.times(config.number(2)) { // each unit in the group
			units = append(units, config.bytes(config.number(2)))
		}
	}
	data := cursor{rest: slices.Concat(t.extents...)}
	for len(data.rest) > 0 && len(units) <= maxNALUnits {
		units = append(units, data.bytes(data.number(lengthSize)))
	}
	return units, !config.truncated && !data.truncated && len(units) <= maxNALUnits
}

// emptyDiskBlock is the run of zeros that an interrupted copy or download leaves in a file. libde265 would silently decode it into
// wrong pixels. Intact HEVC data has no three zero bytes in a row except as padding, so only a whole block of zeros counts as damage.
var emptyDiskBlock [4096]byte

func hasEmptyDiskBlock(unit []byte) bool { return bytes.Contains(unit, emptyDiskBlock[:]) }

func (t tile) decodeHEVC(ctx context.Context, size image.Point, w *worker) (tilePixels, error) {
	units, ok := t.nalUnits()
	if !ok || slices.ContainsFunc(units, hasEmptyDiskBlock) {
		return nil, errUndecodableTile
	}
	in, err := w.instanceOf(ctx, hevcDecoder, t.memoryNeeded(size))
	if err != nil {
		return nil, err
	}
	// Each tile gets a new decoder, so that it cannot depend on an earlier tile. The new one is made before the old one is freed,
	// because libde265 would rebuild its shared tables if no decoder were left.
	decoder := in.call(ctx, "de265_new_decoder")
	if in.lastDecoder != 0 {
		in.call(ctx, "de265_free_decoder", in.lastDecoder)
	}
	in.lastDecoder = decoder

	for _, unit := range units {
		address := in.put(ctx, unit)
		in.call(ctx, "de265_push_NAL", decoder, address, uint64(len(unit)), 0, 0)
		in.call(ctx, "free", address)
	}
	in.call(ctx, "de265_flush_data", decoder)
	// Each step parses one unit or decodes one slice, and the last step outputs the picture.
	for range 2*len(units) + 1 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if status := in.call(ctx, "de265_decode", decoder, in.scratch); status != 0 {
			break
		}
		if picture := in.call(ctx, "de265_peek_next_picture", decoder); picture != 0 {
			return t.readPicture(ctx, in, picture, size)
		}
	}
	return nil, errUndecodableTile
}

// readPicture returns the planes of a de265_image, which stay in the decoder's memory.
func (t tile) readPicture(ctx context.Context, in *instance, picture uint64, size image.Point) (tilePixels, error) {
	width, height := in.call(ctx, "de265_get_image_width", picture, 0), in.call(ctx, "de265_get_image_height", picture, 0)
	if int(width) < size.X || int(height) < size.Y {
		return nil, errUndecodableTile
	}
	const luma, cb, cr = 0, 1, 2
	pixels := &ycbcrPixels{luma: readPlane(ctx, in, picture, luma, size)}
	format := in.call(ctx, "de265_get_chroma_format", picture)
	chromaSize := size
	if format == chroma420 || format == chroma422 {
		pixels.chromaShift.X, chromaSize.X = 1, (size.X+1)/2
	}
	if format == chroma420 {
		pixels.chromaShift.Y, chromaSize.Y = 1, (size.Y+1)/2
	}
	if format == monochrome {
		pixels.cb, pixels.cr = neutralChroma(size.X), neutralChroma(size.X)
	} else {
		pixels.cb, pixels.cr = readPlane(ctx, in, picture, cb, chromaSize), readPlane(ctx, in, picture, cr, chromaSize)
	}
	// The container's description of the colours overrides the stream's.
	colours, described := parseNCLX(t.nclx)
	if !described {
		colours.matrix = int(in.call(ctx, "de265_get_image_matrix_coefficients", picture))
		colours.fullRange = in.call(ctx, "de265_get_image_full_range_flag", picture) != 0
	}
	if format == monochrome {
		colours.matrix = matrixBT601
	}
	pixels.toRGB = newColourMatrix(colours)
	if in.failed {
		return nil, errUndecodableTile
	}
	return pixels, nil
}

func readPlane(ctx context.Context, in *instance, picture, channel uint64, size image.Point) plane {
	address := in.call(ctx, "de265_get_image_plane", picture, channel, in.scratch)
	stride := int(in.uint32At(in.scratch))
	depth := int(in.call(ctx, "de265_get_bits_per_pixel", picture, channel))
	if depth <= 8 {
		return plane{samples: in.bytesAt(address, (size.Y-1)*stride+size.X), stride: stride}
	}
	samples := in.bytesAt(address, (size.Y-1)*stride+2*size.X)
	reduceTo8Bits(samples, depth)
	return plane{samples: samples, stride: stride / 2}
}
