package catalogue

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/test/usertext"
)

func TestToolViewsShowUserTextUnchanged(t *testing.T) {
	fixedFields := regexp.MustCompile(`^(Type|Visibility|Per|ByType|Status)$`)
	// These results have several forms, and the view chooses one by the keys that are present. Removing keys selects each form.
	keysToRemove := map[string][]string{
		"xhs_get_analytics": {"note", "note audience", "note audience insights", "note audience insights account"},
		GetJobTool:          {"jobId"},
	}
	for _, tool := range All() {
		for _, keys := range append(keysToRemove[tool.Name], "brief") {
			t.Run(tool.Name+" without "+keys, func(t *testing.T) {
				usertext.Check(t, func(language messages.Language, text string) string {
					reply := protocol.ResultBuilder{Audience: messages.Audience{Lang: language, Terminal: true}}
					var parts []any
					for _, part := range tool.output {
						parts = append(parts, usertext.Fill(part, text, fixedFields))
					}
					result := protocol.DecodeResult[map[string]json.RawMessage](reply.Success(parts...))
					for key := range strings.FieldsSeq(keys) {
						delete(result, key)
					}
					data, _ := json.Marshal(result)
					shown, err := Render(tool.Name, data, reply.Audience)
					if err != nil {
						t.Fatal(err)
					}
					return shown
				})
			})
		}
	}
}

func TestListsShowUserTextUnchanged(t *testing.T) {
	const card = `{"id":"i","noteCard":{"displayTitle":%[1]s,"user":{"nickname":%[1]s},"interactInfo":{}}}`
	const comment = `{"id":"i","content":%[1]s,"userInfo":{"nickname":%[1]s}}`
	for view, result := range map[string]string{
		"xhs_search_note":     `{"feeds":[` + card + `]}`,
		"xhs_get_comments":    `{"returned":1,"comments":[` + comment + `]}`,
		"xhs_get_note_detail": `{"url":"u","detail":{"note":{"title":%[1]s,"desc":%[1]s,"time":1,"user":{"nickname":%[1]s}}}}`,
		"xhs_discover_feeds":  `{"brief":true,"feeds":[{"id":"i","title":%[1]s,"author":%[1]s}]}`,
	} {
		usertext.Check(t, func(language messages.Language, text string) string {
			shown, err := Render(view, fmt.Appendf(nil, result, strconv.Quote(text)), messages.Audience{Lang: language})
			if err != nil || !strings.Contains(shown, text) {
				t.Fatalf("%s shows %q, %v", view, shown, err)
			}
			return shown
		})
	}
}
