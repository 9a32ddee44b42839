package schema

import (
	"fmt"
	"strings"

	"xhs-mcp/internal/base/xhs"
)

// findGarbled finds prose in which the sender replaced non-ASCII characters with question marks, as Windows PowerShell 5.1
// does in pipes and request bodies. One non-ASCII character anywhere in the call proves that nothing was replaced.
func (a Arguments) findGarbled(fields []Field) (problems []xhs.Problem) {
	for _, f := range fields {
		if !f.Has("prose") {
			continue
		}
		text, _ := a.Values[f.Name].(string)
		looksGarbled := onlyQuestionMarks().MatchString(text) || IsGarbled(text)
		if looksGarbled && xhs.IsASCII(fmt.Sprint(a.Values)) {
			problems = append(problems, xhs.Problemf(f.Name,
				"has question marks in place of words; Windows PowerShell 5.1 does this to Chinese in a pipe or a request body. "+
					"Send it as UTF-8, or write the full-width ？ if you mean question marks"))
		}
	}
	return problems
}

// onlyQuestionMarks matches a text, or an item of a comma-separated list, that is just two or more question marks.
var onlyQuestionMarks = xhs.LazyRegexp(`(?:^|,) *\?\?+ *(?:,|$)`)

// strayQuestionMarks matches question marks that do not end a question. The operators in "a ?? b" and "a ??= b" do not match.
var strayQuestionMarks = xhs.LazyRegexp(strings.Join([]string{
	`(?:^|[^\w?!)\] ])\?\?`, // at the start, or after punctuation: title:??
	` \?\?(?:[^ =]|$)`,      // after a space: see ??.
	`\?\?\w`,                // before a word: ??15
	`\?{6}`,                 // in a long run
	`[:,\[]\s*"\?"`,         // as a whole quoted value: "note":"?"
}, "|"))

// IsGarbled reports whether question marks seem to have replaced the text's non-ASCII characters.
// It reports false if the text still has such a character, or a \u escape that may stand for one.
func IsGarbled(text string) bool {
	return strings.Contains(text, "?") && xhs.IsASCII(text) && !strings.Contains(text, `\u`) && strayQuestionMarks().MatchString(text)
}
