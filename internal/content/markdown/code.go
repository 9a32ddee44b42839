package markdown

import (
	_ "embed"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Syntax highlighting is approximate: it knows only the syntax that most languages share.

// stringLiteral matches a string in double quotes, single quotes or backticks.
const stringLiteral = `"(?:\\.|[^"\\\n])*"|\B'(?:\\.|[^'\\\n])*'|` + "`[^`]*`"

//go:embed keywords.txt
var keywordList string

// tokenClasses are the CSS classes for the capture groups of a language's pattern.
var tokenClasses = []string{"comment", "string", "keyword", "number", "call"}

// tokenPatterns has one pattern for each comment syntax in syntax.toml. Two things avoid quadratic time: an unclosed comment matches up
// to the end of the code, and the last alternative consumes an escaped quote, so that no string starts there.
var tokenPatterns = sync.OnceValue(func() map[string]*regexp.Regexp {
	keywords := strings.Join(strings.Fields(keywordList), "|")
	compiled := map[string]*regexp.Regexp{}
	for comment := range syntax().Comments {
		compiled[comment] = regexp.MustCompile(
			`(` + comment + `)|(` + stringLiteral + `)|\b(` + keywords + `)\b|\b(\d[\d_.]*)\b|(\w+)\(|\\["'\\]`,
		)
	}
	return compiled
})

// tokenPattern returns a language's pattern. An unknown language gets nil and no highlighting, since its text may be prose.
func tokenPattern(language string) *regexp.Regexp {
	for comment, languages := range syntax().Comments {
		if slices.Contains(strings.Fields(languages), strings.ToLower(language)) {
			return tokenPatterns()[comment]
		}
	}
	return nil
}

// codeHTML returns highlighted code. Each line is its own element, so that a wrapped line can be indented.
func codeHTML(code, language string) string {
	code = strings.ReplaceAll(code, "\t", "  ")
	var out strings.Builder
	write := func(class, text string) {
		for i, part := range strings.Split(text, "\n") {
			if i > 0 {
				out.WriteString("\n</div><div>")
			}
			part = html.EscapeString(part)
			if class != "" {
				part = fmt.Sprintf(`<span class="%s">%s</span>`, class, part)
			}
			out.WriteString(part)
		}
	}
	writtenEnd := 0
	if pattern := tokenPattern(language); pattern != nil {
		for _, match := range pattern.FindAllStringSubmatchIndex(code, -1) {
			for i, class := range tokenClasses {
				group := i + 1
				if start, end := match[2*group], match[2*group+1]; start >= 0 {
					write("", code[writtenEnd:start])
					write(class, code[start:end])
					writtenEnd = end
				}
			}
		}
	}
	write("", code[writtenEnd:])
	return "<pre><div>" + out.String() + "</div></pre>\n"
}
