package session

import (
	"bytes"
	"image"
	"image/png"

	"golang.org/x/image/draw"
)

// withMargin enlarges the site's small, borderless QR code and adds a white margin.
// A phone needs the margin to scan the code in a dark window.
func withMargin(qrPNG []byte) []byte {
	const maxWidth, margin = 384, 32 // in pixels
	source, err := png.Decode(bytes.NewReader(qrPNG))
	if err != nil {
		return qrPNG
	}
	scale := max(1, maxWidth/source.Bounds().Dx())
	scaledSize := source.Bounds().Size().Mul(scale)
	canvas := image.NewGray(image.Rect(0, 0, scaledSize.X+2*margin, scaledSize.Y+2*margin))
	draw.Draw(canvas, canvas.Bounds(), image.White, image.Point{}, draw.Src)
	draw.NearestNeighbor.Scale(canvas, canvas.Bounds().Inset(margin), source, source.Bounds(), draw.Over, nil)

	var out bytes.Buffer
	if png.Encode(&out, canvas) != nil {
		return qrPNG
	}
	return out.Bytes()
}
