package cli

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/transfer"
	"xhs-mcp/internal/base/xhs"
)

// checkAccount rejects an unknown account name, so that a typo creates no account. Only a few commands, such as login, accept a new name.
// It also warns if config.toml names an account that has never been used.
func (a *app) checkAccount(command *cobra.Command) error {
	for _, name := range a.config.UnusedAccountNames() {
		a.warnings = append(a.warnings, messages.New("config.toml has settings for the account %s, which has never been used. "+
			"Check the name.", name))
	}
	unknownErr := a.config.CheckAccountKnown()
	if unknownErr == nil {
		return nil
	}
	switch command.Name() {
	case command.Root().Name(), "mcp", "daemon", "setup", "login", "import-cookies":
		return a.config.CreateAccountDir()
	case "import", "accounts", "help":
		return nil // Do not create the folder, so that a failed import leaves no empty account behind.
	}
	return unknownErr
}

type listedAccount struct {
	xhs.Account
	LoggedIn bool `json:"loggedIn"`
}

func (a *app) accountsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "accounts",
		Short: "List your accounts, as they were when last used",
		Args:  noArgs,
		RunE: func(*cobra.Command, []string) error {
			var result struct {
				Accounts []listedAccount `json:"accounts"`
			}
			for _, name := range a.config.KnownAccounts() {
				login := store.PeekLogin(a.config.PathsOf(name).DatabaseFile())
				account := xhs.Account{Name: name, Nickname: login.Identity.Nickname}
				result.Accounts = append(result.Accounts, listedAccount{account, login.LoggedIn})
			}
			return a.showOutcome("accounts", result, nil)
		},
	}
}

func (a *app) exportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "export FILE",
		Short: "Write the account's drafts, history, statistics, inbox and library to one file, without its login",
		Args:  argCount(1, 1),
		RunE: a.runTransfer("exported", func(ctx context.Context, file string) (transfer.Summary, error) {
			return transfer.Export(ctx, a.config, file)
		}),
	}
}

func (a *app) importCommand() *cobra.Command {
	stopDaemon := func(ctx context.Context) error {
		_, err := a.daemonClient.Stop(ctx)
		return err
	}
	return &cobra.Command{
		Use:   "import FILE",
		Short: "Load a file from the export command into a new account",
		Args:  argCount(1, 1),
		RunE: a.runTransfer("imported", func(ctx context.Context, file string) (transfer.Summary, error) {
			return transfer.Import(ctx, a.config, file, stopDaemon)
		}),
	}
}

// runTransfer runs an export or an import with a progress bar, and shows its result through the named view.
func (a *app) runTransfer(view string, run func(context.Context, string) (transfer.Summary, error)) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, words []string) error {
		file, err := filepath.Abs(words[0])
		if err != nil {
			return err
		}
		bar := a.newProgressBar()
		ctx := xhs.WithProgress(command.Context(), func(step messages.Text, fraction float64) { a.showProgress(bar, step, 100*fraction) })
		ctx = xhs.WithWarnings(ctx, func(warnings ...messages.Text) { a.warnings = append(a.warnings, warnings...) })
		summary, err := run(ctx, file)
		_ = bar.Clear()
		if err != nil && ctx.Err() != nil {
			return err // The user interrupted the command, so no failure is shown.
		}
		return a.showOutcome(view, summary, err)
	}
}
