package main

import (
	"os"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/daemon"
	"xhs-mcp/internal/sandbox"
)

// scanDelay is how long the sandbox's simulated phone takes to scan a login code.
const scanDelay = 2 * time.Second

// startMockSite starts the sandbox's mock site.
// Every guest page shows a login code, so the simulated phone scans only after a login has saved the code's image for the user.
func startMockSite(paths config.Paths) (daemon.MockSite, error) {
	_ = os.Remove(paths.QRFile()) // A killed daemon may have left the file.
	return sandbox.Start(sandbox.Options{
		Dir: paths.MockSite(), Latency: 20 * time.Millisecond,
		Scanned: func() bool {
			code, err := os.Stat(paths.QRFile())
			return err == nil && time.Since(code.ModTime()) >= scanDelay
		},
	})
}
