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
func startMockSite(c *config.Config) (daemon.MockSite, error) {
	_ = os.Remove(c.QRFile()) // A killed daemon may have left the file.
	return sandbox.Start(sandbox.Options{
		Dir: c.MockSite(), Latency: 20 * time.Millisecond, IsOtherPhone: !c.IsDefault(),
		Scanned: func() bool {
			code, err := os.Stat(c.QRFile())
			return err == nil && time.Since(code.ModTime()) >= scanDelay
		},
	})
}
