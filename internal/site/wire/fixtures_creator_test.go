package wire

import (
	"net/url"
	"testing"
	"time"

	"xhs-mcp/internal/base/xhs"
)

func TestCreatorIdentityAndTotals(t *testing.T) {
	data := mustCanonicalize(
		t,
		`{"user_id": "u1", "red_id": "77", "user_name": "阿青", "fans_count": 1, "follow_count": 2, "faved_count": 3}`,
	)
	expectEqual(t, ReadCreatorUser(data), xhs.Identity{UserID: "u1", RedID: "77", Nickname: "阿青"})
	expectEqual(t, ReadTotals(data), xhs.Totals{Followers: new(1), Following: new(2), LikesAndCollects: new(3)})
}

func TestOwnNoteFields(t *testing.T) {
	page := mustParse(t, ReadOwnNotes, `{"page": -1, "tags": [{"id": "special.note_time_desc", "notes_count": 1}], "notes": [{"id": "n1",
		"xsec_token": "t=", "display_title": "晨跑", "time": "2026-03-01 08:30", "tab_status": 4, "schedule_post_time": 9000,
		"permission_code": 1, "view_count": 5, "images_list": [{"url": "https://img.test/1"}]}]}`)
	expectEqual(t, []any{page.Total, page.HasMore}, []any{new(1), false})
	expectEqual(t, page.Items, []xhs.OwnNote{{
		Ref: xhs.Ref{ID: "n1", Token: "t=", Source: "pc_creatormng"}, Title: "晨跑", Images: []string{"https://img.test/1"}, Views: new(5),
		Time: time.Date(2026, 3, 1, 0, 30, 0, 0, time.UTC), Review: xhs.Scheduled, ScheduledAt: time.Unix(9, 0),
		Visibility: "private", VisibilityText: "仅自己可见",
	}})
}

func TestOwnNoteWithFutureTimeIsNotPublished(t *testing.T) {
	for scheduledAt, want := range map[string]xhs.ReviewStatus{"9000": xhs.Published, "9000000000000": xhs.Scheduled} {
		page := mustParse(t, ReadOwnNotes, `{"notes": [{"id": "n1", "tab_status": 1, "schedule_post_time": `+scheduledAt+`}]}`)
		expectEqual(t, page.Items[0].Review, want)
	}
}

func TestCreatorWriteRequests(t *testing.T) {
	creation, ok := ReadCreation([]byte(`{"image_info": {"images": [{}, {}]}, "common": {"title": "晨跑", "hash_tag": [{"name": "跑步"}],
		"privacy_info": {"type": 4}, "post_loc": {"poi_id": "p1"}, "goods_info": {},
		"business_binds": "{\"userDeclarationBind\": {\"origin\": 2}, \"optionRelationList\": [{\"type\": \"ORIGINAL_STATEMENT\"}]}"}}`))
	want := Creation{Title: "晨跑", Topics: []string{"跑步"}, Privacy: 4, Declaration: 2, ImageCount: 2, Original: true, PlaceID: "p1"}
	expectEqual(t, []any{creation, ok}, []any{want, true})
	expectEqual(t, CreatedID(mustCanonicalize(t, `{"id": "n1"}`)), "n1")
	for parameters, want := range map[string]int{
		`{"noteId": "n1", "privacy": 0}`: 0, `{"noteId": "n1", "privacy": "1"}`: 1, `{"noteId": "n1"}`: -1,
	} {
		id, code := ReadPrivacy([]byte(parameters))
		expectEqual(t, []any{id, code}, []any{"n1", want})
	}
}

func TestTopicAndPlaceSearches(t *testing.T) {
	expectEqual(t, TopicKeyword([]byte(`{"keyword": "#跑步 "}`)), "跑步")
	expectEqual(t, ReadTopicNames(mustCanonicalize(t, `{"topic_info_dtos": [{"name": "跑步"}, {"name": "跑步鞋"}]}`)), []string{"跑步", "跑步鞋"})
	places := ReadPlaces(
		mustCanonicalize(t, `{"poi_list": [{"poi_id": "p1", "name": "湖边", "city_name": "大理", "address": "环海路"}, {"name": "无"}]}`),
	)
	expectEqual(t, places, []FoundPlace{{Place: xhs.Place{ID: "p1", Name: "湖边", Address: "大理环海路"}, City: "大理", Street: "环海路"}})
	request := []byte(`{"search": {"words": " 湖边 "}}`)
	expectEqual(t, []bool{HasParameterValue(request, "湖边"), HasParameterValue(request, "湖")}, []bool{true, false})
}

func TestInspirationFields(t *testing.T) {
	got := mustParse(t, ReadTopicIdeas, `[{"label_name": "运动", "select_topics": [{"title": "夜跑", "view_num": 8}, {"view_num": 9}]}]`)
	expectEqual(t, got, []xhs.TopicIdea{{Title: "夜跑", Category: "运动", Views: new(8)}})
	expectEqual(t, mustParse(t, ReadTopicIdeas, `[]`), nil)
	expectParseError(t, ReadTopicIdeas, `{"topics": []}`, xhs.SiteChanged)
}

