package heif

import (
	"bytes"
	"cmp"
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

// parseNCLX reads the body of a colr (colour) box of type nclx, the type that holds a colourDescription.
func parseNCLX(body []byte) (colours colourDescription, ok bool) {
	c := cursor{rest: body}
	c.skip(len("nclx"))
	colours = colourDescription{primaries: c.number(2), transfer: c.number(2), matrix: c.number(2)}
	colours.fullRange = c.number(1)&0x80 != 0 // The flag is the top bit.
	return colours, !c.truncated
}

const (
	matrixGBR   = 0
	matrixBT601 = 6
	matrixYCgCo = 8
)

// lumaShares are the shares of red and blue in luma, by matrix number. Any other number means BT.601.
var lumaShares = map[int]struct{ red, blue float64 }{
	1:           {0.2126, 0.0722}, // BT.709
	4:           {0.30, 0.11},     // FCC
	matrixBT601: {0.299, 0.114},
	7:           {0.212, 0.087},   // SMPTE 240
	9:           {0.2627, 0.0593}, // BT.2020
}

// packedRGB holds red, green and blue as three fixed-point numbers in one integer. One multiplication or addition then acts on
// all three, which halves the time that a conversion takes.
type packedRGB int64

const (
	// Each channel has channelBits bits. The lowest fractionBits of them are the fraction.
	channelBits, fractionBits = 21, 10
	// channelLevels is the number of whole values that a channel can hold.
	channelLevels = 1 << (channelBits - fractionBits)
	// channelBias is added to each channel of a pixel, so that a colour darker than black does not borrow from the next channel.
	channelBias = channelLevels / 2
)

func pack(red, green, blue float64) packedRGB {
	fixedPoint := func(value float64) packedRGB { return packedRGB(math.Round(value * (1 << fractionBits))) }
	return fixedPoint(red) + fixedPoint(green)<<channelBits + fixedPoint(blue)<<(2*channelBits)
}

// clamped maps a channel's biased value to the nearest value from 0 to 255.
var clamped = func() (table [channelLevels]byte) {
	for biased := range table {
		table[biased] = byte(min(max(biased-channelBias, 0), 0xff))
	}
	return table
}()

// channel returns red for index 0, green for 1 and blue for 2.
func (c packedRGB) channel(index int) byte {
	return clamped[(c>>(index*channelBits+fractionBits))&(channelLevels-1)]
}

// colourMatrix converts a pixel with the samples Y, Cb and Cr to the colour base + luma*Y + cb*Cb + cr*Cr.
type colourMatrix struct{ luma, cb, cr, base packedRGB }

func newColourMatrix(colours colourDescription) colourMatrix {
	black, lumaScale := packedRGB(0), 1.0
	chromaZero, chromaScale := packedRGB(128), 1.0
	if !colours.fullRange {
		black, lumaScale, chromaScale = 16, 255.0/219, 255.0/224 // Luma runs from 16 to 235, and chroma from 16 to 240.
	}
	m := colourMatrix{luma: pack(lumaScale, lumaScale, lumaScale)}
	switch colours.matrix {
	case matrixGBR: // The three samples are green, blue and red, and all have the range of luma.
		m.luma, m.cb, m.cr = pack(0, lumaScale, 0), pack(0, 0, lumaScale), pack(lumaScale, 0, 0)
		chromaZero = black
	case matrixYCgCo:
		m.cb, m.cr = pack(-chromaScale, chromaScale, -chromaScale), pack(chromaScale, 0, -chromaScale)
	default:
		share := cmp.Or(lumaShares[colours.matrix], lumaShares[matrixBT601])
		greenShare := 1 - share.red - share.blue
		blueFromCb, redFromCr := 2*(1-share.blue)*chromaScale, 2*(1-share.red)*chromaScale
		m.cb = pack(0, -blueFromCb*share.blue/greenShare, blueFromCb)
		m.cr = pack(redFromCr, -redFromCr*share.red/greenShare, 0)
	}
	const start = channelBias + 0.5 // The half rounds each channel to the nearest value.
	m.base = pack(start, start, start) - m.luma*black - (m.cb+m.cr)*chromaZero
	return m
}

// plane holds one 8-bit sample for each pixel, or for each group of pixels.
type plane struct {
	samples []byte
	stride  int
}

func (p plane) row(y int) []byte { return p.samples[y*p.stride:] }

// neutralChroma returns the chroma plane of a grey picture. Its stride is 0, so one row serves for all.
func neutralChroma(width int) plane { return plane{samples: bytes.Repeat([]byte{128}, width)} }

// reduceTo8Bits turns little-endian 16-bit samples of the given depth into bytes, which overwrite the first half of the slice.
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
	shift, m := p.chromaShift.X&1, p.toRGB // The &1 changes no value. It lets the compiler omit a range check on each shift.
	for x, luma := range p.luma.row(y)[:len(out)/4] {
		colour := m.base + m.luma*packedRGB(luma) + m.cb*packedRGB(cbRow[x>>shift]) + m.cr*packedRGB(crRow[x>>shift])
		pixel := out[4*x : 4*x+4 : 4*x+4]
		pixel[0], pixel[1], pixel[2], pixel[3] = colour.channel(0), colour.channel(1), colour.channel(2), 0xff
	}
}
