package main

import (
	"os"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/daemon"
	"xhs-mcp/internal/sandbox"
)

// scanDelay is how long the sandbox's simulated phone takes to scan a login QR code.
const scanDelay = 2 * time.Second

// startMockSite starts the sandbox's mock site. Its simulated phone scans a QR code only after a login has saved the code's image.
// Every logged-out page shows a QR code, so scanning every code would start logins that the user never asked for.
func startMockSite(c *config.Config) (daemon.MockSite, error) {
	_ = os.Remove(c.QRFile()) // A killed daemon may have left the file.
	return sandbox.Start(sandbox.Options{
		Dir: c.MockSiteDir(), Latency: 20 * time.Millisecond, ScansAsOtherAccount: !c.IsDefaultAccount(),
		Scanned: func() bool {
			qrFile, err := os.Stat(c.QRFile())
			return err == nil && time.Since(qrFile.ModTime()) >= scanDelay
		},
	})
}
