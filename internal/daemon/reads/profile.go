package reads

import (
	"context"
	"strings"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/names"
	"xhs-mcp/internal/site/wire"
	"xhs-mcp/internal/site/www"
)

// UserPage is a user's profile and a page of one of its tabs.
type UserPage struct {
	FeedCardPage
	Tab string
}

// ListsOwnersNotes reports whether the tab lists the profile owner's posts, rather than the notes that they liked or collected.
func (p UserPage) ListsOwnersNotes() bool { return p.Tab == www.NotesTab }

// UserPage reads a user's profile. The target may also be a Xiaohongshu number. An empty target means the logged-in user.
func (r *Reader) UserPage(ctx context.Context, target Target, tabName string, pageRequest xhs.PageRequest) (UserPage, error) {
	tab, err := r.mainSite.ProfileTabNamed(tabName)
	if err != nil {
		return UserPage{}, err
	}
	if number, isNumber := ParseUserNumber(target.Text); isNumber {
		return r.readUserPageByNumber(ctx, number, tab, pageRequest)
	}
	var user xhs.Ref
	lastUserID, _ := r.session.LastUser()
	switch {
	case strings.TrimSpace(target.Text) != "":
		user, err = r.ResolveUser(ctx, target)
	case pageRequest.MaxAge > 0 && lastUserID != "":
		user.ID = lastUserID // Unlike session.User, this needs no login, so the library can answer after the login has expired.
	default:
		user.ID, err = r.session.User(ctx)
	}
	if err != nil {
		return UserPage{}, err
	}
	return r.readUserPage(ctx, user, tab, pageRequest)
}

// readUserPageByNumber looks the number up in the library first, and searches the site only if necessary.
func (r *Reader) readUserPageByNumber(
	ctx context.Context,
	number string,
	tab www.ProfileTab,
	pageRequest xhs.PageRequest,
) (UserPage, error) {
	read := func(id string) (UserPage, error) {
		user, err := r.store.SavedToken(ctx, id)
		if err != nil {
			return UserPage{}, err
		}
		return r.readUserPage(ctx, user, tab, pageRequest)
	}
	if id := r.Library.AuthorByNumber(ctx, number); id != "" {
		page, err := read(id)
		// Users can change their number, and a saved token can expire. A search fixes both.
		renumbered := page.Profile != nil && !strings.EqualFold(page.Profile.RedID, number)
		needsToken := xhs.ReasonOf(err) == xhs.ReasonNoToken || xhs.ReasonOf(err) == xhs.ReasonUnopenable
		if !renumbered && !needsToken {
			return page, err
		}
	}
	person, err := r.UserByNumber(ctx, number)
	if err != nil {
		return UserPage{}, err
	}
	return read(person.ID)
}

func (r *Reader) readUserPage(ctx context.Context, user xhs.Ref, tab www.ProfileTab, pageRequest xhs.PageRequest) (UserPage, error) {
	source := cardSource{
		key: "profile " + user.ID + " " + tab.Name, needsProfile: true,
		// We do not know which xsec_source the site uses for the liked tab. People report that fromFeed works for any note.
		tokenSource: map[string]string{www.NotesTab: fromProfile, www.CollectedTab: fromCollection, www.LikedTab: fromFeed}[tab.Name],
		read: func(pageRequest xhs.PageRequest) (*xhs.Profile, xhs.Page[xhs.FeedCard], error) {
			return r.mainSite.Profile(ctx, user, tab, pageRequest)
		},
	}
	if tab.Name == www.NotesTab {
		source.ownerID = user.ID
	}
	found, err := r.readList(ctx, pageRequest, source)
	if xhs.ReasonOf(err) == xhs.ReasonUnopenable && user.Token == "" {
		return UserPage{}, errNoToken("user", user.ID)
	}
	if err != nil {
		return UserPage{}, wire.AsProfileError(err)
	}
	if pageRequest.Cursor == "" {
		r.Names.Add(user.ID, names.Name{Text: found.Profile.Nickname})
		if !found.FromLibrary {
			r.SaveTokens(ctx, user)
		}
	}
	found.URL = r.mainSite.ProfileURL(user)
	return UserPage{FeedCardPage: found, Tab: tab.Name}, nil
}
