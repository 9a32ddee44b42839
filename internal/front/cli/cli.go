// Package cli implements the command line.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/front/compat"
	"xhs-mcp/internal/front/doctor"
	"xhs-mcp/internal/front/gateway"
	"xhs-mcp/internal/front/link"
)

// Streams are a process's standard streams. Data goes to Out, and messages to Err.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Dependencies holds functions from the daemon and site packages. This package may not import those, so main supplies the functions.
type Dependencies struct {
	// Daemon runs an account's daemon in this process.
	Daemon func(context.Context, *config.Config, *slog.Logger) error
	// CheckSiteOverrides validates the user's site.toml for the doctor command.
	CheckSiteOverrides doctor.OverridesFunc
}

// app is one run of the command line.
type app struct {
	Streams
	dependencies           Dependencies
	asJSON, asCSV, compact bool
	// hasStatedRisk is set once the warning about account bans has been shown, so that a login does not repeat it.
	hasStatedRisk bool
	// warnings holds this process's own warnings, as opposed to the daemon's. They are shown with the command's result.
	warnings []messages.Text

	// [app.loadSettings] sets these fields before a command runs.
	config       *config.Config
	daemonClient *link.Link
	gateway      *gateway.Gateway
}

// exitCode is an error that only sets the process's exit code. A command returns it after printing its own failure.
type exitCode int

func (c exitCode) Error() string { return strconv.Itoa(int(c)) }

const (
	exitUsage       = 2
	exitInterrupted = 130
)

func exitCodeFor(kind xhs.ErrorKind) exitCode {
	switch kind {
	case xhs.InvalidInput:
		return exitUsage
	case xhs.LoginRequired:
		return 3
	case xhs.VerificationRequired:
		return 4
	case xhs.RateLimited:
		return 5
	case xhs.NotAllowed:
		return 6
	case xhs.OutcomeUnknown:
		return 7
	}
	return 1
}

// Run runs a command line and returns its exit code.
func Run(ctx context.Context, args []string, streams Streams, dependencies Dependencies) int {
	a := &app{Streams: streams, dependencies: dependencies, config: new(config.Config)}
	// Help is shown in the user's language, so load the language before parsing the flags.
	if settings, _ := config.Load(nil, os.Getenv); settings != nil {
		a.config.Lang = settings.Lang
	}
	root := a.rootCommand()
	// The mcp and daemon commands start faster without the tool commands. An empty command line means mcp.
	if len(args) > 0 && args[0] != "mcp" && args[0] != "daemon" {
		a.addToolCommands(root)
	}
	a.setUpHelp(root)
	root.SetArgs(withCompatFlags(root, args))
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	command, err := root.ExecuteContextC(ctx)
	if a.daemonClient != nil {
		a.daemonClient.Close()
	}

	if err == nil {
		return 0
	}
	if ctx.Err() != nil {
		return exitInterrupted
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if failure, ok := errors.AsType[*xhs.Error](err); ok {
		a.printError(a.audience().Format(failure.Message), a.audience().Format(failure.Next))
		return int(exitCodeFor(failure.Kind))
	}
	a.printError(a.audience().Format(usageError(command, args, err)), a.audience().Say("Run `%s --help` for usage.", command.CommandPath()))
	return exitUsage
}

func (a *app) printError(message, next string) {
	fmt.Fprintf(a.Err, "%s%s\n%s\n", a.audience().Say("Error: "), xhs.StripControlChars(message), xhs.StripControlChars(next))
}

func (a *app) rootCommand() *cobra.Command {
	root := a.serveCommand() // With no subcommand, the program acts as the mcp command.
	root.Use, root.Version = "xhs-mcp", xhs.Version
	root.Short = "Let an AI assistant, or your shell, work with your own Xiaohongshu account"
	root.Long = "Let an AI assistant, or your shell, work with your own Xiaohongshu account.\n" +
		"With no command, it serves MCP on standard input and output."
	root.Args = nil // Let cobra report an unknown word as an unknown command.
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		if err := a.loadSettings(command.Flags()); err != nil {
			return err
		}
		return a.checkAccount(command)
	}

	flags := root.PersistentFlags()
	flags.BoolVar(&a.compact, "compact", false, "print JSON on one line")
	flags.BoolVar(&a.asJSON, "json", false, "print JSON even on a terminal")
	addSettingFlag(flags, "sandbox", func(name string) { flags.Bool(name, false, "use the built-in mock site, with separate data") })
	addSettingFlag(flags, "read-only", func(name string) {
		flags.Bool(name, false, "turn off everything that posts, comments or changes "+
			"anything on the site")
	})
	addSettingFlag(flags, "account", func(name string) { flags.String(name, "", "which of your accounts to use") })
	addSettingFlag(flags, "home", func(name string) { flags.String(name, "", "the data folder (default ~/.xhs-mcp)") })
	addSettingFlag(flags, "browser-path", func(name string) {
		flags.StringP(name, "b", "", "the browser to run, if no daemon is running yet")
	})

	root.AddCommand(a.serveCommand(), a.toolsCommand(), a.callCommand(), a.checkCommand(), a.browserCommand(),
		a.importCookiesCommand(), a.daemonCommand(), a.stopCommand(), a.accountsCommand(), a.exportCommand(), a.importCommand())
	root.AddCommand(a.userOnlyCommands()...)
	root.AddCommand(a.setupCommand(), a.doctorCommand(), a.reportCommand(), a.themesCommand(), a.backupCommand(), a.accessCommand())
	return root
}

// settingKey is the key of the annotation that marks a flag as overriding a setting. The annotation's value is the setting's name.
const settingKey = "setting"

// addSettingFlag calls define to add a flag, and marks the flag with [settingKey].
func addSettingFlag(flags *pflag.FlagSet, name string, define func(name string)) {
	define(name)
	flags.Lookup(name).Annotations = map[string][]string{settingKey: {strings.ReplaceAll(name, "-", "_")}}
}

// loadSettings reads the settings, and then creates the daemon client and the gateway that use them.
func (a *app) loadSettings(flags *pflag.FlagSet) error {
	settingFlags := config.Flags{}
	flags.Visit(func(flag *pflag.Flag) {
		for _, key := range flag.Annotations[settingKey] {
			settingFlags[key] = config.Flag{Name: flag.Name, Value: flagText(flag)}
		}
	})
	loaded, err := config.Load(settingFlags, os.Getenv)
	// Use whatever was loaded even after an error, so that the error is shown in the user's language.
	a.config = cmp.Or(loaded, a.config)
	a.config.Audience.Program = link.ProgramName()
	a.config.Audience = a.audience()
	if err != nil {
		return err
	}
	a.daemonClient = link.New(a.config)
	a.gateway = &gateway.Gateway{Config: a.config, Backend: a.daemonClient, UnknownToolAdvice: compat.AdviceForTool}
	return nil
}

// logger returns a logger for standard error, which discards everything unless the settings turn logging on.
func (a *app) logger() *slog.Logger {
	if !a.config.Logging {
		return slog.New(slog.DiscardHandler)
	}
	return a.stderrLogger()
}

func (a *app) stderrLogger() *slog.Logger {
	return slog.New(slog.NewTextHandler(a.Err, &slog.HandlerOptions{Level: a.config.LogLevel}))
}
