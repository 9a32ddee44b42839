package wire

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"xhs-mcp/internal/base/xhs"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// The payloads in this file are made up.

func pageWithDesc(descLiteral string) []byte {
	return fmt.Appendf(nil, `<p>window.__INITIAL_STATE__={"note":1}</p><script>window.__INITIAL_STATE__={"a":undefined,"b":-1,`+
		`"AiNoteDetailStore":{"noteDetailMap":new Map([])},"note":{"noteDetailMap":{"n1":{"note":{"noteId":"n1","desc":%s}}}}}</script>`, descLiteral)
}

func TestStateKeepsAnyText(t *testing.T) {
	pieces := rapid.OneOf(
		rapid.String(),
		rapid.SampledFrom([]string{"undefined", ":undefined,", "new Map([])", "</script>", `\`, `"`, "\x01", "\u2028"}),
	)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		literal, _ := json.Marshal(text)
		state, err := StateOfDocument(pageWithDesc(string(literal)))
		if note, _ := state.NoteByID("n1"); err != nil || note.Desc != text {
			t.Fatalf("read %q (%v), want %q", note.Desc, err, text)
		}
	})
}

func TestStateSurvivesDamage(t *testing.T) {
	page := pageWithDesc(`"text"`)
	rapid.Check(t, func(t *rapid.T) {
		cut := rapid.IntRange(0, len(page)).Draw(t, "cut")
		damaged := string(page[:cut]) + rapid.String().Draw(t, "noise") + string(page[rapid.IntRange(cut, len(page)).Draw(t, "resume"):])
		if _, err := StateOfDocument([]byte(damaged)); err != nil && !xhs.IsKind(err, xhs.SiteChanged) {
			t.Fatalf("a damaged page gave %v", err)
		}
	})
}

func TestStateParsesJavaScriptStringLiterals(t *testing.T) {
	for literal, want := range map[string]string{"\"a\tb\x02\"": "a\tb\x02", `'it\'s "so"'`: `it's "so"`, `"\x41\/\u002F"`: "A//"} {
		state, _ := StateOfDocument(pageWithDesc(literal))
		note, _ := state.NoteByID("n1")
		expectEqual(t, note.Desc, want)
	}
}

func TestCardsSkipItemsThatAreNotNotes(t *testing.T) {
	data, _ := UnwrapResponse(200, []byte(`{"success":true,"code":1000,"data":{"has_more":false,"items":[
		{"id":"q#1","model_type":"hot_query"},{"id":"l","model_type":"live_v2","note_card":{}},{"id":"","note_card":{}},7,
		{"id":"n","model_type":"note","note_card":{"display_title":5,"interact_info":{"liked_count":12,"comment_count":"1.2万"}}}]}}`))
	batch, err := ReadFeedCards(data)
	expectEqual(t, err, nil)
	expectEqual(
		t,
		batch.Items,
		[]xhs.FeedCard{
			{ID: "n", ModelType: "note", NoteCard: xhs.CardContent{
				InteractInfo: xhs.Interactions{LikedCount: "12", CommentCount: "1.2万"},
			}},
		},
	)
}

func TestEmptyChangedAndStaleListsDiffer(t *testing.T) {
	for data, want := range map[string]xhs.ErrorKind{`{"hasMore":false}`: "", `{}`: xhs.LoginRequired, `{"rows":[]}`: xhs.SiteChanged} {
		var kind xhs.ErrorKind
		if _, err := ReadFeedCards(json.RawMessage(data)); err != nil {
			kind = xhs.AsError(err).Kind
		}
		expectEqual(t, kind, want)
	}
}

func TestItemsThatCannotBeReadAreNotAnEmptyList(t *testing.T) {
	_, comments := ReadComments(json.RawMessage(`{"hasMore":false,"comments":[{"key":"c"}]}`))
	_, inbox := ReadNotifications(json.RawMessage(`{"hasMore":false,"messageList":[{"key":"m"}]}`))
	_, own := ReadOwnNotes(json.RawMessage(`{"page":-1,"notes":[{"key":"n"}]}`))
	for _, err := range []error{comments, inbox, own} {
		expectEqual(t, xhs.IsKind(err, xhs.SiteChanged), true)
	}
}

func TestNotificationIDsStayAsWritten(t *testing.T) {
	for literal, want := range map[string]string{`7562924887246715579`: "7562924887246715579", `"68f4e814"`: "68f4e814"} {
		n, _ := readNotification([]byte(`{"id":` + literal + `}`))
		expectEqual(t, n.ID, want)
	}
}

func TestVideoUsesLargestStreamOfAnyCodec(t *testing.T) {
	note, _ := readNote(
		[]byte(
			`{"noteId":"n","type":"video","video":{"mediaV2":"{\"video\":{\"subtitles\":{\"en\":[{\"url\":\"en\"}],\"source\":[{\"url\":\"zh\"}]}}}",
		"media":{"stream":{"h264":[],"EF4":[{"masterUrl":"small","width":2,"height":2}],"EF9":[{"backupUrls":["large"],"width":4,"height":4}]}}}}`,
		),
	)
	expectEqual(t, []string{note.Video.URL, note.Video.SubtitleURL}, []string{"large", "zh"})
}

func TestRefusals(t *testing.T) {
	for _, test := range []struct {
		status int
		body   string
		want   xhs.ErrorKind
	}{
		{461, ``, xhs.VerificationRequired},
		{200, `{"success":false,"code":-101}`, xhs.LoginRequired},
		{200, `{"success":false,"code":300012}`, xhs.Refused},
		{200, `{"success":false,"code":-510000}`, xhs.NotFound},
		{200, `{"success":false,"code":-510001}`, xhs.NotFound},
		{406, `{"success":false,"code":-1}`, xhs.Refused},
		{502, `<html>`, xhs.Unavailable},
		{200, `<html>`, xhs.SiteChanged},
	} {
		expectEqual(t, xhs.AsError(Refusal(test.status, []byte(test.body))).Kind, test.want)
	}
}

func TestFailureOfURLIgnoresQueryOfNormalPage(t *testing.T) {
	address, _ := url.Parse("https://www.xiaohongshu.com/search_result?keyword=/website-login/captcha&error_code=300013")
	expectEqual(t, FailureOfURL(address), nil)
}
