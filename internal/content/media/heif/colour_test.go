package heif

import (
	"image"
	"image/color"
	"testing"
)

// isNear reports whether two colours differ only by rounding.
func isNear(got, want color.RGBA) bool {
	near := func(a, b byte) bool { return max(a, b)-min(a, b) <= 1 }
	return near(got.R, want.R) && near(got.G, want.G) && near(got.B, want.B) && got.A == want.A
}

func TestEachMatrixGivesItsStandardsColours(t *testing.T) {
	red, white, black := color.RGBA{255, 0, 0, 255}, color.RGBA{255, 255, 255, 255}, color.RGBA{0, 0, 0, 255}
	for name, tc := range map[string]struct {
		colours      colourDescription
		luma, cb, cr byte
		want         color.RGBA
	}{
		"BT.601, full range":    {colourDescription{matrix: 6, fullRange: true}, 76, 85, 255, red},
		"unspecified is BT.601": {colourDescription{matrix: 2}, 81, 90, 240, red},
		"BT.709":                {colourDescription{matrix: 1}, 63, 102, 240, red},
		"BT.2020":               {colourDescription{matrix: 9}, 74, 97, 240, red},
		"YCgCo":                 {colourDescription{matrix: 8, fullRange: true}, 64, 64, 255, red},
		"GBR":                   {colourDescription{matrix: 0}, 16, 16, 235, red},
		"brighter than white":   {colourDescription{matrix: 1}, 255, 128, 128, white},
		"darker than black":     {colourDescription{matrix: 1}, 0, 128, 128, black},
	} {
		pixels := ycbcrPixels{
			luma: plane{samples: []byte{tc.luma}}, cb: plane{samples: []byte{tc.cb}}, cr: plane{samples: []byte{tc.cr}},
			toRGB: newColourMatrix(tc.colours),
		}
		band := image.NewRGBA(image.Rect(0, 0, 1, 1))
		pixels.drawInto(band, band.Rect)
		got := band.RGBAAt(0, 0)
		if !isNear(got, tc.want) {
			t.Errorf("%s: got %v, want %v", name, got, tc.want)
		}
	}
}
