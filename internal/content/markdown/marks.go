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

// emphasisParser parses the emphasis delimiters * _ ~ and =. CommonMark's rules do not suit Chinese: they miss the bold in
// **注意：**水温, yet they find emphasis in 30*20*10 and (*^▽^*). When in doubt, this parser keeps a delimiter as text.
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
	delimiter := parser.NewDelimiter(opens, closes, length, char, pairing{source: p.source, char: char, run: run})
	delimiter.Segment = run
	pc.PushDelimiter(delimiter)
	return delimiter
}

var (
	// wordStart matches the start of ordinary text, as opposed to an emoticon such as (*ω*) or (*T_T*).
	wordStart = xhs.LazyRegexp(`^(?:[\p{Han}\d“‘「『《【（"\[]|\pL\pL|[A-Za-z][ *_'’.])`)
	// dunderRest matches what follows the first two underscores of a Python name such as __init__.
	dunderRest = xhs.LazyRegexp(`^[a-z_]+__`)
)

// opensOrCloses reports whether a run of delimiters can open emphasis, and whether it can close emphasis.
func opensOrCloses(char byte, length int, before rune, rest []byte) (opens, closes bool) {
	after := firstRune(rest)
	opens, closes = !unicode.IsSpace(after), !unicode.IsSpace(before)
	startsWord := func() bool { return !isASCIIAlnum(before) && wordStart().Match(rest) }
	switch {
	case char == '~': // A single ~ is text: a range (3~5) or a tone of voice (好喝~).
		return opens && length == 2, closes && length == 2
	case char == '=': // In a==b, the == is text.
		return opens && length == 2 && startsWord(), closes && length == 2
	case char == '_':
		isInName := isAlphanumeric(before) || dunderRest().Match(rest)
		return opens && length <= 3 && !isInName && startsWord(), closes && !isAlphanumeric(after)
	// From here on, char is *.
	case unicode.IsDigit(before) && unicode.IsDigit(after): // 30*20 and 138****0000 are text.
		return false, false
	case length > 1:
		isInWord := isASCIIAlnum(before) && isASCIIAlnum(after)
		return opens && !isInWord, closes
	}
	followsText := isAlphanumeric(before) || strings.ContainsRune("。，：；！？…”’」』》】）.,:!?)]\"%*`~", before) ||
		unicode.Is(unicode.So, before) // a symbol or an emoji
	return opens && startsWord(), followsText && !unicode.IsDigit(after)
}

// pairing matches opening and closing delimiters.
type pairing struct {
	source []byte
	char   byte
	// run is the position of the whole run, such as ***, before any of it is consumed.
	run text.Segment
}

func (p pairing) IsDelimiter(char byte) bool { return char == p.char }

func (p pairing) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	if opener.Char != closer.Char {
		return false
	}
	closing := closer.Processor.(pairing).run
	before, _ := utf8.DecodeLastRune(p.source[:p.run.Start])
	inside, after := p.source[p.run.Stop:closing.Start], firstRune(p.source[closing.Stop:])
	switch {
	case p.char == '*' && p.run.Len() > 1 && closing.Len() > 1: // Only **bold** may span lines.
		return true
	case bytes.ContainsRune(inside, '\n'):
		return false
	case p.char == '*':
		isProduct := isAlphanumeric(before) && isAlphanumeric(after) && isAlphanumeric(lastRune(inside)) // 长*宽*高
		return !isProduct
	case p.char == '~':
		isToneOfVoice := isAlphanumeric(before) && after == '\n' && !bytes.ContainsAny(inside, "0123456789") // 好喝~~再来一杯~~
		return !isToneOfVoice
	}
	return true
}

func (p pairing) OnMatch(length int) ast.Node {
	switch p.char {
	case '~':
		return east.NewStrikethrough()
	case '=':
		return &styled{element: "mark"}
	}
	return ast.NewEmphasis(length)
}

// firstRune returns the first character of text, or '\n' if text is empty.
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
func isASCIIAlnum(c rune) bool   { return c < unicode.MaxASCII && isAlphanumeric(c) }
