package media

import (
	"context"
	_ "embed"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media/metadata"
)

//go:embed videos.toml
var videoList []byte

var videoTable = xhs.LazyTOML[struct{ Formats []videoFormat }](videoList)

// videoFormat is a row of videos.toml, which explains the fields.
type videoFormat struct {
	Types, Extensions []string
	Boxed             bool
}

func (g gatherer) gatherVideo(ctx context.Context, c content) (File, error) {
	mime, whole, err := sniff(limitSize(Video, c))
	if err != nil {
		return File{}, err
	}
	formats := videoTable().Formats
	i := slices.IndexFunc(formats, func(f videoFormat) bool { return slices.Contains(f.Types, mime) })
	if i < 0 {
		return File{}, wrongTypeError(Video, mime)
	}
	format := formats[i]
	if !format.Boxed && !g.rules.KeepMetadata {
		return File{}, messages.Errorf("is not an MP4 or MOV file, so any location or other metadata in it cannot be removed; %s",
			metadata.RemuxAdvice)
	}
	copyPath := filepath.Join(g.dir, "video"+format.Extensions[0])
	if c.local != nil {
		v, err := g.examine(ctx, format, io.NewSectionReader(c.local, 0, c.size))
		switch {
		case err != nil:
			return File{}, err
		case g.rules.CheckOnly:
			return v.fillIn(File{Path: c.local.Name(), Size: c.size}), nil
		case v.isClean(ctx):
			f, err := format.useInPlace(ctx, c.local.Name(), copyPath, whole)
			return v.fillIn(f), err
		}
	}
	// The video needs a copy: either it is not a local file, or its metadata must be removed.
	f, err := save(ctx, copyPath, whole)
	if err != nil {
		return File{}, err
	}
	f, err = g.finishCopy(ctx, format, f)
	if err != nil {
		os.Remove(copyPath)
	}
	return f, err
}

// video is what examine has read from a video file.
type video struct {
	mime          string
	width, height int
	// metadata locates the metadata to remove. It is nil if the metadata is to be kept.
	metadata *metadata.Layout
}

func (g gatherer) examine(ctx context.Context, format videoFormat, file *io.SectionReader) (v video, err error) {
	v.mime = format.Types[0]
	if !format.Boxed {
		return v, nil
	}
	v.width, v.height, err = metadata.ProbeMP4(ctx, file)
	if err == nil && !g.rules.KeepMetadata {
		v.metadata, err = metadata.ReadLayout(ctx, file)
	}
	return v, err
}

// isClean reports whether the video has no metadata that must be removed.
func (v video) isClean(ctx context.Context) bool { return v.metadata == nil || v.metadata.IsClean(ctx) }

// fillIn returns f with the video's type and dimensions.
func (v video) fillIn(f File) File {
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
		return v.fillIn(f), err
	}
	if err := v.metadata.Erase(ctx, file); err != nil {
		return File{}, err
	}
	f.SourceSHA256 = f.SHA256
	f.SHA256, f.Size, err = copyAndHash(ctx, io.Discard, io.NewSectionReader(file, 0, v.metadata.End))
	return v.fillIn(f), err
}

// useInPlace returns the File for a local video whose content needs no change. If the site would refuse the file's extension, the video
// is hard-linked to copyPath, or copied there if linking fails.
func (format videoFormat) useInPlace(ctx context.Context, path, copyPath string, whole io.Reader) (File, error) {
	if !slices.Contains(format.Extensions, strings.ToLower(filepath.Ext(path))) {
		if err := os.Link(path, copyPath); err != nil {
			return save(ctx, copyPath, whole)
		}
		path = copyPath
	}
	sum, size, err := copyAndHash(ctx, io.Discard, whole)
	return File{Path: path, Size: size, SHA256: sum}, err
}
