// Package media turns the user's files and URLs into checked local files. A file's type comes from its content, never its name.
//
// [Gather] is the main entry point. Many errors here have no subject, as in "is empty", because the caller puts the file's name first.
package media

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"golang.org/x/sync/errgroup"

	"xhs-mcp/internal/base/files"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/netguard"
	"xhs-mcp/internal/base/xhs"
)

type Kind string

// IsEnum implements [messages.Enum].
func (Kind) IsEnum() {}

const (
	Image Kind = "image"
	Video Kind = "video"
)

const (
	maxImages = 18
	// maxCheckedImages is the most images that [Gather] examines. If there are more, it reports only that there are too many.
	maxCheckedImages = 2 * maxImages
	maxParallel      = 4
)

// Rules say where media files may come from, and how to process them.
type Rules struct {
	// Restricted allows only the local files that are inside Dirs. If Dirs is empty, it allows none.
	Restricted bool
	Dirs       []string
	// OwnFiles are paths that the program made for this call, such as cards. They are allowed even if they are outside Dirs.
	OwnFiles []string
	// OutsideAdvice, if set, replaces the usual advice for a file outside Dirs.
	OutsideAdvice messages.Text
	Network       netguard.Policy
	// Private lists the folders that hold the accounts' folders. No file in them may be used as media, whatever the other rules allow.
	Private []string

	// Uploads holds the files that the API client has sent to this server, and those that the server has stored for it.
	Uploads files.Store
	// KeepMetadata keeps a file's location, camera and owner metadata.
	KeepMetadata bool
	Fit          Fit
	Cache        Cache
	// With CheckOnly, a local video is not hashed or copied, and only HEIF photos are converted. The result cannot be posted.
	CheckOnly bool
	// The first PreviewCount images will be shown as previews, so they are converted even with CheckOnly.
	PreviewCount int
	// PathsOnly is set where a URL is not accepted, as in Markdown, so that no error suggests giving a URL.
	PathsOnly bool
}

