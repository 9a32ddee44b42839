package media

import (
	"image"
	"math"
	"strconv"
	"strings"

	"xhs-mcp/internal/base/messages"
)

// Fit is a method of converting pictures to 3:4, the aspect ratio that fills most of a phone's screen.
type Fit string

// The fit methods. Padding is white, and a crop keeps the center.
const (
	NoFit Fit = ""
	Pad   Fit = "pad"
	Crop  Fit = "crop"
)

// ParseFit reads the value of the fit argument, in any letter case.
func ParseFit(given string) (fit Fit, ok bool) {
	fit, ok = map[string]Fit{"": NoFit, "none": NoFit, "pad": Pad, "crop": Crop}[strings.ToLower(strings.TrimSpace(given))]
	return fit, ok
}

var portrait = image.Pt(3, 4)

// sameAspectRatio reports whether two sizes have the same aspect ratio, within 1%.
// The tolerance is for cameras that miss a ratio by a few pixels: 3072×4080 counts as 3:4.
func sameAspectRatio(a, b image.Point) bool {
	return math.Abs(float64(a.X)*float64(b.Y)/(float64(a.Y)*float64(b.X))-1) < 0.01
}

func (f Fit) leavesUnchanged(size image.Point) bool {
	return f == NoFit || sameAspectRatio(size, portrait)
}

// fittedSize returns the size of an upright picture after fitting.
func (f Fit) fittedSize(size image.Point) image.Point {
	switch {
	case f.leavesUnchanged(size):
		return size
	case f == Pad: // This is the smallest 3:4 size that holds the picture. The divisions round up.
		return portrait.Mul(max((size.X+portrait.X-1)/portrait.X, (size.Y+portrait.Y-1)/portrait.Y))
	}
	// A crop is the largest 3:4 size that the picture covers.
	return portrait.Mul(max(1, min(size.X/portrait.X, size.Y/portrait.Y)))
}

// MixedShapeWarnings returns a warning if any of a note's images differs in aspect ratio from the first image.
func MixedShapeWarnings(images []File) (warnings []messages.Text) {
	var others []string
	for i, f := range images {
		if !sameAspectRatio(image.Pt(f.Width, f.Height), image.Pt(images[0].Width, images[0].Height)) {
			others = append(others, strconv.Itoa(i+1))
		}
	}
	if others == nil {
		return nil
	}
	return []messages.Text{messages.New("The site shows all of a note's images in the shape of the first (%d by %d). "+
		"These images have another shape, and may be cropped or get bars: %s. Set fit to pad or crop to make them all 3:4.",
		images[0].Width, images[0].Height, strings.Join(others, ", "))}
}
