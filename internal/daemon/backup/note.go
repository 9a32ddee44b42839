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

// maxThreads limits how many comment threads a backup reads for one note.
const maxThreads = 10_000

var (
	commentsFile = textFile{name: "comments.json", losesContent: losesComments}
	// figuresFile holds the note's statistics. Its earlier versions are not kept.
	figuresFile = textFile{name: "figures.json", losesContent: func(_, _ []byte) bool { return false }}
)

func (r *run) readNote(ctx context.Context, listed xhs.OwnNote) (reads.Detail, error) {
	return retryOnBudget(ctx, r, func() (reads.Detail, error) { return r.reads.OwnNoteDetail(ctx, listed) })
}

// saveNote reads a note and updates its folder. It records the new f.Version only once the whole note is saved.
func (r *run) saveNote(ctx context.Context, f *folder, listed xhs.OwnNote) error {
	began := time.Now()
	detail, err := r.readNote(ctx, listed)
	f.Unopenable = xhs.IsKind(err, xhs.NotFound) && !listed.IsPublic()
	if err != nil && !f.Unopenable {
		return err
	}
	f.Version, f.Current = "", nil
	if err := f.putFigures(listed); err != nil {
		return err
	}
	if f.Unopenable {
		err = f.updateVisibility(listed)
	} else {
		_, err = r.savePost(ctx, f, detail.Note, listed)
		if err == nil {
			err = r.saveComments(ctx, f, detail)
		}
	}
	if err != nil {
		return err
	}
	f.Version, f.SavedAt, f.NeedsReread = versionOf(listed), began, false
	return f.saveRecord()
}

// recheckPost rereads a note that the site's list shows as unchanged, and updates its post file and media, but not its comments.
// This finds an edit that changed only the note's text.
func (r *run) recheckPost(ctx context.Context, f *folder, listed xhs.OwnNote) (changed bool, err error) {
	began := time.Now()
	detail, err := r.readNote(ctx, listed)
	if err != nil {
		return false, err
	}
	changed, err = r.savePost(ctx, f, detail.Note, listed)
	if err != nil {
		return false, err
	}
	f.SavedAt = began
	return changed, f.saveRecord()
}

// versionOf derives a version from a note's entry in the site's list. A new version means that the note must be read again.
// The list has neither the text nor the edit time, so an edit of only the text gives no new version.
func versionOf(n xhs.OwnNote) string {
	_, scheduledAt := visibilityOf(n)
	parts := []any{n.Title, n.Type, n.Time.Unix(), n.Visibility, scheduledAt.Unix(), n.Review, n.Comments}
	for _, address := range n.Images {
		parts = append(parts, mediaKey(address))
	}
	data, _ := json.Marshal(parts) // Plain values always encode.
	return xhs.SHA256(data)
}

// mediaKey returns the part of a media URL that stays the same between reads: for "https://host/2027/abc!webp?t=1", it is "abc".
func mediaKey(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		address, _, _ = strings.Cut(path.Base(parsed.Path), "!")
	}
	return address
}

type savedComments struct {
	Complete bool          `json:"complete"`
	Comments []xhs.Comment `json:"comments"`
}

// saveComments saves a note's comments. After a read error, it saves the partial result only if the folder has no comments yet.
func (r *run) saveComments(ctx context.Context, f *folder, detail reads.Detail) error {
	threads, readErr := r.allComments(ctx, detail)
	if readErr != nil && (len(threads) == 0 || f.has(commentsFile.name)) {
		return readErr
	}
	saved := savedComments{Complete: readErr == nil && len(threads) < maxThreads, Comments: append([]xhs.Comment{}, threads...)}
	_, err := f.putText(commentsFile, indentedJSON(saved))
	return cmp.Or(err, readErr)
}

// losesComments reports whether a comment in the earlier file is missing from the current file, or has another text there.
func losesComments(earlier, current []byte) bool {
	remaining := commentTexts(current)
	for id, text := range commentTexts(earlier) {
		if kept, ok := remaining[id]; !ok || kept != text {
			return true
		}
	}
	return false
}

func commentTexts(file []byte) map[string]string {
	var saved savedComments
	_ = json.Unmarshal(file, &saved) // A backup wrote the file, so it is valid.
	texts := map[string]string{}
	for _, comment := range xhs.FlattenComments(saved.Comments) {
		texts[comment.ID] = comment.Content
	}
	return texts
}

// allComments returns a note's threads with all their replies. After an error, it returns the threads read so far.
func (r *run) allComments(ctx context.Context, detail reads.Detail) (threads []xhs.Comment, err error) {
	firstPage := detail.Comments
	hasMoreReplies := slices.ContainsFunc(firstPage.Items, func(c xhs.Comment) bool { return c.SubCommentHasMore })
	if firstPage.CutShort == nil && !firstPage.HasMore && !hasMoreReplies {
		return firstPage.Items, nil
	}
	for pageRequest := (xhs.PageRequest{Limit: pageSize}); len(threads) < maxThreads; {
		const withAllReplies = true
		page, err := r.reads.Comments(ctx, reads.Target{Text: detail.Note.NoteID}, withAllReplies, pageRequest)
		for _, thread := range page.Items {
			// A thread with many replies may continue from the previous page.
			if last := len(threads) - 1; thread.Continued && last >= 0 && threads[last].ID == thread.ID {
				threads[last].SubComments = append(threads[last].SubComments, thread.SubComments...)
				threads[last].SubCommentHasMore = thread.SubCommentHasMore
			} else {
				threads = append(threads, thread)
			}
		}
		pageRequest.Cursor = cmp.Or(page.NextCursor, pageRequest.Cursor)
		err = cmp.Or(err, page.CutShort)
		if err == nil && !page.HasMore {
			break
		}
		if err := r.waitForBudget(ctx, err); err != nil {
			return threads, err
		}
	}
	return threads, nil
}

// putFigures saves a note's statistics. They come from the site's list, so every backup updates them.
func (f *folder) putFigures(n xhs.OwnNote) error {
	figures := xhs.Figures{Views: n.Views, Likes: n.Likes, Collects: n.Collects, Comments: n.Comments, Shares: n.Shares}
	_, err := f.putText(figuresFile, indentedJSON(struct {
		ID           string           `json:"id"`
		Title        string           `json:"title"`
		PostedAt     time.Time        `json:"postedAt,omitzero"`
		ReviewStatus xhs.ReviewStatus `json:"reviewStatus"`
		Visibility   string           `json:"visibility"`
		xhs.Figures
	}{n.ID, n.Title, n.Time, n.Review, n.Visibility, figures}))
	return err
}

func indentedJSON(value any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // The values are plain data, which always encodes.
	return text.Bytes()
}
