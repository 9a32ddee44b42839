package wire

import (
	"encoding/json"
	"net/url"
	"testing"

	"xhs-mcp/internal/base/xhs"
)

// The payloads in the fixtures_*_test.go files are made up, so these tests run in any clone.

func mustParse[T any](t *testing.T, parse func(json.RawMessage) (T, error), payload string) T {
	t.Helper()
	value, err := parse(mustCanonicalize(t, payload))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// expectParseError runs a parser that must fail with the given kind of error.
func expectParseError[T any](t *testing.T, parse func(json.RawMessage) (T, error), payload string, kind xhs.ErrorKind) {
	t.Helper()
	if _, err := parse(mustCanonicalize(t, payload)); !xhs.IsKind(err, kind) {
		t.Errorf("%s: got %v, want an error of kind %s", payload, err, kind)
	}
}

func mustParseState(t *testing.T, payload string) State {
	t.Helper()
	state, err := StateOfJSON([]byte(payload))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func TestSearchCardFields(t *testing.T) {
	got := mustParse(t, ReadFeedCards, `{"has_more": true, "items": [{"id": "n1", "model_type": "note", "xsec_token": "t=", "note_card": {
		"type": "normal", "display_title": "晨跑", "user": {"user_id": "u1", "nick_name": "阿青"}, "interact_info": {"liked_count": "1.2万"},
		"cover": {"url_default": "https://img.test/1"}, "corner_tag_info": [{"type": "publish_time", "text": "3天前"}]}}]}`)
	expectEqual(
		t,
		got,
		xhs.Batch[xhs.FeedCard]{
			HasMore: true,
			Items: []xhs.FeedCard{{ID: "n1", XsecToken: "t=", ModelType: "note", NoteCard: xhs.CardContent{
				Type: "normal", DisplayTitle: "晨跑", User: xhs.User{UserID: "u1", Nickname: "阿青"},
				InteractInfo: xhs.Interactions{LikedCount: "1.2万"}, Cover: xhs.Cover{URLDefault: "https://img.test/1"}, Published: "3天前",
			}}},
		},
	)
}

func TestNoteResponseFields(t *testing.T) {
	got := mustParse(
		t,
		ReadNote,
		`{"items": [{"note_card": {"note_id": "n1", "type": "normal", "title": "晨跑", "desc": "五公里", "time": 1000,
		"ip_location": "云南", "user": {"user_id": "u1"}, "at_user_list": [{"user_id": "u2"}], "tag_list": [{"name": "跑步", "type": "topic"}],
		"image_list": [{"url_default": "https://img.test/1", "width": 3, "height": 4, "live_photo": true,
			"stream": {"h264": [{"master_url": "https://video.test/1"}]}}]}}]}`,
	)
	expectEqual(t, got, xhs.Note{
		NoteID: "n1", Type: "normal", Title: "晨跑", Desc: "五公里", Time: 1000, IPLocation: "云南",
		User: xhs.User{UserID: "u1"}, AtUserList: []xhs.User{{UserID: "u2"}}, TagList: []xhs.Tag{{Name: "跑步", Type: "topic"}},
		ImageList: []xhs.Image{{URLDefault: "https://img.test/1", Width: 3, Height: 4, LivePhoto: true, VideoURL: "https://video.test/1"}},
	})
	expectParseError(t, ReadNote, `{"items": []}`, xhs.NotFound)
	expectParseError(t, ReadNote, `{"items": [{"note_card": {"key": "n1"}}]}`, xhs.SiteChanged)
}

func TestCommentAndReplyFields(t *testing.T) {
	const payload = `{"id": "c2", "content": "同问", "create_time": 2000, "like_count": "3", "user_info": {"user_id": "u2"},
		"target_comment": {"id": "c1", "user_info": {"user_id": "u1"}}}`
	reply := xhs.SingleComment{
		ID: "c2", Content: "同问", CreateTime: 2000, LikeCount: "3", UserInfo: xhs.User{UserID: "u2"},
		TargetComment: &xhs.ReplyTarget{ID: "c1", UserInfo: xhs.User{UserID: "u1"}},
	}
	replies := mustParse(t, ReadReplies, `{"has_more": true, "comments": [`+payload+`]}`)
	expectEqual(t, replies, xhs.Batch[xhs.SingleComment]{Items: []xhs.SingleComment{reply}, HasMore: true})
	expectEqual(t, ReadPostedComment(mustCanonicalize(t, `{"comment": `+payload+`}`)), reply)

	thread := `{"id": "c1", "sub_comment_count": "4", "sub_comment_has_more": true, "sub_comments": [` + payload + `]}`
	want := []xhs.Comment{
		{
			SingleComment:     xhs.SingleComment{ID: "c1"},
			SubCommentCount:   "4",
			SubCommentHasMore: true,
			SubComments:       []xhs.SingleComment{reply},
		},
	}
	expectEqual(t, mustParse(t, ReadComments, `{"comments": [`+thread+`]}`).Items, want)

	state := mustParseState(
		t,
		`{"note": {"noteDetailMap": {"n1": {"comments": {"firstRequestFinish": true, "list": [`+thread+`]}}, "n2": {}}}}`,
	)
	comments, loaded := state.Comments("n1")
	_, otherLoaded := state.Comments("n2")
	expectEqual(t, []any{comments.Items, loaded, otherLoaded}, []any{want, true, false})
}

func TestProfileFields(t *testing.T) {
	const payload = `{"basic_info": {"nickname": "阿青", "red_id": "77", "desc": "跑者", "gender": 1, "images": "https://img.test/a"},
		"interactions": [{"type": "fans", "count": "10+"}, {"type": "follows", "count": "2"}, {"type": "interaction", "count": "5"}],
		"tags": [{"name": "大理"}, {}], "tab_public": {"collection": false}, "extra_info": {"fstatus": "both"}}`
	want := ProfileHeader{HidesCollectedTab: true, Profile: xhs.Profile{
		Nickname: "阿青", RedID: "77", Desc: "跑者", Gender: "female", Avatar: "https://img.test/a",
		Fans: "10+", Follows: "2", Interaction: "5", Tags: []string{"大理"}, Relation: "both",
	}}
	expectEqual(t, mustParse(t, ReadProfileHeader, payload), want)
	page, found, err := mustParseState(t, `{"user": {"userPageData": `+payload+`}}`).UserPage()
	expectEqual(t, []any{page, found, err}, []any{want, true, nil})
	expectParseError(t, ReadProfileHeader, `{"result": {"success": false, "message": "已注销"}}`, xhs.NotFound)
	expectParseError(t, ReadProfileHeader, `{"profile": {}}`, xhs.SiteChanged)
}

func TestOnlyTheActiveProfileTabIsLoaded(t *testing.T) {
	state := mustParseState(t, `{"user": {"activeTab": {"index": 1, "query": "fav"}, "noteQueries": [{"hasMore": true}, {"hasMore": false}],
		"notes": [[{"noteId": "own"}], [{"noteId": "saved"}, {"noteId": "", "type": "video"}]]}}`)
	saved, loaded := state.UserNotes("fav")
	_, ownLoaded := state.UserNotes("note")
	want := xhs.Batch[xhs.FeedCard]{Items: []xhs.FeedCard{{ID: "saved", ModelType: "note"}}, Withheld: 1}
	expectEqual(t, []any{saved, loaded, ownLoaded}, []any{want, true, false})
}

func TestStateFeedBanAndEmptyNote(t *testing.T) {
	state := mustParseState(t, `{"feed": {"feeds": {"__v_isRef": true, "_value": [{"id": "n1", "noteCard": {}}, {"id": "query"}]}},
		"note": {"noteDetailMap": {"full": {"note": {"noteId": "full"}}, "empty": {"note": {}}}},
		"user": {"bannedInfo": {"serverBanned": true, "code": 7, "reason": "禁言"}}}`)
	expectEqual(t, state.HomeFeed(), []xhs.FeedCard{{ID: "n1", ModelType: "note"}})
	expectEqual(
		t,
		[]bool{state.HasEmptyNote("empty"), state.HasEmptyNote("full"), state.HasEmptyNote("absent")},
		[]bool{true, false, false},
	)
	expectEqual(t, []any{xhs.ReasonOf(state.Ban()) == xhs.ReasonBanned, State{}.Ban()}, []any{true, nil})
}

func TestViewerAndLoginPoll(t *testing.T) {
	member := Viewer{Identity: xhs.Identity{UserID: "u1", RedID: "77"}, Known: true, LoggedIn: true}
	for payload, want := range map[string]Viewer{
		`{"user_id": "u1", "red_id": "77"}`: member,
		`{"user_id": "g1", "guest": true}`:  {Known: true},
		`{}`:                                {},
	} {
		expectEqual(t, ReadViewer(mustCanonicalize(t, payload)), want)
		expectEqual(t, mustParseState(t, `{"user": {"loggedIn": true, "userInfo": `+payload+`}}`).Viewer(), want)
	}
	expectEqual(t, ReadQRPoll(mustCanonicalize(t, `{"code_status": 1}`)), QRScanned)
}

func TestPeopleFields(t *testing.T) {
	got := mustParse(t, ReadPeople, `{"has_more": true, "users": [
		{"id": "u1", "name": "阿青", "red_id": "77", "fans": "3万", "note_count": 0, "followed": true, "xsec_token": "t="}]}`)
	expectEqual(t, got, xhs.Batch[xhs.FoundUser]{HasMore: true, Items: []xhs.FoundUser{
		{ID: "u1", Nickname: "阿青", RedID: "77", Fans: "3万", Notes: new(0), Followed: true, Token: "t="},
	}})
	expectParseError(t, ReadPeople, `{"users": [{"key": "u1"}]}`, xhs.SiteChanged)
}

func TestInboxFields(t *testing.T) {
	got := mustParse(
		t,
		ReadNotifications,
		`{"message_list": [{"id": "m1", "type": "comment/comment", "time": 5, "user_info": {"userid": "u2"},
		"comment_info": {"id": "c2", "content": "同问", "target_comment": {"id": "c1", "content": "在哪", "user_info": {"nickname": "阿青"}}},
		"item_info": {"type": "board_info", "attach_item_info": {"id": "n1", "content": "晨跑", "illegal_info": {"illegal_status": "X"}}}}]}`,
	)
	expectEqual(t, got.Items, []xhs.Notification{{
		ID: "m1", Type: "comment/comment", Time: 5000, User: xhs.User{UserID: "u2"}, CommentID: "c2", Content: "同问",
		ReplyTo: &xhs.Quote{ID: "c1", Author: "阿青", Text: "在哪"}, FeedID: "n1", NoteTitle: "晨跑", Removed: true,
	}})
	unread := mustParse(t, ReadUnreadCounts, `{"unread_count": 6, "mentions": 1, "likes": 2, "connections": 3}`)
	expectEqual(t, unread, xhs.UnreadCounts{Total: 6, Mentions: 1, Likes: 2, Connections: 3})
	expectParseError(t, ReadUnreadCounts, `{"count": 6}`, xhs.SiteChanged)
}

func TestSuggestionsInBothForms(t *testing.T) {
	expectEqual(t, mustParse(t, ReadSuggestions, `{"sug_items": [{"text": "晨跑装备"}, {}]}`), []string{"晨跑装备"})
	expectEqual(t, mustParse(t, ReadSuggestions, `{"queries": [{"search_word": "露营"}]}`), []string{"露营"})
	expectParseError(t, ReadSuggestions, `{"sug_items": [{"word": "露营"}]}`, xhs.SiteChanged)
	expectParseError(t, ReadSuggestions, `{"suggestions": [{"text": "露营"}]}`, xhs.SiteChanged)
	expectEqual(t, len(mustParse(t, ReadSuggestions, `{"search_cpl_id": "1"}`)), 0)
	expectEqual(t, len(mustParse(t, ReadSuggestions, `{"sug_items": [], "other": [1]}`)), 0)
}

func TestMainSiteRequests(t *testing.T) {
	expectEqual(
		t,
		ReadListRequest([]byte(`{"keyword": "茶", "page": 2, "category": "food"}`)),
		ListRequest{Keyword: "茶", Page: 2, Category: "food"},
	)
	expectEqual(t, PeopleKeyword([]byte(`{"search_user_request": {"keyword": "阿青"}}`)), "阿青")
	expectEqual(t, FollowTargetID([]byte(`{"target_user_id": "u1"}`)), "u1")
	write, ok := ReadWriteTarget([]byte(`{"note_id": "n1", "content": "好", "target_comment_id": "c1"}`))
	expectEqual(t, []any{write, ok}, []any{WriteTarget{NoteID: "n1", Content: "好", TargetCommentID: "c1"}, true})
	for body, want := range map[string]ReactionTarget{
		`{"note_oid": "n1"}`:                    {NoteID: "n1"},
		`{"note_ids": "n1"}`:                    {NoteID: "n1"},
		`{"note_id": "n1", "comment_id": "c1"}`: {NoteID: "n1", CommentID: "c1"},
		`not JSON`:                              {},
	} {
		got, ok := ReadNoteAndCommentID([]byte(body))
		expectEqual(t, []any{got, ok}, []any{want, want.NoteID != ""})
	}
}

func TestLandingPagesAndReturnPaths(t *testing.T) {
	for address, want := range map[string]xhs.ErrorKind{
		"/website-login/captcha": xhs.VerificationRequired, "/login/": xhs.LoginRequired,
		"/website-login/error?error_code=300013": xhs.RateLimited, "/404": xhs.NotFound, "/404/sec_x": xhs.NotFound,
	} {
		page, _ := url.Parse(address)
		if err := FailureOfURL(page); !xhs.IsKind(err, want) {
			t.Errorf("%s: got %v, want an error of kind %s", address, err, want)
		}
	}
	for to, want := range map[string]string{"https://site.test/explore/n1/?a=b": "/explore/n1", "https://site.test/": ""} {
		expectEqual(t, ReturnPath(&url.URL{RawQuery: url.Values{"redirectPath": {to}}.Encode()}), want)
	}
}
