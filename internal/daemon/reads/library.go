package reads

import (
	"context"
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
	"xhs-mcp/internal/site/www"
)

type keepingKey struct{}

// WithKeeping marks the reads of a context as ones that the person asked for. No others go into the library.
func WithKeeping(ctx context.Context, keeping config.Keeping) context.Context {
	return context.WithValue(ctx, keepingKey{}, keeping)
}

// Library returns that of the user who was last logged in. It stays open to them when their login expires, but not after a logout.
func (r *Reader) Library() (store.Library, error) {
	userID, _ := r.session.LastUser()
	if userID == "" {
		return store.Library{}, wire.LoggedOut("")
	}
	return r.libraries.Of(userID), nil
}

// A keeper feeds the library with what one read finds. It is the only way in.
type keeper struct {
	*Reader
	// userID is who was logged in before the read, if that was known.
	userID string
}

func (r *Reader) keeper() keeper {
	userID, _ := r.session.LastUser()
	return keeper{r, userID}
}

// keep takes entries that are about what ownerID wrote. A failure is only a warning: the caller still gets what was read.
func (k keeper) keep(ctx context.Context, ownerID string, entries ...xhs.Entry) {
	userID, loggedIn := k.session.LastUser()
	keeping, asked := ctx.Value(keepingKey{}).(config.Keeping)
	mine := ownerID == userID
	if !asked || !loggedIn || k.userID != "" && k.userID != userID || keeping == config.KeepNothing || keeping == config.KeepOwn && !mine {
		return
	}
	for i := range entries {
		entries[i].Mine, entries[i].SeenAt = mine, time.Now().Truncate(time.Second).In(xhs.Beijing)
	}
	if err := k.libraries.Of(userID).Keep(context.WithoutCancel(ctx), entries...); err != nil {
		k.log.Error("keeping what was read", "error", err)
		e := xhs.AsError(err)
		warn(ctx, messages.New("What was read is not kept in the library, because %v. %v", e.Message, e.Next))
	}
}

// note keeps a note with some of its comments and, if it was read whole, that copy.
func (k keeper) note(ctx context.Context, note xhs.Note, threads []xhs.Comment, whole *xhs.Copy) {
	if note.NoteID == "" {
		return
	}
	parts := append([]string{note.Desc}, slices.DeleteFunc(note.Topics(), func(name string) bool { return strings.Contains(note.Desc, name) })...)
	if spoken := whole; spoken != nil {
		parts = append(parts, spoken.Subtitles)
	} else if spoken = k.copyOf(ctx, note); spoken != nil {
		parts = append(parts, spoken.Subtitles)
	}
	entries := []xhs.Entry{{
		ID: note.NoteID, Kind: xhs.NoteEntry, NoteID: note.NoteID, Title: note.Title, Author: note.User.Nickname, AuthorID: note.User.UserID,
		Text: strings.ReplaceAll(strings.Join(parts, "\n"), "[话题]#", ""), Likes: note.InteractInfo.LikedCount, Collects: note.InteractInfo.CollectedCount, Copy: whole,
	}}
	for _, thread := range threads {
		for _, c := range append([]xhs.Remark{thread.Remark}, thread.SubComments...) {
			entries = append(entries, xhs.Entry{
				ID: c.ID, Kind: xhs.CommentEntry, NoteID: note.NoteID, Title: note.Title,
				Author: c.UserInfo.Nickname, AuthorID: c.UserInfo.UserID, Text: c.Content, Likes: c.LikeCount,
			})
		}
	}
	k.keep(ctx, note.User.UserID, entries...)
	if userID, _ := k.session.LastUser(); note.User.UserID == userID {
		k.keepTraits(ctx, map[string]xhs.Traits{note.NoteID: {Type: note.Type, Topics: note.Topics()}})
	}
}

// copyOf returns a video's earlier copy, whose subtitles a read of only its comments should not lose.
func (k keeper) copyOf(ctx context.Context, note xhs.Note) (earlier *xhs.Copy) {
	if library, err := k.Library(); err == nil && note.Video != nil {
		earlier, _ = library.Copy(ctx, note.NoteID) // Keeping meets the same failure, and logs it.
	}
	return earlier
}

func (k keeper) author(ctx context.Context, p xhs.Profile) {
	k.keep(ctx, p.UserID, xhs.Entry{
		ID: p.UserID, Kind: xhs.AuthorEntry, NoteID: p.UserID, Title: p.Nickname, Author: p.Nickname, AuthorID: p.UserID,
		Text: strings.Join(append([]string{p.Desc, p.RedID}, p.Tags...), "\n"),
	})
}

// KeptNote is [Reader.Note] from the library, if its copy is no older than maxAge and no write of ours has outdated it.
func (r *Reader) KeptNote(ctx context.Context, target Target, maxAge time.Duration) (Detail, error) {
	ref, err := r.ResolveNote(ctx, target)
	if err != nil {
		return Detail{}, err
	}
	var kept *xhs.Copy
	if library, err := r.Library(); err == nil {
		kept, _ = library.Copy(ctx, ref.ID) // The site can still be asked.
	}
	if kept == nil || time.Since(kept.SeenAt) > maxAge || r.TouchedSince(ctx, ref.ID, kept.SeenAt) {
		return r.note(ctx, ref, false)
	}
	return Detail{
		Detail:    www.Detail{Note: kept.Note, Comments: xhs.Page[xhs.Comment]{Items: kept.Comments, HasMore: kept.HasMore}},
		Subtitles: kept.Subtitles, URL: r.NoteURL(ref), SeenAt: kept.SeenAt,
	}, nil
}

// TouchedSince reports whether a write from here may have changed a note after the time.
func (r *Reader) TouchedSince(ctx context.Context, id string, since time.Time) bool {
	touched, err := r.store.TouchedSince(ctx, id, since)
	return touched || err != nil
}

// SearchLibrary finds what was read before, without asking the site.
func (r *Reader) SearchLibrary(ctx context.Context, q xhs.Query, window xhs.Window) (page xhs.Page[xhs.Entry], err error) {
	skip, err := strconv.Atoi("0" + window.Cursor)
	if err != nil {
		return page, site.ErrNotACursor(window.Cursor)
	} else if n := len([]rune(q.Text)); n > maxKeyword {
		return page, xhs.Invalid(xhs.Problemf("query", "has %d characters; the limit is %d", n, maxKeyword))
	}
	library, err := r.Library()
	if err != nil {
		return page, err
	}
	found, err := library.Search(ctx, q, skip, window.Limit+1)
	page.Items = []xhs.Entry{}
	for room := window.Room(); len(page.Items) < min(len(found), window.Limit) && room.Take(found[len(page.Items)]); {
		page.Items = append(page.Items, found[len(page.Items)])
	}
	if page.HasMore = len(found) > len(page.Items); page.HasMore {
		page.NextCursor = strconv.Itoa(skip + len(page.Items))
	}
	return page, err
}
