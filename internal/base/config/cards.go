package config

import (
	"path/filepath"
	"strings"
)

const cardsTable = "cards"

// CardStyle is the user's own defaults for the arguments of cards. Its paths are absolute, and its values are checked at their use.
type CardStyle struct {
	Theme       string
	CoverLayout string
	CoverImages []string
	Accent      string
	Font        string
	Author      string
	CSS         string
}

// loadCardStyle reads the table, which has no variables or flags. A relative path starts from the data folder, where the file is.
func loadCardStyle(s *sources, home string) CardStyle {
	text := func(name string) string {
		key := cardsTable + "." + name
		s.asked = append(s.asked, key)
		return strings.TrimSpace(s.file[key])
	}
	path := func(given string) string {
		if given == "" || filepath.IsAbs(given) {
			return given
		}
		if expanded, err := absolute(given); err == nil && strings.HasPrefix(filepath.ToSlash(given), "~/") {
			return expanded
		}
		return filepath.Join(home, given)
	}
	style := CardStyle{
		Theme: text("theme"), CoverLayout: text("cover_layout"), Accent: text("accent"),
		Font: text("font"), Author: text("author"), CSS: path(text("css")),
	}
	for line := range strings.Lines(text("cover_image")) {
		line = strings.TrimSpace(line)
		if line != "" {
			style.CoverImages = append(style.CoverImages, path(line))
		}
	}
	return style
}
