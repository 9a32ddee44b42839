package backup

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/reads"
)

const maxThreads = 10_000

var (
	commentsFile = textFile{"comments.json", losesComments}
	figuresFile  = textFile{"figures.json", func(_, _ []byte) bool { return false }}
)

func (r *run) open(ctx context.Context, listed xhs.OwnNote) (reads.Detail, error) {
	return withinBudget(ctx, r, func() (reads.Detail, error) { return r.reads.OwnNote(ctx, listed) })
}

// save reads a note and brings its folder up to date. The folder counts as done only once all of it is there.
func (r *run) save(ctx context.Context, f *folder, listed xhs.OwnNote) error {
	began := time.Now()
	detail, err := r.open(ctx, listed)
	f.Closed = xhs.IsKind(err, xhs.NotFound) && !listed.IsOpen()
	if err != nil && !f.Closed {
		return err
	}
	f.Version, f.Current = "", nil
	if err := f.putFigures(listed); err != nil {
		return err
	}
	if f.Closed {
		err = f.updateAudience(listed)
	} else {
		_, err = r.savePost(ctx, f, detail.Note, listed)
	}
	if err == nil && !f.Closed {
		err = r.saveComments(ctx, f, detail)
	}
	if err != nil {
		return err
	}
	f.Version, f.SavedAt, f.Reread = versionOf(listed), began, false
	return f.record()
}

// compare reads a note in which the list shows no change, for an edit of its text alone. It leaves the comments as they are.
func (r *run) compare(ctx context.Context, f *folder, listed xhs.OwnNote) (changed bool, err error) {
	began := time.Now()
	detail, err := r.open(ctx, listed)
	if err != nil {
		return false, err
	}
	changed, err = r.savePost(ctx, f, detail.Note, listed)
	if err != nil {
		return false, err
	}
	f.SavedAt = began
	return changed, f.record()
}

// versionOf changes when the list shows a change that the note must be read for. The list has neither the text nor a time of editing.
func versionOf(n xhs.OwnNote) string {
	_, scheduledAt := audienceOf(n)
	parts := []any{n.Title, n.Type, n.Time.Unix(), n.Visibility, scheduledAt.Unix(), n.Review, n.Comments}
	for _, address := range n.Images {
		parts = append(parts, sourceOf(address))
	}
	data, _ := json.Marshal(parts) // They are plain values.
	return xhs.Hash(data)
}

// sourceOf is the part of a file's address that stays the same from one reading to the next.
func sourceOf(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		address, _, _ = strings.Cut(path.Base(parsed.Path), "!")
	}
	return address
}

type savedComments struct {
	Complete bool          `json:"complete"`
	Comments []xhs.Comment `json:"comments"`
}

// saveComments keeps what it could read only if the folder has none yet.
func (r *run) saveComments(ctx context.Context, f *folder, detail reads.Detail) error {
	threads, readErr := r.allComments(ctx, detail)
	if readErr != nil && (len(threads) == 0 || f.has(commentsFile.name)) {
		return readErr
	}
	saved := savedComments{readErr == nil && len(threads) < maxThreads, append([]xhs.Comment{}, threads...)}
	_, err := f.putText(commentsFile, indented(saved))
	return cmp.Or(err, readErr)
}

// losesComments reports whether an earlier comment is missing or edited.
func losesComments(earlier, now []byte) bool {
	remaining := commentTexts(now)
	for id, text := range commentTexts(earlier) {
		if kept, ok := remaining[id]; !ok || kept != text {
			return true
		}
	}
	return false
}

func commentTexts(file []byte) map[string]string {
	var saved savedComments
	_ = json.Unmarshal(file, &saved) // A backup wrote it.
	texts := map[string]string{}
	for _, thread := range saved.Comments {
		for _, remark := range append(thread.SubComments, thread.Remark) {
			texts[remark.ID] = remark.Content
		}
	}
	return texts
}

func (r *run) allComments(ctx context.Context, detail reads.Detail) (threads []xhs.Comment, err error) {
	first := detail.Comments
	folded := slices.ContainsFunc(first.Items, func(c xhs.Comment) bool { return c.SubCommentHasMore })
	if first.CutShort == nil && !first.HasMore && !folded {
		return first.Items, nil
	}
	for window := (xhs.Window{Limit: pageSize}); len(threads) < maxThreads; {
		found, err := r.reads.Comments(ctx, reads.Target{Text: detail.Note.NoteID}, true, window)
		for _, thread := range found.Items {
			if last := len(threads) - 1; thread.Continued && last >= 0 && threads[last].ID == thread.ID {
				threads[last].SubComments = append(threads[last].SubComments, thread.SubComments...)
				threads[last].SubCommentHasMore = thread.SubCommentHasMore
			} else {
				threads = append(threads, thread)
			}
		}
		window.Cursor = cmp.Or(found.NextCursor, window.Cursor)
		err = cmp.Or(err, found.CutShort)
		if err == nil && !found.HasMore {
			break
		}
		if err := r.waitOut(ctx, err); err != nil {
			return threads, err
		}
	}
	return threads, nil
}

// putFigures needs only the list, so every backup brings them up to date.
func (f *folder) putFigures(n xhs.OwnNote) error {
	figures := xhs.Figures{Views: n.Views, Likes: n.Likes, Collects: n.Collects, Comments: n.Comments, Shares: n.Shares}
	_, err := f.putText(figuresFile, indented(struct {
		ID           string     `json:"id"`
		Title        string     `json:"title"`
		PostedAt     time.Time  `json:"postedAt,omitzero"`
		ReviewStatus xhs.Review `json:"reviewStatus"`
		Visibility   string     `json:"visibility"`
		xhs.Figures
	}{n.ID, n.Title, n.Time, n.Review, n.Visibility, figures}))
	return err
}

func indented(value any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // Ours are plain values.
	return text.Bytes()
}