func TestEditedNoteFields(t *testing.T) {
	loaded, err := ReadLoadedNote(
		[]byte(
			`{"note": {"type": "normal", "title": "晨跑", "desc": "五公里", "images_list": [{"fileid": "dir/f1", "url": "https://img.test/1"}],
			"privacy_info": {"type": 0}, "hash_tag": [{"name": "跑步"}]}}`,
		),
		[]byte(`{"binds": "{\"noteCollectionBind\": {\"id\": \"k1\"}}"}`),
	)
	expectEqual(t, []any{loaded, err}, []any{EditableNote{
		Type: "normal", Title: "晨跑", Desc: "五公里", Images: []xhs.StoredImage{{ID: "f1", URL: "https://img.test/1"}},
		Topics: []string{"跑步"}, Settings: map[Setting]string{Visibility: "", Collection: "k1"},
	}, nil})
	if _, err := ReadLoadedNote([]byte(`{"type": "normal", "title": "晨跑"}`), nil); !xhs.IsKind(err, xhs.SiteChanged) {
		t.Errorf("an image note without images gave %v", err)
	}

	update, ok := ReadUpdate([]byte(`{"common": {"note_id": "n1", "type": "video", "title": "夜跑",
		"ats": [{"user_id": "u2"}, {"user_id": "u1"}]},
		"video_info": {"file_id": "dir/v1", "cover": {"file_id": "c1"}}}`))
	expectEqual(t, []any{update, ok}, []any{
		EditableNote{
			ID:       "n1",
			Type:     "video",
			Title:    "夜跑",
			HasVideo: true,
			Settings: map[Setting]string{Mentions: "u1 u2", VideoFile: "v1", VideoCover: "c1"},
		},
		true,
	})
}

func TestTopicMarksInADescription(t *testing.T) {
	const desc = "五公里\n#跑步[话题]# #大理[话题]#"
	text, topics := SplitDesc(desc)
	expectEqual(t, []any{text, topics}, []any{"五公里", []string{"跑步", "大理"}})
	text, count := WithoutTopics(desc)
	expectEqual(t, []any{text, count}, []any{"五公里\n ", 2})
}

func TestAnalysisFields(t *testing.T) {
	got := mustParse(
		t,
		ReadAnalysis,
		`{"note_info": {"id": "n1", "desc": "五公里", "type": "VIDEO", "post_time": 9000, "tags": ["跑步", {"name": "大理"}]},
		"view_count": 40, "impl_count": -1, "finish5s_rate": 30, "avg_view_image": 0}`,
	)
	expectEqual(t, got, xhs.NoteAnalysis{
		ID: "n1", Title: "五公里", Type: "video", PostedAt: time.Unix(9, 0), Topics: []string{"跑步", "大理"},
		Figures: xhs.Figures{Views: new(40)}, Finish5sRate: new(30.0),
	})
	expectParseError(t, ReadAnalysis, `{"note_info": {}}`, xhs.NotFound)
}

func TestTrafficSourcesAndFollowers(t *testing.T) {
	note := mustCanonicalize(t, `{"source": [{"title": "搜索", "value": 33, "value_with_double": 33.3}]}`)
	expectEqual(t, ReadNoteSources(note), []xhs.Share{{Name: "搜索", Percent: 33.3}})
	account := mustCanonicalize(t, `{"seven": [], "thirty": [{"title": "搜索", "value": 0.25}, {"title": "首页", "value": 0.75}]}`)
	expectEqual(t, ReadAccountSources(account, 30), []xhs.Share{{Name: "搜索", Percent: 25}, {Name: "首页", Percent: 75}})
	expectEqual(t, ReadAccountSources(account, 7), nil)
	expectEqual(t, ReadFollowerCount(mustCanonicalize(t, `{"seven": {"fans_count": 12}}`)), new(12))
	expectEqual(
		t,
		[]string{NoDataReason(mustCanonicalize(t, `{"no_data": true, "no_data_tip_msg": "观看太少"}`)), NoDataReason(note)},
		[]string{"观看太少", ""},
	)
}

func TestAnalyticsAccessTipsAndWindow(t *testing.T) {
	for status, want := range map[string]struct{ granted, known bool }{
		"0": {known: true}, "1": {known: true}, "2": {granted: true, known: true}, "3": {}, "null": {},
	} {
		granted, known := ReadDataAccess(mustCanonicalize(t, `{"status": `+status+`}`))
		expectEqual(t, []bool{granted, known}, []bool{want.granted, want.known})
	}
	for body, want := range map[string]string{
		`{"success": true, "msg": "成功"}`: "", `{"success": false, "msg": "未开通"}`: "未开通",
		`{"success": true, "msg": "成功", "data": {"tip_msg": "明日可看"}}`: "明日可看",
	} {
		expectEqual(t, MessageForUser([]byte(body)), want)
	}
	window := NotePostingSpan(url.Values{"post_begin_time": {"1000"}, "post_end_time": {"172800000"}})
	expectEqual(t, window, &xhs.DateRange{From: time.Unix(1, 0), To: time.Unix(172800, 0), Days: 2})
	expectEqual(t, NotePostingSpan(url.Values{"post_begin_time": {"1000"}}), nil)
}

func TestCollectionsHasMore(t *testing.T) {
	const page = `{"collectionInfoList": [{"id": "1", "name": "露营"}], "cursor": "", "hasMore": true}`
	for _, data := range []string{page, `{"result": ` + page + `}`} {
		expectEqual(t, ReadCollections([]byte(data)), CollectionsPage{Items: []NoteCollection{{"1", "露营"}}, HasMore: true})
	}
}
