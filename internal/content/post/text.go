package post

import (
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"xhs-mcp/internal/base/xhs"
)

// TitleLength counts a title as the site does. An ASCII character counts as a half.
// The character ^ and each UTF-16 unit outside ASCII count as 1. The sum is rounded up.
func TitleLength(title string) int {
	halves := 0
	for _, c := range title {
		if c <= unicode.MaxASCII && c != '^' {
			halves++
		} else {
			halves += 2 * utf16.RuneLen(c)
		}
	}
	return (halves + 1) / 2
}

func utf16Length(text string) int {
	n := 0
	for _, c := range text {
		n += utf16.RuneLen(c)
	}
	return n
}

var lineBreaks = strings.NewReplacer(
	"\r\n", "\n", "\r", "\n", "\v", "\n", "\f", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n",
	"\ufeff", "",
)

// tidy converts line breaks to LF, and removes byte-order marks and surrounding whitespace.
func tidy(text string) string { return strings.TrimSpace(lineBreaks.Replace(text)) }

// requireTypable refuses characters that cannot be typed. Line breaks are allowed.
func (r *Report) requireTypable(field, text string) {
	if !utf8.ValidString(text) {
		r.refuse(field, "is not valid UTF-8; save or send it as UTF-8")
		return
	}
	for _, c := range text {
		if c != '\n' && unicode.IsControl(c) {
			r.refuse(field, "holds the control character %U; remove it", c)
			return
		}
	}
}

func (r *Report) requireOneLine(field, text string) {
	if strings.Contains(text, "\n") {
		r.refuse(field, "holds a line break; write it on one line")
	}
	r.requireTypable(field, text)
}

// isBlank reports whether text has only white space and invisible formatting characters.
func isBlank(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return !unicode.IsSpace(c) && !unicode.Is(unicode.Cf, c) })
}

func (r *Report) readTitle(title string) {
	r.Post.Title, r.Counts.Title = title, TitleLength(title)
	if isBlank(title) {
		r.refuse("title", "is blank; give the note a title")
	}
	r.requireOneLine("title", title)
	if n := r.Counts.Title; n > TitleLimit && r.Post.Type == Article {
		r.refuse("title", "has length %d, but the limit is %d; give a shorter title for the note. "+
			"The article's own # heading may have up to %d characters", n, TitleLimit, articleTitleLimit)
	} else if n > TitleLimit {
		r.refuse("title", "has length %d, but the limit is %d; "+
			"shorten it by %d (a Chinese character counts as 1, two ASCII characters as 1, most emoji as 2)",
			n, TitleLimit, n-TitleLimit)
	}
}

// maxParsedBytes is the size above which a body is not parsed. Such a body is far over bodyLimit, so it is refused anyway.
const maxParsedBytes = 64 << 10

func (r *Report) readBody(content string, tags []string) {
	body := lineBreaks.Replace(content)
	var trailingTopics []string
	if len(body) <= maxParsedBytes {
		body, trailingTopics = cutTrailingHashtags(r.normalizeBody(body))
		r.requireTypable("content", body+" "+strings.Join(trailingTopics, " "))
		if hashtag := plainHashtag(body); hashtag != "" {
			r.warn("%.40q stays plain text. To make it a topic, put it on the body's last line or in tags.", hashtag)
		}
	}
	if isBlank(body) && len(trailingTopics) == 0 {
		r.refuse("content", "is blank; give the note a body")
	}
	r.Post.Body = body
	r.readTopics(trailingTopics, tags)
	r.countBody()
}

// countBody sets Counts.Body, and reports a problem if it is over the limit.
func (r *Report) countBody() {
	textLength, topicsLength := utf16Length(r.Post.Body), 0
	for _, name := range r.Post.TrailingTopics() {
		topicsLength += utf16Length(name) + len("# ")
	}
	r.Counts.Body = textLength + topicsLength
	if n := r.Counts.Body; n > bodyLimit {
		r.refuse("content", "has length %d, but the limit is %d (the text is %d and the topics are %d; most emoji count as 2); "+
			"shorten it by %d",
			n, bodyLimit, textLength, topicsLength, n-bodyLimit)
	}
}

// escapedBreak matches a line break written as \n. It also matches a whole
// Windows path, so that the \n in C:\notes is skipped.
var escapedBreak = xhs.LazyRegexp(`\b[A-Za-z]:(?:\\(?:[A-Za-mo-z0-9]|n[a-z])[\w.-]*)+|(?:\\r)?\\n`)

// normalizeBody rewrites a body into a form that the site's editor leaves unchanged.
func (r *Report) normalizeBody(body string) string {
	if !strings.Contains(strings.TrimSpace(body), "\n") {
		unescaped := escapedBreak().ReplaceAllStringFunc(body, func(match string) string {
			if isWindowsPath := match[0] != '\\'; isWindowsPath {
				return match
			}
			return "\n"
		})
		if unescaped != body {
			r.warn(`The body had no real line break, so each literal \n in it became a line break.`)
			body = unescaped
		}
	}
	lines := strings.Split(body, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRightFunc(line, unicode.IsSpace)
	}
	body = strings.Trim(strings.Join(lines, "\n"), "\n")
	if strings.Contains(body, "\t") {
		r.warn("Each tab in the body became a space.")
	}
	return strings.ReplaceAll(body, "\t", " ")
}
