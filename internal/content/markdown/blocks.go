package markdown

import (
	"bytes"
	"regexp"
	"strconv"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"xhs-mcp/internal/base/xhs"
)

// The parsers here differ from CommonMark wherever CommonMark would mistake ordinary text for a block.

var (
	// notAList matches lines that only look like list items: a lone dash between paragraphs, a year or a price, or a
	// number whose leading zero would be lost.
	notAList = xhs.LazyRegexp(`^\s*(?:(?:[-+*]|\d+[.)])\s*$|(?:\d{3,}|0\d+)[.)])`)
	// notAQuote matches a comparison, an emoticon or an arrow: >100元, >_<, >>>.
	notAQuote = xhs.LazyRegexp(`^\s*>[\d=_.<>﹏ω▽︿¥￥$]`)
	// notAHeading matches a line of only # signs, which would be an empty heading.
	notAHeading = xhs.LazyRegexp(`^[\s#]*$`)
	// notAnUnderline matches dashes, or one or two = signs, which CommonMark would take as the underline of a heading.
	// People put dashes under a paragraph as a divider.
	notAnUnderline = xhs.LazyRegexp(`^\s*(?:-|={1,2}\s*$)`)
	// notCode matches a line that starts with non-ASCII text. Such a line, when indented, is a Chinese paragraph.
	notCode = xhs.LazyRegexp(`^\s*[^\x00-\x7f]`)
	// notAFence matches a divider made of tildes, which would open a code fence that never closes.
	notAFence = xhs.LazyRegexp(`^\s*~+\s*$`)
)

func blockParsers(limits *limitTracker) []util.PrioritizedValue {
	var parsers []util.PrioritizedValue
	for i, p := range []parser.BlockParser{
		underlineParser{skippingParser{parser.NewSetextHeadingParser(), notAnUnderline}},
		parser.NewThematicBreakParser(),
		listParser{skippingParser{parser.NewListParser(), notAList}},
		itemParser{parser.NewListItemParser()},
		skippingParser{parser.NewCodeBlockParser(), notCode},
		skippingParser{parser.NewATXHeadingParser(), notAHeading},
		skippingParser{parser.NewFencedCodeBlockParser(), notAFence},
		formulaBlockParser{},
		quoteParser{skippingParser{parser.NewBlockquoteParser(), notAQuote}},
		paragraphParser{parser.NewParagraphParser()},
	} {
		parsers = append(parsers, util.Prioritized(depthLimiter{p, limits}, i))
	}
	return parsers
}

// skippingParser opens no block at a line that matches skipped.
type skippingParser struct {
	parser.BlockParser
	skipped func() *regexp.Regexp
}

func (p skippingParser) skips(reader text.Reader) bool {
	line, _ := reader.PeekLine()
	return p.skipped().Match(line)
}

func (p skippingParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if p.skips(reader) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// underlineParser parses an underlined heading, but only on a draft's first line. Further down, a line of = is decoration.
type underlineParser struct{ skippingParser }

func (u underlineParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	underFirstLine := parent.Kind() == ast.KindDocument && parent.ChildCount() == 1 && parent.FirstChild().Lines().Len() == 1
	if !underFirstLine {
		return nil, parser.NoChildren
	}
	return u.skippingParser.Open(parent, reader, pc)
}

// listParser parses lists. It also ends a list at a line that only looks like an item, such as "2027. 新的一年".
type listParser struct{ skippingParser }

func (l listParser) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	line, _ := reader.PeekLine()
	indent, _ := util.IndentWidth(line, reader.LineOffset())
	if item, ok := node.LastChild().(*ast.ListItem); ok && indent < item.Offset && l.skips(reader) {
		return parser.Close
	}
	return l.skippingParser.Continue(node, reader, pc)
}

// Close numbers the items in sequence if they all have the number 1, as Markdown authors expect.
func (l listParser) Close(node ast.Node, reader text.Reader, pc parser.Context) {
	l.skippingParser.Close(node, reader, pc)
	for item := node.FirstChild(); item != nil; item = item.NextSibling() {
		if numberOf(item) != "1" {
			return
		}
	}
	for item, n := node.FirstChild(), 1; item != nil; item, n = item.NextSibling(), n+1 {
		item.SetAttributeString("value", []byte(strconv.Itoa(n)))
	}
}

// itemParser keeps each item's written number, so that a countdown is not renumbered.
type itemParser struct{ parser.BlockParser }

var itemNumber = xhs.LazyRegexp(`^\s*(\d+)`)

