package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/front/doctor"
)

const defaultReportFile = "xhs-mcp-report.json"

func (a *app) doctorCommand() *cobra.Command {
	var live, notify bool
	var reportFile string
	var settingsErr error
	command := &cobra.Command{
		Use:   "doctor [--live] [--notify] [--report [FILE]]",
		Short: "Check this machine, and say how to fix what is wrong",
		Args: func(command *cobra.Command, words []string) error {
			// pflag accepts an optional value only after an equals sign. So "--report FILE" gives the flag its default value,
			// and FILE arrives as a positional argument.
			if reportFile == defaultReportFile {
				return argCount(0, 1)(command, words)
			}
			return noArgs(command, words)
		},
		PersistentPreRunE: a.loadSettingsLeniently(&settingsErr),
		RunE: func(command *cobra.Command, words []string) (err error) {
			outcome := doctorResult{Diagnosis: a.diagnose(command.Context(), settingsErr)}
			if notify && settingsErr == nil {
				outcome.SendTestNotification(command.Context(), a.config.Daemon)
			}
			if live {
				outcome.CheckSite(command.Context(), a.daemonClient)
			}
			if err := command.Context().Err(); err != nil {
				return err
			}
			if reportFile != "" {
				outcome.Report, err = writeDiagnosis(firstOr(words, reportFile), outcome.Diagnosis)
			}
			return cmp.Or(err, a.showChecks("doctor", outcome, outcome.Err()))
		},
	}
	flags := command.Flags()
	flags.BoolVar(&live, "live", false,
		"also visit the site with your login: the home page, one search, one note and the empty publish page")
	flags.BoolVar(&notify, "notify", false, "also send a test notice to each service in XHS_NOTIFY")
	flags.StringVar(&reportFile, "report", "", "also write the results to a `FILE`, with nothing personal in it")
	flags.Lookup("report").NoOptDefVal = defaultReportFile
	return command
}

// loadSettingsLeniently returns a pre-run hook for a command that must run even with invalid settings.
// The hook stores an error from loading the settings in settingsErr, instead of returning it.
func (a *app) loadSettingsLeniently(settingsErr *error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, _ []string) error {
		*settingsErr = a.loadSettings(command.Flags())
		if *settingsErr != nil {
			return nil
		}
		return a.checkAccount(command)
	}
}

func (a *app) diagnose(ctx context.Context, settingsErr error) *doctor.Diagnosis {
	if settingsErr != nil {
		return doctor.BadSettings(settingsErr)
	}
	return doctor.Examine(ctx, a.config, a.daemonClient, a.dependencies.CheckSiteOverrides)
}

type doctorResult struct {
	*doctor.Diagnosis
	Report string `json:"report,omitempty"`
}

func writeDiagnosis(file string, d *doctor.Diagnosis) (string, error) {
	data, err := d.BugReport()
	if err == nil {
		err = os.WriteFile(file, data, 0o644)
	}
	if err != nil {
		return "", xhs.Errorf(xhs.Unavailable, "cannot write the report: %v", err).Then("After --report, give the path of a file that " +
			"you can write to.")
	}
	return filepath.Abs(file)
}
