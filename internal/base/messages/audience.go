package messages

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"unicode"
)

// Audience describes who reads a message: their language, and whether they use commands or tools.
type Audience struct {
	// Terminal is set for an audience that uses commands rather than tools.
	Terminal bool     `json:"terminal,omitempty"`
	Lang     Language `json:"lang,omitempty"`
	// Program is the shell command that runs xhs-mcp, if typing "xhs-mcp" alone would not find it.
	Program string `json:"program,omitempty"`
	// Flags select the account, the sandbox and the data folder. Each process sets its own.
	Flags []string `json:"-"`
}

// Format returns a message in the audience's language. It shows each [Step] as a command or a tool call.
func (a Audience) Format(t Text) string {
	t.id = a.Lang.Translate(t.id)
	return t.format(func(i int, _ string) string {
		switch arg := t.args[i]; {
		case arg.IsTerm:
			return cmp.Or(a.Lang.locale().Terms[arg.Text], arg.Text)
		case arg.Step == nil:
			return arg.Text + a.Format(arg.Message) // At most one of Text and Message is set.
		case a.Terminal || arg.Step.Tool == "":
			return "`" + a.Command(*arg.Step) + "`"
		default:
			return a.toolCall(*arg.Step)
		}
	})
}

// Say creates a message and formats it.
func (a Audience) Say(format string, args ...any) string { return a.Format(New(format, args...)) }

func (a Audience) FormatAll(texts []Text) (formatted []string) {
	for _, t := range texts {
		formatted = append(formatted, a.Format(t))
	}
	return formatted
}

// Command returns a step as a line that can be pasted into a shell.
func (a Audience) Command(s Step) string {
	words := slices.Concat([]string{cmp.Or(a.Program, "xhs-mcp")}, strings.Fields(s.Command))
	for _, argument := range s.Arguments {
		switch flag := "--" + strings.ReplaceAll(argument.Name, "_", "-"); {
		case argument.Name == "":
			words = append(words, argument.Value)
		case argument.Value == "":
			words = append(words, flag)
		case argument.Value == "false":
			// A boolean flag takes a value only after an equals sign.
			words = append(words, flag+"=false")
		default:
			words = append(words, flag, argument.Value)
		}
	}
	words = append(words, a.Flags...)
	for i, word := range words {
		words[i] = quote(word)
	}
	isProgramQuoted := words[0][0] == '\''
	if runtime.GOOS == "windows" && isProgramQuoted {
		words[0] = "& " + words[0] // Without the call operator, PowerShell prints a quoted path instead of running it.
	}
	return strings.Join(words, " ")
}

// quote quotes a word so that a POSIX shell, or PowerShell on Windows, neither splits nor expands it.
func quote(word string) string {
	safePunctuation, escapedApostrophe := "-_./:=", `'\''`
	if runtime.GOOS == "windows" {
		safePunctuation, escapedApostrophe = safePunctuation+`\`, "''"
	}
	needsQuotes := strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(safePunctuation, r)
	})
	if !needsQuotes {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", escapedApostrophe) + "'"
}

func (a Audience) toolCall(s Step) string {
	if len(s.Arguments) == 0 {
		return s.Tool
	}
	var arguments []string
	for _, argument := range s.Arguments {
		arguments = append(arguments, argument.Name+": "+cmp.Or(argument.Value, "true"))
	}
	return s.Tool + a.Say(" with ") + strings.Join(arguments, a.Say(" and "))
}
