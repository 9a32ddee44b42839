package wire

import (
	"cmp"
	"encoding/json"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

func People(data json.RawMessage) (xhs.Batch[xhs.Person], error) {
	what := messages.New("the site's list of users")
	page, _ := decode[struct {
		Users   []json.RawMessage
		HasMore *bool
	}](data)
	if page.Users == nil && page.HasMore == nil {
		return xhs.Batch[xhs.Person]{}, emptyOrChanged(data, what)
	}
	hasMore := page.HasMore != nil && *page.HasMore && len(page.Users) > 0
	return batchOf(what, page.Users, hasMore, func(raw json.RawMessage) (xhs.Person, bool) {
		u, _ := decode[struct {
			ID, Name, RedID, XsecToken string
			Fans                       xhs.Count
			NoteCount                  *int
			Followed                   bool
		}](raw)
		return xhs.Person{
			ID: u.ID, Nickname: u.Name, RedID: u.RedID, Fans: u.Fans, Notes: u.NoteCount, Followed: u.Followed, Token: u.XsecToken,
		}, u.ID != ""
	})
}

// PeopleKeyword reads the keyword of a search for users, which may be nested in its request.
func PeopleKeyword(body []byte) string {
	data, _ := canonical(body)
	request, _ := decode[struct {
		Keyword           string
		SearchUserRequest struct{ Keyword string }
	}](data)
	return cmp.Or(request.Keyword, request.SearchUserRequest.Keyword)
}

func Followee(body []byte) string {
	data, _ := canonical(body)
	request, _ := decode[struct{ TargetUserID string }](data)
	return request.TargetUserID
}
