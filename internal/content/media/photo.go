package media

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	_ "image/gif" // for image.Decode
	"io"

	_ "golang.org/x/image/bmp"  // for image.Decode
	_ "golang.org/x/image/webp" // for image.Decode

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/content/media/heif"
	"xhs-mcp/internal/content/media/metadata"
)

// photo is a picture in any readable format. Its headers are parsed, but its pixels are not decoded.
type photo struct {
	data []byte
	mime string
	// size is the stored size, before any rotation.
	size        image.Point
	orientation metadata.Orientation
	// profile is the ICC profile of its colours, or nil for sRGB.
	profile []byte
	// heif is set for HEIC and AVIF.
	heif *heif.Picture
	// isLive is set for an iPhone's Live Photo or an Android motion photo, whose file also holds a short video.
	isLive bool
}

// readPhoto reads a whole picture file, but parses only its headers. It refuses a picture that declares too many pixels.
func readPhoto(src io.Reader) (p photo, err error) {
	mime, whole, err := sniff(limitSize(Image, src))
	if mime == zipType {
		still, zipErr := openLivpStill(whole)
		if zipErr != nil {
			return p, zipErr
		}
		defer still.Close()
		p.isLive = true
		mime, whole, err = sniff(limitSize(Image, still))
	}
	if err != nil {
		return p, err
	}
	if !isUsableImage(mime) {
		return p, wrongTypeError(Image, mime)
	}
	p.mime = mime
	p.data, err = io.ReadAll(whole)
	if err != nil {
		return p, err
	}
	p.isLive = p.isLive || hasMotion(p.data)
	if isHEIF(mime) {
		err = p.readHEIF()
	} else {
		err = p.readHeaders()
	}
	return p, err
}

func checkPixelCount(size image.Point, limit int64) error {
	switch pixels := area(size); {
	case pixels <= 0:
		return decodingError(messages.Errorf("it has no pixels"))
	case pixels > limit:
		return messages.Errorf("is %d by %d pixels, over the limit of %d million; scale it down", size.X, size.Y, limit/1_000_000)
	}
	return nil
}

func (p *photo) readHeaders() error {
	header, _, err := image.DecodeConfig(bytes.NewReader(p.data))
	if err != nil {
		return decodingError(err)
	}
	if p.mime == "image/webp" && isAnimatedWebP(p.data) {
		return messages.Errorf("is an animated WebP; export one frame as JPEG or PNG, or post it as a video")
	}
	e := metadata.EmbeddedIn(p.mime, p.data)
	p.size, p.orientation = image.Pt(header.Width, header.Height), metadata.ExifOrientation(e.Exif)
	p.profile = metadata.UsableProfile(e.Profile)
	if e.Profile == nil && metadata.IsAdobeRGB(e.Exif) {
		p.profile = metadata.AdobeRGB
	}
	// A camera's JPEG decodes to 3 bytes a pixel at most. Other encodings take up to five times that.
	if e.Sequential && header.ColorModel == color.YCbCrModel {
		return checkPixelCount(p.size, maxPhonePixels)
	}
	return checkPixelCount(p.size, maxUnscaledPixels)
}

// The HDR transfer functions in ITU-T H.273.
const transferPQ, transferHLG = 16, 18

// lossWarnings says what the photo loses when it is posted: its motion, or its HDR brightness.
func (p photo) lossWarnings() (warnings []messages.Text) {
	if p.isLive {
		warnings = append(warnings, messages.New("is a Live Photo, and only its still picture is posted"))
	}
	if p.heif != nil && p.heif.Transfer == transferHLG {
		warnings = append(warnings, messages.New("is an HDR picture in HLG, so it may look flat; an ordinary JPEG export looks better"))
	}
	return warnings
}

func (p *photo) readHEIF() (err error) {
	p.heif, err = heif.Parse(p.data)
	if err != nil {
		return decodingError(err)
	}
	if p.heif.Transfer == transferPQ {
		return messages.Errorf("is an HDR picture in PQ, whose colours would come out pale; export it as an ordinary JPEG")
	}
	p.size, p.orientation = p.heif.Bounds.Size(), metadata.Orientation(p.heif.Orientation)
	p.profile = metadata.UsableProfile(p.heif.Profile)
	// Both the HEIF container and the EXIF data can give a rotation. Phones write it in both, so EXIF is only the fallback.
	fromExif := metadata.ExifOrientation(p.heif.Exif)
	// Another program may have rotated the pixels to portrait without updating the EXIF data.
	alreadyRotated := fromExif.Transposed() && p.size.X < p.size.Y
	if p.orientation == 0 && !alreadyRotated {
		p.orientation = fromExif
	}
	if p.profile == nil {
		p.profile = metadata.WideGamuts[p.heif.Primaries]
	}
	return checkPixelCount(p.heif.StoredSize(), maxPhonePixels)
}

// decodingError turns a decoder's error into advice for the user.
func decodingError(err error) error {
	if errors.Is(err, heif.ErrTooManyPixels) {
		return messages.Errorf("has more than %d million pixels in one piece, which takes too much memory; save it again as JPEG",
			heif.MaxPixelsAtOnce/1_000_000)
	}
	return messages.Errorf("is cut short, damaged or in an unusual encoding (%v); save it again as JPEG or PNG", err)
}

func isAnimatedWebP(data []byte) bool {
	const firstChunkAt, flagsAt, animationFlag = 12, 20, 0x02
	return len(data) > flagsAt && bytes.HasPrefix(data[firstChunkAt:], []byte("VP8X")) && data[flagsAt]&animationFlag != 0
}

func area(size image.Point) int64 { return int64(size.X) * int64(size.Y) }

func (p photo) uprightSize() image.Point { return p.orientation.Turn(p.size) }

// decode handles every format except HEIF. Decoding all the pixels is the only way to know that the file is intact.
func (p photo) decode() (image.Image, error) {
	pixels, _, err := image.Decode(bytes.NewReader(p.data))
	if err != nil {
		return nil, decodingError(err)
	}
	// A GIF's first frame may cover only part of its canvas.
	if canvas := (image.Rectangle{Max: p.size}); pixels.Bounds() != canvas {
		full := image.NewNRGBA(canvas)
		draw.Draw(full, pixels.Bounds(), pixels, pixels.Bounds().Min, draw.Src)
		return full, nil
	}
	return pixels, nil
}

// eachBand calls use with each horizontal band of the stored pixels, from the top. A band is valid only during that call.
func (p photo) eachBand(ctx context.Context, use func(band *image.RGBA)) error {
	if p.heif != nil {
		err := p.heif.Decode(ctx, use)
		if err != nil && ctx.Err() == nil {
			return decodingError(err)
		}
		return err
	}
	pixels, err := p.decode()
	if err != nil {
		return err
	}
	const rows = 256
	band := image.NewRGBA(image.Rect(0, 0, p.size.X, min(rows, p.size.Y)))
	for y := 0; y < p.size.Y && ctx.Err() == nil; y += rows {
		band.Rect.Min.Y, band.Rect.Max.Y = y, min(y+rows, p.size.Y)
		draw.Draw(band, band.Rect, pixels, band.Rect.Min, draw.Src)
		use(band)
	}
	return ctx.Err()
}
