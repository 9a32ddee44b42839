//go:build ignore

// This program writes test pictures, each with four coloured quarters, to a folder. The script make.sh then encodes them.
package main

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"log"
	"os"
	"path/filepath"
)

func main() {
	bounds := image.Rect(0, 0, 256, 128)
	write("plain.png", image.NewNRGBA(bounds), 255)
	write("deep.png", image.NewNRGBA64(bounds), 255)
	write("small.png", image.NewNRGBA(image.Rect(0, 0, 34, 48)), 255)
	write("clear.png", image.NewNRGBA(bounds), 0)
}

func write(name string, m draw.Image, bottomRightAlpha uint8) {
	half := m.Bounds().Size().Div(2)
	for i, c := range []color.NRGBA{{200, 40, 40, 255}, {40, 200, 40, 255}, {40, 40, 200, 255}, {200, 200, 40, bottomRightAlpha}} {
		draw.Draw(m, image.Rectangle{Max: half}.Add(image.Pt(i%2*half.X, i/2*half.Y)), image.NewUniform(c), image.Point{}, draw.Src)
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, m); err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(os.Args[1], name), encoded.Bytes(), 0o600); err != nil {
		log.Fatal(err)
	}
}
