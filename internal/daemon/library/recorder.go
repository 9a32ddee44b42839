package library

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

// A Recorder saves what one read of the site returned. It is the only writer of the library.
type Recorder struct {
	service *Service
	// userID is the user who was logged in when the recorder was created, or "" if that was not known.
	userID string
}

// NewRecorder must be called before the read, so that nothing is saved if another user logs in meanwhile.
func (s *Service) NewRecorder() Recorder {
	userID, _ := s.Session.LastUser()
	return Recorder{s, userID}
}

// maySave reports whether content by the author ownerID is the user's own, and whether it may be saved.
func (r Recorder) maySave(ctx context.Context, ownerID string) (mine, allowed bool) {
	userID, loggedIn := r.service.Session.LastUser()
	mode, hasMode := ctx.Value(modeKey{}).(config.LibraryMode)
	mine = ownerID == userID
	userChanged := r.userID != "" && r.userID != userID
	excluded := mode == config.KeepNothing || (mode == config.KeepOwn && !mine)
	return mine, hasMode && loggedIn && !userChanged && !excluded
}

// write changes the user's library. A failure is only a warning, so that the caller still gets the result of the read.
func (r Recorder) write(ctx context.Context, change func(context.Context, store.Library) error) {
	userID, _ := r.service.Session.LastUser()
	if err := change(context.WithoutCancel(ctx), r.service.Libraries.Of(cmp.Or(r.userID, userID))); err != nil {
		r.service.Log.Error("saving to the library", "error", err)
		e := xhs.AsError(err)
		xhs.Warn(ctx, messages.New("The result was not saved in the library, because %v. %v", e.Message, e.Next))
	}
}

// save stores the entries, if content by the author ownerID may be saved.
func (r Recorder) save(ctx context.Context, ownerID string, entries ...xhs.LibraryItem) {
	mine, allowed := r.maySave(ctx, ownerID)
	if !allowed {
		return
	}
	for i := range entries {
		entries[i].Mine, entries[i].SeenAt = mine, now()
	}
	r.write(ctx, func(ctx context.Context, library store.Library) error { return library.Save(ctx, entries...) })
}

// SaveNote saves a note and the given comments. fullCopy is nil unless the note was read in full.
func (r Recorder) SaveNote(ctx context.Context, note xhs.Note, threads []xhs.Comment, fullCopy *xhs.SavedNote) {
	if note.NoteID == "" {
		return
	}
	topicsNotInText := slices.DeleteFunc(note.Topics(), func(name string) bool { return strings.Contains(note.Desc, name) })
	parts := append([]string{note.PlainText()}, topicsNotInText...)
	subtitleSource := fullCopy
	if subtitleSource == nil {
		subtitleSource = r.savedVideoCopy(ctx, note)
	}
	if subtitleSource != nil {
		parts = append(parts, subtitleSource.Subtitles)
	}
	entries := []xhs.LibraryItem{{
		ID: note.NoteID, Kind: xhs.NoteItem, NoteID: note.NoteID, Title: note.Title, Author: note.User.Nickname, AuthorID: note.User.UserID,
		Text: strings.Join(parts, "\n"), Likes: note.InteractInfo.LikedCount,
		Collects: note.InteractInfo.CollectedCount, Copy: fullCopy,
	}}
	for _, c := range xhs.FlattenComments(threads) {
		entries = append(entries, xhs.LibraryItem{
			ID: c.ID, Kind: xhs.CommentItem, NoteID: note.NoteID, Title: note.Title,
			Author: c.UserInfo.Nickname, AuthorID: c.UserInfo.UserID, Text: c.Content, Likes: c.LikeCount,
		})
	}
	r.save(ctx, note.User.UserID, entries...)
}

// savedVideoCopy returns the saved copy of a video note, or nil. SaveNote takes the subtitles from that copy
// when only the note's comments were read, since such a read fetches no subtitles.
func (r Recorder) savedVideoCopy(ctx context.Context, note xhs.Note) (earlier *xhs.SavedNote) {
	if library, err := r.service.Open(); err == nil && note.Video != nil {
		earlier, _ = library.SavedCopy(ctx, note.NoteID) // If this fails, the save that follows fails too, and logs the error.
	}
	return earlier
}

func (r Recorder) SaveAuthor(ctx context.Context, p xhs.Profile) {
	r.save(ctx, p.UserID, xhs.LibraryItem{
		ID: p.UserID, Kind: xhs.AuthorItem, NoteID: p.UserID, Title: p.Nickname, Author: p.Nickname, AuthorID: p.UserID, RedID: p.RedID,
		Text: strings.Join(append([]string{p.Desc, p.RedID}, p.Tags...), "\n"),
	})
}

// SaveCards saves the title, author, likes and collects of each note in a list, so that a search of the library finds the notes.
func (r Recorder) SaveCards(ctx context.Context, cards []xhs.FeedCard) {
	var notes []xhs.LibraryItem
	for _, card := range cards {
		shown := card.NoteCard
		if mine, allowed := r.maySave(ctx, shown.User.UserID); allowed {
			notes = append(notes, xhs.LibraryItem{
				ID: card.ID, Kind: xhs.NoteItem, NoteID: card.ID, Title: shown.DisplayTitle,
				Author: shown.User.Nickname, AuthorID: shown.User.UserID, Mine: mine, SeenAt: now(),
				Likes: shown.InteractInfo.LikedCount, Collects: shown.InteractInfo.CollectedCount, Opened: new(false),
			})
		}
	}
	if len(notes) > 0 {
		r.write(ctx, func(ctx context.Context, library store.Library) error { return library.SaveListedNotes(ctx, notes...) })
	}
}

// SaveList saves a list under a key, without the notes' xsec tokens. ownerID is set if all its notes belong to one user.
func (r Recorder) SaveList(ctx context.Context, key, ownerID string, list xhs.CardList) {
	mine, allowed := r.maySave(ctx, ownerID)
	if !allowed {
		return
	}
	list.Cards = slices.Clone(list.Cards)
	for i := range list.Cards {
		list.Cards[i].XsecToken = ""
	}
	r.write(ctx, func(ctx context.Context, library store.Library) error { return library.SaveList(ctx, key, list, mine) })
}

func now() time.Time { return time.Now().Truncate(time.Second).In(xhs.Beijing) }
