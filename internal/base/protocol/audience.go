package protocol

import (
	"slices"

	"xhs-mcp/internal/base/messages"
)

// RemoteAudience adapts audience for a reader on another machine, so that the commands suggested in messages contain no local path.
// The data folder becomes the placeholder DIR. The --home flag stays, since without it a command would use another folder.
func RemoteAudience(audience messages.Audience) messages.Audience {
	audience.Program, audience.Flags = "", slices.Clone(audience.Flags)
	if i := slices.Index(audience.Flags, "--home"); i >= 0 {
		audience.Flags[i+1] = "DIR"
	}
	return audience
}
