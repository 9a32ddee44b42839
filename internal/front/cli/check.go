package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/front/check"
)

func (a *app) checkCommand() *cobra.Command {
	var address string
	command := &cobra.Command{
		Use:   "check --url URL",
		Short: "Test a running server over both HTTP transports",
		Args:  noArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if address == "" {
				address = fmt.Sprintf("http://127.0.0.1:%d", a.config.HTTP.Port)
			}
			return a.showFindings(check.Server(command.Context(), address, a.config.HTTP.Token))
		},
	}
	flags := command.Flags()
	flags.StringVar(&address, "url", "", "the server's address (default http://127.0.0.1:3000)")
	addSettingFlag(flags, "token", func(name string) { flags.String(name, "", "the server's bearer token") })
	return command
}

// showFindings prints every finding. The command fails with the first finding that is not OK.
func (a *app) showFindings(findings []check.Finding) error {
	outcome := struct {
		Checks []check.Finding `json:"checks"`
	}{findings}
	var failure error
	if i := slices.IndexFunc(findings, func(f check.Finding) bool { return !f.OK }); i >= 0 {
		failure = xhs.Errorf(xhs.Unavailable, "%s: %s", findings[i].Step, findings[i].Detail).Then("%v", findings[i].Next)
	}
	return a.showChecks("checks", outcome, failure)
}

// showChecks is like [app.showOutcome], but prints outcome, a list of diagnostic checks, even if there is a failure.
func (a *app) showChecks(view string, outcome any, failure error) error {
	if failure == nil {
		return a.showOutcome(view, outcome, nil)
	}
	result := a.reply().Failure(failure, outcome)
	if a.wantsText() {
		a.printFooter(protocol.DecodeResult[protocol.Footer](result))
		text, _ := a.render(view, result)
		fmt.Fprint(a.Out, text)
		return exitCodeFor(xhs.AsError(failure).Kind)
	}
	return a.showResult(view, result)
}
