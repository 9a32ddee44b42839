// Command xhs-mcp is an MCP server and command line for the user's own Xiaohongshu account.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"xhs-mcp/internal/catalogue"
	"xhs-mcp/internal/daemon"
	"xhs-mcp/internal/front/cli"
	"xhs-mcp/internal/site"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal starts a graceful shutdown. stop then restores the default handling, so a second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	parts := cli.Dependencies{
		Daemon:             daemon.Parts{Tools: catalogue.RegisterTools, MockSite: startMockSite}.Run,
		CheckSiteOverrides: site.OverriddenEntries,
	}
	os.Exit(cli.Run(ctx, os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}, parts))
}
