package reads

import (
	"context"
	"strings"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/names"
	"xhs-mcp/internal/site/creator"
	"xhs-mcp/internal/site/wire"
)

// OwnListing is a page of the user's notes.
type OwnListing struct {
	creator.Listing
	// Warning is set if the site rejected a note for a reason that concerns the whole account. The account is then paused.
	Warning error
}

// OwnNotes lists the user's notes. If review is set, it lists only the notes in that review state.
func (r *Reader) OwnNotes(ctx context.Context, review xhs.ReviewStatus, pageRequest xhs.PageRequest) (OwnListing, error) {
	if err := r.session.ReadyCreator(ctx); err != nil {
		return OwnListing{}, err
	}
	found, err := r.creatorSite.Notes(ctx, review, pageRequest)
	r.saveOwnNotes(ctx, found.Items)
	switch {
	case err != nil || review != "":
		// The cases below tell the analytics service which notes still exist. A failed or filtered list cannot show that.
	case pageRequest.Cursor == "":
		r.Analytics.SaveFirstPage(ctx, found.Items, !found.HasMore)
	case !found.HasMore && len(found.Loaded.Items) > 0:
		r.Analytics.SaveWholeList(ctx, found.Loaded.Items, found.LoadedAt)
	}
	return OwnListing{Listing: found, Warning: r.pauseForRejections(ctx, found.Items)}, err
}

// RecentNotes reloads the list of the user's notes, and reads more pages until enough(notes) is true.
func (r *Reader) RecentNotes(ctx context.Context, enough func([]xhs.OwnNote) bool) (notes []xhs.OwnNote, complete bool, err error) {
	if err := r.session.ReadyCreator(ctx); err != nil {
		return nil, false, err
	}
	notes, complete, err = r.creatorSite.Recent(ctx, enough)
	r.saveOwnNotes(ctx, notes)
	if err == nil {
		r.Analytics.SaveFirstPage(ctx, notes, complete)
	}
	return notes, complete, err
}

func (r *Reader) saveOwnNotes(ctx context.Context, notes []xhs.OwnNote) {
	refs := make([]xhs.Ref, len(notes))
	traits := map[string]xhs.NoteTraits{}
	for i, note := range notes {
		refs[i] = note.Ref
		traits[note.ID] = xhs.NoteTraits{Type: note.Type, Visibility: note.Visibility}
		r.Names.Add(note.ID, names.Name{Text: note.Title})
	}
	r.SaveTokens(ctx, refs...)
	r.Analytics.SaveTraits(ctx, traits)
	r.Analytics.SaveListed(ctx, notes...)
}

func (r *Reader) NoteURL(note xhs.Ref) string { return r.mainSite.NoteURL(note) }

// noteIDInText matches a note's id, alone or in a path: "/explore/<id>", "/item/<id>" or "/profile/<user id>/<id>".
var noteIDInText = xhs.LazyRegexp(`(?:^|/(?:explore|item)/|/profile/[0-9a-f]{24}/)([0-9a-f]{24})(?:$|[/?#\s])`)

// ParseNoteID parses a note id, given alone or in a note's URL. It ignores any token, since the creator site needs none.
func ParseNoteID(field, text string) (string, error) {
	if match := noteIDInText().FindStringSubmatch(strings.ToLower(strings.TrimSpace(text))); match != nil {
		return match[1], nil
	}
	if links := wire.FindLinks(text); len(links) == 1 && links[0].Note.ID != "" {
		return links[0].Note.ID, nil
	}
	return "", xhs.Invalid(xhs.Problemf(field, "%.60q is not an id, which has 24 hexadecimal digits", text))
}
