package markdown

import (
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// opener matches the start of the next comment, or of the next code span or block. Comment markers inside code are ignored.
var opener = xhs.Pattern("<!--|%%|<style[ >]|`{3,}|~~~\\w|`[^`\n]{1,500}`")

// CutComments removes text that is not meant to be shown: HTML comments, style elements and Obsidian's %%comments%%. If a comment was
// alone on its line, the line is removed too.
func CutComments(source string) (rest string, cutCount int, err error) {
	var out strings.Builder
	// missingClosers holds the closing marks that the rest of the source lacks, so that a failed search is not repeated.
	missingClosers := map[string]bool{}
	for rest = source; ; {
		at := opener().FindStringIndex(rest)
		if at == nil {
			return out.String() + rest, cutCount, nil
		}
		mark, after := rest[at[0]:at[1]], rest[at[1]:]
		out.WriteString(rest[:at[0]])
		kept := out.String()
		closer, isComment := closerOf(mark)
		inside, tail, isClosed := "", after, false
		afterDigit := strings.ContainsRune("0123456789", lastRune([]byte(kept[max(0, len(kept)-1):])))
		isPercentage := mark == "%%" && afterDigit // as in 100%%
		if closer != "" && !missingClosers[closer] && !isPercentage {
			inside, tail, isClosed = strings.Cut(after, closer)
			missingClosers[closer] = !isClosed
		}
		indent := len(kept) - len(strings.TrimRight(kept, " \t"))
		startsLine := len(kept) == indent || kept[len(kept)-indent-1] == '\n'
		switch {
		case isClosed && isComment:
			cutCount, rest = cutCount+1, tail
			// If the comment was alone on its line, remove the line too.
			if next, endsLine := strings.CutPrefix(strings.TrimLeft(tail, " \t"), "\n"); startsLine && endsLine {
				rest = strings.TrimLeft(next, " \t")
				if indent == 0 {
					rest = next
				}
				if strings.HasSuffix(kept, "\n\n") {
					rest = strings.TrimLeft(rest, "\n")
				}
			}
		case isClosed:
			// It is code, so copy it unchanged.
			out.WriteString(mark + inside + closer)
			rest = tail
		case isComment && startsLine:
			return "", 0, messages.Errorf("opens a comment with %s on line %d and never closes it; add %s where it ends",
				messages.Literal(mark), 1+strings.Count(source[:len(source)-len(after)], "\n"), messages.Literal(closer))
		default:
			out.WriteString(mark)
			rest = after
		}
	}
}

// closerOf returns the mark that closes what mark opens. It is empty for an inline code span, which [opener] matches whole.
func closerOf(mark string) (closer string, isComment bool) {
	switch {
	case mark == "<!--":
		return "-->", true
	case mark == "%%":
		return mark, true
	case mark[0] == '<':
		return "</style>", true
	case mark[0] == '~':
		return "~~~", false
	case strings.Trim(mark, "`") == "":
		return mark, false
	}
	return "", false
}
