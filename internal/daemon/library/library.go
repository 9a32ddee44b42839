// Package library stores the notes, comments and profiles that the user has read, and searches them offline.
package library

import (
	"context"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

const maxQuery = 200

// Service manages one library for each user who has logged in to the account. It is safe for concurrent use.
type Service struct {
	Libraries *store.Libraries
	Session   interface {
		LastUser() (id string, loggedIn bool)
	}
	Log *slog.Logger
}

type modeKey struct{}

// WithMode marks the reads made under the returned context as requested by the user. Only such reads are saved in the library.
func WithMode(ctx context.Context, mode config.LibraryMode) context.Context {
	return context.WithValue(ctx, modeKey{}, mode)
}

// Open returns the library of the user who was last logged in. It stays available when the login expires, but not after a logout.
func (s *Service) Open() (store.Library, error) {
	userID, _ := s.Session.LastUser()
	if userID == "" {
		return store.Library{}, wire.LoggedOut("")
	}
	return s.Libraries.Of(userID), nil
}

// A Recorder saves the results of one read. It is the only writer of the library.
type Recorder struct {
	service *Service
	// userID identifies the user who was logged in before the read, if known.
	userID string
}

// NewRecorder must be called before the read, so that nothing is saved if another user logs in meanwhile.
func (s *Service) NewRecorder() Recorder {
	userID, _ := s.Session.LastUser()
	return Recorder{s, userID}
}

// save stores entries about ownerID's content. A failure is only a warning: the caller still gets what was read.
func (r Recorder) save(ctx context.Context, ownerID string, entries ...xhs.LibraryItem) {
	userID, loggedIn := r.service.Session.LastUser()
	mode, asked := ctx.Value(modeKey{}).(config.LibraryMode)
	mine := ownerID == userID
	userChanged := r.userID != "" && r.userID != userID
	excluded := mode == config.KeepNothing || mode == config.KeepOwn && !mine
	if !asked || !loggedIn || userChanged || excluded {
		return
	}
	for i := range entries {
		entries[i].Mine, entries[i].SeenAt = mine, time.Now().Truncate(time.Second).In(xhs.Beijing)
	}
	if err := r.service.Libraries.Of(userID).Save(context.WithoutCancel(ctx), entries...); err != nil {
		r.service.Log.Error("keeping what was read", "error", err)
		e := xhs.AsError(err)
		xhs.Warn(ctx, messages.New("What was read is not kept in the library, because %v. %v", e.Message, e.Next))
	}
}

// Note saves a note and the given comments. fullCopy is nil unless the note was read in full.
func (r Recorder) Note(ctx context.Context, note xhs.Note, threads []xhs.Comment, fullCopy *xhs.Copy) {
	if note.NoteID == "" {
		return
	}
	topics := slices.DeleteFunc(note.Topics(), func(name string) bool { return strings.Contains(note.Desc, name) })
	parts := append([]string{note.Desc}, topics...)
	withSubtitles := fullCopy
	if withSubtitles == nil {
		withSubtitles = r.copyOf(ctx, note)
	}
	if withSubtitles != nil {
		parts = append(parts, withSubtitles.Subtitles)
	}
	entries := []xhs.LibraryItem{{
		ID: note.NoteID, Kind: xhs.NoteItem, NoteID: note.NoteID, Title: note.Title, Author: note.User.Nickname, AuthorID: note.User.UserID,
		Text: strings.ReplaceAll(strings.Join(parts, "\n"), "[话题]#", ""), Likes: note.InteractInfo.LikedCount,
		Collects: note.InteractInfo.CollectedCount, Copy: fullCopy,
	}}
	for _, c := range xhs.Flatten(threads) {
		entries = append(entries, xhs.LibraryItem{
			ID: c.ID, Kind: xhs.CommentItem, NoteID: note.NoteID, Title: note.Title,
			Author: c.UserInfo.Nickname, AuthorID: c.UserInfo.UserID, Text: c.Content, Likes: c.LikeCount,
		})
	}
	r.save(ctx, note.User.UserID, entries...)
}

// copyOf returns the saved copy of a video note, so that a read of only its comments does not lose the subtitles.
func (r Recorder) copyOf(ctx context.Context, note xhs.Note) (earlier *xhs.Copy) {
	if library, err := r.service.Open(); err == nil && note.Video != nil {
		earlier, _ = library.Copy(ctx, note.NoteID) // Saving gets the same error, and logs it.
	}
	return earlier
}

func (r Recorder) Author(ctx context.Context, p xhs.Profile) {
	r.save(ctx, p.UserID, xhs.LibraryItem{
		ID: p.UserID, Kind: xhs.AuthorItem, NoteID: p.UserID, Title: p.Nickname, Author: p.Nickname, AuthorID: p.UserID,
		Text: strings.Join(append([]string{p.Desc, p.RedID}, p.Tags...), "\n"),
	})
}

// Search searches the library without contacting the site.
func (s *Service) Search(ctx context.Context, q xhs.Query, window xhs.Window) (page xhs.Page[xhs.LibraryItem], err error) {
	skip, err := strconv.Atoi("0" + window.Cursor)
	if err != nil {
		return page, site.ErrNotACursor(window.Cursor)
	}
	if n := len([]rune(q.Text)); n > maxQuery {
		return page, xhs.Invalid(xhs.Problemf("query", "has %d characters; the limit is %d", n, maxQuery))
	}
	library, err := s.Open()
	if err != nil {
		return page, err
	}
	found, err := library.Search(ctx, q, skip, window.Limit+1)
	page = xhs.FirstPage(found, window)
	if page.HasMore {
		page.NextCursor = strconv.Itoa(skip + len(page.Items))
	}
	return page, err
}
