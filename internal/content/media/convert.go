package media

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"math"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media/metadata"
)

const (
	// maxUploadPixels is the pixel limit of a converted upload. A 12-megapixel photo fits, and the site shows fewer pixels.
	maxUploadPixels = 4096 * 4096
	// maxCardPixels is the pixel limit of a picture on a card (see package cards). It is about twice the card's own area.
	maxCardPixels = 2048 * 1536
	jpegQuality   = 92
	maxJPEGSide   = 1<<16 - 1
	// cacheVersion is in the name of every cached picture. Increase it when a conversion's output changes.
	cacheVersion = 2
)

// conversion describes the picture that converting a photo should produce.
type conversion struct {
	fit       Fit
	maxPixels int64
}

// scaledSize returns the size of an upright picture before it is padded or cropped.
// The picture is scaled down only if the padded or cropped result would exceed the limits.
func (c conversion) scaledSize(uprightSize image.Point) image.Point {
	fitted := c.fit.fittedSize(uprightSize)
	scale := min(1, math.Sqrt(float64(c.maxPixels)/float64(area(fitted))), maxJPEGSide/float64(max(fitted.X, fitted.Y)))
	// Rounding may leave the size slightly over the limit.
	for ; ; scale *= 0.9999 {
		size := scaled(uprightSize, scale)
		fitted = c.fit.fittedSize(size)
		if area(fitted) <= c.maxPixels && max(fitted.X, fitted.Y) <= maxJPEGSide {
			return size
		}
	}
}

// convert re-encodes a photo as a JPEG or PNG with no metadata except its colour profile.
// The caller must already have reserved the memory for this work.
func (p photo) convert(ctx context.Context, target conversion, cache Cache, report func(done float64)) (upload, error) {
	identity := xhs.SHA256(p.data)
	name := fmt.Sprintf("%s-%d-%d%s", identity, cacheVersion, target.maxPixels, target.fit)
	data := cache.get(name)
	header, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil { // The picture is not cached, or its cached copy is damaged.
		if ctx.Err() != nil {
			return upload{}, ctx.Err()
		}
		gcDelay.startConversion()
		defer gcDelay.endConversion()
		report(0)
		pixels, err := p.redraw(ctx, target.fit, target.scaledSize(p.uprightSize()), report)
		if err != nil {
			return upload{}, err
		}
		data, format, err = p.encode(pixels)
		if err != nil {
			return upload{}, messages.Errorf("cannot be converted: %v", err)
		}
		header.Width, header.Height = pixels.Rect.Dx(), pixels.Rect.Dy()
		cache.put(name, data)
	}
	return upload{data: data, mime: "image/" + format, size: image.Pt(header.Width, header.Height), identity: identity}, nil
}

// replyMargin is the time that [photo.dryRun] leaves before the deadline, for sending the reply.
const replyMargin = 8 * time.Second

// dryRun decodes a photo to verify it, and returns an upload without data, of the size that convert would give.
// A HEIF takes seconds to decode, so dryRun also converts and caches it, to avoid decoding it again for the real upload.
// If time runs out first, dryRun returns the size with a warning instead of an error.
func (p photo) dryRun(ctx context.Context, target conversion, cache Cache, report func(done float64)) (upload, error) {
	predicted := upload{size: target.fit.fittedSize(target.scaledSize(p.uprightSize()))}
	if p.heif == nil {
		gcDelay.startConversion()
		defer gcDelay.endConversion()
		_, err := p.decode()
		return predicted, err
	}
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-replyMargin))
		defer cancel()
	}
	_, err := p.convert(ctx, target, cache, report)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		predicted.warning, err = messages.New("was only partly checked, because time ran out; run the check again to finish it"), nil
	}
	return predicted, err
}

// encode returns a PNG if the source is lossless and both files are within the site's size limit. Otherwise it returns a JPEG.
func (p photo) encode(pixels *image.RGBA) (data []byte, format string, err error) {
	var out bytes.Buffer
	lossless := p.mime == "image/png" || needsPNG(p.mime)
	if lossless && len(p.data) <= maxUploadBytes {
		err = png.Encode(&out, pixels)
		data = metadata.PNGWithProfile(out.Bytes(), p.profile)
		if err != nil || len(data) <= maxUploadBytes {
			return data, "png", err
		}
		out.Reset()
	}
	err = jpeg.Encode(&out, pixels, &jpeg.Options{Quality: jpegQuality})
	return metadata.JPEGWithProfile(out.Bytes(), p.profile), "jpeg", err
}
