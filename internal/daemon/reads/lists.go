package reads

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/library"
	"xhs-mcp/internal/daemon/names"
	"xhs-mcp/internal/site"
)

// FeedCardPage is one page of a list of notes. A card is a note as a list shows it: its title, cover, author and likes.
type FeedCardPage struct {
	xhs.Page[xhs.FeedCard]
	URL string
	// Profile is set if the list is a profile's tab. It may be nil after the first page.
	Profile     *xhs.Profile
	FromLibrary bool
}

// cardSource describes a list of notes that can be saved in the library.
type cardSource struct {
	// key identifies the list in the library.
	key string
	// ownerID is set if all the notes belong to one user.
	ownerID string
	// The site opens a note only with a token and the name of the page that issued it. tokenSource is that name, such as "pc_search".
	tokenSource string
	// needsProfile is set for a tab of a user's profile. Such a list is saved only if the profile was read too.
	needsProfile bool
	// dependsOnFollows is set if any follow or unfollow may change the list.
	dependsOnFollows bool
	read             func(xhs.PageRequest) (*xhs.Profile, xhs.Page[xhs.FeedCard], error)
}

// savedCursorPrefix starts each cursor that points into a list in the library.
// A cursor into one of the site's lists cannot start with it, because such a cursor has no lower-case letters.
const savedCursorPrefix = "saved-"

// readList returns a page of a list, from the library if pageRequest.MaxAge allows that, and otherwise from the site.
func (r *Reader) readList(ctx context.Context, pageRequest xhs.PageRequest, source cardSource) (FeedCardPage, error) {
	continuesSaved := strings.HasPrefix(pageRequest.Cursor, savedCursorPrefix)
	mayStartSaved := pageRequest.Cursor == "" && pageRequest.MaxAge != 0
	if !continuesSaved && !mayStartSaved {
		return r.readListFromSite(ctx, pageRequest, source)
	}
	saved := r.savedList(ctx, source.key)
	offset := 0
	if continuesSaved {
		var err error
		offset, err = parseSavedCursor(saved, source.key, pageRequest.Cursor)
		if err != nil {
			return FeedCardPage{}, err
		}
		// If we fall back to the site below, its list starts at the top. So exclude the cards that were already returned.
		pageRequest.Cursor = ""
		for _, card := range saved.Cards[:offset] {
			pageRequest.Except = append(pageRequest.Except, card.ID)
		}
	}
	if saved == nil || !r.isCurrent(ctx, *saved, source, pageRequest.MaxAge) {
		return r.readListFromSite(ctx, pageRequest, source)
	}
	page, err := r.savedPage(ctx, *saved, source.key, offset, pageRequest)
	if err != nil {
		return FeedCardPage{}, err
	}
	// If the saved cards run out and the site has more, read from the site rather than return an empty page or a short first page.
	isShort := len(page.Items) == 0 || (offset == 0 && len(page.Items) < pageRequest.Limit)
	onlySiteHasMore := saved.HasMore && page.End == len(saved.Cards)
	if isShort && onlySiteHasMore {
		return r.readListFromSite(ctx, pageRequest, source)
	}
	if slices.ContainsFunc(page.Items, func(card xhs.FeedCard) bool { return card.XsecToken == "" }) {
		xhs.Warn(ctx, messages.New("These notes have no saved token, which can happen after an import. "+
			"To open one, first repeat this call without max_age."))
	}
	r.cacheNames(page.Items)
	return FeedCardPage{Page: page, Profile: saved.Profile, FromLibrary: true}, nil
}

// savedList returns nil if the library lacks the list or cannot be read.
func (r *Reader) savedList(ctx context.Context, key string) (list *xhs.CardList) {
	if library, err := r.Library.Open(); err == nil {
		list, _ = library.List(ctx, key)
	}
	return list
}

// isCurrent reports whether a saved list is recent enough, and no write to the site has changed the list since it was read.
func (r *Reader) isCurrent(ctx context.Context, list xhs.CardList, source cardSource, maxAge time.Duration) bool {
	if age := time.Since(list.SeenAt); age < 0 || age >= maxAge {
		return false
	}
	changed, err := r.store.ListChanged(ctx, list, source.dependsOnFollows)
	return !changed && err == nil
}

// listCursorPrefix returns the prefix of a saved list's cursors. The prefix includes a hash of the list's key and of when it was read,
// so that a cursor is invalid for any other list, or after the list is read again.
func listCursorPrefix(list xhs.CardList, key string) string {
	return fmt.Sprintf("%s%.8s.", savedCursorPrefix, xhs.SHA256(fmt.Sprint(key, list.SeenAt.UnixNano())))
}

