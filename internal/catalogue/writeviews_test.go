package catalogue

import (
	"strings"
	"testing"

	"xhs-mcp/internal/base/messages"
)

func TestWriteViewsShowPostOptions(t *testing.T) {
	for _, test := range []struct{ view, result, want string }{
		{"xhs_edit_note", `"after":{"title":"t","images":1,"visibility":"public","collection":"系列"}`, "    Collection: 系列\n"},
		{
			"outcome", `"collection":"系列","template":"清晰明朗","mentions":["a","b"]`,
			"  Collection: 系列\n  Template:   清晰明朗\n  Mentions:   a b\n",
		},
	} {
		result := `{"message":"m","jobId":"j","status":"done",` + test.result + `}`
		if got, err := Render(test.view, []byte(result), messages.Audience{}); !strings.Contains(got, test.want) || err != nil {
			t.Errorf("%s shows %q, %v; want %q in it", test.view, got, err, test.want)
		}
	}
}
