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

const defaultReport = "xhs-mcp-report.json"

func (a *app) doctorCommand() *cobra.Command {
	var live, notify bool
	var report string
	var badSettings error
	command := &cobra.Command{
		Use:   "doctor [--live] [--notify] [--report [FILE]]",
		Short: "Check this machine, and say how to fix what is wrong",
		Args: func(command *cobra.Command, words []string) error {
			// pflag accepts an optional value only after an equals sign.
			if report == defaultReport {
				return argCount(0, 1)(command, words)
			}
			return noArgs(command, words)
		},
		PersistentPreRunE: a.loadLeniently(&badSettings),
		RunE: func(command *cobra.Command, words []string) (err error) {
			outcome := doctorResult{Diagnosis: a.diagnose(command.Context(), badSettings)}
			if notify && badSettings == nil {
				outcome.SendTest(command.Context(), a.config.Daemon)
			}
			if live {
				outcome.CheckSite(command.Context(), a.link)
			}
			if err := command.Context().Err(); err != nil {
				return err
			}
			if report != "" {
				outcome.Report, err = writeReport(firstOr(words, report), outcome.Diagnosis)
			}
			return cmp.Or(err, a.showChecks("doctor", outcome, outcome.Err()))
		},
	}
	flags := command.Flags()
	flags.BoolVar(&live, "live", false,
		"also visit the site with your login: the home page, one search, one note and the empty publish page")
	flags.BoolVar(&notify, "notify", false, "also send a test notice to each service in XHS_NOTIFY")
	flags.StringVar(&report, "report", "", "also write the results to a `FILE`, with nothing personal in it")
	flags.Lookup("report").NoOptDefVal = defaultReport
	return command
}

// loadLeniently loads the settings for a command that reports bad settings instead of stopping.
func (a *app) loadLeniently(badSettings *error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, _ []string) error {
		*badSettings = a.load(command.Flags())
		if *badSettings != nil {
			return nil
		}
		return a.checkAccount(command)
	}
}

func (a *app) diagnose(ctx context.Context, badSettings error) *doctor.Diagnosis {
	if badSettings != nil {
		return doctor.BadSettings(badSettings)
	}
	return doctor.Examine(ctx, a.config, a.link, a.parts.Overrides)
}

type doctorResult struct {
	*doctor.Diagnosis
	Report string `json:"report,omitempty"`
}

func writeReport(file string, d *doctor.Diagnosis) (string, error) {
	data, err := d.BugReport()
	if err == nil {
		err = os.WriteFile(file, data, 0o644)
	}
	if err != nil {
		return "", xhs.Errorf(xhs.Unavailable, "cannot write the report: %v", err).Then("Name a file that you can write, after --report.")
	}
	return filepath.Abs(file)
}
