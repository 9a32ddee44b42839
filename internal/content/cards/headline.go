package cards

import (
	"strings"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/markdown"
)

// headline is a cover's title or subtitle.
type headline []phrase

type phrase struct {
	Text       string
	Emphasized bool
}

// emphasisPattern matches **bold** words (group 1) or ==highlighted== words (group 2).
var emphasisPattern = xhs.Pattern(`(?s)\*{2,3}([^*\s](?:.*?[^*\s])??)\*{2,3}|==([^=\s](?:.*?[^=\s])??)==`)

// delimiter is a Unicode noncharacter. It delimits an emphasized phrase while the other markup is removed.
const delimiter = "\ufdd0"

// parseHeadline reads one line of Markdown as [markdown.StripMarkup] does, and finds the emphasized phrases.
func parseHeadline(line string) (h headline) {
	line = strings.ReplaceAll(strings.TrimSpace(line), delimiter, "")
	plainText := markdown.StripMarkup(line)
	var delimited strings.Builder
	copiedUpTo := 0
	for _, match := range emphasisPattern().FindAllStringSubmatchIndex(line, maxHeadlineLength) {
		// One of the two groups did not match, so its indexes are -1.
		start, end, inner := match[0], match[1], line[max(match[2], match[4]):max(match[3], match[5])]
		// The ** or == signs are emphasis, not code or arithmetic, if the line's plain text is the same without them.
		if markdown.StripMarkup(line[:start]+inner+line[end:]) == plainText {
			delimited.WriteString(line[copiedUpTo:start] + delimiter + inner + delimiter)
			copiedUpTo = end
		}
	}
	// The delimiters come in pairs, so every second piece is emphasized.
	for i, text := range strings.Split(markdown.StripMarkup(delimited.String()+line[copiedUpTo:]), delimiter) {
		if text != "" {
			h = append(h, phrase{Text: text, Emphasized: i%2 == 1})
		}
	}
	return h
}

func (h headline) String() string {
	var text strings.Builder
	for _, p := range h {
		text.WriteString(p.Text)
	}
	return text.String()
}
