package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"xhs-mcp/internal/base/messages"
)

// noArgs and argCount replace cobra's argument validators, whose errors cannot be translated.
func noArgs(command *cobra.Command, words []string) error {
	if len(words) > 0 {
		return messages.Errorf("%v", unknownCommand(command, words[0]))
	}
	return nil
}

func argCount(minimum, maximum int) cobra.PositionalArgs {
	return func(command *cobra.Command, words []string) error {
		switch {
		case len(words) < minimum:
			return messages.Errorf("an argument is missing; the usage is: %s", command.UseLine())
		case len(words) > maximum:
			return messages.Errorf("%q is one argument too many; put quotes around a value with spaces", words[maximum])
		}
		return nil
	}
}

func unknownCommand(parent *cobra.Command, word string) messages.Text {
	message := messages.New("unknown command %q for %q", word, parent.CommandPath())
	if similar := parent.SuggestionsFor(word); len(similar) > 0 {
		return messages.New("%v; did you mean %s?", message, strings.Join(similar, ", "))
	}
	return message
}

// usageError converts a command-line error, which may come from cobra or pflag, into a message.
func usageError(command *cobra.Command, args []string, err error) messages.Text {
	if e, ok := errors.AsType[*pflag.NotExistError](err); ok {
		return messages.New("unknown flag: %s", withDashes(e.GetSpecifiedName()))
	}
	if e, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		return messages.New("flag needs an argument: %s", withDashes(e.GetSpecifiedName()))
	}
	if e, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		if errors.Is(err, errRepeatedFlag) {
			return messages.New("--%s was given more than once; it takes one value", e.GetFlag().Name)
		}
		return messages.New("%q is not a valid value for --%s", e.GetValue(), e.GetFlag().Name)
	}
	if e, ok := errors.AsType[*pflag.InvalidSyntaxError](err); ok {
		return messages.New("bad flag syntax: %s", e.GetSpecifiedFlag())
	}
	// Cobra looks up the command before it parses flags. If parsing never started, the command is unknown.
	if flags := command.Flags(); !flags.Parsed() {
		_ = command.ParseFlags(args) // Parse only to find the first word that is not a flag.
		if flags.NArg() > 0 {
			return unknownCommand(command, flags.Arg(0))
		}
	}
	return messages.New("%v", err)
}

func withDashes(flag string) string {
	if len(flag) == 1 {
		return "-" + flag
	}
	return "--" + flag
}

func firstOr(words []string, fallback string) string {
	if len(words) == 0 {
		return fallback
	}
	return words[0]
}
