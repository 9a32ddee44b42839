package cli

import (
	"github.com/spf13/cobra"

	"xhs-mcp/internal/base/cookies"
	"xhs-mcp/internal/base/protocol"
)

func (a *app) importCookiesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "import-cookies FILE",
		Short: "Take over a login from another program's cookie file (- reads standard input)",
		Args:  argCount(1, 1),
		RunE: func(command *cobra.Command, words []string) error {
			data, err := a.readFile(words[0], cookies.MaxFileBytes)
			if err != nil {
				return a.showOutcome("import", nil, err)
			}
			return a.postAndShow(command.Context(), "import", protocol.RouteImportCookies, data)
		},
	}
}
