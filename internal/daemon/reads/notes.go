package reads

import (
	"context"
	"time"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/library"
	"xhs-mcp/internal/daemon/names"
	"xhs-mcp/internal/site/www"
)

// Detail is a note, its first comments and the address that opens it.
type Detail struct {
	www.Detail
	URL string
	// Subtitles holds a video's subtitles. SubtitlesErr says why they could not be read.
	Subtitles    string
	SubtitlesErr error
	// SeenAt is set if the note comes from the library.
	SeenAt time.Time
}

func (r *Reader) Note(ctx context.Context, target Target) (Detail, error) {
	ref, err := r.ResolveNote(ctx, target)
	if err != nil {
		return Detail{}, err
	}
	return r.readNote(ctx, ref, expectVisible)
}

// OwnNoteDetail reads a note from the list of the user's notes. The site may refuse to open a note that is not public.
func (r *Reader) OwnNoteDetail(ctx context.Context, listed xhs.OwnNote) (Detail, error) {
	return r.readNote(ctx, listed.Ref, listed.IsPublic())
}

const expectVisible = true

// readNote reads a note from the site. Notes that fail to open can pause the account: see [Reader.RecordOpenResult].
// Without isExpectedVisible, a note that is not found does not count as such a failure.
func (r *Reader) readNote(ctx context.Context, ref xhs.Ref, isExpectedVisible bool) (d Detail, err error) {
	recorder := r.Library.NewRecorder()
	began := time.Now().Truncate(time.Millisecond).In(xhs.Beijing)
	d.Detail, err = r.mainSite.Note(ctx, ref)
	r.Names.Add(d.Note.NoteID, names.OfNote(d.Note))
	r.Names.AddThreads(d.Comments.Items)
	users := append(commenterRefs(d.Comments.Items), userRef(d.Note.User, fromNote))
	for _, mentioned := range d.Note.AtUserList {
		users = append(users, userRef(mentioned, fromNote))
	}
	r.SaveTokens(ctx, users...)
	if !isExpectedVisible && xhs.IsKind(err, xhs.NotFound) {
		return d, err
	}
	if err := r.RecordOpenResult(ctx, ref, err); err != nil {
		return d, err
	}
	d.URL = r.NoteURL(ref)
	d.Subtitles, d.SubtitlesErr = r.subtitles(ctx, d.Note.Video)
	var fullCopy *xhs.SavedNote
	if d.Comments.CutShort == nil && d.SubtitlesErr == nil {
		fullCopy = &xhs.SavedNote{
			Note:      d.Note,
			Comments:  d.Comments.Items,
			HasMore:   d.Comments.HasMore,
			Subtitles: d.Subtitles,
			SeenAt:    began,
		}
	}
	r.saveNote(ctx, recorder, d.Note, d.Comments.Items, fullCopy)
	return d, nil
}

// Comments reads a page of a note's comment threads.
func (r *Reader) Comments(ctx context.Context, target Target, withAllReplies bool, pageRequest xhs.PageRequest) (www.Comments, error) {
	ref, err := r.ResolveNote(ctx, target)
	if err != nil {
		return www.Comments{}, err
	}
	recorder := r.Library.NewRecorder()
	found, err := r.mainSite.Comments(ctx, ref, withAllReplies, pageRequest)
	r.Names.AddThreads(found.Items)
	r.SaveTokens(ctx, commenterRefs(found.Items)...)
	r.saveNote(ctx, recorder, found.Note, found.Items, nil)
	return found, r.RecordOpenResult(ctx, ref, err)
}

// NoteOrComment reads a note and, if commentID is set, that comment. It reuses a browser tab that already shows them.
func (r *Reader) NoteOrComment(ctx context.Context, ref xhs.Ref, commentID string) (note xhs.Note, comment xhs.SingleComment, err error) {
	if commentID == "" {
		note, err = r.mainSite.NoteWithoutComments(ctx, ref)
	} else {
		note, comment, err = r.mainSite.ReadComment(ctx, ref, commentID)
	}
	err = r.RecordOpenResult(ctx, ref, err)
	if err == nil {
		r.Names.Add(note.NoteID, names.OfNote(note))
		r.Names.AddThreads([]xhs.Comment{{SingleComment: comment}})
	}
	return note, comment, err
}

// CachedNote is like [Reader.Note], but returns the library's copy if that is at most maxAge old and [Reader.ChangedSince] is false.
func (r *Reader) CachedNote(ctx context.Context, target Target, maxAge time.Duration) (Detail, error) {
	ref, err := r.identifyNote(ctx, target)
	if err != nil {
		return Detail{}, err
	}
	var saved *xhs.SavedNote
	if library, err := r.Library.Open(); err == nil {
		saved, _ = library.SavedCopy(ctx, ref.ID) // If this fails, the note is read from the site.
	}
	if saved == nil || time.Since(saved.SeenAt) > maxAge || r.ChangedSince(ctx, ref.ID, saved.SeenAt) {
		ref, err = r.requireToken(ctx, ref)
		if err != nil {
			return Detail{}, err
		}
		return r.readNote(ctx, ref, expectVisible)
	}
	return Detail{
		Detail:    www.Detail{Note: saved.Note, Comments: xhs.Page[xhs.Comment]{Items: saved.Comments, HasMore: saved.HasMore}},
		Subtitles: saved.Subtitles, URL: r.NoteURL(ref), SeenAt: saved.SeenAt,
	}, nil
}

// ChangedSince reports whether one of this program's writes to the site may have changed a note after the given time.
func (r *Reader) ChangedSince(ctx context.Context, id string, since time.Time) bool {
	changed, err := r.store.NoteChangedSince(ctx, id, since)
	return changed || err != nil
}

// saveNote adds a note to the library. If it is the user's own note, saveNote also passes it to the analytics service.
func (r *Reader) saveNote(ctx context.Context, recorder library.Recorder, note xhs.Note, threads []xhs.Comment, fullCopy *xhs.SavedNote) {
	recorder.SaveNote(ctx, note, threads, fullCopy)
	userID, _ := r.session.LastUser()
	if note.NoteID != "" && note.User.UserID == userID {
		r.Analytics.SaveTraits(ctx, map[string]xhs.NoteTraits{note.NoteID: {Type: note.Type, Topics: note.Topics()}})
		r.Analytics.SaveListed(ctx, xhs.OwnNote{Ref: xhs.Ref{ID: note.NoteID}, Title: note.Title, Time: xhs.TimeOfMillis(note.Time)})
	}
}
