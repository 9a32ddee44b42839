package cookies

import (
	"slices"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// jsonStart finds the start of the JSON, which may follow a title or comments.
var jsonStart = xhs.LazyRegexp(`(?m)^[ \t]*(?:\[\s*(?:[{\]]|\z)|\{)`)

func decode(data []byte) ([]rawCookie, error) {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(string(data))
	if at := jsonStart().FindStringIndex(text); at != nil && !strings.Contains(text[:at[0]], SessionCookieName) {
		return fromJSON([]byte(strings.Trim(text[at[0]:], " \t\n`")), 0)
	}
	cookies := fromText(text)
	if len(cookies) == 0 && text != "" {
		return nil, messages.Errorf("it is not in a supported format: JSON, a Cookie header, cookies.txt, a table of cookies or a curl " +
			"command")
	}
	return cookies, nil
}

var (
	// quotedHeader matches a quoted Cookie header, as in a curl command, a variable or source code.
	quotedHeader = xhs.LazyRegexp(`'([^']*` + SessionCookieName + `=[^']*)'|"((?:[^"\\]|\\.)*` + SessionCookieName + `=(?:[^"\\]|\\.)*)"`)
	// headerPrefix matches the name of a Cookie header, or of a variable that holds such a header.
	headerPrefix = xhs.LazyRegexp(`(?i)^\s*(?:export +|set +|\$env:)?[\w-]*cookies?(?:_?str(?:ing)?)?\s*[:：=]\s*`)
	// loneSessionCookie matches a line that holds only the session cookie, as in a list with one cookie per line.
	loneSessionCookie = xhs.LazyRegexp(`^\s*` + SessionCookieName + `\s*=[^;]*;?\s*$`)
	cookiePair        = xhs.LazyRegexp(`^\s*([\w.!#$%&*+^|~-]+)\s*(?:=|[:：] ?)\s*(.*?)\s*$`)
)

// fromText reads a table, a list with one cookie per line, or a Cookie header, which may be inside a command or source code.
func fromText(text string) (cookies []rawCookie) {
	if rows := rowsOf(text); rows != nil {
		return fromTable(rows)
	}
	// A curl command for Windows uses ^ as its escape character.
	if strings.Contains(text, `^"`) {
		text = strings.ReplaceAll(text, "^", "")
	}
	if inner := unquoted(text); inner != text && !strings.Contains(inner, text[:1]) {
		text = inner // One pair of quotes encloses the whole list.
	}
	for _, line := range cookieLines(text) {
		if match := quotedHeader().FindStringSubmatch(line); match != nil && !isBetweenQuotedValues(line, match[0]) {
			singleQuoted, doubleQuoted := match[1], match[2] // One of the two is empty.
			line = singleQuoted + strings.ReplaceAll(doubleQuoted, `\"`, `"`)
		}
		for part := range strings.SplitSeq(headerPrefix().ReplaceAllString(line, ""), ";") {
			if match := cookiePair().FindStringSubmatch(part); match != nil {
				name, value := match[1], unquoted(match[2])
				cookies = append(cookies, rawCookie{Cookie: xhs.Cookie{Name: name, Value: value, Domain: redNoteDomainIn(text)}})
			}
		}
	}
	return cookies
}

// cookieLines returns the lines of text that hold cookies. If the text has a Cookie header, the other lines are left out,
// since they hold other headers or variables.
func cookieLines(text string) []string {
	lines := slices.DeleteFunc(strings.Split(text, "\n"), isComment)
	isOneCookiePerLine := slices.ContainsFunc(lines, loneSessionCookie().MatchString) && !slices.ContainsFunc(lines, looksLikeHeader)
	if isOneCookiePerLine {
		return lines
	}
	// A header may have a line break after any cookie, so join those lines.
	joined := strings.NewReplacer("; \n", ";", ";\n", ";").Replace(strings.Join(lines, "\n"))
	headers := slices.DeleteFunc(strings.Split(joined, "\n"), func(line string) bool {
		return !strings.Contains(line, SessionCookieName+"=")
	})
	if len(headers) == 0 || slices.ContainsFunc(headers, loneSessionCookie().MatchString) {
		return lines
	}
	return headers
}

func looksLikeHeader(line string) bool {
	hasSeveralCookies := strings.Contains(strings.TrimRight(line, "; \t"), ";")
	hasUnpairedQuote := strings.Count(line, `"`)%2 == 1 || strings.Count(line, "'")%2 == 1
	return hasSeveralCookies || hasUnpairedQuote || headerPrefix().MatchString(line)
}

// isBetweenQuotedValues reports whether a match of quotedHeader is really the text between two quoted values of an unquoted header,
// as in a="1"; web_session=x; b="2".
func isBetweenQuotedValues(line, match string) bool {
	before, _, _ := strings.Cut(line, match)
	quoteMark, afterQuoteMark := match[:1], match[1:]
	startsWithClosingQuote := strings.HasPrefix(afterQuoteMark, ";") || strings.Count(before, quoteMark)%2 == 1
	return strings.Contains(before, "=") && startsWithClosingQuote
}

func isComment(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//")
}

func unquoted(value string) string {
	if len(value) >= 2 && strings.ContainsRune(`"'`, rune(value[0])) && value[len(value)-1] == value[0] {
		return value[1 : len(value)-1]
	}
	return value
}

// redNoteDomainIn returns RedNote's cookie domain if the text has a RedNote URL near its start, as a curl command does, or else "".
func redNoteDomainIn(text string) string {
	if start := text[:min(len(text), 200)]; strings.Contains(start, "."+xhs.RedNote.Domain()+"/") {
		return "." + xhs.RedNote.Domain()
	}
	return ""
}
