package catalogue

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"xhs-mcp/internal/content/media"
)

func TestUnknownArgumentSuggestsNearestName(t *testing.T) {
	for tool, nearest := range map[string]map[string]string{
		CheckPostTool: {
			"private": "visibility", "visiblity": "visibility", "images": "media_paths", "video": "media_paths",
			"mediaPaths": "media_paths", "is_original": "original", "topics": "tags", "body": "content", "dry_run": "mode",
			"publish_time": "schedule_at", "titel": "title",
		},
		"xhs_search_note":     {"query": "keyword", "sort_by": "sort", "page": "cursor", "count": "limit", "publish_time": "published"},
		"xhs_comment_on_note": {"content": "note", "comment_id": "reply_to", "url": "feed_id"},
		"xhs_discover_feeds":  {"count": "limit"},
		"xhs_like":            {"unlike": "undo"},
	} {
		for given, want := range nearest {
			_, warnings, err := Lookup(tool).Normalize(json.RawMessage(`{"`+given+`":1}`), media.Rules{}, "")
			if got := fmt.Sprint(warnings, err); !strings.Contains(got, "(the nearest is "+want+")") {
				t.Errorf("%s of %s: want %s in %s", given, tool, want, got)
			}
		}
	}
}

func TestUnrelatedArgumentGetsNoSuggestion(t *testing.T) {
	_, _, err := Lookup("xhs_like").Normalize(json.RawMessage(`{"feed_id":"n1","weather":1}`), media.Rules{}, "")
	if got := fmt.Sprint(err); !strings.Contains(got, "weather") || strings.Contains(got, "nearest") {
		t.Error(got)
	}
}

func TestWriteIgnoresActionArgumentOnlyFromN8n(t *testing.T) {
	for extra, isRefused := range map[string]bool{
		`"action":"unlike"`: true, `"action":{}`: true, `"action":"sendMessage"`: false, `"action":"form","toolCallId":"1"`: false,
	} {
		_, _, err := Lookup("xhs_like").Normalize(json.RawMessage(`{"feed_id":"n1",`+extra+`}`), media.Rules{}, "")
		if (err != nil) != isRefused {
			t.Errorf("%s: %v", extra, err)
		}
	}
}
