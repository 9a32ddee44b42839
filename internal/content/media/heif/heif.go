// Package heif reads the still picture in a HEIC or AVIF file. The two formats share a container but use different codecs.
//
// The container is parsed here, and the codecs get one tile at a time. Given a whole file, the codecs would
// use gigabytes for a large photo, could not be stopped, and would not return the colour profile.
package heif

import (
	"image"
	"math"
	"slices"

	"xhs-mcp/internal/base/messages"
)

// MaxPixelsAtOnce limits the pixels in one row of tiles, or in the whole picture if it is not split into tiles.
const MaxPixelsAtOnce = 26_000_000

// ErrTooManyPixels means that a picture exceeds [MaxPixelsAtOnce]. Any other error means that the file is damaged or unusual.
var ErrTooManyPixels = messages.Errorf("too many pixels in one piece")

// Picture is the main image of a file, parsed but not yet decoded.
type Picture struct {
	// Bounds is the part of the stored pixels that is shown.
	Bounds image.Rectangle
	// Orientation is numbered as in EXIF, or zero if the container gives none.
	Orientation int
	// Exif starts at the TIFF header.
	Exif    []byte
	Profile []byte // the ICC colour profile, or nil
	// Primaries and Transfer are numbered as in ITU-T H.273, or zero.
	Primaries, Transfer int

	colour layer
	// alpha has no tiles if the picture is opaque.
	alpha         layer
	premultiplied bool
}

// layer is a grid of equal tiles, row by row. The tiles at the right and bottom edges may extend past the layer's size.
type layer struct {
	size, tileSize image.Point
	columns        int
	tiles          []tile
}

// Types of reference from one item to another.
const premultipliedBy, madeOfTiles = "prem", "dimg"

// Parse reads everything except the pixels. The returned Picture keeps references into data.
func Parse(data []byte) (*Picture, error) {
	f, err := parseFile(data)
	if err != nil {
		return nil, err
	}
	primary := f.item(f.primary)
	p := &Picture{premultiplied: len(primary.references[premultipliedBy]) > 0, Exif: f.exifOf(f.primary)}
	p.colour, err = f.layer(primary)
	if err != nil {
		return nil, err
	}
	if alpha := f.alphaOf(f.primary); alpha != nil {
		p.alpha, err = f.layer(alpha)
		if err != nil {
			return nil, err
		}
		if p.alpha.size != p.colour.size {
			return nil, messages.Errorf("its alpha channel differs in size from the picture")
		}
	}
	p.applyTransforms(primary.properties)
	if p.Bounds.Empty() {
		return nil, messages.Errorf("it has no pixels")
	}

	// Some phones attach the colour profile to the grid of tiles, and others to the tiles themselves.
	p.Profile = primary.iccProfile()
	if tiles := primary.references[madeOfTiles]; p.Profile == nil && len(tiles) > 0 {
		p.Profile = f.item(tiles[0]).iccProfile()
	}
	colours, _ := parseNCLX(p.colour.tiles[0].nclx) // Missing values are zero.
	p.Primaries, p.Transfer = colours.primaries, colours.transfer
	return p, nil
}

// StoredSize returns the size of the picture before it is cropped or rotated.
func (p *Picture) StoredSize() image.Point { return p.colour.size }

// configBoxTypes maps each supported codec to the box that sets up its decoder.
var configBoxTypes = map[string]string{"hvc1": "hvcC", "av01": "av1C"}

