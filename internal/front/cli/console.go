package cli

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
)

func (a *app) consoleCommand() *cobra.Command {
	var address protocol.ConsoleAddress
	command := &cobra.Command{
		Use:   "console",
		Short: "Print a one-time link to the web console: login, approvals, history and a live view of the browser",
		Args:  noArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := a.requireTerminal(command); err != nil {
				return err
			}
			body, _ := json.Marshal(address)
			result, err := a.daemonClient.PostUserAction(command.Context(), protocol.RouteConsole, body)
			if err != nil {
				return a.showOutcome("console", nil, err)
			}
			if signIn := protocol.DecodeResult[protocol.SignInLink](result); signIn.ForOtherDevices {
				drawQROf(a.Err, signIn.URL, qrStyleFor(a.Err))
			}
			return a.showResult("console", result)
		},
	}
	// These flags apply to the web console. The settings with the same names apply only to the MCP server.
	command.Flags().StringVar(&address.Host, "host", protocol.Loopback, "the address to listen on")
	command.Flags().Uint16Var(&address.Port, "port", 0, "the port to listen on (default: a free one)")
	command.AddCommand(a.signOutDeviceCommand(), &cobra.Command{
		Use: "devices", Short: "List the devices that are signed in to the console", Args: noArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.postAndShow(command.Context(), "devices", protocol.RouteDevices, nil)
		},
	})
	return command
}

func (a *app) signOutDeviceCommand() *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use: "end (ID | --all)", Short: "Sign a device out of the console", Args: argCount(0, 1),
		RunE: func(command *cobra.Command, words []string) error {
			id := firstOr(words, "")
			hasID := id != ""
			if all == hasID { // both, or neither
				return messages.Errorf("give either the id of a device or --all")
			}
			return a.postAndShow(command.Context(), "message", protocol.RouteSignOutDevice, []byte(id))
		},
	}
	command.Flags().BoolVar(&all, "all", false, "sign out every device, and invalidate the unused sign-in links")
	return command
}
