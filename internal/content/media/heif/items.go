package heif

import (
	"bytes"
	"image"
	"maps"
	"slices"

	"xhs-mcp/internal/base/messages"
)

// maxIndexBytes limits the size of the box that lists the items. For a 200-megapixel photo that box is about 40 KB.
const maxIndexBytes = 2 << 20

var errTruncated = messages.Errorf("a part of it is missing")

// file is a container's index: its items by id, and the id of the main image.
type file struct {
	primary int
	items   map[int]*item
}

// item is one entry of the container, such as a tile, a grid or a block of EXIF.
type item struct {
	kind       string
	extents    [][]byte // the pieces of the item's data, in order
	properties []property
	// references are the ids of other items, by the type of reference.
	references map[string][]int
}

// property is a box that describes an item, such as its size or rotation.
type property struct {
	kind string
	body []byte
}

func parseFile(data []byte) (*file, error) {
	meta := cursor{rest: findBox(data, "meta")}
	meta.header()
	if meta.truncated || len(meta.rest) > maxIndexBytes {
		return nil, messages.Errorf("it has no still picture")
	}
	f := &file{items: map[int]*item{}}
	primary := cursor{rest: findBox(meta.rest, "pitm")}
	version, _ := primary.header()
	f.primary = primary.number(fieldWidth(version > 0))
	f.readKinds(findBox(meta.rest, "iinf"))
	f.readReferences(findBox(meta.rest, "iref"))
	f.readProperties(findBox(meta.rest, "iprp"))
	return f, f.readLocations(findBox(meta.rest, "iloc"), data, findBox(meta.rest, "idat"))
}

// item returns an item by id, and adds an empty one if there is none.
func (f *file) item(id int) *item {
	if f.items[id] == nil {
		f.items[id] = &item{}
	}
	return f.items[id]
}

// fieldWidth returns the number of bytes in an id, a count or a size. The version or flags of each box say whether its fields are wide.
func fieldWidth(wide bool) int {
	if wide {
		return 4
	}
	return 2
}

func (f *file) readKinds(iinf []byte) {
	c := cursor{rest: iinf}
	version, _ := c.header()
	c.skip(fieldWidth(version > 0)) // entry_count
	for _, body := range boxes(c.rest) {
		entry := cursor{rest: body}
		version, _ := entry.header()
		it := f.item(entry.number(fieldWidth(version > 2)))
		entry.skip(2) // item_protection_index
		it.kind = string(entry.bytes(4))
	}
}

func (f *file) readReferences(iref []byte) {
	c := cursor{rest: iref}
	version, _ := c.header()
	for kind, body := range boxes(c.rest) {
		entry := cursor{rest: body}
		from := f.item(entry.number(fieldWidth(version > 0)))
		if from.references == nil {
			from.references = map[string][]int{}
		}
		for range entry.times(entry.number(2)) {
			from.references[kind] = append(from.references[kind], entry.number(fieldWidth(version > 0)))
		}
	}
}

// readProperties gives each item its properties. The ipco box lists all properties, and the ipma box gives each item's indexes into it.
func (f *file) readProperties(iprp []byte) {
	var all []property
	for kind, body := range boxes(findBox(iprp, "ipco")) {
		all = append(all, property{kind: kind, body: body})
	}
	c := cursor{rest: findBox(iprp, "ipma")}
	version, flags := c.header()
	indexWidth := 1 + (flags & 1)
	essentialFlag := 1 << (8*indexWidth - 1) // This top bit is not part of the index.
	for range c.times(c.number(4)) {
		it := f.item(c.number(fieldWidth(version > 0)))
		it.properties = nil
		for range c.times(c.number(1)) {
			i := (c.number(indexWidth) &^ essentialFlag) - 1 // The file counts from 1.
			if i >= 0 && i < len(all) {
				it.properties = append(it.properties, all[i])
			}
		}
	}
}

// readLocations finds each item's bytes, which lie in the file or in the index's own idat box.
func (f *file) readLocations(iloc, whole, idat []byte) error {
	c := cursor{rest: iloc}
	version, _ := c.header()
	widths := c.number(2) // Four numbers of four bits each give the sizes of later fields, in bytes.
	offsetWidth, lengthWidth, baseWidth, indexWidth := widths>>12, widths>>8&15, widths>>4&15, widths&15
	for range c.times(c.number(fieldWidth(version > 1))) {
		it, source := f.item(c.number(fieldWidth(version > 1))), whole
		if version == 0 {
			indexWidth = 0
		} else if c.number(2)&15 == 1 { // A construction_method of 1 means the idat box.
			source = idat
		}
		c.skip(2) // data_reference_index
		base, extentCount, total := c.number(baseWidth), c.number(2), 0
		if extentCount > 1 && lengthWidth == 0 {
			return errTruncated
		}
		it.extents = nil
		for range c.times(extentCount) {
			c.skip(indexWidth)
			data := cursor{rest: source}
			data.skip(base + c.number(offsetWidth))
			length := c.number(lengthWidth)
			if length == 0 { // to the end
				length = len(data.rest)
			}
			it.extents = append(it.extents, data.bytes(length))
			total += length
			if data.truncated || total > len(source) {
				return errTruncated
			}
		}
	}
	if c.truncated {
		return errTruncated
	}
	return nil
}

// alphaOf returns the item that holds the alpha channel of item id, or nil.
// Depth maps and gain maps are auxiliary images too, so the purpose in the auxC property must also be checked.
func (f *file) alphaOf(id int) *item {
	for _, candidate := range slices.Sorted(maps.Keys(f.items)) {
		it := f.items[candidate]
		purpose := it.property("auxC")
		isAuxiliary := slices.Contains(it.references["auxl"], id)
		isAlpha := bytes.Contains(purpose, []byte(":auxiliary:alpha\x00")) || bytes.Contains(purpose, []byte(":hevc:2015:auxid:1\x00"))
		if isAuxiliary && isAlpha {
			return it
		}
	}
	return nil
}

func (f *file) exifOf(id int) []byte {
	for _, candidate := range slices.Sorted(maps.Keys(f.items)) {
		if it := f.items[candidate]; it.kind == "Exif" && slices.Contains(it.references["cdsc"], id) {
			c := cursor{rest: slices.Concat(it.extents...)}
			c.skip(c.number(4)) // the offset of the TIFF header
			return c.rest
		}
	}
	return nil
}

func (it *item) property(kind string) []byte {
	for _, p := range it.properties {
		if p.kind == kind {
			return p.body
		}
	}
	return nil
}

func (it *item) size() image.Point {
	c := cursor{rest: it.property("ispe")}
	c.header()
	return image.Pt(c.number(4), c.number(4))
}

func (it *item) colourBox(kind string) []byte {
	for _, p := range it.properties {
		if p.kind == "colr" && bytes.HasPrefix(p.body, []byte(kind)) {
			return p.body
		}
	}
	return nil
}

func (it *item) iccProfile() []byte {
	for _, kind := range []string{"prof", "rICC"} {
		if body := it.colourBox(kind); body != nil {
			return body[len(kind):]
		}
	}
	return nil
}
