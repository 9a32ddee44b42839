package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/catalogue"
	"xhs-mcp/internal/content/draft"
)

// maxPostFileBytes limits how many bytes of a post file are read. Package postfile enforces the real limit on a post's size.
const maxPostFileBytes = 1 << 20

// addFileText reads the post file that the arguments name, or standard input for "-", into the file_text argument.
// A file in any folder is allowed, since the user named it.
func (a *app) addFileText(arguments map[string]any) error {
	name, _ := arguments["file"].(string)
	info, err := os.Stat(name)
	isFolder := err == nil && info.IsDir() // A folder is read later, together with its pictures.
	if name == "" || isFolder {
		return nil
	}
	text, err := a.readFile(name, maxPostFileBytes)
	switch {
	case err != nil:
		return err
	case strings.TrimSpace(string(text)) == "":
		return draft.EmptyFileError(name)
	case name == "-":
		delete(arguments, "file")
	}
	arguments["file_text"] = string(text)
	return nil
}

func (a *app) cardsCommand(t *catalogue.Tool) *cobra.Command {
	command, readArguments := a.commandWithFlags(t.Command+" [FILE]", t)
	command.Example = "  xhs-mcp cards draft.md --theme night"
	command.Args = argCount(0, 1)
	// A terminal shows no pictures, so hide the flag that asks for them.
	command.Flags().Lookup("previews").Hidden = true
	command.RunE = func(command *cobra.Command, words []string) error {
		arguments, err := readArguments(nil)
		if err != nil {
			return err
		}
		files := words
		if name, hasFileFlag := arguments["file"].(string); hasFileFlag {
			files = append(files, name)
		}
		hasFile, hasMarkdown := len(files) == 1, arguments["markdown"] != nil
		hasBothOrNeither := hasFile == hasMarkdown
		if len(files) > 1 || hasBothOrNeither {
			return messages.Errorf("give either a Markdown file (- reads standard input) or --markdown")
		}
		if hasFile {
			arguments["file"] = files[0]
		}
		if err := a.addFileText(arguments); err != nil {
			return a.showOutcome(t.Name, nil, err)
		}
		return a.showResult(t.Name, a.call(command.Context(), t.Name, arguments))
	}
	return command
}

func (a *app) publishCommand(t *catalogue.Tool) *cobra.Command {
	command, readArguments := a.commandWithFlags(t.Command, t)
	command.Example = `  xhs-mcp publish --title 周末咖啡 --content 今天的手冲 -m photos/ --tags 咖啡,手冲
  xhs-mcp publish --file post.md --visibility private
  xhs-mcp publish --draft-id DRAFT`
	onlyCheck := command.Flags().Bool("check", false, "only check the post, without the site; exits 2 if it has problems")
	command.RunE = func(command *cobra.Command, words []string) error {
		arguments, err := readArguments(words)
		if err != nil {
			return err
		}
		if err := a.addFileText(arguments); err != nil {
			return a.showOutcome(t.Name, nil, err)
		}
		if !*onlyCheck {
			return a.showResult(t.Name, a.call(command.Context(), t.Name, arguments))
		}
		result := a.call(command.Context(), catalogue.CheckPostTool, arguments)
		err = a.showResult(catalogue.CheckPostTool, result)
		if err == nil && !protocol.DecodeResult[catalogue.CheckResult](result).Valid {
			return exitCode(exitUsage)
		}
		return err
	}
	return command
}
