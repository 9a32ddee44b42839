package messages

import (
	"fmt"
	"strings"

	"github.com/rivo/uniseg"
)

// Pad appends spaces until text is width columns wide. A Chinese character takes two columns.
func Pad(text string, width int) string {
	return text + strings.Repeat(" ", max(0, width-uniseg.StringWidth(text)))
}

// TemplateFuncs returns a template's functions for messages:
//
//	say "id" ARG…    a new message
//	format MESSAGE   a [Text] from the template's data
//	term VALUE       a [Term]; never pass it text from a user or the site
//	pad TEXT WIDTH   see [Pad]
//	line TEXT        text without its line breaks
func (a Audience) TemplateFuncs() map[string]any {
	return map[string]any{
		"say": a.Say, "format": a.Format, "pad": Pad,
		"term": func(value any) string { return a.Format(Term(fmt.Sprint(value))) },
		"line": func(text any) string { return strings.Join(strings.Fields(fmt.Sprint(text)), " ") },
	}
}
