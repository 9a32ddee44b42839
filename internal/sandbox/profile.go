package sandbox

import "slices"

const (
	postedTab = iota
	collectedTab
	likedTab

	profilePageSize   = 30
	collectsPerAuthor = 35
)

type Author struct {
	Account
	Token string // a valid xsec_token for the profile
}

func (a Author) URL() string {
	return "https://" + mainland.WWW + "/user/profile/" + a.UserID + "?xsec_token=" + a.Token + "&xsec_source=pc_note"
}

// Authors returns the ten authors. The first hides the collected tab, so a link to that tab silently shows the posted notes.
// The others have collected 35 notes each.
func (*Site) Authors() []Author {
	all := make([]Author, authorCount)
	for i := range all {
		a := authorAt(i)
		all[i] = Author{Account: a, Token: newToken(pageTokenPrefix, a.UserID)}
	}
	return all
}

func canSeeTab(owner Account, tab int, viewer Account) bool {
	hidesCollected := owner == authorAt(0)
	return tab == postedTab || owner == viewer || (tab == collectedTab && !hidesCollected)
}

func (s *Site) tabNotes(owner Account, tab int, viewer Account) []*Note {
	var notes []*Note
	switch {
	case tab == postedTab:
		notes = s.notesBy(owner)
	case tab == likedTab:
		notes = mapSlice(s.state.Liked[owner.UserID], s.note)
	case owner == s.Account(), owner == s.OtherAccount():
		notes = mapSlice(s.state.Collected[owner.UserID], s.note)
	default: // Everyone else has collected a fixed stretch of the feed.
		start := hashMod(feedSize-collectsPerAuthor, owner.UserID)
		notes, _ = pageAt(s.catalogue.feed, start, collectsPerAuthor)
	}
	return filter(notes, func(n *Note) bool {
		return n != nil && n.Status == Published && n.isListed() && n.isVisibleTo(viewer)
	})
}

type profileCard struct {
	noteView
	ForGuest, ShowsPin bool
}

func (s *Site) profileCards(c *call, owner Account, tab int, cursor string) listPage[profileCard] {
	notes, next, more := pageAfter(s.tabNotes(owner, tab, c.user), cursor, profilePageSize, noteID)
	cards := mapSlice(s.viewNotes(notes, c.user), func(view noteView) profileCard {
		view.Token = newToken(pageTokenPrefix, view.ID)
		return profileCard{noteView: view, ForGuest: c.isGuest(), ShowsPin: tab == postedTab}
	})
	return listPage[profileCard]{Items: cards, Cursor: next, HasMore: more}
}

func (s *Site) profileList(tab int) apiHandler {
	return func(c *call) response {
		owner, found := personByID(c.param("user_id"))
		if !found || !canSeeTab(owner, tab, c.user) {
			return refuse(-1, "该用户已设置内容不可见")
		}
		return succeed(render("profile notes", s.profileCards(c, owner, tab, c.param("cursor"))))
	}
}

var tabNamesInURL = []string{postedTab: "note", collectedTab: "fav", likedTab: "liked"}

// profileState is a profile as one viewer sees it, for [initialState]. It holds only the posted notes, whichever tab is open.
type profileState struct {
	Owner                                          Account
	ForGuest, ForOwner, Followed, CollectionPublic bool
	Tab                                            int
	Posted                                         listPage[profileCard]
}

func (s *Site) profilePage(c *call) page {
	owner, found := personByID(c.PathValue("user"))
	token := c.param("xsec_token")
	needsValidToken := token != "" || (s.faults.ProfileNeedsToken && owner != c.user)
	switch {
	case !found:
		return s.notFoundPage(c)
	case needsValidToken && !isTokenFor(token, owner.UserID):
		return badTokenRedirect()
	}

	profile := &profileState{
		Owner: owner, ForGuest: c.isGuest(), ForOwner: owner == c.user, Followed: s.follows(c.user, owner),
		CollectionPublic: canSeeTab(owner, collectedTab, Account{}), Posted: s.profileCards(c, owner, postedTab, ""),
	}
	if asked := slices.Index(tabNamesInURL, c.param("tab")); asked >= 0 && canSeeTab(owner, asked, c.user) {
		profile.Tab = asked
	}
	p := s.mainPage(c, "profile", owner.Nickname+" - 小红书")
	p.State.Profile = profile
	return p.page()
}
