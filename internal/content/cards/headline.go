package cards

import (
	"html/template"
	"strings"

	"xhs-mcp/internal/content/markdown"
)

// headline is a cover's title or subtitle.
type headline struct {
	// Text is the plain text, which keeps sticker codes as a caption does. HTML is what the cover shows.
	Text string
	HTML template.HTML
}

func parseHeadline(line string) headline {
	line = strings.TrimSpace(line)
	return headline{Text: markdown.StripMarkup(line), HTML: markdown.HeadlineHTML(line)}
}
