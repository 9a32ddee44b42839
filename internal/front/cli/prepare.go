package cli

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/postfile"
)

func (a *app) prepareCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "prepare FILE",
		Short:   "Check a post file, and write its images and caption to a folder, to post from your phone",
		Example: "  xhs-mcp prepare post.md",
		Args:    argCount(1, 1),
	}
	out := command.Flags().StringP("out", "o", "", "the folder to write (default: NAME-prepared in the working directory)")
	overrides := slices.DeleteFunc(catalogue.Lookup(catalogue.Publish).Params(), func(p catalogue.Field) bool {
		return !slices.Contains([]string{"title", "content", "tags", "media_paths", "cover", "fit", "keep_metadata"}, p.Name)
	})
	read := a.addFlags(command, slices.Concat(overrides, catalogue.CardKeys()))
	command.RunE = func(command *cobra.Command, words []string) error {
		arguments, err := a.postFrom(command.Context(), words[0], read())
		if err != nil {
			return a.report("prepare", nil, err)
		}
		prepared, err := a.prepare(command.Context(), arguments, cmp.Or(*out, preparedFolder(words[0])))
		return a.report("prepare", prepared, err)
	}
	return command
}

func preparedFolder(file string) string {
	if file == "-" {
		file = "post"
	}
	return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)) + "-prepared"
}

func (a *app) prepare(ctx context.Context, arguments postfile.Arguments, folder string) (draft.Prepared, error) {
	request, err := catalogue.ReadPost(arguments, a.mediaRules())
	if err == nil {
		folder, err = filepath.Abs(folder)
	}
	if err != nil {
		return draft.Prepared{}, err
	}
	bar := a.progressBar()
	defer bar.Clear() //nolint:errcheck // There is nowhere to report a broken terminal.
	ctx = xhs.WithProgress(ctx, func(step messages.Text, done float64) { a.advance(bar, step, 100*done) })
	prepared, err := draft.Prepare(ctx, a.config, request, folder)
	a.warnings = append(prepared.Warnings, a.warnings...)
	return prepared, err
}
