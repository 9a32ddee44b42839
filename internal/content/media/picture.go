package media

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/jpeg"
	"io"
	"path/filepath"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// Picture is an image to be placed on a card, which is a picture that package cards draws from a draft.
type Picture struct {
	xhs.Picture
	// SourceSHA256 is the hash of the original file, if the picture had to be converted.
	SourceSHA256 string
}

// ReadImage returns the image at a path or in a data: URL for a card, if the file is allowed and intact.
// The image is converted only if it is HEIC, AVIF or too large to upload. The error is an [*xhs.Error].
func (r Rules) ReadImage(ctx context.Context, path string) (Picture, error) {
	f, err := r.openImage(path)
	if err != nil {
		return Picture{}, err
	}
	defer f.Close()
	path = label(path)
	picture, err := r.readImage(ctx, f, filepath.Base(path))
	if errors.Is(err, context.DeadlineExceeded) {
		return Picture{}, xhs.Errorf(xhs.Unavailable, "the call ran out of time at %s", quote(path)).Because(xhs.ReasonConverting).
			Then("Make the same call again. The converted photos are kept, so it continues from there.")
	}
	if err != nil {
		return Picture{}, xhs.Errorf(xhs.InvalidInput, "%s: %v", quote(path), err).Then("Correct the image and try again.")
	}
	return picture, nil
}

func (r Rules) openImage(source string) (io.ReadCloser, error) {
	if !IsDataURL(source) {
		r.PathsOnly = true
		return r.Open(source)
	}
	data, err := openData(source)
	if err != nil {
		return nil, xhs.Errorf(xhs.InvalidInput, "%s: %v", quote(label(source)), err).Then("Correct the image and try again.")
	}
	return data, nil
}

func (r Rules) readImage(ctx context.Context, src io.Reader, name string) (Picture, error) {
	p, err := readPhoto(src)
	if err != nil {
		return Picture{}, err
	}
	release, err := p.reserveMemory(ctx)
	if err != nil {
		return Picture{}, err
	}
	defer release()
	if p.heif != nil || area(p.size) > maxUnscaledPixels || len(p.data) > maxUploadBytes {
		// The number of remaining pictures is unknown here, so only the picture's name is reported.
		report := func(float64) { xhs.ProgressOf(ctx)(messages.New("converting %s", quote(name)), 0) }
		u, err := p.convert(ctx, conversion{fit: NoFit, maxPixels: maxCardPixels}, r.Cache, report)
		return Picture{Picture: xhs.Picture{Data: u.data, MIME: u.mime}, SourceSHA256: u.identity}, err
	}
	_, err = p.decode()
	return Picture{Picture: xhs.Picture{Data: p.data, MIME: p.mime}}, err
}

// Shrink makes an upright JPEG preview of a picture, with no side longer than longestSide.
// It never enlarges the picture. Transparent areas become white.
func Shrink(data []byte, longestSide int) (xhs.Picture, error) {
	preview, err := shrink(context.Background(), data, longestSide)
	if err != nil {
		return xhs.Picture{}, messages.Errorf("the image %v", err)
	}
	var encoded bytes.Buffer
	err = jpeg.Encode(&encoded, preview, &jpeg.Options{Quality: 80})
	return xhs.Picture{Data: encoded.Bytes(), MIME: "image/jpeg"}, err
}

func shrink(ctx context.Context, data []byte, longestSide int) (image.Image, error) {
	p, err := readPhoto(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	release, err := p.reserveMemory(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	scale := min(1, float64(longestSide)/float64(max(p.size.X, p.size.Y)))
	return p.redraw(ctx, NoFit, scaled(p.uprightSize(), scale), func(float64) {})
}
