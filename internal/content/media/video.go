package media

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/content/media/metadata"
)

type videoFormat struct {
	mime string
	// extensions lists the extensions that the site's file input accepts for this format. The first is the usual one.
	extensions []string
	// boxed is set for formats with MP4's box structure, which can be probed and have their metadata removed.
	boxed bool
}

var mp4Format = videoFormat{"video/mp4", []string{".mp4", ".m4v", ".f4v"}, true}

// videoFormats lists the formats that the site accepts, keyed by detected MIME type.
var videoFormats = map[string]videoFormat{
	"video/mp4":   mp4Format,
	"video/x-m4v": mp4Format,
	// MP4 files from Sony cameras and Dolby encoders have brands that are detected as these types.
	"audio/mp4":          mp4Format,
	"video/vnd.dvb.file": mp4Format,

	"video/quicktime":                  {"video/quicktime", []string{".mov"}, true},
	"video/matroska":                   {"video/matroska", []string{".mkv"}, false},
	"video/x-flv":                      {"video/x-flv", []string{".flv", ".f4v"}, false},
	"video/mpeg":                       {"video/mpeg", []string{".mpg", ".mpeg"}, false},
	"video/mp2t":                       {"video/mp2t", []string{".ts"}, false},
	"application/vnd.rn-realmedia-vbr": {"application/vnd.rn-realmedia-vbr", []string{".rmvb", ".rm"}, false},
}

func (g gatherer) takeVideo(ctx context.Context, c content) (File, error) {
	mime, whole, err := sniff(capped(Video, c))
	if err != nil {
		return File{}, err
	}
	format, ok := videoFormats[mime]
	if !ok {
		return File{}, wrongType(Video, mime)
	}
	if !format.boxed && !g.rules.KeepMetadata {
		return File{}, messages.Errorf("is not an MP4 or MOV file, so any location or other metadata in it cannot be removed; %s",
			metadata.RemuxAdvice)
	}
	ours := filepath.Join(g.dir, "video"+format.extensions[0])
	if c.local != nil {
		v, err := g.examine(ctx, format, io.NewSectionReader(c.local, 0, c.size))
		switch {
		case err != nil:
			return File{}, err
		case g.rules.CheckOnly:
			return v.describe(File{Path: c.local.Name(), Size: c.size}), nil
		case v.isClean(ctx):
			f, err := format.adopt(ctx, c.local.Name(), ours, whole)
			return v.describe(f), err
		}
	}
	f, err := save(ctx, ours, whole)
	if err != nil {
		return File{}, err
	}
	f, err = g.finishCopy(ctx, format, f)
	if err != nil {
		os.Remove(ours)
	}
	return f, err
}

type video struct {
	mime          string
	width, height int
	// metadata locates the metadata to remove. It is nil if the metadata is to be kept.
	metadata *metadata.Survey
}

func (g gatherer) examine(ctx context.Context, format videoFormat, file *io.SectionReader) (v video, err error) {
	v.mime = format.mime
	if !format.boxed {
		return v, nil
	}
	v.width, v.height, err = metadata.ProbeMP4(ctx, file)
	if err == nil && !g.rules.KeepMetadata {
		v.metadata, err = metadata.SurveyMP4(ctx, file)
	}
	return v, err
}

func (v video) isClean(ctx context.Context) bool { return v.metadata == nil || v.metadata.Clean(ctx) }

func (v video) describe(f File) File {
	f.MIME, f.Width, f.Height = v.mime, v.width, v.height
	return f
}

// finishCopy checks our own copy of a video, and removes its metadata.
func (g gatherer) finishCopy(ctx context.Context, format videoFormat, f File) (_ File, err error) {
	file, err := os.OpenFile(f.Path, os.O_RDWR, 0)
	if err != nil {
		return File{}, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	v, err := g.examine(ctx, format, io.NewSectionReader(file, 0, f.Size))
	if err != nil || g.rules.CheckOnly || v.isClean(ctx) {
		return v.describe(f), err
	}
	if err := v.metadata.Erase(ctx, file); err != nil {
		return File{}, err
	}
	f.SourceSHA256 = f.SHA256
	f.SHA256, f.Size, err = digest(ctx, io.Discard, io.NewSectionReader(file, 0, v.metadata.End))
	return v.describe(f), err
}

// adopt hashes a local video in place.
// If the site would refuse its extension, adopt hard-links the video to the path ours, or copies it there if linking fails.
func (v videoFormat) adopt(ctx context.Context, path, ours string, whole io.Reader) (File, error) {
	if !slices.Contains(v.extensions, strings.ToLower(filepath.Ext(path))) {
		if err := os.Link(path, ours); err != nil {
			return save(ctx, ours, whole)
		}
		path = ours
	}
	sum, size, err := digest(ctx, io.Discard, whole)
	return File{Path: path, Size: size, SHA256: sum}, err
}
