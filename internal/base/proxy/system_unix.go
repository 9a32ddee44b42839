//go:build !windows

package proxy

import (
	"context"
	"os/exec"
	"runtime"
)

// systemSettings returns the system's proxy settings, or none if the command fails, as on a server.
func systemSettings(ctx context.Context) settings {
	if runtime.GOOS == "darwin" {
		printed, _ := exec.CommandContext(ctx, "/usr/sbin/scutil", "--proxy").Output()
		return fromMacOS(string(printed))
	}
	printed, _ := exec.CommandContext(ctx, "gsettings", "list-recursively", gnomeSchema).Output()
	return fromGNOME(string(printed))
}
