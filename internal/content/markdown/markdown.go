// Package markdown parses a draft as people and language models write it, and renders it as safe HTML or plain text. It does no I/O.
package markdown

import (
	"bytes"
	"cmp"
	_ "embed"
	"iter"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// MaxSize is the largest draft in bytes that callers should parse: several times what a note can hold.
const MaxSize = 128 << 10

//go:embed syntax.toml
var syntaxFile []byte

var syntax = xhs.LazyTOML[struct {
	EndsLine           []string
	Comments, Elements map[string]string
}](syntaxFile)

// Document is a parsed draft.
type Document struct {
	source []byte
	root   ast.Node
}

var normalizer = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "")

// NormalizeSource converts line breaks to LF and removes byte-order marks.
func NormalizeSource(source string) string { return normalizer.Replace(source) }

// Parse reads CommonMark with tables, task lists, formulas, Obsidian's syntax and the HTML that people use for styling.
// The error is a phrase that follows the draft's name, such as "has too many lines".
func Parse(source string) (Document, error) {
	source, _, err := CutComments(NormalizeSource(source))
	if err != nil {
		return Document{}, err
	}
	d := Document{source: []byte(source)}
	if lineCount := bytes.Count(d.source, []byte("\n")); lineCount > maxLines {
		return Document{}, messages.Errorf("has %d lines, and the limit is %d; split it into several notes", lineCount, maxLines)
	}
	limits := &limitTracker{source: d.source}
	var inline []util.PrioritizedValue
	for i, p := range []parser.InlineParser{
		markLimiter{limits}, extension.NewTaskCheckBoxParser(), formulas, backslashes, emoticonBackticks, parser.NewCodeSpanParser(),
		looseImages, wikiLinks, bracketedRemarks, stickers, parser.NewLinkParser(), parser.NewAutoLinkParser(), parser.NewRawHTMLParser(),
		emphasisParser{d.source}, blockIDs,
	} {
		inline = append(inline, util.Prioritized(p, i))
	}
	d.root = parser.NewParser(
		parser.WithBlockParsers(blockParsers(limits)...),
		parser.WithInlineParsers(inline...),
		parser.WithParagraphTransformers(
			util.Prioritized(urlDefinitions{parser.LinkReferenceParagraphTransformer}, 0),
			util.Prioritized(tableLimiter{wideRowMerger{}, limits}, 1),
		),
		parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)),
	).Parse(text.NewReader(d.source))
	if err := cmp.Or(limits.err, checkInlineLimits(d.root)); err != nil {
		return Document{}, err
	}
	d.replaceTags()
	d.keepBackslashes()
	return d, nil
}

// keepBackslashes restores a backslash that ends a line, as in an emoticon or a path.
// CommonMark reads that backslash as a hard line break, but this package keeps every line break anyway.
func (d Document) keepBackslashes() {
	for node := range descendants(d.root) {
		if last, ok := node.(*ast.Text); ok && last.HardLineBreak() && bytes.HasPrefix(d.source[last.Segment.Stop:], []byte(`\`)) {
			before := lastRune(d.source[:last.Segment.Stop])
			endsPathOrEmoticon := isASCIIAlnum(before) || strings.ContainsRune(`)）/^:`, before)
			if endsPathOrEmoticon {
				last.Segment.Stop++
			}
		}
	}
}

// StripMarkup returns one line, such as a title, without its markup. A line that cannot be parsed is returned unchanged.
func StripMarkup(line string) string { return lineText(line, func(Document) {}) }

// lineText parses a line, lets edit change its nodes, and returns its plain text.
func lineText(line string, edit func(Document)) string {
	// The prefix keeps the line from being parsed as a list item or a quote.
	const prefix = "x "
	d, err := Parse(prefix + line)
	if err != nil {
		return line
	}
	edit(d)
	return strings.TrimSpace(strings.TrimPrefix(d.Text(), strings.TrimSpace(prefix)))
}

// CutTitle splits a draft into its title, with any markup, and the rest. If the draft starts with a level-one heading, that heading is
// cut off and becomes the title. But if the heading has an image, or its words differ from a non-empty givenTitle,
// nothing is cut and the title is givenTitle.
func (d Document) CutTitle(givenTitle string) (title, rest string) {
	givenTitle, rest = strings.TrimSpace(givenTitle), string(d.source)
	heading, ok := d.root.FirstChild().(*ast.Heading)
	if !ok || heading.Level != 1 || heading.Lines().Len() == 0 || len(Document{source: d.source, root: heading}.Images()) > 0 {
		return givenTitle, rest
	}
	title = xhs.CollapseSpaces(string(heading.Lines().Value(d.source)))
	if givenTitle != "" && StripMarkup(givenTitle) != StripMarkup(title) {
		return givenTitle, rest
	}
	last := heading.Lines().At(heading.Lines().Len() - 1)
	isUnderlined := !strings.HasSuffix(strings.TrimRight(rest[:last.Start], " \t"), "#")
	_, rest, _ = strings.Cut(rest[last.Start:], "\n")
	if isUnderlined {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	// The heading and the given title have the same words. Prefer the given title if it has its own markup.
	if givenTitle != StripMarkup(givenTitle) {
		title = givenTitle
	}
	return title, rest
}

// Images returns the source of each image, as written, in order.
func (d Document) Images() (sources []string) {
	for node := range descendants(d.root) {
		if image, ok := node.(*ast.Image); ok {
			sources = append(sources, string(image.Destination))
		}
	}
	return sources
}

// descendants yields the nodes under root, in document order.
func descendants(root ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
			if entering && node != root && !yield(node) {
				return ast.WalkStop, nil
			}
			return ast.WalkContinue, nil
		})
	}
}
