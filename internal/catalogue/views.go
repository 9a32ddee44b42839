package catalogue

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"
	"text/template"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// views holds the templates that format results for a terminal. Each is named after its tool.
//
//go:embed views
var views embed.FS

// Render formats a result for a terminal. It looks for the named template in [views] and in each extra file system.
// If no template has that name, Render shows the job's outcome for a tool that changes the site, and otherwise the result's message.
func Render(name string, result []byte, audience messages.Audience, extra ...fs.FS) (string, error) {
	formatBeijing := func(at time.Time) string {
		if at.IsZero() {
			return "–"
		}
		return audience.Say("%s Beijing", at.In(xhs.Beijing).Format("2006-01-02 15:04"))
	}
	templates := template.New("").Funcs(audience.TemplateFuncs()).Funcs(template.FuncMap{
		"indent": func(text any) string { return strings.ReplaceAll(fmt.Sprint(text), "\n", "\n    ") },
		"date": func(milliseconds json.Number) string {
			n, _ := milliseconds.Int64()
			return formatBeijing(xhs.TimeOfMillis(n))
		},
		"time": func(text string) string {
			at, _ := time.Parse(time.RFC3339, text) // A missing time is shown as a dash.
			return formatBeijing(at)
		},
		"clock": func(text string) string {
			at, _ := time.Parse(time.RFC3339, text)
			// A draft that is planned with only a date has the time 00:00, so that time is left blank.
			return strings.Replace(at.In(xhs.Beijing).Format("15:04"), "00:00", "     ", 1)
		},
		"week": groupByDay,
		"picture": func(name string) string {
			// A drawn card is named "card N", which is translated. A file name such as "card 1.png" is not.
			if number, isCard := strings.CutPrefix(name, "card "); isCard && !strings.Contains(number, ".") {
				return audience.Say("card %s", number)
			}
			return name
		},
		"command": func(words string) string { return "`" + audience.Command(messages.Step{Command: words}) + "`" },
		"figures": figures,
		"megabytes": func(bytes json.Number) string {
			n, _ := bytes.Float64()
			return fmt.Sprintf("%.1f", n/(1<<20))
		},
	})
	for _, files := range append(extra, views) {
		if _, err := templates.ParseFS(files, "views/*.tmpl"); err != nil {
			return "", err
		}
	}
	var form struct{ Brief bool }
	_ = json.Unmarshal(result, &form) // A result that is not JSON fails below.
	switch t := Lookup(name); {
	case form.Brief:
		name = "brief"
	case templates.Lookup(name) != nil: // Keep the name.
	case t != nil && t.Effect.JobAction != "":
		name = "outcome"
	default:
		name = "message"
	}
	var data any
	if err := xhs.DecodeKeepingNumbers(result, &data); err != nil {
		return "", err
	}
	var text strings.Builder
	err := templates.ExecuteTemplate(&text, name, data)
	return xhs.StripControlChars(strings.TrimSpace(text.String())) + "\n", err
}
