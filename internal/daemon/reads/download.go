package reads

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gabriel-vasile/mimetype"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/site/wire"
)

const (
	maxImageBytes    = 32 << 20
	maxSubtitleBytes = 2 << 20
	maxVideoBytes    = 2 << 30
	// maxPreviewSide is the largest width or height of a preview, in pixels. At this size an AI model can still read the text in it.
	maxPreviewSide = 1024
)

func (r *Reader) fetch(ctx context.Context, address string, maxBytes int64) ([]byte, error) {
	var data bytes.Buffer
	err := r.mainSite.Fetch(ctx, address, maxBytes, &data)
	return data.Bytes(), err
}

// Picture fetches an image, and scales it down to a preview.
func (r *Reader) Picture(ctx context.Context, image xhs.Image) (xhs.Picture, error) {
	data, err := r.fetch(ctx, image.URLDefault, maxImageBytes)
	if err != nil {
		return xhs.Picture{}, err
	}
	return media.Shrink(data, maxPreviewSide)
}

// subtitles returns a video's subtitles as text, or "" if the site has none.
func (r *Reader) subtitles(ctx context.Context, video *xhs.Video) (string, error) {
	if video == nil || video.SubtitleURL == "" {
		return "", nil
	}
	srt, err := r.fetch(ctx, video.SubtitleURL, maxSubtitleBytes)
	if err != nil {
		return "", err
	}
	return wire.SubtitleText(srt), nil
}

// Download describes the files that were saved for a note.
type Download struct {
	Note   xhs.Note
	Folder string
	Paths  []string
	// earlierFolder receives the files of an earlier download that this download would otherwise overwrite.
	earlierFolder string
}

// Download saves a note's text and media in a folder named by its id. File names never contain text from the site.
func (r *Reader) Download(ctx context.Context, target Target) (Download, error) {
	ref, err := r.ResolveNote(ctx, target)
	if err != nil {
		return Download{}, err
	}
	recorder := r.Library.NewRecorder()
	const noComment = ""
	note, _, err := r.NoteOrComment(ctx, ref, noComment)
	if err != nil {
		return Download{}, err
	}
	r.SaveTokens(ctx, userRef(note.User, fromNote))
	r.saveNote(ctx, recorder, note, nil, nil)
	d := Download{Note: note, Folder: filepath.Join(r.config.DownloadsDir(), ref.ID)}
	d.earlierFolder = filepath.Join(d.Folder, earlierFolderName, time.Now().In(xhs.Beijing).Format("2006-01-02-150405.000"))
	if err := os.MkdirAll(d.Folder, 0o700); err != nil {
		return d, err
	}
	if err := d.save(textFileName, strings.NewReader(noteText(note, r.mainSite.NoteURL(ref)))); err != nil {
		return d, err
	}
	failedPart, err := r.SaveMedia(ctx, note, func(string) Saver { return d.save })
	if err != nil {
		e := xhs.AsError(err)
		e.Message = messages.New("%s was not saved: %v (the %d files saved so far are in %s)",
			failedPart, e.Message, len(d.Paths), d.Folder)
		return d, e
	}
	return d, d.setAsideLeftovers()
}

func noteText(note xhs.Note, address string) string {
	var published string
	if note.Time != 0 {
		published = time.UnixMilli(note.Time).In(xhs.Beijing).Format(time.RFC3339)
	}
	return strings.TrimLeft(fmt.Sprintf("%s\n\n%s\n\n%s\n%s\n%s\n", note.Title, note.Desc, note.User.Nickname, published, address), "\n")
}

// A Saver stores one of a note's files under a name that this package chooses. It reads content until EOF or an error.
type Saver func(name string, content io.Reader) error

// SaveMedia fetches a note's pictures, video and subtitles. It stops at the first error, and failedPart then names the file.
// Before each fetch it calls saverFor, which returns the Saver for that address, or nil to skip the file.
func (r *Reader) SaveMedia(ctx context.Context, note xhs.Note, saverFor func(address string) Saver) (failedPart messages.Text, err error) {
	for i, image := range note.ImageList {
		name := fmt.Sprintf("%02d", i+1)
		err = r.saveImage(ctx, saverFor(image.URLDefault), name, image.URLDefault)
		if err == nil && image.VideoURL != "" {
			err = r.streamFile(ctx, saverFor(image.VideoURL), name+"-live.mp4", maxVideoBytes, image.VideoURL)
		}
		if err != nil {
			return messages.New("image %d", i+1), err
		}
	}
	video := note.Video
	if video == nil {
		return messages.Text{}, nil
	}
	err = r.streamFile(ctx, saverFor(video.URL), "video.mp4", maxVideoBytes, append([]string{video.URL}, video.BackupURLs...)...)
	if err != nil || video.SubtitleURL == "" {
		return messages.New("the video"), err
	}
	err = r.streamFile(ctx, saverFor(video.SubtitleURL), "subtitles.srt", maxSubtitleBytes, video.SubtitleURL)
	return messages.New("the subtitle file"), err
}

func (r *Reader) saveImage(ctx context.Context, save Saver, baseName, address string) error {
	if save == nil {
		return nil
	}
	data, err := r.fetch(ctx, address, maxImageBytes)
	if err != nil {
		return err
	}
	kind := mimetype.Detect(data)
	if !mimetype.EqualsAny(kind.String(), "image/webp", "image/jpeg", "image/png", "image/gif", "image/avif", "image/heic") {
		return xhs.Errorf(xhs.Unavailable, "the site sent %s instead of a picture", kind).Then("Read the note again, and retry once.")
	}
	return save(baseName+kind.Extension(), bytes.NewReader(data))
}

// streamFile saves a file from the first address that works, without holding it in memory.
func (r *Reader) streamFile(ctx context.Context, save Saver, name string, maxBytes int64, addresses ...string) (err error) {
	if save == nil {
		return nil
	}
	for _, address := range addresses {
		content, sink := io.Pipe()
		fetched := make(chan error, 1)
		go func() {
			err := r.fetchInto(ctx, address, maxBytes, sink)
			sink.CloseWithError(err)
			fetched <- err
		}()
		err = r.saveFrom(save, name, content)
		content.CloseWithError(err)
		fetchErr := <-fetched
		// After a disk error, fetchErr only repeats that error, and another address would not help.
		if _, isDiskError := errors.AsType[*fs.PathError](err); isDiskError {
			return err
		}
		if fetchErr != nil {
			err = fetchErr
		}
		if err == nil || ctx.Err() != nil {
			break
		}
	}
	return err
}

// fetchInto and saveFrom run at the two ends of streamFile's pipe. Each recovers from a panic, so that the other does not wait forever.
func (r *Reader) fetchInto(ctx context.Context, address string, maxBytes int64, to io.Writer) (err error) {
	defer r.RecoverAsError(&err)
	return r.mainSite.Fetch(ctx, address, maxBytes, to)
}

func (r *Reader) saveFrom(save Saver, name string, content io.Reader) (err error) {
	defer r.RecoverAsError(&err)
	return save(name, content)
}
