package wire

import (
	"net/http"
	"net/url"
	"strconv"
	"testing"
	"time"

	"xhs-mcp/internal/base/xhs"
)

func TestOwnNoteSamples(t *testing.T) {
	first := parseSampleResponse(t, "creator/posted-list-page0.json", ReadOwnNotes)
	expectEqual(t, []any{len(first.Items), *first.Total, first.HasMore}, []any{11, 21, true})
	expectEqual(t, first.Items[0], xhs.OwnNote{
		Ref:    xhs.Ref{ID: "6a3c94cd000000004c123b16", Token: "YBel31iEl2hpChYgCfrL1spNxnyVmihA-2O76UMFxFkM-=", Source: "pc_creatormng"},
		Title:  "一人食｜番茄鸡蛋面",
		Type:   "normal",
		Time:   time.Date(2026, 6, 25, 2, 39, 0, 0, time.UTC),
		Pinned: true,
		Review: xhs.Published,
		Images: []string{
			"http://sns-na-i2.xhscdn.com/1040gv6seh4kvj94ceuv097efr8edt6s20b70kh9?imageView2/2/w/1080/format/jpg&origin=0",
		},
		Visibility:     "public",
		VisibilityText: "公开",
		Views:          new(9),
		Likes:          new(6),
		Comments:       new(0),
		Collects:       new(5),
		Shares:         new(1),
	})

	second := parseSampleResponse(t, "creator/posted-list-page1.json", ReadOwnNotes)
	private := second.Items[0]
	expectEqual(
		t,
		[]any{len(second.Items), second.Total == nil, private.Visibility, private.Review, len(private.Images)},
		[]any{10, true, "private", xhs.Published, 5},
	)
}

func TestCreateSamples(t *testing.T) {
	data, err := UnwrapResponse(http.StatusOK, readSample(t, "creator/note-create-ok.json"))
	expectEqual(t, []any{CreatedID(data), err}, []any{"68c4eeab00000000c5a0a6e3", nil})

	refused := xhs.AsError(Refusal(http.StatusOK, readSample(t, "creator/note-create-refused-9999.json")))
	expectEqual(
		t,
		[]any{refused.Kind, refused.Context.SiteCode, refused.Message.String()},
		[]any{xhs.Refused, -9999, "the site refused: “抱歉，技术升级中，暂时无法发布笔记”"},
	)
	expectEqual(t, xhs.AsError(Refusal(http.StatusOK, readSample(t, "creator/not-logged-in-100.json"))).Kind, xhs.LoginRequired)
}

func TestParametersComeFromBodyOrQuery(t *testing.T) {
	for _, test := range []struct{ query, body, want string }{
		{"", `{"note_id":"a"}`, "a"},
		{"note_id=a&source=web", "", "a"},
		{"noteId=a", "null", "a"},
		{"", "note_id=a", "a"},
		{"note_id=a", `{"noteId":"a"}`, "a"},
		{"note_id=a", `{"note_id":"b"}`, "b,a"},
		{"note_id=a&note_id=b", "", "a,b"},
		{"note_id=1", `{"note_id":0}`, "0,1"},
		{"", "[1]", ""},
	} {
		query, _ := url.ParseQuery(test.query)
		if sent, _ := ReadWriteTarget(MergeParameters(query, []byte(test.body))); sent.NoteID != test.want {
			t.Errorf("?%s with body %s names note %q, want %q", test.query, test.body, sent.NoteID, test.want)
		}
	}
}

func TestInvalidPostTimeDoesNotHideOtherOptions(t *testing.T) {
	for _, timing := range []string{`{"postTime":""}`, `{"postTime":null}`, `{}`, `""`} {
		binds := strconv.Quote(`{"notePostTiming":` + timing + `,"userDeclarationBind":{"origin":2}}`)
		sent, _ := ReadCreation([]byte(`{"common":{"business_binds":` + binds + `}}`))
		if sent.Declaration != 2 || !sent.PostTime.IsZero() {
			t.Errorf("with timing %s the request reads as %+v", timing, sent)
		}
	}
}

func TestOnlyARejectedNoteHasAReason(t *testing.T) {
	for entry, want := range map[string]string{
		`"tab_status":3,"reject_reason":"含导流信息"`:                         "含导流信息",
		`"tabStatus":3,"auditInfo":{"code":7,"reason":"图片违规"}`:           "图片违规",
		`"tab_status":3,"reason":7,"display_title":"{\"reason\":\"题\"}"`: "",
		`"tab_status":1,"reject_reason":"旧的"`:                            "",
	} {
		data, err := canonicalJSON([]byte(`{"id":"a",` + entry + `}`))
		if note, _ := readOwnNote(data); err != nil || note.RejectReason != want {
			t.Errorf("%s gave %q, %v; want %q", entry, note.RejectReason, err, want)
		}
	}
}
