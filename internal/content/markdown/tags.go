package markdown

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"golang.org/x/net/html"

	"xhs-mcp/internal/base/xhs"
)

var closingTag = xhs.LazyRegexp(`(?i)</([a-z0-9]+)\s*>`)

// replaceTags replaces the raw HTML with equivalent nodes.
func (d Document) replaceTags() {
	hasClosingTag := map[string]bool{}
	for _, tag := range closingTag().FindAllSubmatch(d.source, -1) {
		hasClosingTag[strings.ToLower(string(tag[1]))] = true
	}
	var parents []ast.Node
	for node := range descendants(d.root) {
		if node.Kind() == ast.KindRawHTML {
			parents = append(parents, node.Parent())
		}
	}
	for _, parent := range slices.Compact(parents) {
		d.replaceTagsIn(parent, hasClosingTag)
		dropTagOnlyLines(parent, d.source)
	}
}

// replaceTagsIn replaces the HTML tags among a node's children. A tag without attributes is markup only if the document has a
// matching closing tag, so that "the <b> tag" stays text.
func (d Document) replaceTagsIn(parent ast.Node, hasClosingTag map[string]bool) {
	openTags := map[string]ast.Node{}
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		raw, ok := node.(*ast.RawHTML)
		if !ok {
			continue
		}
		tagSource := raw.Segments.Value(d.source)
		tokens := html.NewTokenizer(bytes.NewReader(tagSource))
		tokens.Next()
		tag := tokens.Token()
		element, known := syntax().Elements[tag.Data] // element is "" for a tag whose content is kept without a style.

		node = new(prerendered) // From here on, node is the replacement for raw.
		switch {
		case tag.Data == "br" || tag.Data == "hr":
			node = lineBreak(raw, d.source)
		case tag.Data == "img" && attribute(tag, "src") != "":
			node = newImage(attribute(tag, "src"), attribute(tag, "alt"))
		case !known || !hasClosingTag[tag.Data] && len(tag.Attr) == 0:
			node = literal(string(tagSource))
		case tag.Type != html.EndTagToken:
			node = openingTagNode(tag, raw)
			openTags[tag.Data] = node
		case slices.Contains(syntax().EndsLine, tag.Data):
			node = lineBreak(raw, d.source)
		}
		parent.ReplaceChild(parent, raw, node)
		start := openTags[tag.Data]
		closesSibling := tag.Type == html.EndTagToken && start != nil && start.Parent() == parent
		if closesSibling && element != "" {
			wrapBetween(start, node, &styled{element: element})
			delete(openTags, tag.Data)
		}
	}
}

func attribute(tag html.Token, name string) string {
	if i := slices.IndexFunc(tag.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
		return tag.Attr[i].Val
	}
	return ""
}

// openingTagNode returns " | " between table cells, a bullet for a list item, and otherwise an empty node.
func openingTagNode(tag html.Token, raw ast.Node) ast.Node {
	if _, followsTag := raw.PreviousSibling().(*prerendered); (tag.Data == "td" || tag.Data == "th") && followsTag {
		if _, isFirstCell := raw.PreviousSibling().AttributeString("startsRow"); !isFirstCell {
			return literal(" | ")
		}
	}
	opening := new(prerendered)
	switch tag.Data {
	case "li":
		opening = literal("• ")
	case "tr":
		opening.SetAttributeString("startsRow", true)
	}
	return opening
}

// lineBreak returns the node for an HTML line break. The node is empty if the line ends there anyway.
func lineBreak(raw *ast.RawHTML, source []byte) ast.Node {
	if lineEnd().Match(source[raw.Segments.At(raw.Segments.Len()-1).Stop:]) {
		return new(prerendered)
	}
	return &prerendered{text: "\n", html: "<br>"}
}

// lineEnd matches the rest of a line if it has only spaces and closing tags.
var lineEnd = xhs.LazyRegexp(`^(?:[ \t]|</\w+>){0,20}(?:\n|$)`)

func wrapBetween(start, end, wrapper ast.Node) {
	parent := start.Parent()
	for node := start.NextSibling(); node != end; node = start.NextSibling() {
		wrapper.AppendChild(wrapper, node)
	}
	parent.InsertBefore(parent, end, wrapper)
}

// dropTagOnlyLines removes the lines that are empty now that their tags are replaced, by clearing their line breaks.
func dropTagOnlyLines(parent ast.Node, source []byte) {
	var lastBreak *ast.Text
	isLineEmpty := true
	for node := range descendants(parent) {
		switch n := node.(type) {
		case *prerendered:
			isLineEmpty = isLineEmpty && n.html == ""
		case *ast.Text:
			isLineEmpty = isLineEmpty && len(bytes.TrimSpace(n.Value(source))) == 0
			if n.SoftLineBreak() && isLineEmpty {
				n.SetSoftLineBreak(false)
			} else if n.SoftLineBreak() || n.HardLineBreak() {
				lastBreak, isLineEmpty = n, true
			}
		case *ast.Image, *ast.AutoLink:
			isLineEmpty = false
		}
	}
	// The last line has no line break of its own, so clear the break before it.
	if isLineEmpty && lastBreak != nil && parent.Type() == ast.TypeBlock {
		lastBreak.SetSoftLineBreak(false)
	}
}
