package markdown

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"xhs-mcp/internal/base/xhs"
)

// emphasisParser parses the emphasis delimiters * _ ~ and =. CommonMark's rules do not suit Chinese: they leave the asterisks in
// **注意：**水温, and remove them from 30*20*10 and (*^▽^*). This parser keeps any delimiter that may be text.
type emphasisParser struct{ source []byte }

func (emphasisParser) Trigger() []byte { return []byte("*_~=") }

func (p emphasisParser) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	line, segment := block.PeekLine()
	char := line[0]
	length := len(line) - len(bytes.TrimLeft(line, string(char)))
	run := segment.WithStop(segment.Start + length)
	block.Advance(length)
	opens, closes := opensOrCloses(char, length, before, line[length:])
	if !opens && !closes {
		return ast.NewTextSegment(run)
	}
	mark := parser.NewDelimiter(opens, closes, length, char, pairing{p.source, char, run})
	mark.Segment = run
	pc.PushDelimiter(mark)
	return mark
}

var (
	// wordStart matches the start of ordinary text, as opposed to an emoticon such as (*ω*) or (*T_T*).
	wordStart = xhs.Pattern(`^(?:[\p{Han}\d“‘「『《【（"\[]|\pL\pL|[A-Za-z][ *_'’.])`)
	// dunderRest matches what follows the first two underscores of a Python name such as __init__.
	dunderRest = xhs.Pattern(`^[a-z_]+__`)
)

// opensOrCloses reports whether a run of delimiters can open emphasis, and whether it can close emphasis.
func opensOrCloses(char byte, length int, before rune, rest []byte) (opens, closes bool) {
	after := firstRune(rest)
	opens, closes = !unicode.IsSpace(after), !unicode.IsSpace(before)
	switch {
	case char == '~' || char == '=':
		// Only ~~ and == count. A single ~ is a range (3~5) or a tone of voice (好喝~), and a==b is a comparison.
		opens = opens && length == 2 && (char == '~' || !isLatin(before) && wordStart().Match(rest))
		return opens, closes && length == 2
	case char == '_':
		opens = opens && !isAlphanumeric(before) && wordStart().Match(rest) && !dunderRest().Match(rest) && length <= 3
		return opens, closes && !isAlphanumeric(after)
	case unicode.IsDigit(before) && unicode.IsDigit(after):
		return false, false // 30*20, 138****0000
	case length > 1:
		return opens && (!isLatin(before) || !isLatin(after)), closes
	}
	followsText := isAlphanumeric(before) || strings.ContainsRune("。，：；！？…”’」』》】）.,:!?)]\"%*`~", before) ||
		unicode.Is(unicode.So, before)
	return opens && !isLatin(before) && wordStart().Match(rest), followsText && !unicode.IsDigit(after)
}

// pairing decides whether an opening and a closing delimiter form a pair.
type pairing struct {
	source []byte
	char   byte
	// run is the position of the whole delimiter run, before any of it was consumed.
	run text.Segment
}

func (p pairing) IsDelimiter(char byte) bool { return char == p.char }

func (p pairing) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	if opener.Char != closer.Char {
		return false
	}
	end := closer.Processor.(pairing).run
	before, _ := utf8.DecodeLastRune(p.source[:p.run.Start])
	inside, after := p.source[p.run.Stop:end.Start], firstRune(p.source[end.Stop:])
	switch {
	case p.char == '*' && p.run.Len() > 1 && end.Len() > 1:
		return true
	case bytes.ContainsRune(inside, '\n'):
		return false
	case p.char == '*':
		return !isAlphanumeric(before) || !isAlphanumeric(after) || !isAlphanumeric(lastRune(inside)) // 长*宽*高
	case p.char == '~':
		return !isAlphanumeric(before) || after != '\n' || bytes.ContainsAny(inside, "0123456789") // 好喝~~再来一杯~~
	}
	return true
}

func (p pairing) OnMatch(consumes int) ast.Node {
	switch p.char {
	case '~':
		return east.NewStrikethrough()
	case '=':
		return &styled{element: "mark"}
	}
	return ast.NewEmphasis(consumes)
}

// firstRune returns the first character, or a line break at the end of the text.
func firstRune(text []byte) rune {
	if first, size := utf8.DecodeRune(text); size > 0 {
		return first
	}
	return '\n'
}

func lastRune(text []byte) rune {
	last, _ := utf8.DecodeLastRune(text)
	return last
}

func isAlphanumeric(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }
func isLatin(c rune) bool        { return c < unicode.MaxASCII && isAlphanumeric(c) }
