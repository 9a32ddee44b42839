package protocol

import (
	"slices"

	"xhs-mcp/internal/base/messages"
)

// RemoteReader returns the reader with commands that name no path on this machine. A placeholder
// replaces the data folder, since the command would use another one without --home.
func RemoteReader(reader messages.Audience) messages.Audience {
	reader.Program, reader.Flags = "", slices.Clone(reader.Flags)
	if i := slices.Index(reader.Flags, "--home"); i >= 0 {
		reader.Flags[i+1] = "DIR"
	}
	return reader
}