// File is an image or video that has passed its checks.
type File struct {
	// Source is the input, made safe to show: a URL loses its query and credentials, and a data: URL loses its data.
	Source string `json:"source"`
	Path   string `json:"path"`
	Kind   Kind   `json:"kind"`
	MIME   string `json:"mime"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
	// SourceSHA256 is the hash of the original file. It is set only if the file was converted or its metadata was removed.
	SourceSHA256 string `json:"sourceSha256,omitempty"`
	// Width and Height are the displayed size. They are zero for a video that is neither MP4 nor MOV.
	Width  int `json:"width,omitempty"`
	Height int `json:"height,omitempty"`
}

// Identity returns a hash that is the same for the same source, however the source was converted.
func (f File) Identity() string { return cmp.Or(f.SourceSHA256, f.SHA256) }

// Batch is the result of checking a list of sources.
type Batch struct {
	// Files are the sources that passed, in order. The list is complete only if there are no Problems.
	Files []File
	// Failed are the sources that did not pass, as [File.Source] would show them.
	Failed   []string
	Problems []xhs.Problem
	Warnings []messages.Text
}

// item holds one source while it is checked, and then its result.
type item struct {
	// source is a URL or an absolute path, and label is how messages name it.
	source, label string
	file          File
	warning       messages.Text
	err           error
}

// Gather checks every source and reports all problems together under field.
//
// Up to 18 images are copied into dir as 01.jpg, 02.png and so on. A folder stands for its images, in natural order.
// A local video is not copied, unless its metadata must be removed or it needs another extension.
//
// Gather creates dir, and the caller removes it. Gather overwrites nothing, so a dir can be used once for images and once for a video.
// If ctx ends, each unfinished source is reported as a problem. Conversions report their progress to ctx's [xhs.Progress].
func Gather(ctx context.Context, field string, kind Kind, sources []string, dir string, rules Rules) Batch {
	var b Batch
	refuse := func(format string, args ...any) {
		b.Problems = append(b.Problems, xhs.Problemf(field, format, args...))
	}
	items, warnings := rules.expand(kind, sources)
	b.Warnings, b.Problems = warnings, CheckCount(field, kind, len(items))
	tooManyToCheck := len(items) > maxCheckedImages || kind == Video && len(items) > 1
	if len(items) == 0 || tooManyToCheck {
		return b
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		refuse("cannot be stored: %v", err)
		return b
	}

	g := gatherer{rules: rules, dir: dir, progress: &progress{total: len(items)}}
	var group errgroup.Group
	group.SetLimit(maxParallel)
	for i, it := range items {
		if it.err == nil {
			group.Go(func() error {
				it.err = g.gather(ctx, kind, i+1, it)
				return nil
			})
		}
	}
	_ = group.Wait() // Each item keeps its own error.

	for i, it := range items {
		name := messages.New("image %d (%s)", i+1, quote(it.label))
		if len(items) == 1 {
			name = messages.Untranslated(quote(it.label))
		}
		if it.err != nil {
			refuse("%s: %v", name, it.err)
			b.Failed = append(b.Failed, it.label)
			continue
		}
		it.file.Source, it.file.Kind = it.label, kind
		b.Files = append(b.Files, it.file)
		if !it.warning.IsZero() {
			b.Warnings = append(b.Warnings, messages.New("%s: %s %v.", field, name, it.warning))
		}
	}
	return b
}

// CheckCount returns a problem if a note may not have this many files.
func CheckCount(field string, kind Kind, count int) []xhs.Problem {
	switch {
	case count == 0:
		return []xhs.Problem{xhs.Problemf(field, "names no %s; give a path or URL", kind)}
	case kind == Video && count > 1:
		return []xhs.Problem{xhs.Problemf(field, "names %d files, and a video note takes exactly 1; a cover image goes in cover", count)}
	case count > maxImages:
		return []xhs.Problem{xhs.Problemf(field, "names %d images, and the limit is %d; remove %d", count, maxImages, count-maxImages)}
	}
	return nil
}

// gatherer holds what the items of one [Gather] call share.
type gatherer struct {
	rules    Rules
	dir      string
	progress *progress
}

// content is an opened source: a local file, a download or the data of a data: URL.
type content struct {
	io.ReadCloser
	// size is negative if unknown.
	size int64
	// local is set if the source is a file on this machine that need not be copied.
	local *os.File
}

func (g gatherer) gather(ctx context.Context, kind Kind, number int, it *item) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	c, err := g.open(ctx, kind, it.source)
	if err != nil {
		return err
	}
	defer c.Close()
	if c.size > limits[kind].bytes {
		return tooLargeError(kind, c.size)
	}
	if kind == Video {
		it.file, err = g.gatherVideo(ctx, c)
	} else {
		it.file, it.warning, err = g.gatherImage(ctx, c, number)
	}
	return err
}

func (g gatherer) open(ctx context.Context, kind Kind, source string) (content, error) {
	switch scheme(source) {
	case "", "upload", "xhs": // A path or an upload is opened below.
	case "http", "https":
		return g.rules.download(ctx, kind, source)
	case "data":
		return openData(source)
	default:
		return content{}, messages.Errorf("this kind of URL is not supported; give a path, or an http, https or data: URL")
	}
	f, info, err := g.rules.open(source)
	if err != nil {
		return content{}, err
	}
	if info.IsDir() {
		f.Close()
		return content{}, messages.Errorf("is a folder; name the %s file itself", kind)
	}
	// An upload may expire before it is posted, so local stays nil, and the file gets copied.
	if IsUpload(source) && !g.rules.CheckOnly {
		return content{ReadCloser: f, size: info.Size()}, nil
	}
	return content{ReadCloser: f, size: info.Size(), local: f}, nil
}

// Verify returns an error if the file's content has changed since it was checked.
func (f File) Verify(ctx context.Context) error {
	changed := func(how messages.Text) error {
		return xhs.Errorf(xhs.InvalidInput, "%s %s since it was checked", quote(f.Source), how).
			Then("Publish again, and leave the file alone until the job ends; nothing was sent.")
	}
	file, info, err := Rules{}.open(f.Path)
	if err != nil {
		return changed(messages.New("has been moved, deleted or made unreadable"))
	}
	defer file.Close()
	if info.Size() != f.Size {
		return changed(messages.New("has changed"))
	}
	sum, _, err := copyAndHash(ctx, io.Discard, file)
	if err != nil {
		return err
	}
	if sum != f.SHA256 {
		return changed(messages.New("has changed"))
	}
	return nil
}

// copyAndHash returns the SHA-256 and size of the copied data.
func copyAndHash(ctx context.Context, dst io.Writer, src io.Reader) (sum string, size int64, err error) {
	return xhs.CopyHashed(dst, readerFunc(func(p []byte) (int, error) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		return src.Read(p)
	}))
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// save streams src into a new private file, and removes the file on failure.
func save(ctx context.Context, path string, src io.Reader) (File, error) {
	dst, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return File{}, messages.Errorf("cannot be stored: %v", err)
	}
	sum, size, err := copyAndHash(ctx, dst, src)
	if err = errors.Join(err, dst.Close()); err != nil {
		os.Remove(path)
		return File{}, err
	}
	return File{Path: path, Size: size, SHA256: sum}, nil
}
