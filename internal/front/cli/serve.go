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
				// Our tools are not offered, so results still suggest commands, in the user's language.
				a.gateway.Backend, defaultMode = compat.WithCookieFile(a.link, a.config), "http"
			} else {
				// The reader of a result is now a model.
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
	setting(flags, "port", func(name string) { flags.StringP(name, "p", "", "the HTTP port (default 3000)") })
	setting(flags, "host", func(name string) { flags.String(name, "", "the address to listen on (default 127.0.0.1)") })
	setting(flags, "token", func(name string) { flags.String(name, "", "the bearer token that HTTP clients must send") })
	setting(flags, "allow-host", func(name string) { flags.StringArray(name, nil, "another Host to accept; repeatable") })
	setting(flags, "allow-origin", func(name string) { flags.StringArray(name, nil, "another Origin to accept; repeatable") })
	setting(flags, "public-url", func(name string) {
		flags.String(name, "", "the address that clients reach, with any path prefix; https turns on OAuth")
	})
	setting(flags, "stateless", func(name string) { flags.Bool(name, false, "never open HTTP sessions") })
	setting(flags, "compat", func(name string) {
		flags.String(name, "", "xpzouying: serve the tools and routes of xpzouying/xiaohongshu-mcp, on port 18060")
	})
	setting(flags, "headless", func(name string) { flags.Bool(name, false, "run the browser without a window") })
	return command
}

// withCompatFlags applies [compat.Flags] if the command line starts a server. Otherwise a word such as -port may be the user's text.
func withCompatFlags(root *cobra.Command, args []string) []string {
	rewritten := compat.Flags(args)
	if command, _, _ := root.Find(rewritten); command.Flags().Lookup("compat") == nil {
		return args
	}
	return rewritten
}

func (a *app) mcpServer(g *gateway.Gateway) *mcp.Server {
	if a.config.Compat.Enabled {
		return transport.NewMCP(compat.ServerName, compat.ServerVersion, a.logger(false), func(s *mcp.Server) { compat.Register(s, g) })
	}
	return transport.NewMCP(a.config.ServerName, xhs.Version, a.logger(false), g.Register)
}

func (a *app) serveStdio(ctx context.Context) error {
	if isTerminal(a.In) {
		a.printMessage("Serving MCP on standard input and output. Press Ctrl-C to leave; --help lists the commands.")
	}
	a.gateway.Approver = a.link
	s := a.mcpServer(a.gateway)
	defer freeMemoryWhenIdle(s)()
	if err := transport.ServeStdio(ctx, s, a.In, a.Out, a.logger(false)); err != nil && ctx.Err() == nil {
		return xhs.AsError(err)
	}
	return nil
}

// freeMemoryWhenIdle returns memory to the system after each burst of requests, since a front end often idles for hours.
func freeMemoryWhenIdle(s *mcp.Server) (stop func() bool) {
	const quiet = 2 * time.Second
	timer := time.AfterFunc(quiet, debug.FreeOSMemory)
	s.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			defer timer.Reset(quiet)
			return next(ctx, method, request)
		}
	})
	return timer.Stop
}

func (a *app) serveHTTP(ctx context.Context) error {
	h := a.config.HTTP
	options := transport.Options{
		Name: a.config.ServerName, Version: xhs.Version, Host: h.Host, Port: h.Port, Token: h.Token,
		AllowHosts: h.AllowHosts, AllowOrigins: h.AllowOrigins, Stateless: h.Stateless, PublicURL: h.PublicURL, Log: a.logger(false),
	}
	if a.config.Compat.Enabled {
		options.Dialect = compat.Dialect()
		release, err := compat.ClaimAccount(a.config)
		if err != nil {
			return xhs.AsError(err)
		}
		defer release()
	}
	if options.Remote() {
		a.config.Policy = a.config.Policy.Remote()
	}
	a.gateway.OriginOf = transport.OriginOf
	clientStore, err := access.Open(ctx, a.config)
	if err != nil {
		return xhs.AsError(err)
	}
	defer clientStore.Close()
	clients := a.clients(clientStore, options.Public())
	options.Clients = clients
	// Near this limit, the runtime frees one large body before the next is read.
	debug.SetMemoryLimit(512 << 20)
	listening, err := transport.Listen(a.mcpServer(a.gateway), options)
	if err != nil {
		return xhs.Errorf(xhs.Unavailable, "%v", err).Then("See the HTTP settings with %v.", messages.Serve.With("help", ""))
	}
	fmt.Fprintln(a.Out, a.audience().Say("xhs-mcp %s is listening on %s\n"+
		"  Streamable HTTP  %[2]s/mcp\n  Legacy SSE       %[2]s/sse\n  Health           %[2]s/health",
		xhs.Version, listening.URL()))
	if options.Dialect != nil {
		fmt.Fprintln(a.Out, a.audience().Say("  xpzouying routes %s/api/v1", listening.URL()))
	}
	if clients.Authorize != nil {
		fmt.Fprintln(a.Out, a.audience().Say("  With OAuth       %s/mcp", clients.Public))
		// The address is in canonical form, so it has a port only if that is not 443.
		if public, err := url.Parse(clients.Public); err == nil && public.Port() != "" {
			a.printMessage("Claude.ai is reported to connect only to port 443. If it cannot connect, use a --public-url without a port.")
		}
	}
	if h.Token == "" && !options.Remote() && !listening.IdentifiesUsers() {
		a.printMessage("This system does not say which user a connection is from, so any user of this machine can use the server. " +
			"If you share it, set XHS_TOKEN.")
	}
	watching, stopWatching := context.WithCancel(context.WithoutCancel(ctx))
	var watcher sync.WaitGroup
	watcher.Go(func() { clients.Watch(watching) })
	err = listening.Serve(ctx)
	stopWatching()
	watcher.Wait()

	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	if a.link.StopIfUnused(leaving) != nil {
		a.printMessage("The daemon is still finishing its work, and will stop by itself.")
	}
	if err != nil {
		return xhs.AsError(err)
	}
	return nil
}

// clients sets up the API clients. It offers OAuth only over https, since OAuth's secrets would otherwise travel unencrypted.
func (a *app) clients(clientStore *access.ClientStore, public string) *remote.Clients {
	clients := &remote.Clients{Store: clientStore, Gateway: a.gateway, NewServer: a.mcpServer, Public: public, Log: a.logger(false)}
	if strings.HasPrefix(public, "https://") {
		// The page is public, so it shows no local path. The empty policy keeps a stranger's URL from reaching private addresses.
		reader := protocol.RemoteReader(messages.Audience{Terminal: true, Flags: a.config.Audience.Flags})
		options := oauth.Options{Clients: clientStore, Public: public, Reader: reader}
		if !a.config.Sandbox {
			options.Fetch = a.config.Network(config.Policy{})
		}
		clients.Authorize = oauth.New(options)
	}
	return clients
}
