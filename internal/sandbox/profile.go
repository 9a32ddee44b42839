package sandbox

import (
	"slices"
	"strconv"
)

const (
	postedTab = iota
	collectedTab
	likedTab

	profileLists    = 5 // the state has two more lists than the page has tabs
	profilePageSize = 30
)

type Author struct {
	Account
	Token string // a valid xsec_token for the profile
	// PrivateCollection makes the collected tab unavailable: a link to it silently shows 笔记. Otherwise the tab holds 35 notes.
	// The liked tab is shown only on the user's own profile.
	PrivateCollection bool
}

func (a Author) URL() string {
	return "https://" + mainland.WWW + "/user/profile/" + a.UserID + "?xsec_token=" + a.Token + "&xsec_source=pc_note"
}

// Authors returns the ten authors. Only the first has a private collection.
func (*Site) Authors() []Author {
	all := make([]Author, authors)
	for i := range all {
		a := person(firstAuthor + i)
		all[i] = Author{a, newToken("AB", a.UserID), !tabOpen(a, collectedTab, Account{})}
	}
	return all
}

func tabOpen(owner Account, tab int, viewer Account) bool {
	return tab == postedTab || owner == viewer || tab == collectedTab && owner != person(firstAuthor)
}

func (s *Site) tabNotes(owner Account, tab int, viewer Account) []*Note {
	var notes []*Note
	switch {
	case tab == postedTab:
		notes = s.notesBy(owner)
	case tab == likedTab:
		notes = convert(s.state.Liked[owner.UserID], s.note)
	case owner == s.Account(), owner == s.OtherAccount():
		notes = convert(s.state.Collected[owner.UserID], s.note)
	default:
		notes, _ = window(s.catalogue.feed, pick(feedSize-35, owner.UserID), 35)
	}
	return filter(notes, func(n *Note) bool {
		return n != nil && n.Status == Published && n.listed() && n.visibleTo(viewer)
	})
}

type profileCard struct {
	noteCard
	NoteID string `json:"note_id"`
	Token  string `json:"xsec_token"`
}

func (s *Site) profileCards(c *call, owner Account, tab int, cursor string) (cards []profileCard, next string, more bool) {
	notes, next, more := pageAfter(s.tabNotes(owner, tab, c.user), cursor, profilePageSize, noteID)
	return convert(notes, func(n *Note) profileCard {
		card := profileCard{s.cardOf(n, c.user), n.ID, newToken("AB", n.ID)}
		if tab == postedTab {
			card.Interact.Sticky = new(n.Pinned)
		}
		if c.guest() {
			card.NoteID = ""
		}
		return card
	}), next, more
}

func (s *Site) profileList(tab int) apiHandler {
	return func(c *call) reply {
		owner, found := personByID(c.param("user_id"))
		if !found || !tabOpen(owner, tab, c.user) {
			return refuse(-1, "该用户已设置内容不可见")
		}
		cards, cursor, more := s.profileCards(c, owner, tab, c.param("cursor"))
		return succeed(struct {
			Notes   []profileCard `json:"notes"`
			Cursor  string        `json:"cursor"`
			HasMore bool          `json:"has_more"`
		}{cards, cursor, more})
	}
}

type profileCount struct {
	Type  string `json:"type"`
	Name  string `json:"name"`
	Count string `json:"count"`
}

type profileTag struct {
	Type string `json:"tagType"`
	Name string `json:"name"`
}

type profileData struct {
	Basic struct {
		Nickname   string `json:"nickname"`
		RedID      string `json:"red_id"`
		Desc       string `json:"desc"`
		Gender     int    `json:"gender"`
		IPLocation string `json:"ip_location"`
		Images     string `json:"images"`
		ImageB     string `json:"imageb"`
	} `json:"basic_info"`
	Counts    []profileCount `json:"interactions"`
	Tags      []profileTag   `json:"tags"`
	TabPublic struct {
		Collection bool `json:"collection"`
	} `json:"tab_public"`
	Extra struct {
		Relation  string `json:"fstatus,omitempty"`
		BlockType string `json:"blockType"`
	} `json:"extra_info"`
	Result struct {
		Success bool `json:"success"`
		Code    int  `json:"code"`
	} `json:"result"`
}

