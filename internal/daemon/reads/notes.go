package reads

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/library"
	"xhs-mcp/internal/daemon/names"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
	"xhs-mcp/internal/site/www"
)

// maxKeyword is the length limit of a keyword, well above that of any real search.
const maxKeyword = 200

// Cards is a page of notes and the address it was read from.
type Cards struct {
	xhs.Page[xhs.Card]
	URL string
}

func (r *Reader) Feed(ctx context.Context, channelName string, window xhs.Window) (Cards, error) {
	channel, err := www.ChannelNamed(channelName)
	if err != nil {
		return Cards{}, err
	}
	page, err := r.main.Feed(ctx, channel, window)
	r.rememberCards(ctx, page.Items, fromFeed)
	return Cards{page, r.main.FeedURL(channel)}, err
}

// Search reads the notes that match a keyword. It also returns the filters in canonical form.
func (r *Reader) Search(ctx context.Context, keyword string, asked xhs.Filters, window xhs.Window) (Cards, xhs.Filters, error) {
	filters, problems := r.main.CheckFilters(asked)
	problems = append(problems, checkKeyword(keyword)...)
	if len(problems) > 0 {
		return Cards{}, filters, xhs.Invalid(problems...)
	}
	page, err := r.main.Search(ctx, keyword, filters, window)
	r.rememberCards(ctx, page.Items, fromSearch)
	return Cards{page, r.main.SearchURL(keyword)}, filters, err
}

func checkKeyword(keyword string) []xhs.Problem {
	if keyword == "" {
		return []xhs.Problem{xhs.Problemf("keyword", "is blank")}
	}
	if n := utf8.RuneCountInString(keyword); n > maxKeyword {
		return []xhs.Problem{xhs.Problemf("keyword", "has %d characters; the limit is %d", n, maxKeyword)}
	}
	return nil
}

func (r *Reader) SearchPeople(ctx context.Context, keyword string, window xhs.Window) (xhs.Page[xhs.Person], error) {
	if problems := checkKeyword(keyword); problems != nil {
		return xhs.Page[xhs.Person]{}, xhs.Invalid(problems...)
	}
	page, err := r.main.SearchPeople(ctx, keyword, window)
	var refs []xhs.Ref
	for _, person := range page.Items {
		refs = append(refs, xhs.Ref{ID: person.ID, Token: person.Token, Source: fromSearch})
		r.Names.Add(person.ID, names.Name{Text: person.Nickname})
	}
	r.SaveTokens(ctx, refs...)
	return page, err
}

type Ideas struct {
	Suggestions []string
	Topics      []xhs.Idea
	// NoTopics says why Topics could not be read.
	NoTopics error
}

// Ideas reads the search box's suggestions and, without a keyword, the creator site's inspiration.
func (r *Reader) Ideas(ctx context.Context, keyword string) (ideas Ideas, err error) {
	if problems := checkKeyword(keyword); keyword != "" && problems != nil {
		return ideas, xhs.Invalid(problems...)
	}
	ideas.Suggestions, err = r.main.Suggestions(ctx, keyword)
	if err != nil || keyword != "" {
		return ideas, err
	}
	err = r.session.ReadyCreator(ctx)
	if err == nil {
		ideas.Topics, err = r.creator.Inspiration(ctx)
	}
	if len(ideas.Suggestions) > 0 && !site.EndsCall(err) {
		ideas.NoTopics, err = err, nil
	}
	return ideas, err
}

// Detail is a note, its first comments and the address that opens it.
type Detail struct {
	www.Detail
	URL string
	// Subtitles holds a video's subtitles. NoSubtitles says why they could not be read.
	Subtitles   string
	NoSubtitles error
	// SeenAt is set if the note comes from the library.
	SeenAt time.Time
}

func (r *Reader) Note(ctx context.Context, target Target) (Detail, error) {
	ref, err := r.ResolveNote(ctx, target)
	if err != nil {
		return Detail{}, err
	}
	return r.note(ctx, ref, false)
}

func (r *Reader) OwnNote(ctx context.Context, listed xhs.OwnNote) (Detail, error) {
	return r.note(ctx, listed.Ref, !listed.IsOpen())
}

// note reads a note. If mayBeClosed is set, a failure to open the note does not count towards a pause.
func (r *Reader) note(ctx context.Context, ref xhs.Ref, mayBeClosed bool) (d Detail, err error) {
	recorder := r.Library.NewRecorder()
	began := time.Now().Truncate(time.Millisecond).In(xhs.Beijing)
	d.Detail, err = r.main.Note(ctx, ref)
	r.Names.Add(d.Note.NoteID, names.OfNote(d.Note))
	r.Names.AddThreads(d.Comments.Items)
	r.SaveTokens(ctx, append(commenters(d.Comments.Items), userRef(d.Note.User, fromNote))...)
	if mayBeClosed && xhs.IsKind(err, xhs.NotFound) {
		return d, err
	}
	if err := r.RecordOpen(ctx, ref, err); err != nil {
		return d, err
	}
	d.URL = r.NoteURL(ref)
	d.Subtitles, d.NoSubtitles = r.subtitles(ctx, d.Note.Video)
	var fullCopy *xhs.Copy
	if d.Comments.CutShort == nil && d.NoSubtitles == nil {
		fullCopy = &xhs.Copy{Note: d.Note, Comments: d.Comments.Items, HasMore: d.Comments.HasMore, Subtitles: d.Subtitles, SeenAt: began}
	}
	r.saveNote(ctx, recorder, d.Note, d.Comments.Items, fullCopy)
	return d, nil
}

