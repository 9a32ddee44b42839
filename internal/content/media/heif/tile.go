package heif

import (
	"context"
	"image"

	"xhs-mcp/internal/base/messages"
)

// tile is a rectangle of a picture that can be decoded on its own.
type tile struct {
	// codec is hvc1 for HEVC, or av01 for AV1.
	codec string
	// config is the body of the hvcC or av1C box, which sets up the decoder. Thousands of tiles may share these bytes.
	config []byte
	// nclx is the body of the box that describes the tile's colours, or nil.
	nclx []byte
	// extents are the pieces of the compressed data, in order.
	extents [][]byte
}

// tilePixels is a decoded tile. Its pixels have no transparency: a picture's alpha channel is a separate [layer].
type tilePixels interface {
	// drawInto draws the part of the tile that overlaps the band. area is where the tile lies.
	drawInto(band *image.RGBA, area image.Rectangle)
}

var errUndecodableTile = messages.Errorf("a tile cannot be decoded")

// memoryNeeded returns the bytes that a decoder usually needs for the tile.
func (t tile) memoryNeeded(size image.Point) int {
	bytesPerPixel := 20
	if t.codec == "hvc1" && t.is8Bit420() {
		bytesPerPixel = 6 // Nearly every phone's photos are of this kind.
	}
	return maxReusedBytes + bytesPerPixel*size.X*size.Y // A reused decoder may already hold up to maxReusedBytes.
}

// decode returns the tile's pixels. They are valid until the worker decodes its next tile.
func (t tile) decode(ctx context.Context, size image.Point, w *worker) (tilePixels, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if t.codec == "av01" {
		return t.decodeAV1(ctx, size, w)
	}
	return t.decodeHEVC(ctx, size, w)
}
