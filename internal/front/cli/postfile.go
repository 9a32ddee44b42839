package cli

import (
	"context"
	"maps"
	"path/filepath"

	"github.com/spf13/cobra"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/catalogue"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/postfile"
)

// maxPostFile limits how much is read. Package postfile enforces the real limit.
const maxPostFile = 1 << 20

func (a *app) mediaRules() media.Rules { return draft.MediaRules(a.config, a.config.Policy) }

// readPostFile reads the named file, or standard input for "-". Any file is allowed, since the user named it.
func (a *app) readPostFile(name string) (catalogue.PostFile, error) {
	text, err := a.readFile(name, maxPostFile)
	if err != nil {
		return catalogue.PostFile{}, err
	}
	path, err := filepath.Abs(name)
	file := catalogue.PostFile{Text: string(text), Dir: filepath.Dir(path)}
	if name != "-" {
		file.Path = path
	}
	return file, err
}

// postFrom returns the arguments that publish a post file, rendering its cards if it names no media.
func (a *app) postFrom(ctx context.Context, name string, overrides postfile.Arguments) (arguments postfile.Arguments, err error) {
	file, err := a.readPostFile(name)
	if err != nil {
		return nil, err
	}
	arguments, a.warnings, err = file.Post(overrides, a.mediaRules(), func(arguments postfile.Arguments) ([]string, error) {
		result := a.call(ctx, catalogue.RenderCards, arguments)
		return protocol.Read[catalogue.CardsResult](result).Paths, protocol.Err(result)
	})
	return arguments, err
}

func (a *app) cardsCommand(t *catalogue.Tool) *cobra.Command {
	command, read := a.declare(t.Command+" [FILE]", t)
	command.Example = "  xhs-mcp cards draft.md --theme night"
	command.Args = argCount(0, 1)
	// A terminal shows no pictures.
	command.Flags().Lookup("previews").Hidden = true
	command.RunE = func(command *cobra.Command, words []string) error {
		arguments, err := read(nil)
		if err != nil {
			return err
		}
		if name, given := arguments["file"].(string); given {
			words = append(words, name)
			delete(arguments, "file")
		}
		if len(words) > 1 || (len(words) == 1) == (arguments["markdown"] != nil) {
			return messages.Errorf("give either a Markdown file (- reads standard input) or --markdown")
		}
		if len(words) == 1 {
			file, err := a.readPostFile(words[0])
			if err == nil {
				arguments, err = file.Cards(arguments, a.mediaRules())
			}
			if err != nil {
				return a.report(t.Name, nil, err)
			}
		}
		arguments["previews"] = 0
		return a.show(t.Name, a.call(command.Context(), t.Name, arguments))
	}
	return command
}

func (a *app) publishCommand(t *catalogue.Tool) *cobra.Command {
	command, read := a.declare(t.Command, t)
	command.Example = `  xhs-mcp publish -t image --title 周末咖啡 --content 今天的手冲 -m photos/ --tags 咖啡,手冲
  xhs-mcp publish --file post.md --visibility private`
	onlyCheck := command.Flags().Bool("check", false, "only check the post, without the site; exits 2 if it has problems")
	readStyle := a.addFlags(command, catalogue.CardKeys())
	command.RunE = func(command *cobra.Command, words []string) error {
		arguments, err := read(words)
		if err != nil {
			return err
		}
		if name, given := arguments["file"].(string); given {
			delete(arguments, "file")
			maps.Copy(arguments, readStyle())
			arguments, err = a.postFrom(command.Context(), name, arguments)
			if err != nil {
				return a.report(t.Name, nil, err)
			}
		} else if len(readStyle()) > 0 {
			return messages.Errorf("--theme and the other flags of style are for the cards of a post file; give --file too")
		}
		if !*onlyCheck {
			return a.show(t.Name, a.call(command.Context(), t.Name, arguments))
		}
		result := a.call(command.Context(), catalogue.CheckPost, arguments)
		if err := a.show(catalogue.CheckPost, result); err != nil || protocol.Read[catalogue.CheckResult](result).Valid {
			return err
		}
		return exitCode(exitUsage)
	}
	return command
}
