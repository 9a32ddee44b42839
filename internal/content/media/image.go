package media

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media/metadata"
)

// imageExtensions gives the extension of each type that the site accepts.
var imageExtensions = map[string]string{"image/jpeg": ".jpg", "image/png": ".png", "image/webp": ".webp"}

// pngWarnings holds the warning for each image type that must be converted to PNG for the site.
var pngWarnings = map[string]messages.Text{
	"image/gif": messages.New("is a GIF, which the site does not take; its first frame is used, as a still PNG"),
	"image/bmp": messages.New("is a BMP, which the site does not take; it was converted to PNG"),
}

func needsPNG(mime string) bool { return !pngWarnings[mime].IsZero() }

// upload is an image that is ready to be sent to the site. It is unrelated to [Rules.Uploads], which clients send to this server.
type upload struct {
	data []byte
	mime string
	// size is the displayed size, after any rotation.
	size image.Point
	// identity is the hash that [File.Identity] returns.
	identity string
	warning  messages.Text
}

func (g gatherer) gatherImage(ctx context.Context, c content, number int) (f File, warning messages.Text, err error) {
	p, err := readPhoto(c)
	if err != nil {
		return File{}, messages.Text{}, err
	}
	// An image that will be previewed must be converted, even if the others are only checked.
	g.rules.CheckOnly = g.rules.CheckOnly && number > g.rules.PreviewCount
	u, err := g.prepareUpload(ctx, p)
	if err != nil {
		return File{}, messages.Text{}, err
	}
	f, err = save(ctx, filepath.Join(g.dir, fmt.Sprintf("%02d%s", number, imageExtensions[u.mime])), bytes.NewReader(u.data))
	if f.SHA256 != u.identity {
		f.SourceSHA256 = u.identity
	}
	f.MIME, f.Width, f.Height = u.mime, u.size.X, u.size.Y
	warnings := slices.DeleteFunc(append(p.lossWarnings(), u.warning), messages.Text.IsZero)
	if len(warnings) == 0 {
		return f, messages.Text{}, err
	}
	return f, messages.Join("; ", warnings...), err
}

// prepareUpload re-encodes a photo only if necessary, since that costs time and a little quality.
func (g gatherer) prepareUpload(ctx context.Context, p photo) (upload, error) {
	release, err := p.reserveMemory(ctx)
	if err != nil {
		return upload{}, err
	}
	defer release()
	report, finish := g.progress.startPicture(ctx)
	defer finish()

	oversized := p.heif == nil && area(p.size) > maxUnscaledPixels
	if p.heif == nil && !oversized && g.rules.Fit.leavesUnchanged(p.uprightSize()) {
		u, err := p.uploadAsIs(g.rules.KeepMetadata)
		if err != nil || len(u.data) <= maxUploadBytes {
			return u, err
		}
		oversized = true
	}
	var u upload
	target := conversion{fit: g.rules.Fit, maxPixels: maxUploadPixels}
	if g.rules.CheckOnly {
		u, err = p.dryRun(ctx, target, g.rules.Cache, report)
	} else {
		u, err = p.convert(ctx, target, g.rules.Cache, report)
	}
	switch {
	case !u.warning.IsZero():
		// Keep p.dryRun's warning that time ran out.
	case g.rules.KeepMetadata:
		u.warning = messages.New("had to be converted, so its metadata could not be kept")
	case oversized:
		u.warning = messages.New("is over %s or %d megapixels; it was compressed again, at %d by %d",
			humanize.IBytes(uint64(maxUploadBytes)), maxUnscaledPixels/1_000_000, u.size.X, u.size.Y)
	case p.mime == "image/gif":
		u.warning = pngWarnings[p.mime]
	}
	return u, err
}

// uploadAsIs prepares a photo for upload with its pixels unchanged. A GIF or BMP becomes a PNG, and no other type is re-encoded.
// It also decodes the photo to verify it, unless the photo is too large to upload and so must be converted anyway.
func (p photo) uploadAsIs(keepMetadata bool) (u upload, err error) {
	u = upload{data: p.data, mime: p.mime, size: p.uprightSize(), warning: pngWarnings[p.mime]}
	if needsPNG(p.mime) {
		pixels, err := p.decode()
		if err != nil {
			return u, err
		}
		var converted bytes.Buffer
		if err := png.Encode(&converted, pixels); err != nil {
			return u, messages.Errorf("cannot be converted to PNG: %v", err)
		}
		u.data, u.mime = converted.Bytes(), "image/png"
	}
	u.identity = xhs.SHA256(u.data)
	if !keepMetadata {
		u.data = metadata.Strip(u.mime, u.data)
	}
	if !needsPNG(p.mime) && len(u.data) <= maxUploadBytes {
		_, err = p.decode()
	}
	return u, err
}
