package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/front/link"
)

func (a *app) daemonCommand() *cobra.Command {
	var detach bool
	command := &cobra.Command{
		Use:   "daemon",
		Short: "Run the account's daemon in the foreground (it normally starts by itself)",
		Args:  noArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if detach {
				err := link.Launch(command.Context(), a.config)
				return a.showOutcome("message", protocol.MessageResult{Message: messages.New("The daemon is running.")}, err)
			}
			// The commands that messages suggest must not start with the daemon's own path. Each front end sends its own program name.
			a.config.Audience.Program = ""
			err := a.dependencies.Daemon(command.Context(), a.config, a.stderrLogger())
			switch {
			case errors.Is(err, protocol.ErrAlreadyRunning):
				fmt.Fprintln(a.Out, a.audience().Say("This account's daemon is already running."))
			case err != nil:
				return xhs.AsError(err)
			}
			return nil
		},
	}
	command.Flags().BoolVar(&detach, link.DetachFlag, false, "start the daemon in the background, and return once it is ready")
	return command
}

func (a *app) stopCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "stop",
		Short: "Stop the account's daemon and close its browser",
		Args:  noArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			stopped, err := a.daemonClient.Stop(command.Context())
			message := messages.New("No daemon was running.")
			if stopped {
				message = messages.New("The daemon has stopped.")
			}
			return a.showOutcome("message", struct {
				Message messages.Text `json:"message"`
				Stopped bool          `json:"stopped"`
			}{message, stopped}, err)
		},
	}
}
