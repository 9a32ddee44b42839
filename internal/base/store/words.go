package store

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// A charClass is a category of characters. It decides which adjacent characters form one word.
type charClass int

const (
	space charClass = iota
	letter
	digit
	// singleCharWord is a character that is a word by itself: a Chinese character, an emoji or a punctuation mark.
	singleCharWord
)

// firstCJKRune is where Unicode's blocks for Chinese, Japanese and Korean characters begin.
const firstCJKRune = 0x2e80

func classOf(r rune) charClass {
	switch {
	case unicode.IsSpace(r) || !unicode.IsGraphic(r):
		return space
	case unicode.IsDigit(r):
		return digit
	case r < firstCJKRune && unicode.IsLetter(r) && !unicode.Is(unicode.Thai, r):
		return letter
	}
	return singleCharWord
}

// fold normalizes text, so that searches ignore letter case, character width and emoji variation selectors.
func fold(text string) string {
	return strings.ReplaceAll(strings.ToLower(width.Fold.String(text)), "\ufe0f", "")
}

// tokenize splits text into space-separated tokens for the index. Chinese has no spaces, so each character is a token, and a search
// looks for a run of tokens. A punctuation mark is a token too, and so is a space after a [singleCharWord]. So no match skips over them.
func tokenize(text string) string {
	var out strings.Builder
	previous := space
	for _, r := range fold(text) {
		current := classOf(r)
		if current != previous || current == singleCharWord {
			out.WriteByte(' ')
		}
		switch {
		case current == space && previous == singleCharWord:
			out.WriteRune('␣')
		case current == singleCharWord && r <= unicode.MaxASCII:
			// Use the full-width form: SQLite's full-text search would drop the ASCII character, or read it as query syntax.
			out.WriteString(width.Widen.String(string(r)))
		case current != space:
			out.WriteRune(r)
		}
		previous = current
	}
	return out.String()
}

// termsOf returns the parts of a query, each of which must be found.
func termsOf(query string) []string {
	return strings.FieldsFunc(fold(query), func(r rune) bool { return classOf(r) == space || strings.ContainsRune(`,、;"“”「」`, r) })
}

// minPrefixLength is how many bytes of letters a term must end in to match longer words too, as "cof" matches "coffee".
const minPrefixLength = 3

// ftsQuery returns the full-text query for the terms. No character in a term is treated as query syntax.
func ftsQuery(terms []string) string {
	phrases := make([]string, len(terms))
	for i, term := range terms {
		phrases[i] = `"` + tokenize(term) + `"`
		withoutLastLetters := strings.TrimRightFunc(term, func(r rune) bool { return classOf(r) == letter })
		if len(term)-len(withoutLastLetters) >= minPrefixLength {
			phrases[i] += "*"
		}
	}
	return strings.Join(phrases, " ")
}

// A snippet has snippetLength characters, of which snippetLead come before the search term.
const snippetLength, snippetLead = 90, 20

// snippet returns the text around the first term that is found, or else the start of the text.
func snippet(text string, terms []string) string {
	runes, start := []rune(strings.Join(strings.Fields(text), " ")), 0
	folded := fold(string(runes))
	for _, term := range terms {
		if before, _, found := strings.Cut(folded, term); found {
			start = max(0, min(len([]rune(before))-snippetLead, len(runes)-snippetLength))
			break
		}
	}
	end := min(start+snippetLength, len(runes))
	part := string(runes[start:end])
	if start > 0 {
		part = "…" + part
	}
	if end < len(runes) {
		part += "…"
	}
	return part
}
