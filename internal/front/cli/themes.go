package cli

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/cards"
	"xhs-mcp/internal/content/draft"
)

// contactSheet describes the saved picture, which shows a sample of every theme and cover layout.
type contactSheet struct {
	Path         string   `json:"path"`
	Themes       []string `json:"themes"`
	CoverLayouts []string `json:"coverLayouts"`
}

func (a *app) themesCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "themes",
		Short: "Draw one picture of every theme and cover layout of cards",
		Args:  noArgs,
	}
	out := command.Flags().StringP("out", "o", "xhs-themes.png", "the PNG `FILE` to write")
	command.RunE = func(command *cobra.Command, _ []string) error {
		sheet := contactSheet{Themes: cards.Themes, CoverLayouts: cards.CoverLayouts}
		picture, err := draft.ContactSheet(command.Context(), a.config, a.logger())
		if err == nil {
			sheet.Path, err = saveSheet(*out, picture)
		}
		return a.showOutcome("themes", sheet, err)
	}
	return command
}

func saveSheet(name string, picture []byte) (string, error) {
	if err := os.WriteFile(name, picture, 0o644); err != nil {
		return "", xhs.Errorf(xhs.Unavailable, "cannot write the picture: %v", err).Then("Choose another file with --out.")
	}
	return filepath.Abs(name)
}
