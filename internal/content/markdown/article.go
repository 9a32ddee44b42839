package markdown

import (
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"
)

// BlockKind is a kind of block that the site's article editor keeps.
type BlockKind string

const (
	Heading      BlockKind = "heading"
	Subheading   BlockKind = "subheading"
	Paragraphs   BlockKind = "paragraphs"
	BulletList   BlockKind = "bullets"
	NumberedList BlockKind = "numbers"
	Quote        BlockKind = "quote"
	Picture      BlockKind = "picture"
)

// Block is a part of an article. Each line is one paragraph or list item, in plain text. A picture has no lines.
type Block struct {
	Kind  BlockKind `json:"kind"`
	Lines []string  `json:"lines,omitempty"`
}

// LostFormat is a kind of formatting that the article editor does not support.
type LostFormat int

const (
	Tables LostFormat = iota + 1
	Code
	Formulas
	Links
	Emphasis
)

// Article is a draft reduced to what the site's article editor keeps.
type Article struct {
	// Title is the level-one heading that starts the draft, if any.
	Title  string
	Blocks []Block
	// Prose holds the paragraphs that are not part of a heading, list, quote, table or code.
	Prose string
	// Pictures holds the source of each picture block, as written.
	Pictures []string
	// LostFormats were removed from the text. The words were kept.
	LostFormats []LostFormat
}

// picturePlaceholder stands for a picture while the text around it is read.
const picturePlaceholder = "\ufffc"

// ParseArticle reads a draft as an article, and keeps every word. It returns the same errors as [Parse].
func ParseArticle(source string) (a Article, _ error) {
	whole, err := Parse(strings.ReplaceAll(source, picturePlaceholder, ""))
	if err != nil {
		return a, err
	}
	title, rest := whole.CutTitle("")
	d, err := Parse(rest)
	if err != nil {
		return a, err
	}
	a.Title = StripMarkup(title)
	a.simplify(d)
	topLevel := d.topHeadingLevel()
	var paragraphs []string
	for node := d.root.FirstChild(); node != nil; node = node.NextSibling() {
		block := d.blockOf(node, topLevel)
		a.add(block)
		text := strings.TrimSpace(strings.ReplaceAll(strings.Join(block.Lines, "\n"), picturePlaceholder, ""))
		if node.Kind() == ast.KindParagraph && text != "" {
			paragraphs = append(paragraphs, text)
		}
	}
	a.Prose = strings.Join(paragraphs, "\n\n")
	return a, nil
}

// simplify replaces each picture by a placeholder and each link by its words, and records the formatting that will be lost.
func (a *Article) simplify(d Document) {
	for _, node := range slices.Collect(descendants(d.root)) {
		switch n := node.(type) {
		case *ast.Image:
			// A picture in another picture's alt text has been removed together with that picture.
			isStillAttached := isInside(n, d.root)
			if isStillAttached {
				a.Pictures = append(a.Pictures, string(n.Destination))
				n.Parent().ReplaceChild(n.Parent(), n, literal("\n"+picturePlaceholder+"\n"))
			}
		case *ast.Link:
			n.Destination = nil
		}
		if format := lostFormatOf(node); format != 0 && !slices.Contains(a.LostFormats, format) {
			a.LostFormats = append(a.LostFormats, format)
		}
	}
	slices.Sort(a.LostFormats)
}

func isInside(node, root ast.Node) bool {
	return node == root || node.Parent() != nil && isInside(node.Parent(), root)
}

// lostFormatOf returns 0 for a node that keeps its formatting in an article.
func lostFormatOf(node ast.Node) LostFormat {
	if inline, ok := node.(*prerendered); ok && inline.isFormula {
		return Formulas
	}
	switch node.Kind() {
	case east.KindTable:
		return Tables
	case ast.KindCodeBlock, ast.KindFencedCodeBlock, ast.KindCodeSpan:
		return Code
	case kindFormula:
		return Formulas
	case ast.KindLink:
		return Links
	case ast.KindEmphasis, kindStyled:
		return Emphasis
	}
	return 0
}

func (d Document) topHeadingLevel() int {
	const deepestLevel = 6
	top := deepestLevel
	for node := range descendants(d.root) {
		if heading, ok := node.(*ast.Heading); ok {
			top = min(top, heading.Level)
		}
	}
	return top
}

// blockOf converts a top-level node. Its lines may still hold placeholders.
func (d Document) blockOf(node ast.Node, topHeadingLevel int) Block {
	switch n := node.(type) {
	case *ast.Heading:
		if n.Level == topHeadingLevel {
			return Block{Kind: Heading, Lines: d.linesOf(n)}
		}
		return Block{Kind: Subheading, Lines: d.linesOf(n)}
	case *ast.Blockquote:
		return Block{Kind: Quote, Lines: d.linesOf(n)}
	case *ast.List:
		if items, isSimple := d.itemsOf(n); isSimple && n.IsOrdered() {
			return Block{Kind: NumberedList, Lines: items}
		} else if isSimple {
			return Block{Kind: BulletList, Lines: items}
		}
	}
	return Block{Kind: Paragraphs, Lines: d.linesOf(node)}
}

// itemsOf returns a list's items if the editor would show the list as it is written. For that, each item must be one line, and any
// numbers must count up from 1.
func (d Document) itemsOf(list *ast.List) (items []string, isSimple bool) {
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		only := item.FirstChild()
		isText := item.ChildCount() == 1 && (only.Kind() == ast.KindTextBlock || only.Kind() == ast.KindParagraph)
		isOutOfSequence := list.IsOrdered() && numberOf(item) != strconv.Itoa(len(items)+1)
		if !isText || isOutOfSequence {
			return nil, false
		}
		text := d.inlineText(only)
		if strings.Contains(text, "\n") {
			return nil, false
		}
		items = append(items, strings.TrimSpace(text))
	}
	return items, true
}

// linesOf returns all the text in a node, with its list markers and indents.
func (d Document) linesOf(block ast.Node) (lines []string) {
	for _, node := range slices.Insert(slices.Collect(descendants(block)), 0, block) {
		if _, _, isLeaf := d.lineRange(node); isLeaf {
			lines = append(lines, strings.Split(d.leafText(node), "\n")...)
		}
	}
	return lines
}

// add splits a block at each picture, and appends the parts.
func (a *Article) add(block Block) {
	isBlockOpen := false
	for _, line := range block.Lines {
		for i, text := range strings.Split(line, picturePlaceholder) {
			if i > 0 {
				a.Blocks, isBlockOpen = append(a.Blocks, Block{Kind: Picture}), false
			}
			// A list item or a table row with only pictures leaves just its marker or its separators.
			if strings.Trim(text, " \t•|") == "" {
				continue
			}
			if !isBlockOpen {
				a.Blocks, isBlockOpen = append(a.Blocks, Block{Kind: block.Kind}), true
			}
			last := &a.Blocks[len(a.Blocks)-1]
			last.Lines = append(last.Lines, strings.TrimRight(strings.ReplaceAll(text, "\t", "    "), " "))
		}
	}
}
