package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/front/compat"
	"xhs-mcp/internal/front/gateway"
	"xhs-mcp/internal/front/oauth"
	"xhs-mcp/internal/front/remote"
	"xhs-mcp/internal/front/transport"
)

// stopTimeout is how long an HTTP front end waits for the daemon to stop.
const stopTimeout = 20 * time.Second

func (a *app) serveCommand() *cobra.Command {
	var mode string
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Serve MCP over stdio or HTTP",
		Args:  noArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			defaultMode := "stdio"
			if a.config.Compat.Enabled {
				// With --compat, the server offers xpzouying/xiaohongshu-mcp's tools instead of ours. Errors cannot suggest our tools,
				// so they suggest terminal commands, in the user's language.
				a.gateway.Backend, defaultMode = compat.WithCookieFile(a.daemonClient, a.config), "http"
			} else {
				// A model reads the results, so errors suggest tools instead of commands, and are in English.
				a.config.Audience.Terminal, a.config.Audience.Lang = false, ""
			}
			switch strings.ToLower(cmp.Or(mode, defaultMode)) {
			case "stdio":
				return a.serveStdio(command.Context())
			case "http":
				return a.serveHTTP(command.Context())
			}
			return messages.Errorf("--mode must be stdio or http (which serves SSE too), not %q", mode)
		},
	}
	flags := command.Flags()
	flags.StringVarP(&mode, "mode", "m", "", "stdio or http (default stdio, or http with --compat)")
	addSettingFlag(flags, "port", func(name string) { flags.StringP(name, "p", "", "the HTTP port (default 3000)") })
	addSettingFlag(flags, "host", func(name string) { flags.String(name, "", "the address to listen on (default 127.0.0.1)") })
	addSettingFlag(flags, "token", func(name string) { flags.String(name, "", "the bearer token that HTTP clients must send") })
	addSettingFlag(flags, "allow-host", func(name string) { flags.StringArray(name, nil, "another Host to accept; repeatable") })
	addSettingFlag(flags, "allow-origin", func(name string) { flags.StringArray(name, nil, "another Origin to accept; repeatable") })
	addSettingFlag(flags, "public-url", func(name string) {
		flags.String(name, "", "the address that clients reach, with any path prefix; https turns on OAuth")
	})
	addSettingFlag(flags, "stateless", func(name string) { flags.Bool(name, false, "never open HTTP sessions") })
	addSettingFlag(flags, "compat", func(name string) {
		flags.String(name, "", "xpzouying: serve the tools and routes of xpzouying/xiaohongshu-mcp, on port 18060")
	})
	addSettingFlag(flags, "headless", func(name string) { flags.Bool(name, false, "run the browser without a window") })
	return command
}

// withCompatFlags rewrites xpzouying/xiaohongshu-mcp's flags, such as -port, if the command starts a server (and so has --compat).
// It leaves other commands alone, since there "-port" could be a comment's text.
func withCompatFlags(root *cobra.Command, args []string) []string {
	rewritten := compat.RewriteFlags(args)
	if command, _, _ := root.Find(rewritten); command.Flags().Lookup("compat") == nil {
		return args
	}
	return rewritten
}

func (a *app) newMCPServer(g *gateway.Gateway) *mcp.Server {
	if a.config.Compat.Enabled {
		return transport.NewMCPServer(compat.ServerName, compat.ServerVersion, a.logger(), func(s *mcp.Server) {
			compat.Register(s, g)
		})
	}
	return transport.NewMCPServer(a.config.ServerName, xhs.Version, a.logger(), g.Register)
}

func (a *app) serveStdio(ctx context.Context) error {
	if isTerminal(a.In) {
		a.printMessage("Serving MCP on standard input and output. Press Ctrl-C to leave; --help lists the commands.")
	}
	a.gateway.Approver = a.daemonClient
	s := a.newMCPServer(a.gateway)
	stopFreeingMemory := freeMemoryWhenIdle(s)
	defer stopFreeingMemory()
	if err := transport.ServeStdio(ctx, s, a.In, a.Out, a.logger()); err != nil && ctx.Err() == nil {
		return xhs.AsError(err)
	}
	return nil
}

