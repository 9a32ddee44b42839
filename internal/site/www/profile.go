package www

import (
	"context"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

// ProfileTab is a section of a profile page.
type ProfileTab struct {
	Name string
	// urlName is the tab's name in the URL and in the page state.
	urlName string
	control site.Control
	request site.Endpoint
}

const (
	NotesTab     = "notes"
	CollectedTab = "collected"
	LikedTab     = "liked"
)

// ProfileTabNamed returns the tab with this name or label. Empty text selects the tab of posted notes.
func (d *Driver) ProfileTabNamed(text string) (ProfileTab, error) {
	t := &d.table.Profile
	return chooseOrError("tab", text, []ProfileTab{
		{Name: NotesTab, urlName: "note", control: t.NotesTab, request: t.Notes},
		{Name: CollectedTab, urlName: "fav", control: t.CollectedTab, request: t.Collected},
		{Name: LikedTab, urlName: "liked", control: t.LikedTab, request: t.Liked},
	}, func(tab ProfileTab) []string { return []string{tab.Name, tab.urlName, tab.control.Contains} })
}

// Profile reads a user's profile header and one of the profile's tabs.
// With a cursor, the header comes from the cache, and is nil if another profile has been opened since.
func (d *Driver) Profile(
	ctx context.Context, user xhs.Ref, tab ProfileTab, pageRequest xhs.PageRequest,
) (header *xhs.Profile, page xhs.Page[xhs.FeedCard], err error) {
	if cached := d.cache().lastProfile.Load(); cached != nil && cached.UserID == user.ID {
		header = cached
	}
	address := d.ProfileURL(user)
	if tab.Name != NotesTab {
		address = d.ProfileURL(user, "tab", tab.urlName, "subTab", "note")
	}
	query := "profile " + user.ID + " " + tab.Name
	page, err = d.readCards(ctx, tabForProfile, query, pageRequest, func(p *site.Page) (*site.List[xhs.FeedCard], error) {
		state, err := d.loadLoggedIn(ctx, p, address)
		if err != nil {
			return nil, err
		}
		owner, err := d.readProfileHeader(ctx, p, state)
		if err != nil {
			return nil, err
		}
		owner.UserID = user.ID
		header = &owner.Profile
		d.cache().lastProfile.Store(header)

		mayBePrivate := tab.Name != NotesTab && state.Viewer().UserID != user.ID
		if mayBePrivate && tab.Name == CollectedTab && owner.HidesCollectedTab {
			return nil, wire.ErrPrivateTab(tab.Name)
		}
		// Match only this tab's requests, since the site replaces a private tab with the first tab.
		step := messages.New("reading the %s tab", messages.Identifier(tab.Name))
		list := site.NewList(p, p.DocumentStart(), d.cardSource(step, tab.request.Matches))
		batch, isRendered := state.UserNotes(tab.urlName)
		mayBeWithheld := mayBePrivate && len(batch.Items) == 0
		if isRendered && !mayBeWithheld {
			list.Add(batch)
			return list, nil
		}
		return list, d.openProfileTab(ctx, p, tab, mayBePrivate, list)
	})
	return header, page, err
}

// readProfileHeader returns the header that the server rendered, or else waits for the page to fetch it.
func (d *Driver) readProfileHeader(ctx context.Context, p *site.Page, state wire.State) (wire.ProfileHeader, error) {
	step := messages.New("opening the profile")
	page, found, err := state.UserPage()
	if found || err != nil {
		return page, err
	}
	t := &d.table.Profile
	isOwnProfile := state.Viewer().UserID != "" && p.URL().Path == "/user/profile/"+state.Viewer().UserID
	err = p.Wait(ctx, step, func() (bool, error) {
		isProfileRequest := func(x browser.Exchange) bool { return t.Other.Matches(x) || (isOwnProfile && t.Own.Matches(x)) }
		if response, ok := p.LastFinished(isProfileRequest); ok {
			page, err = site.ParseResponse(ctx, p, step, response, wire.ReadProfileHeader)
			return true, err
		}
		state, err = liveState(ctx, p, stateFields{"user": {"userPageData"}})
		if err == nil {
			page, found, err = state.UserPage()
		}
		return found, err
	})
	return page, err
}

func (d *Driver) openProfileTab(ctx context.Context, p *site.Page, tab ProfileTab, mayBePrivate bool, list *site.List[xhs.FeedCard]) error {
	t := &d.table.Profile
	requested, err := requestsOnLoad(ctx, p, list)
	if !requested && err == nil {
		var hasTab bool
		hasTab, err = p.IsVisible(ctx, tab.control)
		if hasTab {
			requested, err = d.clickProfileTab(ctx, p, tab, mayBePrivate, list)
		}
	}
	if err != nil {
		return err
	}
	if requested {
		err = list.Receive(ctx, p)
		if mayBePrivate && xhs.IsKind(err, xhs.Refused) && t.Private.Match(err.Error()) {
			return wire.ErrPrivateTab(tab.Name)
		}
		return err
	}

	notice, err := p.Find(ctx, t.Empty)
	switch {
	case err != nil:
		return err
	case mayBePrivate && (t.Private.Match(browser.JoinText(notice)) || tab.Name == LikedTab):
		return wire.ErrPrivateTab(tab.Name)
	case len(notice) > 0:
		list.Add(xhs.Batch[xhs.FeedCard]{})
		return nil
	}
	return p.Unexpected(ctx, list.Step, "the page did not load the tab")
}

// clickProfileTab clicks the tab, and reports whether the page then requested the list.
// A private tab makes no request, so a tab that may be private is clicked only once.
func (d *Driver) clickProfileTab(
	ctx context.Context, p *site.Page, tab ProfileTab, mayBePrivate bool, list *site.List[xhs.FeedCard],
) (bool, error) {
	if !mayBePrivate {
		return p.ClickToLoad(ctx, list.Step, tab.control, list.BatchRequested(p))
	}
	if err := p.Charge(ctx); err != nil {
		return false, err
	}
	if err := p.ClickWhenReady(ctx, list.Step, tab.control); err != nil {
		return false, err
	}
	return p.AwaitOptionalUpdate(ctx, list.BatchRequested(p))
}
