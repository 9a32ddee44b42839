package xhs

import (
	"strings"
	"unicode"
)

// StripControlChars removes control characters except newline and tab, so that text from the site cannot control a terminal.
func StripControlChars(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1 // Drop r.
		}
		return r
	}, text)
}

// CollapseSpaces trims text, and replaces each run of white space with one space.
func CollapseSpaces(text string) string { return strings.Join(strings.Fields(text), " ") }
