package wire

import (
	"cmp"
	"encoding/json"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

func ReadPeople(data json.RawMessage) (xhs.Batch[xhs.FoundUser], error) {
	batch, err := pagedList(messages.New("the site's list of users"), data, "users", func(raw json.RawMessage) (xhs.FoundUser, bool) {
		u, _ := decode[struct {
			ID, Name, RedID, XsecToken string
			Fans                       xhs.DisplayedCount
			NoteCount                  *int
			Followed                   bool
		}](raw)
		return xhs.FoundUser{
			ID: u.ID, Nickname: u.Name, RedID: u.RedID, Fans: u.Fans, Notes: u.NoteCount, Followed: u.Followed, Token: u.XsecToken,
		}, u.ID != ""
	})
	batch.HasMore = batch.HasMore && len(batch.Items) > 0
	return batch, err
}

// PeopleKeyword returns the keyword in a request to search for users.
func PeopleKeyword(body []byte) string {
	request := decodeRequest[struct {
		Keyword           string
		SearchUserRequest struct{ Keyword string }
	}](body)
	return cmp.Or(request.Keyword, request.SearchUserRequest.Keyword)
}

// FollowTargetID returns the id of the user that a follow request is for.
func FollowTargetID(body []byte) string {
	return decodeRequest[struct{ TargetUserID string }](body).TargetUserID
}
