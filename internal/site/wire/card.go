package wire

import (
	"cmp"
	"encoding/json"
	"slices"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// user is a user in any of the site's payloads. JSON matching ignores case, so Nickname also reads "nickName".
type user struct {
	UserID    string
	Nickname  string
	XsecToken string
}

func (u user) toUser() xhs.User {
	return xhs.User{UserID: u.UserID, Nickname: u.Nickname, Token: u.XsecToken}
}

type cardFields struct {
	NoteID        string
	XsecToken     string
	Type          string
	DisplayTitle  string
	User          user
	InteractInfo  xhs.Interactions
	Cover         image
	CornerTagInfo []struct{ Type, Text string }
}

// readCard reads an item of a feed, a search or a profile.
// It reports false for a suggested query, a live stream, or a note without an id.
func readCard(raw json.RawMessage) (xhs.FeedCard, bool) {
	item, _ := decode[struct {
		ID        string
		ModelType string
		XsecToken string
		NoteCard  *cardFields
	}](raw)
	if item.NoteCard == nil {
		// In the later batches of a profile's notes, the card's fields are on the item itself.
		flat, _ := decode[cardFields](raw)
		if flat.NoteID == "" {
			return xhs.FeedCard{}, false
		}
		item.NoteCard = &flat
	}
	fields := item.NoteCard
	card := xhs.FeedCard{
		ID:        cmp.Or(item.ID, fields.NoteID),
		XsecToken: cmp.Or(item.XsecToken, fields.XsecToken),
		ModelType: cmp.Or(item.ModelType, "note"),
		NoteCard: xhs.CardContent{
			Type: fields.Type, DisplayTitle: fields.DisplayTitle, User: fields.User.toUser(),
			InteractInfo: fields.InteractInfo, Cover: xhs.Cover{URLDefault: fields.Cover.address()},
		},
		Raw: raw,
	}
	for _, tag := range fields.CornerTagInfo {
		if tag.Type == "publish_time" {
			card.NoteCard.Published = tag.Text
		}
	}
	return card, card.ID != "" && card.ModelType == "note"
}

// countWithheld counts the notes that are listed without their ids, as the site does for a guest.
func countWithheld(list []json.RawMessage) (n int) {
	for _, raw := range list {
		item, _ := decode[struct {
			cardFields
			ID       string
			NoteCard *cardFields
		}](raw)
		card := cmp.Or(item.NoteCard, &item.cardFields)
		isNote := card.Type == "normal" || card.Type == "video"
		if isNote && item.ID == "" && card.NoteID == "" {
			n++
		}
	}
	return n
}

// ReadFeedCards reads one batch of notes from the home feed, a search or a profile.
// No single member is required, since an empty search lacks "items", and the home feed lacks "hasMore".
func ReadFeedCards(data json.RawMessage) (xhs.Batch[xhs.FeedCard], error) {
	page, _ := decode[struct {
		Items       []json.RawMessage
		Notes       []json.RawMessage
		HasMore     *bool
		CursorScore *string
	}](data)
	list := slices.Concat(page.Items, page.Notes) // A response has one or the other.
	if page.Items == nil && page.Notes == nil && page.HasMore == nil && page.CursorScore == nil {
		return xhs.Batch[xhs.FeedCard]{}, errEmptyOrUnreadable(data, messages.New("the site's list of notes"))
	}
	batch := xhs.Batch[xhs.FeedCard]{Items: decodeEach(list, readCard), HasMore: len(list) > 0, Withheld: countWithheld(list)}
	if page.HasMore != nil {
		batch.HasMore = *page.HasMore && len(list) > 0
	}
	return batch, nil
}

// errEmptyOrUnreadable returns the error for a response that lacks the expected members.
// Either the response is empty, or the site has changed. contentName names the expected content in the message.
func errEmptyOrUnreadable(data json.RawMessage, contentName messages.Text) error {
	if fields, _ := decode[map[string]json.RawMessage](data); len(fields) == 0 {
		return errEmptyResponse()
	}
	return errUnreadable(contentName)
}

// ListRequest holds the parameters that say which list and page a request is for.
type ListRequest struct {
	Keyword  string
	Page     int
	Category string
}

func ReadListRequest(body []byte) ListRequest {
	request, _ := decode[ListRequest](body)
	return request
}