// parseSavedCursor returns the offset in a saved list that a cursor points to.
func parseSavedCursor(list *xhs.CardList, key, cursor string) (int, error) {
	if list == nil || !strings.HasPrefix(cursor, listCursorPrefix(*list, key)) {
		return 0, xhs.Invalid(xhs.Problemf("cursor", "it belongs to another list, or to a saved list that has since been replaced")).
			Because(xhs.ReasonCursorExpired).Then("Call again without a cursor, with a limit large enough for all that you need.")
	}
	offset, err := strconv.Atoi(strings.TrimPrefix(cursor, listCursorPrefix(*list, key)))
	if err != nil || offset < 0 || offset > len(list.Cards) {
		return 0, site.ErrNotACursor(cursor)
	}
	return offset, nil
}

// savedPage returns one page of cards, starting at offset, with their tokens.
func (r *Reader) savedPage(
	ctx context.Context,
	list xhs.CardList,
	key string,
	offset int,
	pageRequest xhs.PageRequest,
) (xhs.Page[xhs.FeedCard], error) {
	rest := list.Cards[offset:]
	candidates := rest[:min(len(rest), pageRequest.Limit)]
	for i, card := range candidates {
		ref, err := r.store.SavedToken(ctx, card.ID)
		if err != nil {
			return xhs.Page[xhs.FeedCard]{}, err
		}
		candidates[i].XsecToken = ref.Token
	}
	page := xhs.FirstPage(rest, pageRequest)
	page.End, page.HasMore = offset+len(page.Items), page.HasMore || list.HasMore
	page.Loaded, page.LoadedAt = xhs.Batch[xhs.FeedCard]{Items: list.Cards, HasMore: list.HasMore}, list.SeenAt
	if page.HasMore {
		page.NextCursor = listCursorPrefix(list, key) + strconv.Itoa(page.End)
	}
	if len(page.Items) < len(candidates) {
		page.CutShort = xhs.ErrPageFull()
	}
	return page, nil
}

// readListFromSite returns a page of a list. It saves every card that the site has loaded, including those outside the page.
func (r *Reader) readListFromSite(ctx context.Context, pageRequest xhs.PageRequest, source cardSource) (FeedCardPage, error) {
	recorder := r.Library.NewRecorder()
	profile, page, err := source.read(pageRequest)
	if err != nil {
		return FeedCardPage{}, err
	}
	unsaved := page.Loaded.Items
	if pageRequest.Cursor != "" {
		// Erasing a note deletes its lists, so saving a missing list again could bring that note back. Save only this page's cards.
		if saved := r.savedList(ctx, source.key); saved == nil || !saved.SeenAt.Equal(page.LoadedAt) {
			r.saveCards(ctx, recorder, page.Items, source.tokenSource)
			return FeedCardPage{Page: page, Profile: profile}, nil
		}
		// The cards before this page's first card have been saved already.
		start := page.End
		if len(page.Items) > 0 {
			start = slices.IndexFunc(unsaved, func(card xhs.FeedCard) bool { return card.ID == page.Items[0].ID })
		}
		unsaved = unsaved[start:]
	}
	r.saveCards(ctx, recorder, unsaved, source.tokenSource)
	isComplete := page.Loaded.Withheld == 0 && (profile != nil || !source.needsProfile)
	if isComplete {
		recorder.SaveList(ctx, source.key, source.ownerID, xhs.CardList{
			Profile: profile, Cards: page.Loaded.Items, HasMore: page.Loaded.HasMore, SeenAt: page.LoadedAt.In(xhs.Beijing),
		})
	}
	if profile != nil && pageRequest.Cursor == "" {
		recorder.SaveAuthor(ctx, *profile)
	}
	return FeedCardPage{Page: page, Profile: profile}, nil
}

// saveCards adds the cards to the library, and remembers their titles, authors and tokens.
func (r *Reader) saveCards(ctx context.Context, recorder library.Recorder, cards []xhs.FeedCard, tokenSource string) {
	refs := make([]xhs.Ref, 0, 2*len(cards))
	for _, card := range cards {
		refs = append(refs, xhs.Ref{ID: card.ID, Token: card.XsecToken, Source: tokenSource}, userRef(card.NoteCard.User, tokenSource))
	}
	r.cacheNames(cards)
	r.SaveTokens(ctx, refs...)
	recorder.SaveCards(ctx, cards)
}

func (r *Reader) cacheNames(cards []xhs.FeedCard) {
	for _, card := range cards {
		r.Names.Add(card.ID, names.New(card.NoteCard.DisplayTitle, card.NoteCard.User))
		r.Names.Add(card.NoteCard.User.UserID, names.Name{Text: card.NoteCard.User.Nickname})
	}
}
