package reads

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site/creator"
	"xhs-mcp/internal/site/wire"
)

// maxTargetBytes is the size limit of a pasted target, far above the size of any share text.
const maxTargetBytes = 8 << 10

// To open a note or profile, the site needs a token (xsec_token) and the kind of page that the token came from (xsec_source).
// These are the values of xsec_source.
const (
	fromFeed       = "pc_feed"
	fromSearch     = "pc_search"
	fromNote       = "pc_note"
	fromProfile    = "pc_user"
	fromCollection = "pc_collect"
)

// Target is a note or a user as the caller named it: by id, link or pasted share text.
type Target struct {
	Text  string
	Token string
}

// Name returns the target as shown in a message. A link is reduced to its id, since the rest may reveal who shared the link.
func (t Target) Name() string {
	if links := wire.FindLinks(t.Text[:min(len(t.Text), maxTargetBytes)]); len(links) > 0 {
		return cmp.Or(links[0].Note.ID, links[0].User.ID, links[0].Short)
	}
	return fmt.Sprintf("%.200s", t.Text)
}

// ResolveNote returns the id and the token of the note that a target names. It fails if no token is known.
func (r *Reader) ResolveNote(ctx context.Context, target Target) (xhs.Ref, error) {
	ref, err := r.identifyNote(ctx, target)
	if err != nil {
		return ref, err
	}
	return r.requireToken(ctx, ref)
}

// identifyNote is like [Reader.ResolveNote], but the token is empty if none was given or saved.
func (r *Reader) identifyNote(ctx context.Context, target Target) (xhs.Ref, error) {
	link, err := r.ResolveLink(ctx, "feed_id", target.Text)
	if err != nil {
		return xhs.Ref{}, err
	}
	if link.Note.ID == "" {
		return xhs.Ref{}, xhs.Invalid(xhs.Problemf("feed_id", "is a link to a person's profile, not to a note")).
			Then("Read it with %v.", messages.Profile.With("user_id", link.User.ID))
	}
	return r.withToken(ctx, link.Note, target.Token, fromFeed)
}

func (r *Reader) requireToken(ctx context.Context, ref xhs.Ref) (xhs.Ref, error) {
	if ref.Token != "" {
		return ref, nil
	}
	return r.resolvePostedNote(ctx, ref.ID)
}

// maxOwnNotesSearched is how many of the user's notes are searched for a note that this program posted.
const maxOwnNotesSearched = 60

// resolvePostedNote finds the token of a note that a job created. The site gives that token only in the list of the user's notes.
func (r *Reader) resolvePostedNote(ctx context.Context, id string) (xhs.Ref, error) {
	userID, _ := r.session.LastUser()
	jobs, err := r.store.DoneJobsWithSubject(ctx, id)
	if err != nil || len(jobs) == 0 || jobs[0].UserID != userID {
		return xhs.Ref{}, cmp.Or(err, errNoToken("note", id))
	}
	if time.Since(jobs[0].UpdatedAt) > xhs.MaxListingDelay {
		_, _, err = r.RecentNotes(ctx, func(notes []xhs.OwnNote) bool {
			return len(notes) >= maxOwnNotesSearched || slices.ContainsFunc(notes, func(n xhs.OwnNote) bool { return n.ID == id })
		})
	} else {
		// The note is so new that the list may not have it yet. JustPostedID makes the driver wait for it.
		err = r.session.ReadyCreator(ctx)
		if err == nil {
			var note xhs.OwnNote
			note, err = r.creatorSite.FindNote(ctx, creator.NoteChoice{ID: id, JustPostedID: id})
			r.saveOwnNotes(ctx, []xhs.OwnNote{note})
		}
	}
	ref, tokenErr := r.store.SavedToken(ctx, id)
	err = cmp.Or(err, tokenErr)
	if err == nil && ref.Token == "" {
		err = errNoToken("note", id)
	}
	return ref, err
}

// ResolveUser returns the id of the user that a target names, with a token if one is known.
func (r *Reader) ResolveUser(ctx context.Context, target Target) (xhs.Ref, error) {
	link, err := r.ResolveLink(ctx, "user_id", target.Text)
	if err != nil {
		return xhs.Ref{}, err
	}
	if link.User.ID == "" {
		return xhs.Ref{}, xhs.Invalid(xhs.Problemf("user_id", "is a link to a note, not to a profile")).
			Then("Read it with %v, whose result has its author's userId.", messages.Note.With("feed_id", link.Note.ID))
	}
	return r.withToken(ctx, link.User, target.Token, fromNote)
}

