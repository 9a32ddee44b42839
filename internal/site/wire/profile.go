package wire

import (
	"cmp"
	"encoding/json"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

type userPageJSON struct {
	BasicInfo struct {
		Nickname, RedID, Desc, IPLocation, Images string
		Gender                                    *int
	}
	Interactions []struct {
		Type  string
		Count xhs.DisplayedCount
	}
	Tags      []struct{ Name string }
	TabPublic struct{ Collection *bool }
	ExtraInfo struct{ Fstatus string }
	Result    struct {
		Success *bool
		Message string
	}
}

// ProfileHeader is the header of a profile page. It does not include the user's id.
type ProfileHeader struct {
	xhs.Profile
	// HidesCollectedTab is set if the site says that others may not see the tab of notes that the user has collected.
	HidesCollectedTab bool
}

func (u userPageJSON) toUserPage() (page ProfileHeader, found bool, err error) {
	if success := u.Result.Success; success != nil && !*success {
		return page, false, ErrGone(u.Result.Message)
	}
	info := u.BasicInfo
	page.Profile = xhs.Profile{
		RedID: info.RedID, Nickname: info.Nickname, Desc: info.Desc, IPLocation: info.IPLocation,
		Avatar: info.Images, Relation: u.ExtraInfo.Fstatus,
	}
	if info.Gender != nil {
		page.Gender = map[int]string{0: "male", 1: "female"}[*info.Gender]
	}
	counts := map[string]xhs.DisplayedCount{}
	for _, item := range u.Interactions {
		counts[item.Type] = item.Count
	}
	page.Follows, page.Fans, page.Interaction = counts["follows"], counts["fans"], counts["interaction"]
	for _, tag := range u.Tags {
		if tag.Name != "" {
			page.Tags = append(page.Tags, tag.Name)
		}
	}
	page.HidesCollectedTab = u.TabPublic.Collection != nil && !*u.TabPublic.Collection
	return page, cmp.Or(info.Nickname, info.RedID) != "", nil
}

func (s State) UserPage() (page ProfileHeader, found bool, err error) {
	return s.User.UserPageData.toUserPage()
}

// ReadProfileHeader reads the response that a page gets when it loads a profile by XHR.
func ReadProfileHeader(data json.RawMessage) (ProfileHeader, error) {
	response, _ := decode[userPageJSON](data)
	page, found, err := response.toUserPage()
	if !found && err == nil {
		err = errEmptyOrUnreadable(data, messages.New("the profile"))
	}
	return page, err
}

// UserNotes returns the first notes of a profile's tab, if that tab is active and loaded.
// tabName is the tab's name in the URL, such as "note" or "fav".
func (s State) UserNotes(tabName string) (batch xhs.Batch[xhs.FeedCard], loaded bool) {
	tab := s.User.ActiveTab
	nameMatches := cmp.Or(tab.Query, "note") == tabName
	indexFits := tab.Index != 0 || tabName == "note" // The first tab is always "note".
	if !nameMatches || !indexFits || tab.Index < 0 || tab.Index >= len(s.User.Notes) {
		return batch, false
	}
	listed := s.User.Notes[tab.Index]
	hasMore := tab.Index >= len(s.User.NoteQueries) || s.User.NoteQueries[tab.Index].HasMore
	batch = xhs.Batch[xhs.FeedCard]{Items: decodeEach(listed, readCard), HasMore: hasMore, Withheld: countWithheld(listed)}
	return batch, len(listed) > 0 || !hasMore
}

// AsProfileError rewords an error about a note as an error about a profile.
func AsProfileError(err error) error {
	switch xhs.ReasonOf(err) {
	case xhs.ReasonUnopenable:
		e := xhs.AsError(err)
		e.Message = messages.New("the site will not open this profile")
		return e.Then("The token may be wrong or stale. Read one of this user's notes to get a fresh token, then call again with only " +
			"the user id.")
	case xhs.ReasonGone:
		return xhs.AsError(err).Then("Check the profile in the phone app; the id may be wrong, or the account closed.")
	}
	return err
}

// ErrPrivateTab returns the error for a profile tab that its owner has hidden.
func ErrPrivateTab(name string) *xhs.Error {
	return xhs.Errorf(xhs.NotFound, "this user's %s tab is private", name).Because(xhs.ReasonPrivateTab).
		Then("Call again without the tab argument to get their profile and the notes that they published.")
}
