package config

import (
	"path/filepath"
	"strings"
)

const cardsTable = "cards"

// CardStyle holds the user's default style for cards, the images that are drawn from a draft's text.
// Its paths are absolute. Its values are validated only when they are used.
type CardStyle struct {
	Theme         string
	CoverLayout   string
	CoverImages   []string
	TitlePosition string
	Accent        string
	Font          string
	Author        string
	CSS           string
}

// loadCardStyle reads the [cards] table of config.toml, whose settings have no variables or flags.
// A relative path is resolved against the data folder, where config.toml is.
func loadCardStyle(s *sources, home string) CardStyle {
	text := func(name string) string {
		value, _ := s.lookupInFile(cardsTable + "." + name)
		return value
	}
	path := func(given string) string {
		if given == "" || filepath.IsAbs(given) {
			return given
		}
		if expanded, err := absolutePath(given); err == nil && strings.HasPrefix(filepath.ToSlash(given), "~/") {
			return expanded
		}
		return filepath.Join(home, given)
	}
	style := CardStyle{
		Theme: text("theme"), CoverLayout: text("cover_layout"), TitlePosition: text("title_position"),
		Accent: text("accent"), Font: text("font"), Author: text("author"), CSS: path(text("css")),
	}
	for line := range strings.Lines(text("cover_image")) {
		line = strings.TrimSpace(line)
		if line != "" {
			style.CoverImages = append(style.CoverImages, path(line))
		}
	}
	return style
}
