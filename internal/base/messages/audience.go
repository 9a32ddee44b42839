package messages

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"unicode"
)

// Audience describes the reader of a message, and how that reader accesses the account.
type Audience struct {
	// Terminal is set for a reader who uses commands rather than tools.
	Terminal bool     `json:"terminal,omitempty"`
	Lang     Language `json:"lang,omitempty"`
	// Program is the shell command that runs xhs-mcp, if the bare name does not work.
	Program string `json:"program,omitempty"`
	// Flags select the account, the sandbox and the data folder. Each process derives them from its own settings.
	Flags []string `json:"-"`
}

// Format returns a message in the reader's language, with its steps as commands or tool calls.
func (a Audience) Format(t Text) string {
	t.id = a.Lang.Translate(t.id)
	return t.format(func(i int, _ string) string {
		switch arg := t.args[i]; {
		case arg.IsTerm:
			return cmp.Or(a.Lang.locale().Terms[arg.Text], arg.Text)
		case arg.Step == nil:
			return arg.Text + a.Format(arg.Message)
		case a.Terminal || arg.Step.Tool == "":
			return "`" + a.Command(*arg.Step) + "`"
		default:
			return a.toolCall(*arg.Step)
		}
	})
}

// Say creates a message and formats it.
func (a Audience) Say(id string, args ...any) string { return a.Format(New(id, args...)) }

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
	if runtime.GOOS == "windows" && words[0][0] == '\'' {
		words[0] = "& " + words[0] // PowerShell would only print a quoted word.
	}
	return strings.Join(words, " ")
}

// quote quotes a word so that a POSIX shell, or PowerShell on Windows, neither splits nor expands it.
func quote(word string) string {
	safeMarks, apostrophe := "-_./:=", `'\''`
	if runtime.GOOS == "windows" {
		safeMarks, apostrophe = safeMarks+`\`, "''"
	}
	if !strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(safeMarks, r)
	}) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", apostrophe) + "'"
}

func (a Audience) toolCall(s Step) string {
	call, separator := s.Tool, a.Say(" with ")
	for _, argument := range s.Arguments {
		call, separator = call+separator+argument.Name+": "+cmp.Or(argument.Value, "true"), a.Say(" and ")
	}
	return call
}
