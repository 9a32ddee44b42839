package console

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// label returns the label of a value in a group of [labels]. A value with no label, such as a topic, is returned unchanged.
func label(group string, value any) messages.Text {
	return labels[group][fmt.Sprint(value)].Or(messages.Untranslated(fmt.Sprint(value)))
}

// periodLabel describes a budget's period, which is a name or a duration: "day" gives "per day", and "10m0s" gives "per 10 minutes".
func periodLabel(period string) messages.Text {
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

// explain describes a failure. A rejected, cancelled or expired job gets only a short label.
func explain(audience messages.Audience, e *xhs.Error) string {
	text := labels["ended"][string(e.Context.Reason)].Or(e.Message)
	switch {
	case e.Context.Feedback != "":
		text = messages.New("You sent it back: %s", e.Context.Feedback)
	case e.Kind == xhs.SiteChanged:
		text = messages.New("The site's page is not as expected. Try again later; if this lasts, upgrade xhs-mcp.")
	case len(e.Context.Problems) > 0:
		text = describeProblems(e.Context.Problems)
	}
	sentence := capitalize(audience.Format(text))
	if e.Context.Reason == xhs.ReasonUploadFailed {
		return bracketAndFolder().ReplaceAllString(sentence, "$1")
	}
	return sentence
}

// bracketAndFolder matches "(/tmp/upload/" in "(/tmp/upload/1.jpg)". Group 1 is the bracket.
// The folder is hidden because it may be temporary, and means nothing to a user on a phone.
var bracketAndFolder = xhs.LazyRegexp(`([(（])(?:[A-Za-z]:)?[/\\](?:[^/\\;；]*[/\\])*`)

// describeProblems lists problems for the user. Each field is named by its label ("Topics", not "tags").
func describeProblems(problems []xhs.Problem) messages.Text {
	lines := make([]messages.Text, len(problems))
	for i, p := range problems {
		lines[i] = p.Message
		if field := labels["argument"][p.Field].Or(labels["field"][p.Field]); !field.IsZero() {
			lines[i] = messages.New("%v: %v", field, p.Message)
		}
	}
	return messages.Join("; ", lines...)
}

// capitalize makes the first letter upper case, unless the text starts with an id.
func capitalize(text string) string {
	if text == "" || strings.HasPrefix(text, "job-") || strings.HasPrefix(text, "draft-") {
		return text
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}