func (p itemParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	item, state := p.BlockParser.Open(parent, reader, pc)
	if number := itemNumber().FindSubmatch(line); item != nil && number != nil {
		item.SetAttributeString("value", number[1])
	}
	return item, state
}

// numberOf returns the number that [itemParser] or [listParser.Close] gave a list item, or "" if it has none.
func numberOf(item ast.Node) string {
	value, _ := item.AttributeString("value")
	number, _ := value.([]byte)
	return string(number)
}

// quoteParser parses quotes, including the callouts of Obsidian and GitHub: "> [!tip] A title".
type quoteParser struct{ skippingParser }

// calloutMarker matches "[!tip]" or "[!提示]-" at the start of a quote.
var calloutMarker = xhs.LazyRegexp(`^\s*\[![\w\p{Han}-]+\][+-]?[ \t]*`)

func (q quoteParser) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	if q.skips(reader) {
		return parser.Close
	}
	return q.skippingParser.Continue(node, reader, pc)
}

// Close turns a quote that starts with a [calloutMarker] into a callout. The rest of the marker's line becomes the title.
func (q quoteParser) Close(node ast.Node, reader text.Reader, _ parser.Context) {
	first, ok := node.FirstChild().(*ast.Paragraph)
	if !ok || first.Lines().Len() == 0 {
		return
	}
	line := first.Lines().At(0)
	mark := calloutMarker().Find(line.Value(reader.Source()))
	if mark == nil {
		return
	}
	node.SetAttributeString("class", []byte("callout"))
	line = line.WithStart(line.Start + len(mark))
	line = line.TrimRightSpace(reader.Source())
	if !line.IsEmpty() {
		title := ast.NewParagraph()
		title.SetAttributeString("class", []byte("callout-title"))
		title.Lines().Append(line)
		node.InsertBefore(node, first, title)
	}
	first.Lines().SetSliced(1, first.Lines().Len())
	if first.Lines().Len() == 0 {
		node.RemoveChild(node, first)
	}
}

// paragraphParser lets a paragraph begin with any amount of space.
type paragraphParser struct{ parser.BlockParser }

func (paragraphParser) CanAcceptIndentedLine() bool { return true }

// wideRowMerger parses a table, and merges the cells beyond the header's width into the row's last cell instead of dropping them.
type wideRowMerger struct{}

// delimiterRow matches the row under a table's header: "|---|:--|".
var delimiterRow = xhs.LazyRegexp(`(?m)\n[ \t|:]*-[ \t|:-]*$`)

func (wideRowMerger) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	parent, next, source := node.Parent(), node.NextSibling(), reader.Source()
	if row := delimiterRow().Find(node.Lines().Value(source)); !bytes.ContainsRune(row, '|') {
		return // A line of dashes without a bar is not a table.
	}
	extension.NewTableParagraphTransformer().Transform(node, reader, pc)
	transformed := parent.LastChild()
	if next != nil {
		transformed = next.PreviousSibling()
	}
	table, ok := transformed.(*east.Table)
	if !ok {
		return
	}
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		if last := row.LastChild(); last != nil && last.Lines().Len() > 0 {
			cell := last.Lines().At(0)
			rest, _, _ := bytes.Cut(source[cell.Stop:], []byte("\n"))
			last.Lines().Set(0, cell.WithStop(cell.Stop+len(bytes.TrimRight(rest, "| \t"))))
		}
	}
}

// urlDefinitions accepts a link definition only if it has a URL.
// Otherwise a footnote, or a line such as "[注意]: 少放糖", would be parsed as a link definition and disappear.
type urlDefinitions struct{ parser.ParagraphTransformer }

var (
	// definitionStart matches the start of anything that CommonMark may read as a link definition, such as "[1]:".
	definitionStart = xhs.LazyRegexp(`^\s*\[[^\]]+\]:`)
	// urlDefinition matches a real link definition, whose target is a URL or a path: "[1]: https://example.com".
	urlDefinition = xhs.LazyRegexp(`(?i)^\s*\[[^^][^\]]*\]:\s*(?:[<#]|\.*/|[a-z]+:|\S+\.[a-z]{2,}\b)`)
)

func (d urlDefinitions) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	for _, segment := range node.Lines().Sliced(0, node.Lines().Len()) {
		if line := segment.Value(reader.Source()); definitionStart().Match(line) && !urlDefinition().Match(line) {
			return
		}
	}
	d.ParagraphTransformer.Transform(node, reader, pc)
}
