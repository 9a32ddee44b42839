package cli

import (
	"bytes"
	"fmt"
	"image/png"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"
	"github.com/mdp/qrterminal/v3"
)

type qrStyle int

const (
	// plainBlocks is for output that is not a terminal. It assumes light text on a dark background.
	plainBlocks qrStyle = iota
	// colouredBlocks sets its own black and white, so that it works in light and dark terminals.
	colouredBlocks
	// colouredSpaces is for consoles that draw some block characters twice as wide as others. Its QR code is twice as large.
	colouredSpaces
)

// These escape sequences use colours 16 (black) and 231 (white), since terminal themes change only colours 0 to 15.
const (
	whiteOnBlack = "\x1b[38;5;231;48;5;16m"
	onWhite      = "\x1b[48;5;231m"
	onBlack      = "\x1b[48;5;16m"
	resetColours = "\x1b[0m"
)

// eastAsianCodePages are the code pages for Japanese, simplified Chinese, Korean and traditional Chinese.
var eastAsianCodePages = []uint32{932, 936, 949, 950}

func qrStyleFor(out io.Writer) qrStyle {
	terminal, _ := out.(*os.File)
	switch {
	case !isTerminal(out) || !enableColours(terminal):
		return plainBlocks
	// Windows Terminal, which sets WT_SESSION, draws block characters one column wide, so it never needs colouredSpaces.
	case slices.Contains(eastAsianCodePages, codePage()) && os.Getenv("WT_SESSION") == "":
		return colouredSpaces
	}
	return colouredBlocks
}

// redrawQR decodes the QR code in a PNG and draws it with characters. It draws nothing if it cannot decode the image.
func redrawQR(out io.Writer, pngData []byte, style qrStyle) {
	if text, ok := readQR(pngData); ok {
		drawQROf(out, text, style)
	}
}

func drawQROf(out io.Writer, text string, style qrStyle) {
	var drawing strings.Builder
	if style == colouredSpaces {
		qrterminal.GenerateWithConfig(text, qrterminal.Config{
			Level: qrterminal.L, Writer: &drawing, QuietZone: 2, WhiteChar: onWhite + "  ", BlackChar: onBlack + "  ",
		})
	} else {
		qrterminal.GenerateHalfBlock(text, qrterminal.L, &drawing)
	}
	for line := range strings.Lines(drawing.String()) {
		if style != plainBlocks {
			line = whiteOnBlack + strings.TrimSuffix(line, "\n") + resetColours + "\n"
		}
		fmt.Fprint(out, line)
	}
}

func readQR(pngData []byte) (text string, ok bool) {
	image, err := png.Decode(bytes.NewReader(pngData))
	if err != nil {
		return "", false
	}
	bitmap, err := gozxing.NewBinaryBitmapFromImage(image)
	if err != nil {
		return "", false
	}
	// Corner detection sometimes fails, so the second try treats the whole image as the code.
	attempts := []map[gozxing.DecodeHintType]any{{gozxing.DecodeHintType_TRY_HARDER: true}, {gozxing.DecodeHintType_PURE_BARCODE: true}}
	for _, hints := range attempts {
		if decoded, err := qrcode.NewQRCodeReader().Decode(bitmap, hints); err == nil {
			return decoded.GetText(), true
		}
	}
	return "", false
}
