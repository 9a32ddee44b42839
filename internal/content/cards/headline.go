package cards

import (
	"html/template"
	"strings"

	"xhs-mcp/internal/content/markdown"
)

// headline is a cover's title or subtitle.
type headline struct {
	// Text has no markup, but keeps the site's emoji codes, such as [笑哭R]. HTML is what the cover shows.
	Text string
	HTML template.HTML
}

func parseHeadline(line string) headline {
	line = strings.TrimSpace(line)
	return headline{Text: markdown.StripMarkup(line), HTML: markdown.HeadlineHTML(line)}
}
