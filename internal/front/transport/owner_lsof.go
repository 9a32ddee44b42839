//go:build darwin || linux

package transport

import (
	"context"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"
)

const lsofTimeout = 10 * time.Second

// lsofSlots limits concurrent lsof processes, so that a burst of connections does not start one process each.
var lsofSlots = semaphore.NewWeighted(4)

// isListedByLsof reports whether lsof lists the socket for one of this user's processes.
// Only macOS uses this function. It is built on Linux too, so that it can be tested there.
func isListedByLsof(program string, s socket) bool {
	ctx, cancel := context.WithTimeout(context.Background(), lsofTimeout)
	defer cancel()
	if lsofSlots.Acquire(ctx, 1) != nil {
		return false
	}
	defer lsofSlots.Release(1)
	// -n and -P print numbers, -b and -w skip file systems that could block, and -a requires both -u and -i to match.
	lsof := exec.CommandContext(ctx, program, "-nPbw", "-Fn", "-a", fmt.Sprint("-u", os.Geteuid()), fmt.Sprint("-iTCP:", s.local.Port()))
	output, _ := lsof.Output() // Ignore the error, since lsof also fails when it finds nothing.
	return slices.Contains(parseLsof(string(output)), s)
}

// parseLsof extracts the connections from the output of lsof -Fn. Their lines look like "n127.0.0.1:5000->127.0.0.1:3000".
func parseLsof(output string) (sockets []socket) {
	for line := range strings.Lines(output) {
		name, isName := strings.CutPrefix(strings.TrimSpace(line), "n")
		local, remote, _ := strings.Cut(name, "->")
		s := socket{parseLsofAddress(local), parseLsofAddress(remote)}
		if isName && s.local.IsValid() && s.remote.IsValid() {
			sockets = append(sockets, s)
		}
	}
	return sockets
}

func parseLsofAddress(text string) netip.AddrPort {
	// macOS can show the IPv4 address of a dual-stack socket as [::127.0.0.1]. Change that to [::ffff:127.0.0.1].
	if strings.Contains(text, ".") && !strings.Contains(text, "ffff:") {
		text = strings.Replace(text, "[::", "[::ffff:", 1)
	}
	address, _ := netip.ParseAddrPort(text) // The caller checks the result.
	return plainAddress(address)
}