func errNoToken(kind, id string) error {
	return xhs.Errorf(xhs.NotFound, "no xsec_token is known for %s %s, and the site does not open it without one", messages.Term(kind), id).
		Because(xhs.ReasonNoToken).Then("Pass its whole link or the xsec_token that came with the id, or find it with a search.")
}

// ResolveLink parses an id, link or share text, and follows a short link. A bare id is returned as both a note and a user.
func (r *Reader) ResolveLink(ctx context.Context, field, text string) (wire.Link, error) {
	if len(text) > maxTargetBytes {
		return wire.Link{}, xhs.Invalid(xhs.Problemf(field, "has %d bytes; the limit is %d", len(text), maxTargetBytes))
	}
	if id := strings.ToLower(strings.TrimSpace(text)); wire.IsID(id) {
		return wire.Link{Note: xhs.Ref{ID: id}, User: xhs.Ref{ID: id}}, nil
	}
	switch links := wire.FindLinks(text); {
	case len(links) == 0:
		return wire.Link{}, xhs.Invalid(xhs.Problemf(field,
			"%.60q is not an id of 24 hexadecimal digits, "+
				"and holds no link to a note or profile on xiaohongshu.com, rednote.com or xhslink", text))
	case len(links) > 1:
		return wire.Link{}, xhs.Invalid(xhs.Problemf(field, "holds %d different links; give one at a time", len(links)))
	case links[0].Short != "":
		return r.expandShortLink(ctx, links[0].Short)
	default:
		return links[0], nil
	}
}

// expandShortLink resolves a short link's redirect. The result is cached, so the site is asked only once.
func (r *Reader) expandShortLink(ctx context.Context, short string) (wire.Link, error) {
	cached := store.Key[wire.Link]("link " + short)
	link, err := cached.Get(ctx, r.store)
	if err != nil || link != (wire.Link{}) {
		return link, err
	}
	link, err = r.mainSite.ResolveShortLink(ctx, short)
	if err != nil {
		return link, err
	}
	return link, cached.Set(ctx, r.store, link)
}

// withToken fills in ref's token, if it has none, from the token argument or else from the store. It also fills in the token's source.
func (r *Reader) withToken(ctx context.Context, ref xhs.Ref, token, defaultSource string) (xhs.Ref, error) {
	saved, err := r.store.SavedToken(ctx, ref.ID)
	ref.Token = cmp.Or(ref.Token, wire.UnescapeToken(token))
	isSavedTokenWithoutSource := ref.Token == saved.Token && ref.Source == ""
	if err != nil || ref.Token == "" || isSavedTokenWithoutSource {
		return saved, err
	}
	ref.Source = cmp.Or(ref.Source, defaultSource)
	return ref, nil
}

// RecordOpenResult records whether a note's page opened, and saves the token that opened it. It returns the error to report.
// Repeated failures suggest that the site is throttling us, and pause the account. A failure counts only if the token came from the site,
// since a caller's token may simply be wrong.
func (r *Reader) RecordOpenResult(ctx context.Context, ref xhs.Ref, err error) error {
	if err == nil {
		r.guard.RecordNoteOpened()
	} else {
		saved, _ := r.store.SavedToken(ctx, ref.ID)
		isTokenFromSite := saved.Token == ref.Token
		if wire.MayBeThrottle(err) && isTokenFromSite {
			err = r.guard.RecordNoteFailed(ref.ID, err)
		}
	}
	r.SaveTokens(ctx, r.mainSite.RefOfOpenNote(ref.ID))
	return err
}

func userRef(user xhs.User, source string) xhs.Ref {
	return xhs.Ref{ID: user.UserID, Token: user.Token, Source: source}
}

func commenterRefs(threads []xhs.Comment) (refs []xhs.Ref) {
	for _, comment := range xhs.FlattenComments(threads) {
		refs = append(refs, userRef(comment.UserInfo, fromNote))
	}
	return refs
}

// SaveTokens saves the tokens that open notes and profiles. It only logs a failure, since the read itself succeeded.
func (r *Reader) SaveTokens(ctx context.Context, refs ...xhs.Ref) {
	if err := r.store.SaveTokens(context.WithoutCancel(ctx), refs...); err != nil {
		r.log.Error("remembering tokens", "error", err)
	}
}
