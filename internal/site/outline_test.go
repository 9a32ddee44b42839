package site

import (
	"net/url"
	"strings"
	"testing"

	"xhs-mcp/internal/base/browser"
)

func TestShareableOutlineContainsNoUserText(t *testing.T) {
	address, _ := url.Parse("https://www.xiaohongshu.com/explore/65f1c0de000000001203abcd?xsec_token=AB3xQ")
	attribute := func(name, value string) []browser.Attribute { return []browser.Attribute{{Name: name, Value: value}} }
	got := pageSnapshot{
		address: address,
		elements: []browser.OutlineElement{
			{Tag: "div", Attributes: attribute("class", "author  by-alice"), Text: "Alice"},
			{Tag: "input", Depth: 1, Attributes: attribute("placeholder", "回复 Alice"), Typed: "246810"},
			{Tag: "p", Depth: 1, Attributes: attribute("id", "comment-65f1c0de000000001203abcd"), Text: "视频", Typed: "视频"},
			{Tag: "button", Text: "退出登录", Invisible: true},
		},
		exchanges: []browser.Exchange{
			{
				Method:      "POST",
				URL:         address,
				RequestBody: []byte(`{"content":"hello"}`),
				Done:        true,
				Status:      200,
				Body:        []byte(`{"code":-1,"msg":"Alice"}`),
			},
			{Method: "GET", URL: address, Done: true, Failure: "no route to Alice"},
		},
	}.shareable()
	const want = `# Page

www.xiaohongshu.com/explore/*?xsec_token

<div class="author *">…
 <input placeholder="…">…
 <p id="comment-*">…
<button>退出登录 (not visible)

# Requests, oldest first

POST www.xiaohongshu.com/explore/*?xsec_token: HTTP 200 code=-1
  > content: string
  < code: number
  < msg: string

GET www.xiaohongshu.com/explore/*?xsec_token: failed (…)
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAttributeValuesAreMasked(t *testing.T) {
	mask := pageSnapshot{address: &url.URL{RawQuery: "draft=false"}, elements: []browser.OutlineElement{{Typed: "my quokka"}}}.mask()
	for _, c := range []struct{ name, value, want string }{
		{"accept", ".jpg, .mp4,image/*", ".jpg,.mp4,image/*"},
		{"accept", "image/quokka,我的.png", "image/*,*"},
		{"submit-disabled", "false", "false"},
		{"multiple", "quokka", "*"},
		{"lass", "declaration-wrapper", "declaration-wrapper"},
		{"data-hp-kind", "creator-tab-小明", "creator-tab-*"},
		{"data-hp-kind", "note-65f1c0de000000001203abcd", "note-*"},
	} {
		part := maskElement(mask, browser.OutlineElement{Attributes: []browser.Attribute{{Name: c.name, Value: c.value}}})
		if got := part.Attributes[0].Value; got != c.want {
			t.Errorf("%s=%q is shared as %q, want %q", c.name, c.value, got, c.want)
		}
	}
}

func TestShareableControlShowsOnlyTextFromTable(t *testing.T) {
	for control, want := range map[Control]string{
		{CSS: "div.tags", Text: "最新"}:                           "div.tags “最新”",
		{CSS: ".note-card__title", Contains: "我的日记"}:            ".note-card__title “…”",
		{CSS: "#comment-65f1c0de000000001203abcd > .show-more"}: "#… > .show-more",
	} {
		if got := describeControl(control); got.Shareable() != want || !strings.HasPrefix(got.String(), control.CSS) {
			t.Errorf("%v is described as %+v, want %s", control, got.Shareable(), want)
		}
	}
}
