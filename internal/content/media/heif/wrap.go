package heif

import (
	"image"
	"slices"
)

// entry is an item of a file that is being written. Ids count from 1, and the first is the primary.
type entry struct {
	kind       string
	data       []byte
	properties [][]byte
	// tiles are the ids that a grid is made of.
	tiles []int
}

// wrap builds a file that holds only this tile. The codec decodes that file to RGB, in the stored orientation.
func (t tile) wrap(size image.Point) []byte {
	dimensions := box("ispe", longs(0, size.X, size.Y))
	coded := entry{kind: t.codec, data: slices.Concat(t.extents...), properties: [][]byte{t.config, dimensions}}
	if t.colours != nil {
		coded.properties = append(coded.properties, box("colr", t.colours))
	}
	if t.codec == "av01" {
		return write("avif", coded)
	}
	// The HEIC decoder returns a bare tile as YCbCr, without its range or matrix, and garbles a tile of more than 8 bits.
	// If the tile is in a grid that claims to be RGB, the decoder does the conversion itself.
	rgb := box("colr", []byte("nclx"), shorts(1, 13, 0), []byte{0x80})
	grid := entry{kind: "grid", data: longs(1<<16, size.X, size.Y), properties: [][]byte{dimensions, rgb}, tiles: []int{2}}
	return write("heic", grid, coded)
}

// write makes a container. The items may have 127 properties in all.
func write(brand string, entries ...entry) []byte {
	fileType := box("ftyp", []byte(brand), longs(0), []byte("mif1"+brand))
	var data, kinds, locations, references, properties, associations []byte
	index := byte(0)
	for i, e := range entries {
		id := i + 1
		kinds = append(kinds, box("infe", longs(2<<24), shorts(id, 0), []byte(e.kind+"\x00"))...)
		locations = slices.Concat(locations, shorts(id, 0, 1), longs(len(fileType)+8+len(data), len(e.data)))
		data = append(data, e.data...)
		if e.tiles != nil {
			references = append(references, box("dimg", shorts(id, len(e.tiles)), shorts(e.tiles...))...)
		}
		associations = append(append(associations, shorts(id)...), byte(len(e.properties)))
		for _, property := range e.properties {
			index++
			properties, associations = append(properties, property...), append(associations, index)
		}
	}
	const fourByteOffsetsAndLengths = 0x4400
	return slices.Concat(fileType, box("mdat", data), box("meta", longs(0),
		box("hdlr", longs(0, 0), []byte("pict"), make([]byte, 13)),
		box("pitm", longs(0), shorts(1)),
		box("iloc", longs(0), shorts(fourByteOffsetsAndLengths, len(entries)), locations),
		box("iinf", longs(0), shorts(len(entries)), kinds),
		box("iref", longs(0), references),
		box("iprp", box("ipco", properties), box("ipma", longs(0, len(entries)), associations))))
}
