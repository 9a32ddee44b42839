package protocol

import (
	"slices"

	"xhs-mcp/internal/base/messages"
)

// RemoteAudience returns a copy of audience whose commands reveal no path on this machine.
// The data folder becomes a placeholder rather than being dropped, since without --home the command would use a different folder.
func RemoteAudience(audience messages.Audience) messages.Audience {
	audience.Program, audience.Flags = "", slices.Clone(audience.Flags)
	if i := slices.Index(audience.Flags, "--home"); i >= 0 {
		audience.Flags[i+1] = "DIR"
	}
	return audience
}
