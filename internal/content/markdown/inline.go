package markdown

import (
	"bytes"
	"cmp"
	_ "embed"
	"html"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"xhs-mcp/internal/base/xhs"
)

var kindPrerendered, kindStyled = ast.NewNodeKind("Prerendered"), ast.NewNodeKind("Styled")

// prerendered is a node that renders one way as plain text, and another way as HTML. The zero value renders nothing.
type prerendered struct {
	ast.BaseInline
	text, html string
	isFormula  bool
}

func (*prerendered) Kind() ast.NodeKind              { return kindPrerendered }
func (p *prerendered) Dump(source []byte, level int) { ast.DumpHelper(p, source, level, nil, nil) }

func literal(text string) *prerendered {
	return &prerendered{text: text, html: html.EscapeString(text)}
}

// styled is a node that wraps its children in an HTML element, such as <mark>.
type styled struct {
	ast.BaseInline
	element string
}

func (*styled) Kind() ast.NodeKind              { return kindStyled }
func (s *styled) Dump(source []byte, level int) { ast.DumpHelper(s, source, level, nil, nil) }

// patternParser is an inline parser for what a pattern matches at the reader's position.
type patternParser struct {
	trigger string
	pattern func() *regexp.Regexp
	// node builds the node for a match, or returns nil to leave the match to other parsers. before is the draft up to the match.
	node func(before []byte, match []string) ast.Node
}

func (p patternParser) Trigger() []byte { return []byte(p.trigger) }

func (p patternParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, segment := block.PeekLine()
	var match []string
	for _, group := range p.pattern().FindSubmatch(line) {
		match = append(match, string(group))
	}
	if match == nil {
		return nil
	}
	node := p.node(block.Source()[:segment.Start], match)
	if node != nil {
		block.Advance(len(match[0]))
	}
	return node
}

const imageSuffix = `\.(?:png|jpe?g|webp|gif|bmp|hei[cf]|avif)`

// looseImages parses images that CommonMark would print as text: Obsidian's ![[photo.png|300]], and an image
// whose path has a space, as screenshot names do.
var looseImages = patternParser{"!", xhs.LazyRegexp(`(?i)^!\[(?:\[([^\[\]|]+` + imageSuffix + `)(?:\\?\|([^\[\]]*))?\]\]|` +
	`([^\[\]]*)\]\(([^\s<>"()]+ (?:[^<>"()]|\([^()]*\))*?` + imageSuffix + `)\))`),
	func(_ []byte, m []string) ast.Node {
		// Groups 1 and 2 are for ![[source|caption]], and 3 and 4 for ![caption](source). The other form's groups are empty.
		source, caption := m[1]+m[4], m[2]+m[3]
		// In a table, a bar is written with a backslash.
		return newImage(source, strings.ReplaceAll(caption, `\|`, "|"))
	},
}

func newImage(source, caption string) ast.Node {
	link := ast.NewLink()
	link.Destination, link.Title = []byte(source), []byte(caption)
	return ast.NewImage(link)
}

// wikiLinks parses Obsidian's [[folder/note#part|words]]. The pattern requires a letter, so that [[1, 2]] is not a link.
var wikiLinks = patternParser{"[", xhs.LazyRegexp(`^\[\[([^\[\]|]*\pL[^\[\]|]*?)(?:\\?\|([^\[\]]+))?\]\]`),
	func(before []byte, m []string) ast.Node {
		last, target, words := lastRune(before), m[1], m[2]
		isEmbed := last == '!'
		// These are code: a[[i]], [["a"]], [['a']] and [[ $x = y ]].
		isCode := isASCIIAlnum(last) || strings.ContainsAny(target, `"$=`) || target[0] == '\'' || target[0] == ' '
		if isEmbed || isCode {
			return nil
		}
		note, part, _ := strings.Cut(target, "#")
		if note == "" {
			note = part
		}
		return literal(cmp.Or(words, strings.TrimSuffix(path.Base(note), ".md")))
	},
}

// blockIDs removes an id such as " ^a1b2c3", which Obsidian appends to a line when a link points to that line.
var blockIDs = patternParser{" ", xhs.LazyRegexp(`^ \^[a-z0-9]{6}(?m:$)`), func([]byte, []string) ast.Node { return new(prerendered) }}

// bracketedRemarks keeps a remark in brackets, as in [重点](必考), from being parsed as a link.
var bracketedRemarks = patternParser{"[", xhs.LazyRegexp(`^\[[^\[\]*_` + "`" + `]*\]\([^()/.:#]+\)`), func(_ []byte, m []string) ast.Node {
	// The brackets may hold a sticker, as in [笑哭R](真的), which a card still shows as an emoji.
	if stickers.pattern().MatchString(m[0]) {
		end := strings.IndexByte(m[0], ']') + 1
		code, name, remark := m[0][:end], m[0][1:end-1], m[0][end:]
		if sticker, ok := stickers.node(nil, []string{code, name}).(*prerendered); ok {
			return &prerendered{text: m[0], html: sticker.html + html.EscapeString(remark)}
		}
	}
	return literal(m[0])
}}

//go:embed stickers.txt
var stickerList string

var stickerEmoji = sync.OnceValue(func() map[string]string {
	emoji := map[string]string{}
	for pair := range slices.Chunk(strings.Fields(stickerList), 2) {
		emoji[pair[0]] = pair[1]
	}
	return emoji
})

// stickers parses the site's own emoji codes, such as [笑哭R], which the site renders in a caption.
// A card shows the closest Unicode emoji, or nothing.
var stickers = patternParser{"[", xhs.LazyRegexp(`^\[(话题\]#|[\p{Han}\w]{1,8}\])`), func(_ []byte, m []string) ast.Node {
	name := strings.TrimSuffix(m[1], "]")
	bare, hasSuffixR := strings.CutSuffix(name, "R")
	emoji, known := stickerEmoji()[bare]
	endsTopic := name == "话题]#" // The site stores a topic as #咖啡[话题]#.
	isSticker := name == "doge" || hasSuffixR && (known || !xhs.IsASCII(bare))
	if endsTopic || isSticker {
		return &prerendered{text: m[0], html: emoji}
	}
	return nil
}}

// backslashes keeps a backslash unless it clearly escapes markup. For example, \(^o^)/, ¯\_(ツ)_/¯ and \\server are unchanged.
var backslashes = patternParser{`\`, xhs.LazyRegexp(`^\\[[:punct:]]`), func(before []byte, m []string) ast.Node {
	char, last := m[0][1:], lastRune(before)
	startsLine := len(before) == 0 || last == '\n'
	isMarkup := strings.ContainsAny(char, "*#[]`|~<>$&!") || char == "_" && last != '¯'
	startsBlock := strings.ContainsAny(char, "-+=") && startsLine
	endsListNumber := strings.ContainsAny(char, ".)") && '0' <= last && last <= '9'
	if isMarkup || startsBlock || endsListNumber {
		return literal(char)
	}
	return literal(m[0])
}}

// emoticonBackticks keeps the backtick in an emoticon such as (´・ω・`) from opening a code span.
var emoticonBackticks = patternParser{
	"`",
	xhs.LazyRegexp("^`(?:[)）]|[^`\\w\\s\\p{Han}]{0,5}´)?"),
	func(before []byte, m []string) ast.Node {
		const emoticonBytes = 16
		emoticonFollows := len(m[0]) > 1
		emoticonPrecedes := bytes.ContainsRune(before[max(0, len(before)-emoticonBytes):], '´')
		if emoticonFollows || emoticonPrecedes {
			return literal(m[0])
		}
		return nil
	},
}
