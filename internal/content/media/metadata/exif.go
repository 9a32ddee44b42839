package metadata

import (
	"bytes"
	"encoding/binary"
	"slices"
)

var exifHeader = []byte("Exif\x00\x00")

// exifField describes an EXIF field, with its standard type and number of values. An EXIF block keeps its fields in directories.
type exifField struct {
	tag, kind uint16
	count     uint32
	// inner lists the fields to keep from the directory that this field points to.
	inner []exifField
}

const exifText, exifShort, exifLong, exifRatio = 2, 3, 4, 5

var exifSizes = map[uint16]int{exifText: 1, exifShort: 2, exifLong: 4, exifRatio: 8}

var (
	orientationField = exifField{tag: 0x0112, kind: exifShort, count: 1}
	// interoperabilityField holds the text "R03" if the photo is in Adobe RGB. It is in the interoperabilityDirectory.
	interoperabilityField = exifField{tag: 0x0001, kind: exifText, count: 4}
)

// The tags of the fields that point to these two directories.
const photoDirectory, interoperabilityDirectory = 0x8769, 0xa005

// displayFields give the orientation and, in a photo with no ICC profile, the colours.
var displayFields = []exifField{
	orientationField,
	{tag: 0x013e, kind: exifRatio, count: 2}, // WhitePoint
	{tag: 0x013f, kind: exifRatio, count: 6}, // PrimaryChromaticities
	{tag: 0x0211, kind: exifRatio, count: 3}, // YCbCrCoefficients
	{tag: photoDirectory, kind: exifLong, count: 1, inner: []exifField{
		{tag: 0xa001, kind: exifShort, count: 1}, // ColorSpace
		{tag: interoperabilityDirectory, kind: exifLong, count: 1, inner: []exifField{interoperabilityField}},
		{tag: 0xa500, kind: exifRatio, count: 1}, // Gamma
	}},
}

// A directory is a count (2 bytes) and one entry per field: a tag (2), a type (2), a count (4), and a value or its offset (4).
const exifEntrySize = 12

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// exifCopy reads an EXIF block (from), and can build a smaller one (to).
type exifCopy struct {
	order    byteOrder
	from, to []byte
}

const tiffHeaderSize = 8

// openExif starts a copy of an EXIF block, and returns the offset of the block's first directory.
func openExif(block []byte) (c exifCopy, first uint32, ok bool) {
	c.from = bytes.TrimPrefix(block, exifHeader)
	if len(c.from) < tiffHeaderSize {
		return c, 0, false
	}
	switch string(c.from[:4]) {
	case "II*\x00":
		c.order = binary.LittleEndian
	case "MM\x00*":
		c.order = binary.BigEndian
	default:
		return c, 0, false
	}
	return c, c.order.Uint32(c.from[4:]), true
}

// ExifOrientation returns the orientation in an EXIF block, or upright if the block has none.
func ExifOrientation(block []byte) Orientation {
	if c, first, ok := openExif(block); ok && c.has(first, orientationField) {
		return Orientation(c.order.Uint16(c.value(first, orientationField)))
	}
	return upright
}

// IsAdobeRGB reports whether an EXIF block marks its photo as Adobe RGB, as cameras do in place of a profile.
func IsAdobeRGB(block []byte) bool {
	c, directory, ok := openExif(block)
	for _, tag := range []uint16{photoDirectory, interoperabilityDirectory} {
		pointer := exifField{tag: tag, kind: exifLong, count: 1}
		if !ok || !c.has(directory, pointer) {
			return false
		}
		directory = c.order.Uint32(c.value(directory, pointer))
	}
	return string(c.value(directory, interoperabilityField)) == "R03\x00"
}

// reduceExif returns a new block with only the [displayFields], or nil if there are none. Its length is even, as a WebP chunk needs.
func reduceExif(block []byte) []byte {
	c, first, ok := openExif(block)
	if !ok {
		return nil
	}
	c.to = c.order.AppendUint32(slices.Clone(c.from[:4]), tiffHeaderSize)
	if !c.copyDirectory(first, displayFields) {
		return nil
	}
	prefix := block[:len(block)-len(c.from)] // exifHeader, if the block starts with it
	return slices.Concat(prefix, c.to)
}

// copyDirectory appends the wanted fields of a source directory, and reports whether there were any.
func (c *exifCopy) copyDirectory(directory uint32, wanted []exifField) bool {
	found := slices.DeleteFunc(slices.Clone(wanted), func(f exifField) bool { return !c.has(directory, f) })
	if len(found) == 0 {
		return false
	}
	c.to = c.order.AppendUint16(c.to, uint16(len(found)))
	entriesStart := len(c.to)
	// The four bytes after the entries would point to the thumbnail. They stay zero.
	c.to = append(c.to, make([]byte, len(found)*exifEntrySize+4)...)
	for i, f := range found {
		entry := c.order.AppendUint32(c.order.AppendUint16(c.order.AppendUint16(nil, f.tag), f.kind), f.count)
		switch value := c.value(directory, f); {
		case f.inner != nil:
			entry = c.order.AppendUint32(entry, uint32(len(c.to)))
			c.copyDirectory(c.order.Uint32(value), f.inner)
		case len(value) > 4:
			entry = c.order.AppendUint32(entry, uint32(len(c.to)))
			c.to = append(c.to, value...)
		default:
			entry = append(entry, value...)
		}
		copy(c.to[entriesStart+i*exifEntrySize:], entry)
	}
	return true
}

// has reports whether a directory holds a field. A pointer field counts only if its target directory holds a wanted field.
func (c *exifCopy) has(directory uint32, f exifField) bool {
	value := c.value(directory, f)
	if value == nil || f.inner == nil {
		return value != nil
	}
	return slices.ContainsFunc(f.inner, func(inner exifField) bool { return c.has(c.order.Uint32(value), inner) })
}

// value returns the bytes of a field, or nil. directory is the offset of a directory in c.from.
func (c *exifCopy) value(directory uint32, f exifField) []byte {
	count := c.bytes(int64(directory), 2)
	if count == nil {
		return nil
	}
	for i := range int64(c.order.Uint16(count)) {
		entry := c.bytes(int64(directory)+2+i*exifEntrySize, exifEntrySize)
		if entry == nil {
			break
		}
		if c.order.Uint16(entry) != f.tag || c.order.Uint32(entry[4:]) != f.count {
			continue
		}
		switch kind, size := c.order.Uint16(entry[2:]), exifSizes[f.kind]*int(f.count); {
		case kind == exifLong && f.kind == exifShort: // as some Android phones write the orientation
			return c.order.AppendUint16(nil, uint16(c.order.Uint32(entry[8:])))
		case kind != f.kind: // Ignore a field of the wrong type.
		case size > 4:
			return c.bytes(int64(c.order.Uint32(entry[8:])), size)
		default:
			return entry[8 : 8+size]
		}
	}
	return nil
}

func (c *exifCopy) bytes(at int64, size int) []byte {
	if at+int64(size) > int64(len(c.from)) {
		return nil
	}
	return c.from[at:][:size]
}
