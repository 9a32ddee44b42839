package cli

import (
	"time"

	"github.com/spf13/cobra"

	"xhs-mcp/internal/base/failures"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/front/report"
)

type savedReport struct {
	Path     string             `json:"path"`
	Files    []report.File      `json:"files"`
	Failures []failures.Failure `json:"failures"`
	Message  messages.Text      `json:"message"`
}

func (a *app) reportCommand() *cobra.Command {
	var outDir string
	var settingsErr error
	command := &cobra.Command{
		Use:   "report [JOB]",
		Short: "Write a zip for a bug report, with nothing personal in it",
		Long: "Write a zip for a bug report, about one job or the latest failures.\nThe report holds none of your cookies, tokens, " +
			"login codes, names or text, and it is not sent anywhere.",
		Args:              argCount(0, 1),
		PersistentPreRunE: a.loadSettingsLeniently(&settingsErr),
		RunE: func(command *cobra.Command, words []string) error {
			r, err := report.Gather(a.config.Paths, firstOr(words, ""))
			if err != nil {
				return a.showOutcome("report", nil, err)
			}
			r.AddDiagnosis(a.diagnose(command.Context(), settingsErr))
			if err := command.Context().Err(); err != nil {
				return err
			}
			path, err := r.Save(outDir, time.Now())
			return a.showOutcome("report", savedReport{
				Path: path, Files: r.Files, Failures: r.Failures,
				Message: messages.New("The report holds none of your cookies, tokens, login codes, names or text, and it was not sent " +
					"anywhere. Attach it to your bug report."),
			}, err)
		},
	}
	command.Flags().StringVar(&outDir, "out", "", "the folder (`DIR`) to write it in, instead of the current one")
	return command
}
