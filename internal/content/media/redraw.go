package media

import (
	"context"
	"encoding/binary"
	"image"
	"image/draw"
	"math"

	"xhs-mcp/internal/content/media/metadata"
)

// redraw returns a photo rotated upright on a white background, scaled down to the given size, and cropped or padded.
// Each new pixel is the average of the area that it covers. The source is processed in bands of rows (see [photo.eachBand]) to save
// memory: a general scaler would need several copies of the whole source.
func (p photo) redraw(ctx context.Context, fit Fit, size image.Point, report func(done float64)) (*image.RGBA, error) {
	reduced := p.orientation.Turn(size)
	c := canvas{
		RGBA:        image.NewRGBA(image.Rectangle{Max: fit.fittedSize(size)}),
		orientation: p.orientation, source: p.size, reduced: reduced,
		scaledRow: make([]rgb, reduced.X), sums: make([]rgb, reduced.X),
	}
	c.stored.Max = p.orientation.Turn(c.Rect.Max)
	c.margin = c.stored.Max.Sub(reduced).Div(2)
	draw.Draw(c.RGBA, c.Rect, image.White, image.Point{}, draw.Src)

	err := p.eachBand(ctx, func(band *image.RGBA) {
		if c.reduced == c.source {
			c.copyBand(band)
		} else {
			for y := range band.Rect.Dy() {
				c.addRow(band.Pix[y*band.Stride:][:4*p.size.X])
			}
		}
		report(float64(c.rowsAdded) / float64(p.size.Y))
	})
	return c.RGBA, err
}

// scaled returns size multiplied by scale. Each side is at least one pixel.
func scaled(size image.Point, scale float64) image.Point {
	side := func(length int) int { return max(1, int(math.Round(float64(length)*scale))) }
	return image.Pt(side(size.X), side(size.Y))
}

type rgb struct{ r, g, b uint64 }

func (c rgb) plus(other rgb, weight int) rgb {
	w := uint64(weight)
	return rgb{c.r + other.r*w, c.g + other.g*w, c.b + other.b*w}
}

// canvas builds an upright, scaled-down picture from the source's rows. Each source pixel is weighted by its overlap with an output
// pixel, in units that make every overlap a whole number. To scale 5 pixels down to 3, a source pixel is 3 units wide and an output
// pixel is 5. So a source pixel measures reduced.X by reduced.Y units, and an output pixel measures source.X by source.Y.
type canvas struct {
	*image.RGBA
	orientation metadata.Orientation
	// source and reduced are the sizes before and after scaling, in the file's orientation.
	source, reduced image.Point
	// stored is the canvas's bounds in the file's orientation. margin is the offset of the scaled picture within stored.
	// A crop makes margin negative.
	stored image.Rectangle
	margin image.Point

	rowsAdded int
	// scaledRow is the latest source row, at the new width. sums accumulates the current output row.
	scaledRow, sums []rgb
}

// locate maps row y of the scaled picture to the canvas. The pixels with from <= x < to are visible.
// Pixel x goes to the offset origin + x*step in Pix.
func (c *canvas) locate(y int) (from, to, origin, step int) {
	offset := func(x int) int {
		at := c.orientation.Place(image.Pt(x, y).Add(c.margin), c.Rect.Max)
		return c.PixOffset(at.X, at.Y)
	}
	visible := image.Rect(0, y, c.reduced.X, y+1).Intersect(c.stored.Sub(c.margin))
	return visible.Min.X, visible.Max.X, offset(0), offset(1) - offset(0)
}

// copyBand draws the next source rows, if the picture needs no scaling.
func (c *canvas) copyBand(band *image.RGBA) {
	// A rotation turns rows into columns. With narrow strips, those columns stay in the processor's cache.
	const strip = 128
	for left := 0; left < c.source.X; left += strip {
		for y := range band.Rect.Dy() {
			from, to, origin, step := c.locate(c.rowsAdded + y)
			from, to = max(from, left), min(to, left+strip)
			if from < to {
				copyOnWhite(c.Pix, origin+from*step, step, band.Pix[y*band.Stride:][4*from:4*to])
			}
		}
	}
	c.rowsAdded += band.Rect.Dy()
}

// copyOnWhite puts premultiplied pixels on a white background. Pixel i goes to out[at+i*step].
func copyOnWhite(out []byte, at, step int, pixels []byte) {
	const everyChannel = 0x01010101
	for ; len(pixels) >= 4; pixels, at = pixels[4:], at+step {
		white := uint32(0xff - pixels[3])
		binary.LittleEndian.PutUint32(out[at:at+4], binary.LittleEndian.Uint32(pixels)+white*everyChannel)
	}
}

// addRow adds the next source row to c.sums, and writes the output row once it is complete. The colours are premultiplied.
func (c *canvas) addRow(row []byte) {
	c.scaleRow(row)
	// This source row starts top units down, in output row y. That output row still lacks unfilled units of its height.
	top := int64(c.rowsAdded) * int64(c.reduced.Y)
	y, unfilled := int(top/int64(c.source.Y)), c.source.Y-int(top%int64(c.source.Y))
	c.rowsAdded++
	for x, colour := range c.scaledRow {
		c.sums[x] = c.sums[x].plus(colour, min(unfilled, c.reduced.Y))
	}
	if unfilled > c.reduced.Y {
		return
	}
	c.writeRow(y)
	// What is left of the source row starts the next output row.
	for x, colour := range c.scaledRow {
		c.sums[x] = rgb{}.plus(colour, c.reduced.Y-unfilled)
	}
}

// scaleRow scales a source row to the new width, on a white background, and stores it in c.scaledRow.
func (c *canvas) scaleRow(row []byte) {
	var sum rgb
	for x, unfilled := 0, c.source.X; len(row) >= 4; row = row[4:] {
		white := uint64(0xff - row[3])
		colour := rgb{uint64(row[0]) + white, uint64(row[1]) + white, uint64(row[2]) + white}
		if unfilled > c.reduced.X {
			sum, unfilled = sum.plus(colour, c.reduced.X), unfilled-c.reduced.X
			continue
		}
		rest := c.reduced.X - unfilled
		c.scaledRow[x] = sum.plus(colour, unfilled)
		x, sum, unfilled = x+1, rgb{}.plus(colour, rest), c.source.X-rest
	}
}

// writeRow turns c.sums into averages, and draws them as row y of the scaled picture.
func (c *canvas) writeRow(y int) {
	weight := uint64(area(c.source))
	from, to, origin, step := c.locate(y)
	for x := from; x < to; x++ {
		sum, pixel := c.sums[x], c.Pix[origin+x*step:]
		pixel[0], pixel[1], pixel[2] = uint8((sum.r+weight/2)/weight), uint8((sum.g+weight/2)/weight), uint8((sum.b+weight/2)/weight)
	}
}
