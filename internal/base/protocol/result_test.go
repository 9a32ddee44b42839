package protocol

import (
	"strings"
	"testing"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

func TestFailureTruncatesLongArguments(t *testing.T) {
	long := strings.Repeat("a", 100_000)
	e := xhs.Invalid(xhs.Problem{Field: long, Message: messages.Untranslated(long)}).Then("%v", messages.Untranslated(long))
	e.Context.Keyword, e.Context.Title, e.Context.NoteID, e.Context.FailedURLs = long, long, long, []string{long}
	got := string(ResultJSON(ResultBuilder{}.Failure(e)))
	if len(got) > 15_000 || !strings.Contains(got, `"keyword":"aaa`) {
		t.Errorf("the failure has %d bytes: %.200s", len(got), got)
	}
	if e.Context.FailedURLs[0] != long {
		t.Error("the error itself was changed")
	}
}
