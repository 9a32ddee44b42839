package wire

import (
	"strings"

	"xhs-mcp/internal/base/xhs"
)

// cueHead is the number and the times that begin a cue.
var cueHead = xhs.Pattern(`(?m)^(?:\d+[ \t]*\r?\n)?[\d:,.]+ *--> *[\d:,.]+.*$`)

// SubtitleText returns the text of an SRT file, line by line, without cue numbers and times.
func SubtitleText(srt []byte) string {
	var lines []string
	for line := range strings.Lines(cueHead().ReplaceAllString(string(xhs.Text(srt)), "")) {
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}
