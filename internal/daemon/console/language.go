package console

import (
	"fmt"
	"time"
	"unicode"
	"unicode/utf8"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// label returns the label of a value in a group of [labels]. A value with no label, such as a topic, is returned unchanged.
func label(group string, value any) messages.Text {
	return labels[group][fmt.Sprint(value)].Or(messages.Plain(fmt.Sprint(value)))
}

// per describes a budget's period, which is a name or a duration such as 10m0s. A duration is shown in the largest unit that divides it.
func per(period string) messages.Text {
	length, err := time.ParseDuration(period)
	switch {
	case err != nil:
		return label("per", period)
	case length%(24*time.Hour) == 0:
		return messages.New("per %d days", int(length.Hours())/24)
	case length%time.Hour == 0:
		return messages.New("per %d hours", int(length.Hours()))
	case length%time.Minute == 0:
		return messages.New("per %d minutes", int(length.Minutes()))
	}
	return messages.New("per %d seconds", int(length.Seconds()))
}

// explain describes a failure. A job that the user ended needs only a short label.
func explain(reader messages.Audience, e *xhs.Error) string {
	if len(e.Context.Problems) > 0 {
		return reader.Format(e.Message) // It starts with an argument's name, which keeps its case.
	}
	return capital(reader.Format(labels["ended"][string(e.Context.Reason)].Or(e.Message)))
}

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}
