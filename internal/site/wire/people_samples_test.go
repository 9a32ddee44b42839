package wire

import (
	"encoding/json"
	"testing"

	"xhs-mcp/internal/base/xhs"
)

func TestSampleProfiles(t *testing.T) {
	expectEqual(t, parseSampleResponse(t, "www/xhr-user-otherinfo.json", ReadProfileHeader), ProfileHeader{Profile: xhs.Profile{
		RedID: "630166560", Nickname: "示例用户13", Gender: "male", IPLocation: "江苏", Follows: "2", Fans: "1", Interaction: "2",
		Avatar: "https://sns-avatar-qc.xhscdn.com/avatar/5b02b5073b480ecbb14fdd3b.jpg?imageView2/2/w/360/format/webp",
	}})

	state := parseSampleState(t, "www/state-profile-guest.txt")
	page, found, err := state.UserPage()
	expectEqual(t, []any{found, err, page.RedID, page.Follows, page.Fans, len(page.Tags), page.Relation, page.HidesCollectedTab},
		[]any{true, nil, "5589974816", xhs.DisplayedCount("10+"), xhs.DisplayedCount("1千+"), 4, "none", true})
	// A guest's cards have no ids.
	notes, loaded := state.UserNotes("note")
	_, collectionLoaded := state.UserNotes("fav")
	expectEqual(t, []any{loaded, len(notes.Items), notes.HasMore, collectionLoaded}, []any{true, 0, true, false})

	_, found, err = parseSampleState(t, "www/state-note-logged-in.txt").UserPage()
	expectEqual(t, []any{found, err}, []any{false, nil})
}

func TestSampleProfileTabs(t *testing.T) {
	posted := parseSampleResponse(t, "www/xhr-user-posted.json", ReadFeedCards)
	card := posted.Items[0]
	expectEqual(t, []any{posted.HasMore, card.ID, card.XsecToken, card.NoteCard.DisplayTitle, card.NoteCard.User.Nickname},
		[]any{false, "68f4e9bf000000003178506d", "ABTPgUNuY2FrXmybGjBzUlEU6t27FALme7xuifITTkAlo=", "", "示例用户13"})
	collected := parseSampleResponse(t, "www/xhr-collect-page.json", ReadFeedCards)
	expectEqual(
		t,
		[]any{collected.HasMore, collected.Items[0].ID, collected.Items[0].NoteCard.InteractInfo.LikedCount},
		[]any{false, "68f4e017000000004d8c2e75", xhs.DisplayedCount("450")},
	)
}

func TestSampleNotifications(t *testing.T) {
	friend := xhs.User{UserID: "5a1df1ccde1537575a49fb19", Nickname: "示例用户14", Token: "ABEL9REsncYRAKtLm2qJhNMGqVefMdmtaqeyWh7a9PL2i="}
	for name, want := range map[string]xhs.Notification{
		"mentions": {
			ID: "7562924887246715579", Type: "mention/comment", Title: "在评论中@了你", Time: 1760880662000, User: friend,
			FeedID: "68ec9bc70000000092340c2c", XsecToken: "LBuzrzfEexc70MrQyEn5YOHAltPXjHvR-VDspkWj965vW=", NoteTitle: "字用于测试今天天气很好？",
			CommentID: "68f4e8140000000069420a41", Content: "@字用于dvw5939",
		},
		"likes": {
			ID: "7562927461232736719", Type: "faved/item", Title: "收藏了你的笔记", Time: 1760881258000, User: friend,
			FeedID: "68f4e9bf000000003178506d", XsecToken: "LBomY8EVV47C9uTQH97TO5jl_vE36scxiwiu8c8Hp2zji=",
		},
		"connections": {ID: "7562924738652616557", Type: "follow/you", Title: "开始关注你了", Time: 1760880629000, User: friend},
	} {
		expectEqual(
			t,
			parseSampleResponse(t, "www/xhr-you-"+name+".json", ReadNotifications),
			xhs.Batch[xhs.Notification]{Items: []xhs.Notification{want}},
		)
	}
}

func TestSamplePostedComment(t *testing.T) {
	id := parseSampleResponse(
		t,
		"www/xhr-comment-post.json",
		func(data json.RawMessage) (string, error) { return ReadPostedComment(data).ID, nil },
	)
	expectEqual(t, id, "68f5b4b9000000005603de62")
}

func TestSampleReplies(t *testing.T) {
	page := parseSampleResponse(t, "www/xhr-comment-sub-page.json", ReadReplies)
	reply := page.Items[0]
	expectEqual(
		t,
		[]any{page.HasMore, reply.ID, reply.Content, reply.TargetComment.ID},
		[]any{false, "68f599d500000000a65ce756", "天天", "68f599c100000000ce7a23f5"},
	)
}
