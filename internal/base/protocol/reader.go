package protocol

import (
	"slices"

	"xhs-mcp/internal/base/messages"
)

// RemoteReader returns a copy of reader whose commands reveal no path on this machine.
// The data folder becomes a placeholder rather than being dropped, since without --home the command would use a different folder.
func RemoteReader(reader messages.Audience) messages.Audience {
	reader.Program, reader.Flags = "", slices.Clone(reader.Flags)
	if i := slices.Index(reader.Flags, "--home"); i >= 0 {
		reader.Flags[i+1] = "DIR"
	}
	return reader
}
