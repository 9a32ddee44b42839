package markdown

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"

	"xhs-mcp/internal/base/xhs"
)

// Prose returns the part of a draft that reads well as plain text, in the form of [Document.Text]. It leaves out tables, code blocks and
// text with formulas, along with the lines that only introduce those. It also leaves out the headings at the start.
func Prose(source string) (string, error) {
	d, err := Parse(source)
	if err != nil {
		return "", err
	}
	for _, node := range slices.Collect(descendants(d.root)) {
		if needsDrawing(node) {
			d.removeWithLeadIn(node)
		}
	}
	d.removeLeadingHeadings()
	return d.Text(), nil
}

// needsDrawing reports whether a block reads well only on a card: a table, code, or text with a formula.
func needsDrawing(block ast.Node) bool {
	switch block.Kind() {
	case east.KindTable, ast.KindCodeBlock, ast.KindFencedCodeBlock, kindFormula:
		return true
	case ast.KindParagraph, ast.KindTextBlock, ast.KindHeading:
		for node := range descendants(block) {
			if p, ok := node.(*prerendered); ok && p.isFormula {
				return true
			}
		}
	}
	return false
}

// leadIn matches a line that only introduces the next block, such as "价格如下：".
var leadIn = xhs.LazyRegexp(`^[^\n。！？]*[:：]$`)

// removeWithLeadIn removes a block, its lead-in line, and any heading whose section becomes empty.
func (d Document) removeWithLeadIn(block ast.Node) {
	parent, previous, next := block.Parent(), block.PreviousSibling(), block.NextSibling()
	remove := func(node ast.Node) (before ast.Node) {
		before = node.PreviousSibling()
		parent.RemoveChild(parent, node)
		return before
	}
	remove(block)
	if previous != nil && previous.Kind() == ast.KindParagraph && leadIn().MatchString(strings.TrimSpace(d.inlineText(previous))) {
		previous = remove(previous)
	}
	for next != nil && next.Kind() == ast.KindThematicBreak {
		next = next.NextSibling()
	}
	// A section ends with its parent, or at the next heading of the same or a higher rank.
	sectionEndsHere := func(level int) bool { return next == nil || headingLevel(next) > 0 && headingLevel(next) <= level }
	for headingLevel(previous) > 0 && sectionEndsHere(headingLevel(previous)) {
		previous = remove(previous)
	}
}

// headingLevel returns 0 for a node that is not a heading.
func headingLevel(node ast.Node) int {
	if heading, ok := node.(*ast.Heading); ok {
		return heading.Level
	}
	return 0
}

// firstOfSeries matches the first heading of a numbered series: "1. ", "一、", "①", "第一" or "Step 1".
var firstOfSeries = xhs.LazyRegexp(`(?i)^(?:(?:step|day|part|no\.?) ?0?1\b|0?1(?:[.、)） ]|\x{fe0f})|[一①❶][、. ]|[①❶]|第[一1])`)

// removeLeadingHeadings removes the headings before the first text. If one of them starts a numbered series, all headings of its level are
// removed, since the series would otherwise start at 2.
func (d Document) removeLeadingHeadings() {
	var numberedLevels []int
	afterText := false
	for _, node := range slices.Collect(descendants(d.root)) {
		level := headingLevel(node)
		if level == 0 {
			_, _, isLeaf := d.lineRange(node)
			afterText = afterText || isLeaf && strings.TrimSpace(d.leafText(node)) != ""
			continue
		}
		if !afterText && firstOfSeries().MatchString(d.inlineText(node)) {
			numberedLevels = append(numberedLevels, level)
		}
		if !afterText || slices.Contains(numberedLevels, level) {
			node.Parent().RemoveChild(node.Parent(), node)
		}
	}
}
