// Package messages holds everything that the product says. A message is translated once its [Audience] is known.
//
// A message is an English format string with arguments. As in gettext, the format string is also the message's id, and each file in
// locales translates the ids into one language. Arguments are data and are never translated, unless they are messages too.
package messages

import (
	"fmt"
	"io"
	"io/fs"
	"strings"
	"syscall"
	"time"
)

// Withheld is the placeholder for text that a bug report must not contain.
const Withheld = "…"

// maxArgumentLength is the maximum number of characters that a message keeps of one argument.
const maxArgumentLength = 600

// Text is a message that has not been translated yet. The zero value is empty.
type Text struct {
	id   string
	args []argument
}

// argument is one argument of a message: a string, another message, or a [Step] (an action that is suggested to the reader).
type argument struct {
	// Text is the argument as formatted by its verb, such as %q.
	Text string `json:"text,omitempty"`
	// Redacted replaces Text in a bug report.
	Redacted string `json:"shared,omitempty"`
	IsTerm   bool   `json:"term,omitempty"`
	Message  Text   `json:"message,omitzero"`
	Step     *Step  `json:"step,omitempty"`
}

// Enum marks a type whose values are a fixed set. Such an argument becomes a [Term].
type Enum interface{ IsEnum() }

// New returns a message. The format must be a string literal: text from elsewhere goes in the arguments.
// A test collects the formats to translate from every function whose last parameters are "format string, args ...any".
// An argument is translated only if it is a [Text], a [Step], an [Enum], or an error that holds a [Text].
func New(format string, args ...any) Text {
	if false {
		_ = fmt.Sprintf(format, args...) // This makes vet check the callers' verbs.
	}
	t := Text{id: format, args: make([]argument, len(args))}
	// Format the message and discard the result, to learn which verb each argument has.
	t.format(func(i int, verb string) string {
		t.args[i] = newArgument(verb, args[i])
		return ""
	})
	return t
}

func newArgument(verb string, value any) argument {
	switch value := value.(type) {
	case Text:
		return argument{Message: value}
	case interface{ Text() Text }:
		return argument{Message: value.Text()}
	case Step:
		return argument{Step: &value}
	case *fs.PathError:
		return argument{Message: New("%s %s: %v", value.Op, value.Path, value.Err)}
	case Enum, syscall.Errno:
		text := fmt.Sprintf(verb, value)
		return argument{Text: text, Redacted: text, IsTerm: true}
	case int, int64, float64, bool, time.Duration:
		text := fmt.Sprintf(verb, value)
		return argument{Text: text, Redacted: text}
	}
	return argument{Text: Shorten(fmt.Sprintf(verb, value)), Redacted: Withheld}
}

// Translatable returns a translatable message for a sentence that is declared as a plain string:
// in a struct tag, a command's help or an embedded file. Never pass it a user's or the site's text.
func Translatable(sentence string) Text { return Text{id: strings.ReplaceAll(sentence, "%", "%%")} }

// Term returns a message for one value of a fixed set, such as a job's status.
// English shows the value unchanged; other languages may translate it.
func Term(value string) Text {
	return Text{id: "%s", args: []argument{{Text: value, Redacted: value, IsTerm: true}}}
}

// Identifier returns one of the product's identifiers, such as a setting's name. It is not translated, and a bug report may contain it.
func Identifier(name string) Text { return Masked(name, name) }

// Untranslated returns text that is not translated, and that a bug report must not contain.
func Untranslated(text string) Text {
	if text == "" {
		return Text{}
	}
	return Masked(text, Withheld)
}

// Masked returns text that is not translated. A bug report shows shareable in place of full.
func Masked(full, shareable string) Text {
	return Text{id: "%s", args: []argument{{Text: full, Redacted: shareable}}}
}

// Join makes one message of several, leaving out empty ones.
func Join(separator string, texts ...Text) (joined Text) {
	var verbs []string
	for _, t := range texts {
		if !t.IsZero() {
			verbs = append(verbs, "%v")
			joined.args = append(joined.args, argument{Message: t})
		}
	}
	joined.id = strings.Join(verbs, separator)
	return joined
}

// Shorten truncates text to maxArgumentLength characters.
func Shorten(text string) string {
	if truncated := fmt.Sprintf("%.*s", maxArgumentLength, text); truncated != text {
		return truncated + "…"
	}
	return text
}

func (t Text) IsZero() bool { return t.id == "" }

func (t Text) Or(fallback Text) Text {
	if t.IsZero() {
		return fallback
	}
	return t
}

// Equal reports whether two messages read the same.
func (t Text) Equal(other Text) bool { return t.String() == other.String() }

// String returns the message in English, for logs and errors. For a user, call [Audience.Format].
func (t Text) String() string { return Audience{}.Format(t) }

// Shareable returns the message in English for a bug report, with only the product's own words and numbers.
func (t Text) Shareable() string {
	return t.format(func(i int, _ string) string {
		switch arg := t.args[i]; {
		case arg.Step != nil:
			return arg.Step.Command
		case !arg.Message.IsZero():
			return arg.Message.Shareable()
		default:
			return arg.Redacted
		}
	})
}

// format uses the id as a format string. The show function gives the text of argument i.
func (t Text) format(show func(i int, verb string) string) string {
	slots := make([]any, len(t.args))
	for i := range slots {
		slots[i] = slot(func(verb string) string { return show(i, verb) })
	}
	return fmt.Sprintf(t.id, slots...)
}

// slot stands in for one argument of a format. It receives that argument's verb, such as "%.40q", and returns the text to print.
// It implements [fmt.Formatter].
type slot func(verb string) string

func (s slot) Format(w fmt.State, verb rune) { _, _ = io.WriteString(w, s(fmt.FormatString(w, verb))) }
