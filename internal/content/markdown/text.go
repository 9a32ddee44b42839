package markdown

import (
	"bytes"
	"fmt"
	"html"
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"

	"xhs-mcp/internal/base/xhs"
)

// Text returns the draft as plain text, without its markup or images.
// Everything else stays as it was typed, including list numbers, indents and blank lines.
func (d Document) Text() string {
	var out strings.Builder
	previousStop, afterHeading := 0, false
	for node := range descendants(d.root) {
		start, stop, isLeaf := d.lineRange(node)
		if !isLeaf {
			continue
		}
		text := d.leafText(node)
		if strings.TrimSpace(text) == "" {
			continue
		}
		isHeading := node.Kind() == ast.KindHeading
		if out.Len() > 0 {
			out.WriteString(d.spacing(previousStop, start, isHeading || afterHeading))
		}
		out.WriteString(text)
		previousStop, afterHeading = stop, isHeading
	}
	return out.String()
}

// lineRange returns the offsets of a block's lines. isLeaf is false for a node with no lines of its own, such as a list.
func (d Document) lineRange(node ast.Node) (start, stop int, isLeaf bool) {
	block := node
	switch node.Kind() {
	case east.KindTableHeader, east.KindTableRow:
		block = node.FirstChild()
	case east.KindTableCell, ast.KindLinkReferenceDefinition:
		return 0, 0, false
	}
	if block == nil || block.Type() != ast.TypeBlock || block.Lines().Len() == 0 {
		return 0, 0, false
	}
	lines := block.Lines()
	lastStart := lines.At(lines.Len() - 1).Start
	lastLine, _, _ := bytes.Cut(d.source[lastStart:], []byte("\n"))
	return d.lineStart(lines.At(0).Start), lastStart + len(lastLine), true
}

func (d Document) lineStart(at int) int { return bytes.LastIndexByte(d.source[:at], '\n') + 1 }

var (
	onlyBlankLines  = xhs.LazyRegexp(`^[\s>]*$`)
	blankLineOrRule = xhs.LazyRegexp(`\n[ \t>]*(?:[-*_ ]{3,})?\n`)
)

// spacing returns the line breaks between two blocks.
// A gap of only blank lines is kept. A gap with something that plain text omits, such as "---", becomes at most one blank line.
func (d Document) spacing(previousStop, nextStart int, needsBlankLine bool) string {
	gap := d.source[min(previousStop, nextStart):nextStart]
	breaks := 1
	if onlyBlankLines().Match(gap) {
		breaks = max(1, bytes.Count(gap, []byte("\n")))
	} else if blankLineOrRule().Match(gap) {
		breaks = 2
	}
	if needsBlankLine {
		breaks = max(breaks, 2)
	}
	return strings.Repeat("\n", breaks)
}

// leafText returns the plain text of a leaf, which is a block with lines of its own; see [Document.lineRange].
func (d Document) leafText(node ast.Node) string {
	switch node.Kind() {
	case east.KindTableHeader, east.KindTableRow:
		var cells []string
		for cell := node.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, strings.TrimSpace(d.inlineText(cell)))
		}
		return strings.Join(cells, " | ")
	case ast.KindCodeBlock:
		return "    " + strings.ReplaceAll(d.codeText(node), "\n", "\n    ")
	case ast.KindFencedCodeBlock, kindFormula:
		return d.codeText(node)
	}
	text := strings.Trim(d.inlineText(node), " \n")
	if text == "" {
		return ""
	}
	return d.linePrefix(node, node.Lines().At(0).Start) + text
}

func (d Document) codeText(node ast.Node) string {
	return strings.TrimRight(string(node.Lines().Value(d.source)), "\n")
}

var (
	// blockMarkers matches the marker of a quote, a heading or a callout.
	blockMarkers = xhs.LazyRegexp(`> ?|#+[ \t]+|\[!.*`)
	bullet       = xhs.LazyRegexp(`[-+*]`)
	lastNumber   = xhs.LazyRegexp(`\d+([.)]\s*)$`)
)

// linePrefix returns the indent and list marker before a line's text. Quote and heading markers are removed, and a bullet becomes •.
func (d Document) linePrefix(block ast.Node, textStart int) string {
	typed := blockMarkers().ReplaceAllString(string(d.source[d.lineStart(textStart):textStart]), "")
	if number := numberOf(block.Parent()); number != "" {
		typed = lastNumber().ReplaceAllString(typed, number+"$1")
	}
	return bullet().ReplaceAllString(typed, "•")
}

var checkBoxes = map[bool]string{false: "☐ ", true: "☑ "}

func (d Document) inlineText(parent ast.Node) string {
	var out strings.Builder
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch n := node.(type) {
		case *ast.Text:
			if value := string(n.Value(d.source)); n.IsRaw() {
				out.WriteString(value)
			} else {
				out.WriteString(entity().ReplaceAllStringFunc(value, html.UnescapeString))
			}
			if n.SoftLineBreak() || n.HardLineBreak() {
				out.WriteString("\n" + d.nextLinePrefix(n))
			}
		case *prerendered:
			out.WriteString(n.text)
		case *ast.AutoLink:
			out.Write(n.Label(d.source))
		case *ast.Link:
			label := d.inlineText(n)
			out.WriteString(label)
			if len(n.Destination) > 0 && label != string(n.Destination) {
				fmt.Fprintf(&out, " (%s)", n.Destination)
			}
		case *east.TaskCheckBox:
			out.WriteString(checkBoxes[n.IsChecked])
		case *ast.Image:
			// An image has no plain text.
		default:
			out.WriteString(d.spanText(n))
		}
	}
	return out.String()
}

var entity = xhs.LazyRegexp(`&#?\w+;`)

// spanText returns the text of an inline span. It keeps the markup that changes the meaning: strikethrough and superscript.
func (d Document) spanText(node ast.Node) string {
	text := d.inlineText(node)
	switch s, _ := node.(*styled); {
	case node.Kind() == east.KindStrikethrough, s != nil && s.element == "del":
		return "~~" + text + "~~"
	case s != nil && s.element == "sup":
		return "^" + text
	}
	return text
}

// nextLinePrefix returns the [Document.linePrefix] of the line after the one that ends with lastText.
func (d Document) nextLinePrefix(lastText *ast.Text) string {
	var block ast.Node = lastText
	for block.Type() != ast.TypeBlock {
		block = block.Parent()
	}
	lines := block.Lines()
	if i := sort.Search(lines.Len(), func(i int) bool { return lines.At(i).Start > lastText.Segment.Stop }); i < lines.Len() {
		return d.linePrefix(block, lines.At(i).Start)
	}
	return ""
}
