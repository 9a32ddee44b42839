package heif

import (
	"context"
	"image"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// maxWorkers limits the number of tiles that are decoded in parallel, and so the codecs' memory use.
const maxWorkers = 4

// Decode calls use with each horizontal band of the stored pixels, from the top. A band is valid only during that call.
// If ctx ends, Decode returns once the tiles in progress are finished.
func (p *Picture) Decode(ctx context.Context, use func(band *image.RGBA)) error {
	var alpha *image.Alpha
	if p.alpha.tiles != nil {
		const green = 1 // The alpha layer decodes as a grey picture, so any colour channel holds its value.
		alpha = image.NewAlpha(p.Bounds)
		err := p.alpha.decode(ctx, p.Bounds, func(band *image.RGBA) {
			eachPixel(band, func(x, y int, pixel []byte) { alpha.Pix[alpha.PixOffset(x, y)] = pixel[green] })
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

// setAlpha gives an opaque pixel its alpha. [image.RGBA] needs colours that are multiplied by alpha, and so never exceed it.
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

func (l layer) workerCount() int { return min(runtime.GOMAXPROCS(0), maxWorkers, l.columns) }

// MemoryNeeded estimates the bytes that Decode uses.
func (p *Picture) MemoryNeeded() int64 {
	needed := func(l layer) int64 {
		bytes := int64(l.workerCount()) * int64(l.tiles[0].memoryNeeded(l.tileSize))
		if len(l.tiles) > 1 {
			bytes += 4 * int64(l.size.X) * int64(l.tileSize.Y) // the band
		}
		return bytes
	}
	total := needed(p.colour)
	if p.alpha.tiles != nil {
		total += needed(p.alpha) + int64(p.Bounds.Dx())*int64(p.Bounds.Dy()) // The whole alpha channel is kept, at one byte per pixel.
	}
	return total
}

// decode calls use for each row of tiles, with the part of the row that is within bounds.
func (l layer) decode(ctx context.Context, bounds image.Rectangle, use func(band *image.RGBA)) error {
	workers := make([]worker, l.workerCount())
	defer func() {
		for i := range workers {
			workers[i].close(ctx)
		}
	}()
	if len(l.tiles) == 1 {
		return l.decodeOnlyTile(ctx, bounds, &workers[0], use)
	}
	band := image.NewRGBA(image.Rect(0, 0, l.size.X, l.tileSize.Y))
	for row := range len(l.tiles) / l.columns {
		if band.Rect.Overlaps(bounds) {
			if err := l.decodeRow(ctx, band, l.tiles[row*l.columns:][:l.columns], workers); err != nil {
				return err
			}
			use(band.SubImage(bounds).(*image.RGBA))
		}
		band.Rect = band.Rect.Add(image.Pt(0, l.tileSize.Y))
	}
	return nil
}

// decodeOnlyTile decodes a layer of one large tile. It calls use band by band, so that no RGBA copy of the whole tile is needed.
func (l layer) decodeOnlyTile(ctx context.Context, bounds image.Rectangle, w *worker, use func(band *image.RGBA)) error {
	pixels, err := l.tiles[0].decode(ctx, l.tileSize, w)
	if err != nil {
		return err
	}
	const bandHeight = 256
	band := image.NewRGBA(image.Rect(0, bounds.Min.Y, l.size.X, bounds.Min.Y+bandHeight))
	for band.Rect.Overlaps(bounds) {
		pixels.drawInto(band, image.Rectangle{Max: l.tileSize})
		use(band.SubImage(bounds).(*image.RGBA))
		band.Rect = band.Rect.Add(image.Pt(0, bandHeight))
	}
	return nil
}

func (l layer) decodeRow(ctx context.Context, band *image.RGBA, tiles []tile, workers []worker) error {
	group, ctx := errgroup.WithContext(ctx)
	for i := range workers {
		group.Go(func() error {
			for column := i; column < len(tiles); column += len(workers) {
				pixels, err := tiles[column].decode(ctx, l.tileSize, &workers[i])
				if err != nil {
					return err
				}
				pixels.drawInto(band, image.Rectangle{Max: l.tileSize}.Add(image.Pt(column*l.tileSize.X, band.Rect.Min.Y)))
			}
			return nil
		})
	}
	return group.Wait()
}
