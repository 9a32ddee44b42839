package wire

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"xhs-mcp/internal/base/xhs"
)

const (
	// masked replaces a name that may be data, or only the end of such a name.
	masked = "*"
	// maxNameLength is longer than any class or key that the site is known to use.
	maxNameLength = 64
	// maxValueLength is the length above which Hide ignores a value.
	maxValueLength = 4 * maxNameLength
	// minDataLength keeps short values such as "0" and "cn" from counting as data.
	minDataLength = 3
	// commonWords never count as data: they are ordinary names, though responses also use them as values.
	commonWords = "code result success data msg items list info default normal type status text title"

	// firstWord and laterWord match the words of a camelCase identifier.
	firstWord = `([a-z]{1,20}|[A-Z][a-z]{2,19})`
	// Random letters make many two-letter words, so laterWord accepts only the common two-letter words.
	laterWord = `[A-Z][a-z]{2,15}|Ad|Ai|At|By|Id|In|Ip|Is|Me|Ms|No|Of|On|To|Up`
)

var (
	// identifierPiece matches the pieces of ordinary names, such as "note", "noteCard", "userID", "h264" and "12", but not a random id.
	// A piece is the text between a name's hyphens, underscores and dots.
	identifierPiece  = xhs.LazyRegexp(`^((` + firstWord + `(` + laterWord + `)*[A-Z]{0,3}|[A-Z]{2,8})[0-9]{0,3}|[0-9]{1,2})$`)
	piecePattern     = xhs.LazyRegexp(`[^-_.]+`)
	asciiWordPattern = xhs.LazyRegexp(`[A-Z]+[a-z]*|[a-z]+|[0-9]+`)
)

// Mask hides data, such as an id or a nickname, that appears where a name is expected: in CSS classes, JSON keys and path segments.
// It keeps a name only if the name looks like an identifier and was not seen as a value.
type Mask struct {
	// vocabulary holds the words that never count as data.
	vocabulary map[string]bool
	// seenValues holds the values recorded by Hide and HideWords, reduced to lower-case ASCII letters and digits.
	seenValues map[string]bool
}

// NewMask returns a mask that never treats the words of the vocabulary as data.
func NewMask(vocabulary string) *Mask {
	m := &Mask{vocabulary: map[string]bool{}, seenValues: map[string]bool{}}
	for _, word := range wordsOf(vocabulary + " " + commonWords) {
		m.vocabulary[word] = true
	}
	return m
}

func wordsOf(text string) []string {
	words := asciiWordPattern().FindAllString(text, -1)
	for i, word := range words {
		words[i] = strings.ToLower(word)
	}
	return words
}

// Hide records a value that the site sent or showed, so that a name which contains the value is masked.
func (m *Mask) Hide(value string) {
	if len(value) <= maxValueLength {
		m.seenValues[strings.Join(wordsOf(value), "")] = true
	}
}

// HideWords is like Hide, but also records each word of the text.
func (m *Mask) HideWords(text string) {
	m.Hide(text)
	for _, word := range wordsOf(text) {
		m.seenValues[word] = true
	}
}

// HideRequest calls HideWords for the values in a request's query and body.
func (m *Mask) HideRequest(address *url.URL, body []byte) {
	for _, values := range address.Query() {
		m.HideWords(strings.Join(values, " "))
	}
	eachString(decodeBody(body), m.HideWords)
}

// HideResponse calls Hide for each string value in a response's body.
func (m *Mask) HideResponse(body []byte) { eachString(decodeBody(body), m.Hide) }

func eachString(node any, do func(string)) {
	switch node := node.(type) {
	case string:
		// A string may hold JSON, whose keys are not data.
		var nested map[string]any
		if strings.HasPrefix(node, "{") && json.Unmarshal([]byte(node), &nested) == nil {
			eachString(nested, do)
		} else {
			do(node)
		}
	case []any:
		for _, item := range node {
			eachString(item, do)
		}
	case map[string]any:
		for _, value := range node {
			eachString(value, do)
		}
	}
}

// Name returns the part of a name that cannot be data, and masks the rest: "comment-65f1c0de…" becomes "comment-*".
func (m *Mask) Name(name string) string {
	kept, suffix := name, ""
	for _, span := range piecePattern().FindAllStringIndex(name, -1) {
		if start, end := span[0], span[1]; end > maxNameLength || !identifierPiece().MatchString(name[start:end]) {
			kept, suffix = name[:start], masked
			break
		}
	}
	// Pieces of a random token can pass as words by chance. Capital letters give a token away, since names use few of them.
	isLowerCase := func(piece string) bool { return piece == strings.ToLower(piece) }
	piecesWithCapitals := len(slices.DeleteFunc(piecePattern().FindAllString(kept, -1), isLowerCase))
	wasCut := suffix != ""
	isUpperCase := kept == strings.ToUpper(kept)
	mayBeToken := (piecesWithCapitals > 0 && wasCut) || (piecesWithCapitals > 1 && !isUpperCase)
	if mayBeToken || m.containsSeenValue(kept) {
		return masked
	}
	return kept + suffix
}

// containsSeenValue reports whether a run of the name's words was seen as a value. A run of only vocabulary words does not count.
func (m *Mask) containsSeenValue(name string) bool {
	words := wordsOf(name)
	for from := range words {
		for to := from + 1; to <= len(words); to++ {
			run := words[from:to]
			joined := strings.Join(run, "")
			wasSeen := len(joined) >= minDataLength && m.seenValues[joined]
			if wasSeen && slices.ContainsFunc(run, func(word string) bool { return !m.vocabulary[word] }) {
				return true
			}
		}
	}
	return false
}

// Names applies [Mask.Name] to each name in a list.
func (m *Mask) Names(list, separator string) string {
	names := strings.Split(list, separator)
	for i, name := range names {
		names[i] = m.Name(name)
	}
	return strings.Join(names, separator)
}

// Address returns the masked host, path and query keys of one of the site's URLs.
func (m *Mask) Address(address *url.URL) string {
	if _, isSiteHost := xhs.SiteOf(address.Hostname()); !isSiteHost {
		return "(not on the site)"
	}
	var keys []string
	for key := range address.Query() {
		keys = append(keys, m.Name(key))
	}
	slices.Sort(keys)
	return strings.TrimSuffix(m.Names(address.Hostname(), ".")+m.Names(address.Path, "/")+"?"+strings.Join(keys, "&"), "?")
}
