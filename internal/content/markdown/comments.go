package markdown

import (
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// nextOpener matches the start of a comment or of code. Code is matched so that the comment markers in it can be skipped.
var nextOpener = xhs.LazyRegexp("<!--|%%|<style[ >]|^<think>|`{3,}|~~~\\w|`[^`\n]{1,500}`")

// CutComments removes text that is not meant to be shown: HTML comments, style elements, Obsidian's %%comments%%, and a language model's
// reasoning in a <think> element at the very start. If a comment was alone on its line, the line is removed too.
func CutComments(source string) (rest string, cutCount int, err error) {
	var out strings.Builder
	// missingClosers holds the closers that the rest of the source lacks, so that a failed search is not repeated.
	missingClosers := map[string]bool{}
	for rest = source; ; {
		at := nextOpener().FindStringIndex(rest)
		if at == nil {
			return out.String() + rest, cutCount, nil
		}
		opener, after := rest[at[0]:at[1]], rest[at[1]:]
		out.WriteString(rest[:at[0]])
		kept := out.String()
		closer, isComment := closerOf(opener)
		inside, tail, isClosed := "", after, false
		isPercentage := opener == "%%" && endsInDigit(kept) && !closesOnSameLine(after) // as in 100%%
		if closer != "" && !missingClosers[closer] && !isPercentage {
			inside, tail, isClosed = strings.Cut(after, closer)
			missingClosers[closer] = !isClosed
		}
		indent := len(kept) - len(strings.TrimRight(kept, " \t"))
		startsLine := len(kept) == indent || kept[len(kept)-indent-1] == '\n'
		switch {
		case isClosed && isComment:
			cutCount, rest = cutCount+1, tail
			if next, endsLine := strings.CutPrefix(strings.TrimLeft(tail, " \t"), "\n"); startsLine && endsLine {
				rest = next
				if indent > 0 { // The comment's indent is already in out, so it replaces the next line's indent.
					rest = strings.TrimLeft(next, " \t")
				}
				if strings.HasSuffix(kept, "\n\n") {
					rest = strings.TrimLeft(rest, "\n")
				}
			}
		case isClosed:
			// Copy code unchanged.
			out.WriteString(opener + inside + closer)
			rest = tail
		case isComment && startsLine:
			return "", 0, messages.Errorf("opens a comment with %s on line %d and never closes it; add %s where it ends",
				messages.Identifier(opener), 1+strings.Count(source[:len(source)-len(after)], "\n"), messages.Identifier(closer))
		default:
			out.WriteString(opener)
			rest = after
		}
	}
}

func endsInDigit(text string) bool {
	return strings.ContainsAny(text[max(0, len(text)-1):], "0123456789")
}

// closesOnSameLine reports whether the next %% in text is on the first line, and looks like the end of a comment.
// After a digit, %% is taken as a percentage. After a space, it is taken as the start of another comment.
func closesOnSameLine(text string) bool {
	inside, _, isClosed := strings.Cut(text, "%%")
	return isClosed && !strings.Contains(inside, "\n") && !endsInDigit(inside) && !strings.HasSuffix(inside, " ")
}

// closerOf returns the text that closes an opener. The closer is empty for an inline code span, which [nextOpener] matches whole.
func closerOf(opener string) (closer string, isComment bool) {
	switch {
	case opener == "<think>":
		return "</think>", true
	case opener == "<!--":
		return "-->", true
	case opener == "%%":
		return opener, true
	case opener[0] == '<':
		return "</style>", true
	case opener[0] == '~':
		return "~~~", false
	case strings.Trim(opener, "`") == "":
		return opener, false
	}
	return "", false
}
