package cards

import (
	"html/template"
	"strings"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/markdown"
)

// headline is a cover's title or subtitle.
type headline struct {
	// Text is the plain text, which keeps sticker codes as a caption does. HTML is what the cover shows.
	Text string
	HTML template.HTML
}

func parseHeadline(line string) headline {
	line = strings.ReplaceAll(strings.TrimSpace(line), delimiter, "")
	return headline{Text: headlineText(line), HTML: markdown.HeadlineHTML(line)}
}

// emphasisPattern matches **bold** words (group 1) or ==highlighted== words (group 2).
var emphasisPattern = xhs.Pattern(`(?s)\*{2,3}([^*\s](?:.*?[^*\s])??)\*{2,3}|==([^=\s](?:.*?[^=\s])??)==`)

// delimiter is a Unicode noncharacter. It delimits an emphasized phrase while the other markup is removed.
const delimiter = "\ufdd0"

// headlineText removes a line's markup. The result is part of stored hashes, so it must not change.
// It differs from [markdown.StripMarkup] for unusual marks, such as ****words****.
func headlineText(line string) string {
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
	return strings.ReplaceAll(markdown.StripMarkup(delimited.String()+line[copiedUpTo:]), delimiter, "")
}
