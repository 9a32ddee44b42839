package wire

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"xhs-mcp/internal/base/xhs"
)

// readSample reads a real payload. The samples come from third parties and are stored outside the repository,
// so the test is skipped if they are missing.
func readSample(t *testing.T, name string) []byte {
	t.Helper()
	const dir = "../../../../shared/site/samples"
	if _, err := os.Stat(dir); err != nil {
		t.Skip("the samples are not here")
	}
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func parseSampleResponse[T any](t *testing.T, name string, read func(json.RawMessage) (T, error)) T {
	t.Helper()
	data, err := UnwrapResponse(http.StatusOK, readSample(t, name))
	if err != nil {
		t.Fatal(err)
	}
	value, err := read(data)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func parseSampleState(t *testing.T, name string) State {
	t.Helper()
	state, err := StateOfDocument([]byte("<body><script>window.__SSR__=true</script><script>" + string(readSample(t, name)) + "</script>"))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func expectEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreTypes(json.RawMessage{}), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestSampleSearches(t *testing.T) {
	v2 := parseSampleResponse(t, "www/xhr-search-notes-v2.json", ReadFeedCards)
	expectEqual(t, []any{len(v2.Items), v2.HasMore}, []any{2, true})
	expectEqual(t, v2.Items[1], xhs.FeedCard{
		ID: "6aeb03d100000000d3852377", XsecToken: "ABjKWE55S5S_q1qDgWDtuMm826eNJNiH-FpvRlh-4Dqzi=", ModelType: "note",
		NoteCard: xhs.CardContent{
			Type:         "video",
			DisplayTitle: "今天天ev气很好我！们去公园散步看花喝茶读",
			Published:    "1天前",
			User: xhs.User{
				UserID:   "682ee3cc00000000a76d5fc5",
				Nickname: "示例用户12",
				Token:    "AB6YpuSb1__OqXGu8-ppOuYFJ7tHqghLspB9eHR9Cm0EV=",
			},
			InteractInfo: xhs.Interactions{
				Liked:          new(false),
				LikedCount:     "108397",
				Collected:      new(false),
				CollectedCount: "158354",
				CommentCount:   "19790",
				SharedCount:    "17999",
			},
			Cover: xhs.Cover{
				URLDefault: "http://sns-webpic-qc.xhscdn.com/202611111605/6fa1ca5d6b00199dbdb1985c34f968ea/1040g008tbht8ijttr1jm4345rbpcvoqinmtesr6!nc_n_webp_mw_1",
			},
		},
	})
	v1 := parseSampleResponse(t, "www/xhr-search-notes-v1.json", ReadFeedCards).Items[0]
	expectEqual(
		t,
		[]any{v1.ID, v1.NoteCard.Type, v1.NoteCard.InteractInfo.CollectedCount},
		[]any{"6825bbe1000000001cd4009a", "normal", xhs.DisplayedCount("2777")},
	)
}

func TestSampleHomeFeed(t *testing.T) {
	feed := parseSampleResponse(t, "www/xhr-homefeed.json", ReadFeedCards)
	card := feed.Items[0]
	expectEqual(t, []any{feed.HasMore, card.ID, card.NoteCard.User.Nickname}, []any{true, "68d5315000000000ebd02c9b", "示例用户16"})
	expectEqual(t, card.NoteCard.InteractInfo, xhs.Interactions{Liked: new(false), LikedCount: "4124"})
	if raw := string(card.Raw); !strings.Contains(raw, `"trackId":"sjf7fqamhsy2b5cpncyqv"`) {
		t.Errorf("the whole object is not in camelCase: %s", raw)
	}
}

func TestSampleIdentities(t *testing.T) {
	me := parseSampleResponse(t, "www/xhr-user-me.json", func(data json.RawMessage) (Viewer, error) { return ReadViewer(data), nil })
	expectEqual(
		t,
		me,
		Viewer{
			Identity: xhs.Identity{UserID: "5bc8287316ecd2ebcc484c21", RedID: "630166560", Nickname: "示例用户13"},
			Known:    true,
			LoggedIn: true,
		},
	)
	expectEqual(
		t,
		parseSampleState(t, "www/state-note-logged-in.txt").Viewer(),
		Viewer{
			Identity: xhs.Identity{UserID: "62165593000000005c7a2e78", RedID: "2813133342", Nickname: "示例用户2"},
			Known:    true,
			LoggedIn: true,
		},
	)
	expectEqual(t, parseSampleState(t, "www/state-profile-guest.txt").Viewer(), Viewer{Known: true})
}

func TestSampleImageNote(t *testing.T) {
	state := parseSampleState(t, "www/state-note-logged-in.txt")
	note, found := state.NoteByID("685e9b3d00000000b7913401")
	_, commentsLoaded := state.Comments(note.NoteID)
	expectEqual(
		t,
		[]any{
			found,
			commentsLoaded,
			state.Ban(),
			note.Title,
			note.Time,
			note.IPLocation,
			note.InteractInfo.ShareCount,
			len(note.TagList),
			note.Video == nil,
		},
		[]any{true, false, nil, "◾️🟥 「公园散步」看花喝茶读", int64(1751030589000), "江苏", xhs.DisplayedCount("69"), 10, true},
	)
	expectEqual(t, note.ImageList[0], xhs.Image{
		URLDefault: "http://sns-webpic-qc.xhscdn.com/202507162131/d9d0017b4d49c714d06a9b387f4055e3/1040g008h8i4qk2rlhl9fdqv0tm09v34vcrd7uei!nd_dft_wlteh_jpg_3",
		Width:      1920,
		Height:     2560,
	})
	expectEqual(t, strings.Contains(note.Desc, "气很好我\n\t\n🟥们97-55"), true)
}

func TestSampleLivePhoto(t *testing.T) {
	note, _ := parseSampleState(t, "www/state-note-livephoto-guest.txt").NoteByID("6a1d906d0000000091f603dc")
	expectEqual(t, []any{note.ImageList[0].LivePhoto, note.ImageList[0].VideoURL}, []any{
		true,
		"http://sns-video-alos.xhscdn.com/stream/1/10/19/39ce29bbcf65c6dc63ca287dae9d6b0772_19.mp4?sign=6769745cc5a1328db17343d59d886504&t=6a24b010",
	})
}

func TestSampleVideoNote(t *testing.T) {
	note := parseSampleResponse(t, "www/xhr-feed-video-note.json", ReadNote)
	expectEqual(t, []any{note.Title, note.Desc, note.Video.URL, note.Video.Width, note.Video.Capa.Duration, len(note.Video.BackupURLs)},
		[]any{"", "", "http://sns-video-ak.xhscdn.com/stream/1/110/259/3c03cef750672737f6881d4559a81f1704_259.mp4", 1280, 24, 2})
	expectEqual(t, strings.Contains(string(note.Raw), `"videoId":136829723155084400`), true)
}

func TestSampleHydratedState(t *testing.T) {
	state, err := StateOfJSON(readSample(t, "www/state-note-hydrated.json"))
	const id = "686bae4200000000f3a898f4"
	_, found := state.NoteByID(id)
	comments, loaded := state.Comments(id)
	first := comments.Items[0]
	expectEqual(
		t,
		[]any{
			err,
			found,
			loaded,
			state.Viewer().Nickname,
			len(comments.Items),
			first.SubCommentCount,
			first.SubCommentHasMore,
			first.Pictures[0].Width,
		},
		[]any{nil, true, true, "示例用户2", 3, xhs.DisplayedCount("3"), true, 2160},
	)
}

func TestSampleComments(t *testing.T) {
	page := parseSampleResponse(t, "www/xhr-comment-page.json", ReadComments)
	author := xhs.User{UserID: "5bc8287316ecd2ebcc484c21", Nickname: "示例用户13", Token: "AB7hZ4PwrISXlhj10YmVrROBixyn2fkslYjoBaHiBGPgh="}
	expectEqual(t, page, xhs.Batch[xhs.Comment]{Items: []xhs.Comment{{
		SingleComment: xhs.SingleComment{
			ID: "68f599c100000000ce7a23f5", Content: "字用于测试", CreateTime: 1760926146000, UserInfo: author,
			IPLocation: "江苏", LikeCount: "0", ShowTags: []string{"is_author"},
		},
		SubCommentCount: "1",
		SubComments: []xhs.SingleComment{{
			ID: "68f599d500000000a65ce756", Content: "天天", CreateTime: 1760926166000, UserInfo: author, IPLocation: "江苏", LikeCount: "0",
			ShowTags: []string{"is_author"}, TargetComment: &xhs.ReplyTarget{ID: "68f599c100000000ce7a23f5", UserInfo: author},
		}},
	}}})
}
