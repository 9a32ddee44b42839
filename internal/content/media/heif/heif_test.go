package heif

import (
	"context"
	"errors"
	"image"
	"image/color"
	"os"
	"slices"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// tilePicture builds a file with a grid of tiles, as a phone does. Each tile is the picture at path.
func tilePicture(path string, size image.Point, properties ...[]byte) []byte {
	source := must(Parse(must(os.ReadFile(path)))).colour
	t, columns, rows := source.tiles[0], tilesToCover(size.X, source.tileSize.X), tilesToCover(size.Y, source.tileSize.Y)
	grid := entry{
		kind: "grid", data: uint32s(1<<16|(rows-1)<<8|(columns-1), size.X, size.Y),
		properties: append([][]byte{box("ispe", uint32s(0, size.X, size.Y))}, properties...),
	}
	for range rows * columns {
		grid.tiles = append(grid.tiles, 2)
	}
	dimensions := box("ispe", uint32s(0, source.tileSize.X, source.tileSize.Y))
	config := box(configBoxTypes[t.codec], t.config)
	return buildFile("heic", grid, entry{kind: t.codec, data: t.extents[0], properties: [][]byte{config, dimensions}})
}

func TestCropIsTheSameBeforeAndAfterRotation(t *testing.T) {
	crop := func(width, height, x, y int) []byte { return box("clap", uint32s(width, 1, height, 1, x, 1, y, 1)) }
	turn, mirror := box("irot", []byte{1}), box("imir", []byte{1})
	for name, tc := range map[string]struct {
		properties  [][]byte
		orientation int
	}{
		"before": {[][]byte{crop(100, 60, 150, -70), turn}, 8},
		"after":  {[][]byte{turn, crop(60, 100, -70, -150)}, 8},
		"last":   {[][]byte{mirror, turn, crop(60, 100, -70, 150)}, 5},
	} {
		p := must(Parse(tilePicture("testdata/plain.heic", image.Pt(400, 200), tc.properties...)))
		if topRight := image.Rect(300, 0, 400, 60); p.Bounds != topRight || p.Orientation != tc.orientation {
			t.Errorf("%s: %v in orientation %d", name, p.Bounds, p.Orientation)
		}
	}
}

func TestManyTilesDoNotFillADecodersMemory(t *testing.T) {
	for _, path := range []string{"testdata/plain.heic", "testdata/plain.avif"} {
		p := must(Parse(tilePicture(path, image.Pt(256, 128*256))))
		err := p.Decode(t.Context(), func(band *image.RGBA) {
			if c := band.RGBAAt(5, band.Rect.Min.Y+5); c.R < 190 || c.G > 50 {
				t.Errorf("%s: %v starts with %v, not red", path, band.Rect, c)
			}
		})
		if err != nil {
			t.Error(path, err)
		}
	}
}

func TestADamagedTileIsNotReplacedByTheOneBefore(t *testing.T) {
	for name, damage := range map[string]func(*tile){
		"no slice":        func(last *tile) { last.extents = nil },
		"truncated slice": func(last *tile) { last.extents = [][]byte{last.extents[0][:20]} },
		"zeroed end of a slice": func(last *tile) {
			slice := slices.Concat(last.extents[0][4:40], emptyDiskBlock[:])
			last.extents = [][]byte{uint32s(len(slice)), slice}
		},
		"no parameter set": func(last *tile) { last.config = append(last.config[:lengthSizeOffset+1:lengthSizeOffset+1], 0) },
	} {
		p := must(Parse(tilePicture("testdata/plain.heic", image.Pt(256, 256))))
		damage(&p.colour.tiles[1])
		if err := p.Decode(t.Context(), func(*image.RGBA) {}); !errors.Is(err, errUndecodableTile) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestATileThatIsSmallerThanDeclaredIsRefused(t *testing.T) {
	p := must(Parse(must(os.ReadFile("testdata/plain.heic"))))
	p.colour.tileSize.Y++
	if err := p.Decode(t.Context(), func(*image.RGBA) {}); !errors.Is(err, errUndecodableTile) {
		t.Errorf("got %v", err)
	}
}

func TestTilesThatReachPastTheEdgeAreCut(t *testing.T) {
	var bands []image.Rectangle
	err := must(Parse(tilePicture("testdata/plain.heic", image.Pt(301, 141)))).Decode(t.Context(), func(band *image.RGBA) {
		bands = append(bands, band.Rect)
		if c := band.RGBAAt(300, band.Rect.Min.Y+5); c.R < 190 || c.G > 50 {
			t.Errorf("the last tile of %v starts with %v, not red", band.Rect, c)
		}
	})
	if err != nil || len(bands) != 2 || bands[1] != image.Rect(0, 128, 301, 141) {
		t.Error(bands, err)
	}
}

// If each tile had its own copy of the configuration, parsing a file of 2 MB could take over 100 GB.
func TestTilesShareTheirDecoderConfiguration(t *testing.T) {
	tiles := must(Parse(tilePicture("testdata/plain.heic", image.Pt(256, 256)))).colour.tiles
	if &tiles[0].config[0] != &tiles[1].config[0] {
		t.Error("each tile has its own copy")
	}
}

func TestTheMemoryEstimateIncludesTheWholeAlphaChannel(t *testing.T) {
	p := must(Parse(tilePicture("testdata/plain.heic", image.Pt(8000, 25000))))
	p.alpha = p.colour
	if needed := p.MemoryNeeded(); needed < 8000*25000 {
		t.Errorf("the estimate is %d bytes", needed)
	}
}

func TestCancellingStopsATileBeforeItsNextSlice(t *testing.T) {
	l := must(Parse(must(os.ReadFile("testdata/plain.heic")))).colour
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var w worker
	defer w.close(ctx)
	if _, err := l.tiles[0].decodeHEVC(ctx, l.tileSize, &w); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestColoursFollowTheContainerOrElseTheStream(t *testing.T) {
	nclx := func(matrix int, rangeFlag byte) []byte {
		return append([]byte("nclx"), append(uint16s(1, 13, matrix), rangeFlag)...)
	}
	// The samples of both files are the same: (200, 40, 40) in BT.601 at full range.
	asWritten, asLimitedBT709 := color.RGBA{200, 40, 40, 255}, color.RGBA{227, 47, 27, 255}
	for name, tc := range map[string]struct {
		path string
		nclx []byte
		want color.RGBA
	}{
		"full range in the stream":       {"testdata/plain.heic", nil, asWritten},
		"limited range in the stream":    {"testdata/limited.heic", nil, asLimitedBT709},
		"full range in the container":    {"testdata/limited.heic", nclx(matrixBT601, 0x80), asWritten},
		"limited range in the container": {"testdata/plain.heic", nclx(1, 0), asLimitedBT709},
	} {
		p := must(Parse(must(os.ReadFile(tc.path))))
		p.colour.tiles[0].nclx = tc.nclx
		var got color.RGBA
		if err := p.Decode(t.Context(), func(band *image.RGBA) { got = band.RGBAAt(5, 5) }); err != nil || !isNear(got, tc.want) {
			t.Errorf("%s: got %v, want %v; error %v", name, got, tc.want, err)
		}
	}
}
