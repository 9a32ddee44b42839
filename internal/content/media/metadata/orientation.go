package metadata

import "image"

// Orientation says how stored pixels are to be shown. It is numbered from 1 to 8, as in EXIF; any other value is upright.
type Orientation int

const upright Orientation = 1

// Transposed reports whether the width and height swap when the picture is shown.
func (o Orientation) Transposed() bool { return o >= 5 && o <= 8 }

// Turn converts a stored size to the displayed size, or the reverse.
func (o Orientation) Turn(size image.Point) image.Point {
	if o.Transposed() {
		return image.Pt(size.Y, size.X)
	}
	return size
}

// Place converts a pixel's stored position to its displayed position. size is the picture's displayed size.
func (o Orientation) Place(stored, size image.Point) image.Point {
	at := o.Turn(stored)
	if o == 2 || o == 3 || o == 6 || o == 7 { // flipped left to right
		at.X = size.X - 1 - at.X
	}
	if o == 3 || o == 4 || o == 7 || o == 8 { // flipped top to bottom
		at.Y = size.Y - 1 - at.Y
	}
	return at
}