// freeMemoryWhenIdle returns memory to the system after each burst of requests, since a front end often idles for hours.
func freeMemoryWhenIdle(s *mcp.Server) (stop func() bool) {
	const idleDelay = 2 * time.Second
	timer := time.AfterFunc(idleDelay, debug.FreeOSMemory)
	s.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			defer timer.Reset(idleDelay)
			return next(ctx, method, request)
		}
	})
	return timer.Stop
}

func (a *app) serveHTTP(ctx context.Context) error {
	settings := a.config.HTTP
	options := transport.Options{
		Name: a.config.ServerName, Version: xhs.Version, Host: settings.Host, Port: settings.Port, Token: settings.Token,
		AllowHosts: settings.AllowHosts, AllowOrigins: settings.AllowOrigins, Stateless: settings.Stateless,
		PublicURL: settings.PublicURL, Log: a.logger(),
	}
	if a.config.Compat.Enabled {
		options.Compat = compat.Responses()
		release, err := compat.ClaimAccount(a.config)
		if err != nil {
			return xhs.AsError(err)
		}
		defer release()
	}
	a.gateway.OriginOf, a.gateway.ServesRemote = transport.OriginOf, options.AllowsRemote()
	clientStore, err := access.Open(ctx, a.config)
	if err != nil {
		return xhs.AsError(err)
	}
	defer clientStore.Close()
	clients := a.newAPIClients(clientStore, options.CanonicalPublicURL())
	options.Clients = clients
	// A memory limit makes the garbage collector free one large request body before the next is read.
	debug.SetMemoryLimit(512 << 20)
	server, err := transport.Listen(a.newMCPServer(a.gateway), options)
	if err != nil {
		return xhs.Errorf(xhs.Unavailable, "%v", err).Then("See the HTTP settings with %v.", messages.Serve.With("help", ""))
	}
	fmt.Fprintln(a.Out, a.audience().Say("xhs-mcp %s is listening on %s\n"+
		"  Streamable HTTP  %[2]s/mcp\n  Legacy SSE       %[2]s/sse\n  Health           %[2]s/health",
		xhs.Version, server.URL()))
	if options.Compat != nil {
		fmt.Fprintln(a.Out, a.audience().Say("  xpzouying routes %s/api/v1", server.URL()))
	}
	if clients.OAuthHandler != nil {
		fmt.Fprintln(a.Out, a.audience().Say("  With OAuth       %s/mcp", clients.PublicURL))
		// PublicURL is in canonical form, which leaves out port 443. So any port that it names is a different one.
		if public, err := url.Parse(clients.PublicURL); err == nil && public.Port() != "" {
			a.printMessage("Claude.ai is reported to connect only to port 443. If it cannot connect, use a --public-url without a port.")
		}
	}
	if settings.Token == "" && !options.AllowsRemote() && !server.IdentifiesUsers() {
		a.printMessage("This system cannot tell which user made a connection, so any user of this machine can use the server. " +
			"If you share this machine, set XHS_TOKEN.")
	}
	watchCtx, stopWatching := context.WithCancel(context.WithoutCancel(ctx))
	var watcher sync.WaitGroup
	watcher.Go(func() { clients.Watch(watchCtx) })
	err = server.Serve(ctx)
	stopWatching()
	watcher.Wait()

	stopCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	if a.daemonClient.StopIfUnused(stopCtx) != nil {
		a.printMessage("The daemon is still finishing its work, and will stop by itself.")
	}
	if err != nil {
		return xhs.AsError(err)
	}
	return nil
}

// newAPIClients sets up the API clients. It offers OAuth only over https, since OAuth's secrets would otherwise travel unencrypted.
func (a *app) newAPIClients(clientStore *access.ClientStore, publicURL string) *remote.Clients {
	clients := &remote.Clients{
		Store: clientStore, Gateway: a.gateway, NewServer: a.newMCPServer, PublicURL: publicURL, Log: a.logger(),
	}
	if strings.HasPrefix(publicURL, "https://") {
		// The OAuth page is public, so its messages must show no local path.
		audience := protocol.RemoteAudience(messages.Audience{Terminal: true, Flags: a.config.Audience.Flags})
		options := oauth.Options{Clients: clientStore, PublicURL: publicURL, Audience: audience}
		if !a.config.Sandbox {
			// OAuth fetches a client's metadata from a URL that a stranger can supply. The empty policy forbids private addresses.
			options.MetadataTransport = a.config.NetworkPolicy(config.Policy{})
		}
		clients.OAuthHandler = oauth.New(options)
	}
	return clients
}
