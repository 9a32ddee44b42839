package cli

import (
	"bufio"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
)

func (a *app) accessCommand() *cobra.Command {
	command := group("access", "Manage API clients: each has its own token and limits")
	command.AddCommand(a.addAccessCommand(), a.grantCommand(), &cobra.Command{
		Use: "list", Short: "List the API clients", Args: noArgs,
		RunE: a.withClientStore("accesses", func(ctx context.Context, clientStore *access.ClientStore, _ []string) (any, error) {
			all, err := clientStore.List(ctx)
			return struct {
				Accesses []access.APIClient `json:"accesses"`
			}{all}, err
		}),
	}, &cobra.Command{
		Use: "revoke NAME", Short: "Revoke an API client, and delete its sessions and files", Args: argCount(1, 1),
		RunE: a.withClientStore("message", func(ctx context.Context, clientStore *access.ClientStore, words []string) (any, error) {
			revoked := protocol.MessageResult{Message: messages.New("The API client %s is revoked.", words[0])}
			return revoked, clientStore.Revoke(ctx, words[0])
		}),
	})
	return command
}

// withClientStore returns a RunE function that opens the database of API clients, calls run, and shows the outcome through the view.
func (a *app) withClientStore(
	view string, run func(context.Context, *access.ClientStore, []string) (any, error),
) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, words []string) error {
		clientStore, err := access.Open(command.Context(), a.config)
		if err != nil {
			return a.showOutcome(view, nil, err)
		}
		defer clientStore.Close()
		outcome, err := run(command.Context(), clientStore, words)
		return a.showOutcome(view, outcome, err)
	}
}

func (a *app) addAccessCommand() *cobra.Command {
	var (
		permissions      access.Permissions
		tools, mediaDirs []string
		hasFullAccess    bool
	)
	command := &cobra.Command{
		Use: "add NAME", Short: "Add an API client, and print its token once", Args: argCount(1, 1),
		RunE: a.withClientStore("access", func(ctx context.Context, clientStore *access.ClientStore, words []string) (_ any, err error) {
			if hasFullAccess && (permissions.ReadOnly || permissions.Approval) {
				return nil, xhs.Invalid(xhs.Problemf("full", "cannot be given with --approval or --read-only"))
			}
			if !hasFullAccess && !permissions.ReadOnly {
				permissions.Approval = true // Approval is the default level.
			}
			permissions.Toolsets, permissions.MediaDirs, err = config.ParseToolsetsAndMediaDirs(config.Flags{
				"tools":      {Name: "tools", Value: strings.Join(tools, ",")},
				"media_dirs": {Name: "media-dirs", Value: strings.Join(mediaDirs, ",")},
			})
			if err != nil {
				return nil, err
			}
			added, token, err := clientStore.Add(ctx, words[0], permissions)
			return struct {
				Token string `json:"token"`
				access.APIClient
			}{token, added}, err
		}),
	}
	// These flags apply to the API client. They are unrelated to the global settings with the same names.
	command.Flags().BoolVar(&permissions.ReadOnly, "read-only", false, "give this client no tools that post, comment or change anything "+
		"on the site")
	command.Flags().BoolVar(&permissions.Approval, "approval", false, "make this client's posts, comments and other changes wait for "+
		"your approval (the default)")
	command.Flags().BoolVar(&hasFullAccess, "full", false, "allow this client to post and comment without asking, and to log you out")
	command.Flags().StringArrayVar(&tools, "tools", nil, "give this client only these toolsets: any of read, engage, publish and insights")
	command.Flags().StringArrayVar(&mediaDirs, "media-dirs", nil, "the folders from which this client may read media (default none)")
	return command
}

func (a *app) grantCommand() *cobra.Command {
	grant := a.withClientStore("message", func(ctx context.Context, clientStore *access.ClientStore, words []string) (any, error) {
		userCode := strings.Join(words, "") // The user may type a space in the middle of the code.
		request, err := clientStore.PendingRequest(ctx, userCode)
		if err != nil {
			return nil, err
		}
		a.printMessage("A client that calls itself %q asks to use your account.\nYour decision will be sent to %s\nContinue only if you "+
			"have just asked this client to connect, and saw this user code in your own browser.\n\n  1  approval   it can read, and "+
			"each post, comment or other change waits for your approval\n  2  read-only\n  3  full       it writes without asking, and "+
			"can log you out\n  n  refuse\n",
			request.Client.Name, xhs.StripControlChars(request.RedirectURI))
		level, isChosen := parseAccessLevel(a.askOrEOF(ctx, bufio.NewReader(a.In), messages.New("Allow? [1] ")))
		if !isChosen {
			refused := protocol.MessageResult{Message: messages.New("The request is refused.")}
			return refused, clientStore.AnswerRequest(context.WithoutCancel(ctx), userCode, nil)
		}
		message := messages.New("The client now has %s access. The page in your browser continues by itself.", messages.Term(level))
		return protocol.MessageResult{Message: message}, clientStore.AnswerRequest(ctx, userCode, new(access.PermissionsOf(level)))
	})
	return &cobra.Command{
		Use: "grant CODE", Short: "Allow or refuse a client that asks for access by OAuth", Args: argCount(1, 2),
		RunE: func(command *cobra.Command, words []string) error {
			if err := a.requireTerminal(command); err != nil {
				return err
			}
			return grant(command, words)
		},
	}
}

// parseAccessLevel parses an access level given by number or name. An empty line or "yes" selects the default, approval.
// Anything else is a refusal.
func parseAccessLevel(answer string, hasAnswer bool) (level string, isChosen bool) {
	if !hasAnswer {
		return "", false
	}
	if answer == "" || isYes(answer) {
		return access.Levels[0], true
	}
	for i, level := range access.Levels {
		if strings.EqualFold(answer, level) || answer == fmt.Sprint(i+1) {
			return level, true
		}
	}
	return "", false
}
