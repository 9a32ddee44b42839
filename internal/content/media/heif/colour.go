package heif

import (
	"bytes"
	"encoding/binary"
	"image"
	"math"
)

// colourDescription says what a picture's samples mean. Its numbers are those of ITU-T H.273.
type colourDescription struct {
	primaries, transfer, matrix int
	// fullRange is set if black is 0 and white is 255. Otherwise they are 16 and 235.
	fullRange bool
}

// parseNCLX reads the body of a colr box of type nclx.
func parseNCLX(body []byte) (colours colourDescription, ok bool) {
	c := cursor{rest: body}
	c.skip(len("nclx"))
	colours = colourDescription{primaries: c.number(2), transfer: c.number(2), matrix: c.number(2), fullRange: c.number(1)&0x80 != 0}
	return colours, !c.truncated
}

const (
	matrixGBR   = 0
	matrixYCgCo = 8
	matrixBT601 = 6
)

// lumaWeights are the shares of red and blue in luma, by matrix number. Any other number means BT.601.
var lumaWeights = map[int]struct{ red, blue float64 }{
	1:           {0.2126, 0.0722}, // BT.709
	4:           {0.30, 0.11},     // FCC
	matrixBT601: {0.299, 0.114},
	7:           {0.212, 0.087},   // SMPTE 240
	9:           {0.2627, 0.0593}, // BT.2020
}

// fractionBits is the precision of the fixed-point numbers in a [channelWeights].
const fractionBits = 16

// channelWeights gives red, green or blue as a weighted sum of a pixel's three samples, plus an offset.
type channelWeights struct{ luma, cb, cr, offset int32 }

type colourMatrix struct{ red, green, blue channelWeights }

func newColourMatrix(colours colourDescription) colourMatrix {
	black, lumaScale, chromaZero, chromaScale := 0.0, 1.0, 128.0, 1.0
	if !colours.fullRange {
		black, lumaScale, chromaScale = 16, 255.0/219, 255.0/224
	}
	if colours.matrix == matrixGBR { // All three samples are stored as luma is.
		chromaZero, chromaScale = black, lumaScale
	}
	weigh := func(luma, cb, cr float64) channelWeights {
		luma, cb, cr = luma*lumaScale, cb*chromaScale, cr*chromaScale
		const rounding = 0.5
		offset := rounding - luma*black - (cb+cr)*chromaZero
		return channelWeights{luma: fixedPoint(luma), cb: fixedPoint(cb), cr: fixedPoint(cr), offset: fixedPoint(offset)}
	}
	switch colours.matrix {
	case matrixGBR:
		return colourMatrix{red: weigh(0, 0, 1), green: weigh(1, 0, 0), blue: weigh(0, 1, 0)}
	case matrixYCgCo:
		return colourMatrix{red: weigh(1, -1, 1), green: weigh(1, 1, 0), blue: weigh(1, -1, -1)}
	}
	share, known := lumaWeights[colours.matrix]
	if !known {
		share = lumaWeights[matrixBT601]
	}
	greenShare := 1 - share.red - share.blue
	redFromCr, blueFromCb := 2*(1-share.red), 2*(1-share.blue)
	return colourMatrix{
		red:   weigh(1, 0, redFromCr),
		green: weigh(1, -blueFromCb*share.blue/greenShare, -redFromCr*share.red/greenShare),
		blue:  weigh(1, blueFromCb, 0),
	}
}

func fixedPoint(value float64) int32 { return int32(math.Round(value * (1 << fractionBits))) }

func (w *channelWeights) apply(luma, cb, cr int32) uint8 {
	return uint8(min(max((w.luma*luma+w.cb*cb+w.cr*cr+w.offset)>>fractionBits, 0), 0xff))
}

// plane holds one 8-bit sample for each pixel, or for each group of pixels.
type plane struct {
	samples []byte
	stride  int
}

func (p plane) row(y int) []byte { return p.samples[y*p.stride:] }

// neutralChroma returns the chroma plane of a grey picture. All its rows are the same bytes.
func neutralChroma(width int) plane { return plane{samples: bytes.Repeat([]byte{128}, width)} }

// reduceTo8Bits turns little-endian 16-bit samples of the given depth into bytes, in the first half of samples.
func reduceTo8Bits(samples []byte, depth int) {
	for i := range len(samples) / 2 {
		samples[i] = uint8(binary.LittleEndian.Uint16(samples[2*i:]) >> (depth - 8))
	}
}

// ycbcrPixels is a tile as HEVC stores it. The standard library's image.YCbCr knows only JPEG's matrix and range.
type ycbcrPixels struct {
	luma, cb, cr plane
	// chromaShift is 1 along an axis on which two pixels share their chroma samples, and otherwise 0.
	chromaShift image.Point
	toRGB       colourMatrix
}

func (p *ycbcrPixels) drawInto(band *image.RGBA, area image.Rectangle) {
	visible := area.Intersect(band.Rect)
	for y := visible.Min.Y; y < visible.Max.Y; y++ {
		p.drawRow(band.Pix[band.PixOffset(area.Min.X, y):][:4*visible.Dx()], y-area.Min.Y)
	}
}

func (p *ycbcrPixels) drawRow(out []byte, y int) {
	cbRow, crRow := p.cb.row(y>>p.chromaShift.Y), p.cr.row(y>>p.chromaShift.Y)
	shift, matrix := p.chromaShift.X&1, &p.toRGB
	for x, sample := range p.luma.row(y)[:len(out)/4] {
		luma, cb, cr := int32(sample), int32(cbRow[x>>shift]), int32(crRow[x>>shift])
		pixel := out[4*x:][:4]
		pixel[0] = matrix.red.apply(luma, cb, cr)
		pixel[1] = matrix.green.apply(luma, cb, cr)
		pixel[2] = matrix.blue.apply(luma, cb, cr)
		pixel[3] = 0xff
	}
}