// Comments reads a note's threads, with all their replies if unfold is set.
func (r *Reader) Comments(ctx context.Context, target Target, unfold bool, window xhs.Window) (www.Comments, error) {
	ref, err := r.ResolveNote(ctx, target)
	if err != nil {
		return www.Comments{}, err
	}
	recorder := r.Library.NewRecorder()
	found, err := r.main.Comments(ctx, ref, unfold, window)
	r.Names.AddThreads(found.Items)
	r.SaveTokens(ctx, commenters(found.Items)...)
	r.saveNote(ctx, recorder, found.Note, found.Items, nil)
	return found, r.RecordOpen(ctx, ref, err)
}

// UserPage is a user's profile and a page of one of its tabs.
type UserPage struct {
	Cards
	Profile *xhs.Profile
	Tab     string
}

// UserPage reads a user's profile. An empty target means the logged-in user.
func (r *Reader) UserPage(ctx context.Context, target Target, tabName string, window xhs.Window) (UserPage, error) {
	tab, err := r.main.ProfileTabNamed(tabName)
	if err != nil {
		return UserPage{}, err
	}
	var user xhs.Ref
	if strings.TrimSpace(target.Text) == "" {
		user.ID, err = r.session.User(ctx)
	} else {
		user, err = r.ResolveUser(ctx, target)
	}
	if err != nil {
		return UserPage{}, err
	}
	recorder := r.Library.NewRecorder()
	profile, page, err := r.main.Profile(ctx, user, tab, window)
	if xhs.ReasonOf(err) == xhs.ReasonUnopenable && user.Token == "" {
		return UserPage{}, errNoToken("user", user.ID)
	}
	if err != nil {
		return UserPage{}, wire.AboutProfile(err)
	}
	// The site's source name for the liked tab is unknown. The feed's source name is reported to open any note.
	sources := map[string]string{www.NotesTab: fromProfile, www.CollectedTab: fromCollection, www.LikedTab: fromFeed}
	r.rememberCards(ctx, page.Items, sources[tab.Name])
	if window.Cursor == "" {
		r.SaveTokens(ctx, user)
		r.Names.Add(user.ID, names.Name{Text: profile.Nickname})
		recorder.Author(ctx, *profile)
	}
	return UserPage{Cards{page, r.main.ProfileURL(user)}, profile, tab.Name}, nil
}

// NoteOrComment reads a note and, if commentID is set, that comment. It reuses an open page that already shows them.
func (r *Reader) NoteOrComment(ctx context.Context, ref xhs.Ref, commentID string) (note xhs.Note, remark xhs.Remark, err error) {
	if commentID == "" {
		note, err = r.main.NoteWithoutComments(ctx, ref)
	} else {
		note, remark, err = r.main.Remark(ctx, ref, commentID)
	}
	err = r.RecordOpen(ctx, ref, err)
	if err == nil {
		r.Names.Add(note.NoteID, names.OfNote(note))
		r.Names.AddThreads([]xhs.Comment{{Remark: remark}})
	}
	return note, remark, err
}

// CachedNote is like [Reader.Note], but uses the library's copy if that is no older than maxAge and none of our writes has outdated it.
func (r *Reader) CachedNote(ctx context.Context, target Target, maxAge time.Duration) (Detail, error) {
	ref, err := r.ResolveNote(ctx, target)
	if err != nil {
		return Detail{}, err
	}
	var kept *xhs.Copy
	if library, err := r.Library.Open(); err == nil {
		kept, _ = library.Copy(ctx, ref.ID) // If this fails, the note is read from the site.
	}
	if kept == nil || time.Since(kept.SeenAt) > maxAge || r.TouchedSince(ctx, ref.ID, kept.SeenAt) {
		return r.note(ctx, ref, false)
	}
	return Detail{
		Detail:    www.Detail{Note: kept.Note, Comments: xhs.Page[xhs.Comment]{Items: kept.Comments, HasMore: kept.HasMore}},
		Subtitles: kept.Subtitles, URL: r.NoteURL(ref), SeenAt: kept.SeenAt,
	}, nil
}

// TouchedSince reports whether one of this program's writes may have changed a note after the given time.
func (r *Reader) TouchedSince(ctx context.Context, id string, since time.Time) bool {
	touched, err := r.store.TouchedSince(ctx, id, since)
	return touched || err != nil
}

// saveNote adds a note to the library. If it is the user's own note, saveNote also passes it to the analytics service.
func (r *Reader) saveNote(ctx context.Context, recorder library.Recorder, note xhs.Note, threads []xhs.Comment, fullCopy *xhs.Copy) {
	recorder.Note(ctx, note, threads, fullCopy)
	userID, _ := r.session.LastUser()
	if note.NoteID != "" && note.User.UserID == userID {
		r.Analytics.SaveTraits(ctx, map[string]xhs.Traits{note.NoteID: {Type: note.Type, Topics: note.Topics()}})
		r.Analytics.SaveListed(ctx, xhs.OwnNote{Ref: xhs.Ref{ID: note.NoteID}, Title: note.Title, Time: time.UnixMilli(note.Time)})
	}
}
