package cli

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/catalogue"
)

func (a *app) saveDraftCommand(t *catalogue.Tool) *cobra.Command {
	command, readArguments := a.commandWithFlags("save", t)
	command.Use = "save [DRAFT_ID | FILE]"
	command.Example = `  xhs-mcp draft save post.md --planned-at 2027-01-31
  xhs-mcp draft save DRAFT --replace '周六=>周日'`
	command.RunE = func(command *cobra.Command, words []string) error {
		isFile := len(words) == 1 && namesAFile(words[0])
		var file string
		if isFile {
			file, words = words[0], nil
		}
		arguments, err := readArguments(words)
		switch {
		case err != nil:
			return err
		case isFile && arguments["file"] != nil:
			return messages.Errorf("%q was given as well as --%s; put quotes around a value with spaces", file, "file")
		case isFile:
			arguments["file"] = file
		}
		if err := a.addFileText(arguments); err != nil {
			return a.showOutcome(t.Name, nil, err)
		}
		return a.showResult(t.Name, a.call(command.Context(), t.Name, arguments))
	}
	return command
}

// namesAFile reports whether an argument is a file rather than a draft's id. An id has no dot or slash.
func namesAFile(word string) bool {
	_, err := os.Stat(word)
	return err == nil || word == "-" || slices.ContainsFunc([]byte(word), func(c byte) bool { return c == '.' || os.IsPathSeparator(c) })
}

func (a *app) sendDraftCommand(t *catalogue.Tool) *cobra.Command {
	command, readArguments := a.commandWithFlags("send", t)
	command.RunE = func(command *cobra.Command, words []string) error {
		arguments, err := readArguments(words)
		if err != nil {
			return err
		}
		a.gateway.AllowsLAN = isTerminal(a.In)
		result := a.call(command.Context(), t.Name, arguments)
		if url := protocol.DecodeResult[catalogue.PhoneResult](result).URL; url != "" {
			drawQROf(a.Err, url, qrStyleFor(a.Err))
		}
		return a.showResult(t.Name, result)
	}
	return command
}

// draftCommands returns "draft show" and "draft empty-bin". The other draft commands are generated from tools.
func (a *app) draftCommands() []*cobra.Command {
	show := &cobra.Command{Use: "show DRAFT_ID", Short: "Show a draft as it would be posted", Args: argCount(1, 1)}
	readArguments := a.addFlags(show, slices.DeleteFunc(catalogue.Lookup(catalogue.GetDraftsTool).Params(), func(p catalogue.Field) bool {
		return p.Name != "revision"
	}))
	show.RunE = func(command *cobra.Command, words []string) error {
		arguments := readArguments()
		arguments["draft_id"] = words[0]
		return a.showResult(catalogue.GetDraftsTool, a.call(command.Context(), catalogue.GetDraftsTool, arguments))
	}
	emptyBin := &cobra.Command{
		Use: "empty-bin", Short: "Erase the discarded drafts and their media for good", Args: noArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.postAndShow(command.Context(), "message", protocol.RouteEmptyBin, nil)
		},
	}
	return []*cobra.Command{show, emptyBin}
}
