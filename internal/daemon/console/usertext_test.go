package console

import (
	"html"
	"html/template"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/test/usertext"
)

func TestEveryPageShowsUserTextUnchanged(t *testing.T) {
	// These fields are used in URLs, hold one of a fixed set of values, or hold the product's own sentences, which are capitalised.
	fixed := regexp.MustCompile(
		`^(\w*ID|Path|Link|NextCursor|Sort|Columns|Levels|Tabs|Per|ByType|Charts|Hours|CSRF|RedirectURI|Failure|Verb|Problem|` +
			`Obstacles|URL|Search|Level|SelectedLevel|HelpGroup)$`,
	)
	for name, page := range map[string]any{
		"overview": historyPage{}, "history": historyPage{}, "approvals": approvalsPage{}, "correct": correctionPage{},
		"login": loginPage{}, "live": livePage{},
		"insights": insightsPage{}, "analysis": analysisPage{}, "library": libraryPage{}, "kept": savedNotePage{},
		"devices": []protocol.Device{}, "clients": clientsPage{},
	} {
		t.Run(name, func(t *testing.T) {
			templates := map[messages.Language]*template.Template{}
			for _, language := range messages.Languages() {
				templates[language] = parsePage(name, messages.Audience{Lang: language})
			}
			usertext.Check(t, func(language messages.Language, text string) string {
				shown := usertext.Fill(reflect.TypeFor[view](), text, fixed).(view)
				shown.Name, shown.Failure, shown.Flash = name, nil, nil
				shown.Page = usertext.Fill(reflect.TypeOf(page), text, fixed)
				var out strings.Builder
				if err := templates[language].Execute(&out, shown); err != nil {
					t.Fatal(err)
				}
				return html.UnescapeString(out.String())
			})
		})
	}
}
