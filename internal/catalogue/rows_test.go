package catalogue

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/catalogue/schema"
	"xhs-mcp/internal/daemon/insights"
)

func TestEveryColumnHasAHeadingInEveryLanguage(t *testing.T) {
	keys := []string{"week", "previous", "account", "note", "figures", "hours", "sources", "gender", "age", "city", "interest"}
	var addKeys func(*schema.Schema)
	addKeys = func(s *schema.Schema) {
		if s.AnyOf != nil {
			s = s.AnyOf[0]
		}
		for key, property := range s.Properties {
			keys = append(keys, key)
			addKeys(property)
		}
	}
	for _, row := range []any{weekRow{}, figureRow{}, cardRow{}, commentRow{}, accountFigures{}, noteAnalysis{}, jobEntry{}, draftEntry{}} {
		addKeys(schema.Of(reflect.TypeOf(row)))
	}
	addKeys(schema.Of(reflect.TypeFor[insights.Rates]()))
	for _, tool := range All() {
		isList := slices.ContainsFunc(tool.Params(), func(f Field) bool { return f.Name == "cursor" })
		if !isList || tool.Toolset == "" || tool.Toolset == toolsetPublish {
			continue
		}
		results := schema.Output(tool.ResultFields()).Properties
		for _, f := range tool.ResultFields() {
			if items := results[f.Name].Items; items != nil {
				addKeys(items)
			}
		}
	}
	for _, lang := range messages.Languages() {
		missing := slices.DeleteFunc(
			slices.Clone(keys),
			func(key string) bool { return lang == messages.English || ColumnHeading(key, lang) != key },
		)
		if len(missing) > 0 {
			t.Errorf("%s.toml lacks terms for %s", lang, strings.Join(slices.Compact(slices.Sorted(slices.Values(missing))), ", "))
		}
	}
}

func TestEveryListResultConvertsToRows(t *testing.T) {
	for _, tool := range All() {
		if !slices.ContainsFunc(tool.Params(), func(f Field) bool { return f.Name == "cursor" }) {
			continue
		}
		for _, f := range tool.ResultFields() {
			if f.Type != "array" {
				continue
			}
			result := `{"` + f.Name + `":[{"id":"a"},{"id":"b"}]}`
			want := 2
			if tool.Name == GetDraftsTool && f.Name != "drafts" { // The other lists are parts of one draft.
				want = 1
			}
			if rows := tool.Rows([]byte(result), messages.English); len(rows) != want {
				t.Errorf("%s turns %s into %d rows, want %d", tool.Name, result, len(rows), want)
			}
		}
	}
}
