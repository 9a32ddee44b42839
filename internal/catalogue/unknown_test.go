package catalogue

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"xhs-mcp/internal/content/media"
)

func TestAnUnknownArgumentSuggestsTheNearest(t *testing.T) {
	for tool, nearest := range map[string]map[string]string{
		CheckPost: {
			"private": "visibility", "visiblity": "visibility", "images": "media_paths", "video": "media_paths", "mediaPaths": "media_paths",
			"is_original": "original", "topics": "tags", "body": "content", "dry_run": "mode", "publish_time": "schedule_at", "titel": "title",
		},
		"xhs_search_note":     {"query": "keyword", "sort_by": "sort", "page": "cursor", "count": "limit", "publish_time": "published"},
		"xhs_comment_on_note": {"content": "note", "comment_id": "reply_to", "url": "feed_id"},
		"xhs_like":            {"unlike": "undo"},
	} {
		required := map[string]string{"xhs_search_note": `"keyword":"a",`}[tool]
		for given, want := range nearest {
			_, warnings, err := Lookup(tool).Normalise(json.RawMessage(`{`+required+`"`+given+`":1}`), media.Rules{}, "")
			if got := fmt.Sprint(warnings, err); !strings.Contains(got, "(the nearest is "+want+")") {
				t.Errorf("%s of %s: want %s in %s", given, tool, want, got)
			}
		}
	}
}
