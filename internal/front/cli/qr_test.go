package cli

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/mdp/qrterminal/v3"
	"golang.org/x/image/draw"
	"rsc.io/qr"

	"xhs-mcp/internal/base/xhs"
)

// The site's QR code is always 128 pixels wide, so its modules (the small squares) differ in size.
func TestQRIsRedrawnInText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 12 {
		text := fmt.Sprintf("https://www.xiaohongshu.com/mobile/login?qrId=%d&xhs_code=%d", random.Uint64(), random.Uint32())
		code, err := qr.Encode(text, qr.M)
		if err != nil {
			t.Fatal(err)
		}
		const side, scale, margin = 128, 3, 32
		canvas := image.NewGray(image.Rect(0, 0, side*scale+2*margin, side*scale+2*margin))
		draw.Draw(canvas, canvas.Bounds(), image.White, image.Point{}, draw.Src)
		for y := range side * scale {
			for x := range side * scale {
				if code.Black(x/scale*code.Size/side, y/scale*code.Size/side) {
					canvas.Set(x+margin, y+margin, image.Black)
				}
			}
		}
		var picture bytes.Buffer
		if err := png.Encode(&picture, canvas); err != nil {
			t.Fatal(err)
		}

		var got, want strings.Builder
		redrawQR(&got, picture.Bytes(), plainBlocks)
		qrterminal.GenerateHalfBlock(text, qrterminal.L, &want)
		if got.String() != want.String() {
			t.Errorf("the code for %s was drawn as:\n%s", text, got.String())
		}
	}
}

// renderAsTerminal returns a PNG of the text as a terminal with a light theme would show it.
func renderAsTerminal(text string) []byte {
	const width, height = 4, 8 // The size of a character, in pixels.
	screen := image.NewGray(image.Rect(0, 0, 120*width, 60*height))
	draw.Draw(screen, screen.Rect, image.White, image.Point{}, draw.Src)
	foreground, background := image.Black, image.White
	for row, line := range strings.Split(text, "\n") {
		at := image.Pt(0, row*height)
		for _, token := range regexp.MustCompile("\x1b.*?m|.").FindAllString(line, -1) {
			switch token {
			case whiteOnBlack:
				foreground, background = image.White, image.Black
			case resetColours:
				foreground, background = image.Black, image.White
			case onWhite:
				background = image.White
			case onBlack:
				background = image.Black
			default:
				filled := map[string]struct{ top, bottom int }{"█": {0, height}, "▀": {0, height / 2}, "▄": {height / 2, height}}[token]
				draw.Draw(screen, image.Rect(0, 0, width, height).Add(at), background, image.Point{}, draw.Src)
				draw.Draw(screen, image.Rect(0, filled.top, width, filled.bottom).Add(at), foreground, image.Point{}, draw.Src)
				at.X += width
			}
		}
	}
	var picture bytes.Buffer
	_ = png.Encode(&picture, screen)
	return picture.Bytes()
}

func TestQRScansFromALightTerminal(t *testing.T) {
	const text = "https://www.xiaohongshu.com/mobile/login?qrId=12345678901234567890&xhs_code=123456"
	code, err := qr.Encode(text, qr.M)
	if err != nil {
		t.Fatal(err)
	}
	for _, style := range []qrStyle{colouredBlocks, colouredSpaces} {
		var drawn strings.Builder
		redrawQR(&drawn, code.PNG(), style)
		if got, _ := readQR(renderAsTerminal(drawn.String())); got != text {
			t.Errorf("style %d was read as %q", style, got)
		}
		if style == colouredSpaces && !xhs.IsASCII(drawn.String()) {
			t.Error("the width of the drawing depends on the code page")
		}
	}
}
