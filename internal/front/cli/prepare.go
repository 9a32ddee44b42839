package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
	"xhs-mcp/internal/content/draft"
)

func (a *app) prepareCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "prepare (FILE | --draft-id DRAFT_ID)",
		Short:   "Check a post, and write its images and caption to a folder, to post from your phone",
		Example: "  xhs-mcp prepare post.md",
		Args:    argCount(0, 1),
	}
	outFolder := command.Flags().StringP("out", "o", "", "the folder to write (default: NAME-prepared in the working directory)")
	readArguments := a.addFlags(command, slices.DeleteFunc(catalogue.Lookup(catalogue.PublishTool).Params(), func(p catalogue.Field) bool {
		return slices.Contains([]string{"file", "markdown", "image_dir", "mode", "repeat_key"}, p.Name)
	}))
	command.RunE = func(command *cobra.Command, words []string) error {
		arguments := readArguments()
		draftID, hasDraftID := arguments["draft_id"].(string)
		hasFile := len(words) == 1
		if hasDraftID == hasFile { // both, or neither
			return messages.Errorf("give either a post file (- reads standard input) or --draft-id")
		}
		if hasFile {
			arguments["file"] = words[0]
		}
		defaultFolder := preparedFolder(firstOr(words, draftID))
		prepared, err := a.prepare(command.Context(), arguments, cmp.Or(*outFolder, defaultFolder))
		return a.showOutcome("prepare", prepared, err)
	}
	return command
}

// preparedFolder names the default output folder after source, which is a post file's path or a draft's id.
func preparedFolder(source string) string {
	name := strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))
	if strings.Trim(name, "-.") == "" { // The source has no name of its own, such as "-" or "..".
		name = "post"
	}
	return name + "-prepared"
}

func (a *app) prepare(ctx context.Context, arguments map[string]any, folder string) (draft.Prepared, error) {
	request, err := a.postRequestOf(ctx, arguments)
	if err == nil {
		folder, err = filepath.Abs(folder)
	}
	if err != nil {
		return draft.Prepared{}, err
	}
	bar := a.newProgressBar()
	defer bar.Clear() //nolint:errcheck // There is nowhere to report a broken terminal.
	ctx = xhs.WithProgress(ctx, func(step messages.Text, fraction float64) { a.showProgress(bar, step, 100*fraction) })
	prepared, err := draft.Prepare(ctx, a.config, request, folder)
	a.warnings = append(a.warnings, prepared.Warnings...)
	return prepared, err
}

// postRequestOf returns the post that the arguments describe. It asks the daemon only for a stored draft, or to draw cards or a cover.
func (a *app) postRequestOf(ctx context.Context, arguments map[string]any) (draft.Request, error) {
	if err := a.addFileText(arguments); err != nil {
		return draft.Request{}, err
	}
	rules := draft.MediaRules(a.config, a.config.Policy)
	input, err := catalogue.ReadPost(arguments, a.config.Policy, rules)
	if err != nil {
		return draft.Request{}, err
	}
	if input.DraftID == "" {
		content, warnings, err := draft.Content{}.Apply(input.Change, rules)
		if err != nil || !content.NeedsDrawing() {
			request := content.Request()
			request.Warnings = append(warnings, request.Warnings...)
			return request, err
		}
	}
	body, _ := json.Marshal(input) // Plain values always encode.
	result, err := a.daemonClient.PostUserAction(ctx, protocol.RouteAssemblePost, body)
	if err != nil {
		return draft.Request{}, err
	}
	return protocol.DecodeResult[draft.Assembled](result).Request, protocol.ResultError(result)
}