func (s *Site) profileOf(owner, viewer Account) profileData {
	var p profileData
	who, basic := identityOf(owner), &p.Basic
	basic.Nickname, basic.RedID, basic.Desc, basic.Gender = who.Nickname, who.RedID, who.Desc, who.Gender
	basic.IPLocation, basic.Images, basic.ImageB = region, who.Images, who.ImageB
	p.Tags = []profileTag{{"location", region}}
	p.TabPublic.Collection = tabOpen(owner, collectedTab, Account{})
	p.Extra.BlockType, p.Result.Success = "DEFAULT", true

	follows, fans, praise := strconv.Itoa(10+pick(90, owner.UserID)), "1280", "3.9万"
	if owner != viewer {
		p.Extra.Relation = map[bool]string{true: "follows", false: "none"}[s.follows(viewer, owner)]
	}
	if viewer == (Account{}) {
		follows, fans, praise = "10+", "1千+", "1万+"
	}
	p.Counts = []profileCount{{"follows", "关注", follows}, {"fans", "粉丝", fans}, {"interaction", "获赞与收藏", praise}}
	return p
}

type profileTab struct {
	Key   int    `json:"key"`
	Index int    `json:"index"`
	Query string `json:"query"`
	Label string `json:"label"`
	Lock  bool   `json:"lock"`
}

var profileTabs = []profileTab{
	{Key: postedTab, Index: postedTab, Query: "note", Label: "笔记"},
	{Key: collectedTab, Index: collectedTab, Query: "fav", Label: "收藏"},
	{Key: likedTab, Index: likedTab, Query: "liked", Label: "点赞"},
}

type profileItem struct {
	ID    string      `json:"id"`
	Token string      `json:"xsec_token"`
	Index int         `json:"index"`
	Card  profileCard `json:"note_card"`
}

type listQuery struct {
	Num     int    `json:"num"`
	Cursor  string `json:"cursor"`
	UserID  string `json:"user_id"`
	Page    int    `json:"page"`
	HasMore bool   `json:"has_more"`
}

// profileState is the user store's part of a profile page. Only the first tab holds notes, whichever tab is open.
type profileState struct {
	Page    profileData
	Tab     profileTab
	Notes   [profileLists][]profileItem
	Queries [profileLists]listQuery
}

func (s *Site) profilePage(c *call) page {
	owner, found := personByID(c.PathValue("user"))
	token := c.param("xsec_token")
	needsToken := token != "" || s.faults.ProfileNeedsToken && owner != c.user
	switch {
	case !found:
		return s.notFoundPage(c)
	case needsToken && !tokenOpens(token, owner.UserID):
		return redirect("/404/sec_" + randomHex(8))
	}

	profile := &profileState{Page: s.profileOf(owner, c.user), Tab: profileTabs[postedTab]}
	asked := slices.IndexFunc(profileTabs, func(tab profileTab) bool { return tab.Query == c.param("tab") })
	if tabOpen(owner, asked, c.user) && asked >= 0 {
		profile.Tab = profileTabs[asked]
	}
	for i := range profileLists {
		profile.Notes[i] = []profileItem{}
		profile.Queries[i] = listQuery{Num: profilePageSize, UserID: owner.UserID, Page: 1, HasMore: true}
	}
	cards, cursor, more := s.profileCards(c, owner, postedTab, "")
	profile.Queries[postedTab].Cursor, profile.Queries[postedTab].HasMore = cursor, more
	for i, card := range cards {
		profile.Notes[postedTab] = append(profile.Notes[postedTab], profileItem{card.NoteID, card.Token, i, card})
	}

	p := s.mainPage(c, "profile", owner.Nickname+" - 小红书")
	p.State.Profile = profile
	return p.page()
}
