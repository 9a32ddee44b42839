package main

import (
	"os"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/daemon"
	"xhs-mcp/internal/sandbox"
)

// scanDelay is how long the sandbox's phone takes to scan a login code.
const scanDelay = 2 * time.Second

// startStandIn starts the site of the sandbox. Every guest's page has a login
// code, so its phone scans only one that a login has saved for the user.
func startStandIn(paths config.Paths) (daemon.MockSite, error) {
	_ = os.Remove(paths.QRFile()) // A killed daemon may have left one.
	return sandbox.Start(sandbox.Options{
		Dir: paths.MockSite(), Latency: 20 * time.Millisecond,
		Scanned: func() bool {
			code, err := os.Stat(paths.QRFile())
			return err == nil && time.Since(code.ModTime()) >= scanDelay
		},
	})
}