// layer returns the tiles of an image item. An image that is not a grid has one tile.
func (f *file) layer(it *item) (l layer, err error) {
	parts := []*item{it}
	l.size, l.columns = it.size(), 1
	if it.kind == "grid" {
		parts, err = f.readGrid(it, &l)
		if err != nil {
			return l, err
		}
	}
	l.tileSize = parts[0].size()
	for _, part := range parts {
		t := tile{codec: part.kind, nclx: part.colourBox("nclx"), extents: part.extents}
		if t.nclx == nil {
			t.nclx = it.colourBox("nclx")
		}
		configBoxType, known := configBoxTypes[part.kind]
		if !known {
			return l, messages.Errorf("the picture type %q is not supported", part.kind)
		}
		t.config = part.property(configBoxType)
		if t.config == nil || len(t.extents) == 0 || part.size() != l.tileSize {
			return l, messages.Errorf("a tile is incomplete")
		}
		l.tiles = append(l.tiles, t)
	}
	switch rows := len(l.tiles) / l.columns; {
	case float64(l.columns)*float64(l.tileSize.X)*float64(l.tileSize.Y) > MaxPixelsAtOnce:
		return l, ErrTooManyPixels
	case tilesToCover(l.size.X, l.tileSize.X) != l.columns || tilesToCover(l.size.Y, l.tileSize.Y) != rows:
		return l, messages.Errorf("its tiles do not match its size")
	}
	return l, nil
}

// readGrid sets a layer's size and number of columns, and returns its tiles.
func (f *file) readGrid(it *item, l *layer) (tiles []*item, err error) {
	if len(it.extents) != 1 {
		return nil, messages.Errorf("its grid of tiles is incomplete")
	}
	c := cursor{rest: it.extents[0]}
	c.skip(1)                                   // version
	sizeBytes := fieldWidth(c.number(1)&1 != 0) // The lowest flag selects wide sizes.
	rows := c.number(1) + 1
	l.columns = c.number(1) + 1
	l.size = image.Pt(c.number(sizeBytes), c.number(sizeBytes))
	for _, id := range it.references[madeOfTiles] {
		tiles = append(tiles, f.item(id))
	}
	if c.truncated || len(tiles) != rows*l.columns {
		return nil, messages.Errorf("its grid of tiles is incomplete")
	}
	return tiles, nil
}

// tilesToCover returns how many tiles cover length, or zero if either length is not positive.
func tilesToCover(length, tileLength int) int {
	if length <= 0 || tileLength <= 0 {
		return 0
	}
	return (length + tileLength - 1) / tileLength
}

// exifOrientations is indexed by whether a picture is mirrored, and then by its quarter turns anticlockwise.
var exifOrientations = [2][4]int{{1, 8, 3, 6}, {2, 5, 4, 7}}

// applyTransforms combines the crops, rotations and mirrors, in their order, into one crop and one orientation.
func (p *Picture) applyTransforms(properties []property) {
	p.Bounds = image.Rectangle{Max: p.colour.size}
	// The transforms so far amount to a mirror from left to right if mirrored is 1, followed by 0 to 3 quarter turns anticlockwise.
	mirrored, turns := 0, 0
	for _, property := range properties {
		c := cursor{rest: property.body}
		switch property.kind {
		case "irot": // rotation
			turns = (turns + c.number(1)) & 3
		case "imir": // mirror
			// A flip from top to bottom is a flip from left to right and a half turn. Either flip reverses the earlier turns.
			topToBottom := 1 - (c.number(1) & 1) // The lowest bit is 0 for a flip from top to bottom.
			mirrored, turns = 1-mirrored, (2*topToBottom-turns)&3
		case "clap": // crop
			// x and y are offsets from the center. All four values describe the picture after the transforms so far, so undo those.
			width, height, x, y := c.ratio(), c.ratio(), c.ratio(), c.ratio()
			for range turns {
				width, height, x, y = height, width, -y, x
			}
			if mirrored == 1 {
				x = -x
			}
			round := func(x, y float64) image.Point { return image.Pt(int(math.Round(x)), int(math.Round(y))) }
			corner := p.Bounds.Min.Add(round(x+(float64(p.Bounds.Dx())-width)/2, y+(float64(p.Bounds.Dy())-height)/2))
			p.Bounds = p.Bounds.Intersect(image.Rectangle{Min: corner, Max: corner.Add(round(width, height))})
		}
	}
	if slices.ContainsFunc(properties, func(p property) bool { return p.kind == "irot" || p.kind == "imir" }) {
		p.Orientation = exifOrientations[mirrored][turns]
	}
}
