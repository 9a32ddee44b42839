package cli

import (
	"reflect"
	"regexp"
	"testing"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/front/check"
	"xhs-mcp/internal/front/doctor"
	"xhs-mcp/test/usertext"
)

func TestCommandViewsShowUserTextUnchanged(t *testing.T) {
	fixedFields := regexp.MustCompile(`^(State|Checks)$`)
	for view, outcome := range map[string]any{
		"backup": protocol.BackupProgress{}, "prepare": draft.Prepared{},
		"console": protocol.SignInLink{}, "message": protocol.MessageResult{},
		"report": savedReport{}, "themes": contactSheet{}, "doctor": doctor.Diagnosis{},
		"devices": struct {
			Devices []protocol.Device `json:"devices"`
		}{},
		"accesses": struct {
			Clients []access.APIClient `json:"accesses"`
		}{},
		"checks": struct {
			Findings []check.Finding `json:"checks"`
		}{},
	} {
		t.Run(view, func(t *testing.T) {
			usertext.Check(t, func(language messages.Language, text string) string {
				a := &app{config: &config.Config{Lang: language, Audience: messages.Audience{Lang: language, Terminal: true}}}
				shown, err := a.render(view, a.reply().Success(usertext.Fill(reflect.TypeOf(outcome), text, fixedFields)))
				if err != nil {
					t.Fatal(err)
				}
				return shown
			})
		})
	}
}
