package heif

import (
	"context"
	"image"
	"image/draw"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// maxWorkers limits the number of tiles that are decoded in parallel, and so the codecs' memory use.
const maxWorkers = 4

// Decode passes the stored pixels to use, from the top, a row of tiles at a time. Each band is valid only during its call.
// If ctx ends, Decode returns once the tiles under way are done.
func (p *Picture) Decode(ctx context.Context, use func(band *image.RGBA)) error {
	var alpha *image.Alpha
	if p.alpha.tiles != nil {
		alpha = image.NewAlpha(p.Bounds)
		err := p.alpha.decode(ctx, p.Bounds, func(band *image.RGBA) {
			eachPixel(band, func(x, y int, pixel []byte) { alpha.Pix[alpha.PixOffset(x, y)] = pixel[1] })
		})
		if err != nil {
			return err
		}
	}
	return p.colour.decode(ctx, p.Bounds, func(band *image.RGBA) {
		if alpha != nil {
			eachPixel(band, func(x, y int, pixel []byte) { p.setAlpha(pixel, alpha.AlphaAt(x, y).A) })
		}
		use(band)
	})
}

func eachPixel(m *image.RGBA, visit func(x, y int, pixel []byte)) {
	for y := m.Rect.Min.Y; y < m.Rect.Max.Y; y++ {
		for x := m.Rect.Min.X; x < m.Rect.Max.X; x++ {
			visit(x, y, m.Pix[m.PixOffset(x, y):][:4])
		}
	}
}

func (p *Picture) setAlpha(pixel []byte, alpha uint8) {
	for i, value := range pixel[:3] {
		if p.premultiplied {
			pixel[i] = min(value, alpha)
		} else {
			pixel[i] = uint8(int(value) * int(alpha) / 0xff)
		}
	}
	pixel[3] = alpha
}

// decode calls use for each row of tiles, with the part of the row that is within bounds.
func (l layer) decode(ctx context.Context, bounds image.Rectangle, use func(band *image.RGBA)) error {
	band := image.NewRGBA(image.Rect(0, 0, l.size.X, l.tileSize.Y))
	memories := make([]memory, min(runtime.GOMAXPROCS(0), maxWorkers))
	for row := range len(l.tiles) / l.columns {
		if band.Rect.Overlaps(bounds) {
			if err := l.decodeRow(ctx, band, l.tiles[row*l.columns:][:l.columns], memories); err != nil {
				return err
			}
			use(band.SubImage(bounds).(*image.RGBA))
		}
		band.Rect = band.Rect.Add(image.Pt(0, l.tileSize.Y))
	}
	return nil
}

// decodeRow decodes a row of tiles in parallel, with one worker per element of memories.
func (l layer) decodeRow(ctx context.Context, band *image.RGBA, tiles []tile, memories []memory) error {
	group, ctx := errgroup.WithContext(ctx)
	for worker := range memories {
		group.Go(func() error {
			for column := worker; column < len(tiles); column += len(memories) {
				pixels, err := tiles[column].decode(ctx, l.tileSize, &memories[worker])
				if err != nil {
					return err
				}
				draw.Draw(band, pixels.Rect.Add(image.Pt(column*l.tileSize.X, band.Rect.Min.Y)), pixels, image.Point{}, draw.Src)
			}
			return nil
		})
	}
	return group.Wait()
}
