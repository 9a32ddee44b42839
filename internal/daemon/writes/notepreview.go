package writes

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/ledger"
)

const (
	thumbnailTimeout   = 10 * time.Second
	parallelThumbnails = 4
	maxOpeningLength   = 60
)

type NoteImage struct {
	// Number starts at 1.
	Number    int
	URL       string
	IsRemoved bool
	// Path is the file of the image's thumbnail. It is empty if no thumbnail was downloaded, and after the job has ended.
	Path string
}

// NoteImages returns the images that the note had when approval was requested.
func (p Proposal) NoteImages() (images []NoteImage) {
	for i, stored := range p.Images {
		image := NoteImage{Number: i + 1, URL: stored.URL, IsRemoved: slices.Contains(p.Removed, i+1)}
		path := thumbnailPath(p.thumbnailDir, i)
		if _, err := os.Stat(path); err == nil && p.thumbnailDir != "" {
			image.Path = path
		}
		images = append(images, image)
	}
	return images
}

func thumbnailPath(dir string, index int) string {
	return filepath.Join(dir, fmt.Sprint("thumbnail-", index))
}

func (w *Writer) thumbnailDir(jobDir string) string {
	if jobDir == "" {
		return ""
	}
	return filepath.Join(w.config.JobMediaDir(), jobDir)
}

// saveThumbnails downloads small copies of a note's images, so that showing the approval sends nothing to the site.
// An image whose download fails is shown as a link instead.
func (w *Writer) saveThumbnails(ctx context.Context, jobDir string, images []xhs.StoredImage) {
	dir := w.thumbnailDir(jobDir)
	if dir == "" || os.MkdirAll(dir, 0o700) != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, thumbnailTimeout)
	defer cancel()
	var downloads errgroup.Group
	downloads.SetLimit(parallelThumbnails)
	for i, image := range images {
		downloads.Go(func() (err error) {
			defer ledger.RecoverAsError(w.log, &err)
			picture, err := w.reads.Picture(ctx, xhs.Image{URLDefault: image.URL})
			if err != nil {
				return err
			}
			return os.WriteFile(thumbnailPath(dir, i), picture.Data, 0o600)
		})
	}
	if err := downloads.Wait(); err != nil {
		w.log.Warn("downloading a note's images for an approval", "kind", xhs.AsError(err).Kind)
	}
}

// noteDetails help the user to recognise a note. The details are loaded only for an approval.
type noteDetails struct {
	PostedAt time.Time `json:"postedAt,omitzero"`
	// Opening is the start of the text of a note that has no title.
	Opening string `json:"opening,omitempty"`
}

func (w *Writer) detailsOf(ctx context.Context, note xhs.OwnNote) noteDetails {
	details := noteDetails{PostedAt: note.Time}
	if note.Title == "" {
		// Ignore a failure, since the user can still recognise the note by its date.
		if seen, err := w.creatorSite.Snapshot(ctx, note); err == nil {
			details.Opening = fmt.Sprintf("%.*s", maxOpeningLength, xhs.CollapseSpaces(seen.Content))
		}
	}
	return details
}

func (d noteDetails) facts() (facts []Fact) {
	if d.Opening != "" {
		facts = append(facts, newFact(messages.New("Begins with"), messages.Untranslated(d.Opening)))
	}
	if !d.PostedAt.IsZero() {
		facts = append(facts, newFact(messages.New("Date posted"), post.TimeLabel(d.PostedAt)))
	}
	return facts
}
