package heif

import (
	"image"
	"slices"
)

// entry is an item of a file that is being written. Ids count from 1, and item 1 is the main image.
type entry struct {
	kind       string
	data       []byte
	properties [][]byte
	// tiles are the ids of the tiles, if the item is a grid.
	tiles []int
}

// asAVIF builds a file that holds only this tile. The AV1 decoder reads files, not bare streams.
func (t tile) asAVIF(size image.Point) []byte {
	dimensions := box("ispe", uint32s(0, size.X, size.Y))
	picture := entry{kind: t.codec, data: slices.Concat(t.extents...), properties: [][]byte{box("av1C", t.config), dimensions}}
	if t.nclx != nil {
		picture.properties = append(picture.properties, box("colr", t.nclx))
	}
	return buildFile("avif", picture)
}

// buildFile builds a HEIF container. The entries may have at most 127 properties in all.
func buildFile(brand string, entries ...entry) []byte {
	fileType := box("ftyp", []byte(brand), uint32s(0), []byte("mif1"+brand))
	var data, kinds, locations, references, properties, associations []byte
	const version2 = 2 << 24 // Most boxes start with one byte of version and three bytes of flags. Elsewhere below, these are zero.
	propertyCount := byte(0)
	for i, e := range entries {
		id := i + 1
		kinds = append(kinds, box("infe", uint32s(version2), uint16s(id, 0), []byte(e.kind+"\x00"))...)
		const inThisFile, extentCount = 0, 1
		offset := len(fileType) + boxHeaderSize + len(data) // The data goes in the mdat box, which follows fileType.
		locations = slices.Concat(locations, uint16s(id, inThisFile, extentCount), uint32s(offset, len(e.data)))
		data = append(data, e.data...)
		if e.tiles != nil {
			references = append(references, box("dimg", uint16s(id, len(e.tiles)), uint16s(e.tiles...))...)
		}
		associations = append(append(associations, uint16s(id)...), byte(len(e.properties)))
		for _, property := range e.properties {
			propertyCount++
			properties = append(properties, property...)
			associations = append(associations, propertyCount) // The property's index, counted from 1.
		}
	}
	const fourByteOffsetsAndLengths = 0x4400
	return slices.Concat(fileType, box("mdat", data), box("meta", uint32s(0),
		box("hdlr", uint32s(0, 0), []byte("pict"), make([]byte, 13)), // The 13 zeros are reserved fields and an empty name.
		box("pitm", uint32s(0), uint16s(1)),
		box("iloc", uint32s(0), uint16s(fourByteOffsetsAndLengths, len(entries)), locations),
		box("iinf", uint32s(0), uint16s(len(entries)), kinds),
		box("iref", uint32s(0), references),
		box("iprp", box("ipco", properties), box("ipma", uint32s(0, len(entries)), associations))))
}
