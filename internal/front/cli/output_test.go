package cli

import (
	"strings"
	"testing"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/catalogue"
)

func TestControlCharactersInSiteTextAreNotPrinted(t *testing.T) {
	const result = `{"feeds":[{"id":"n1","noteCard":{"type":"normal","displayTitle":"a\u001b[2J\u009bb\nc\u202e",` +
		`"user":{"nickname":"\u0007d"},"interactInfo":{}}}]}`
	text, err := catalogue.Render("xhs_search_note", []byte(result), messages.Audience{})
	if want := "a[2Jb c\n    d · n1\n"; text != want || err != nil {
		t.Errorf("got %q, %v; want %q", text, err, want)
	}
	var out strings.Builder
	(&app{Streams: Streams{Out: &out}}).printJSON([]byte("\"\u009b\""))
	if out.String() != "\"\\u009b\"\n" {
		t.Errorf("JSON is printed as %q", out.String())
	}
}
