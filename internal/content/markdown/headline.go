package markdown

import (
	"fmt"
	"html"
	"html/template"
	"slices"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"

	"xhs-mcp/internal/base/xhs"
)

// headlineTags are the only HTML tags that a headline can have. A headline is a draft's title as the cover card shows it.
// While a headline is still plain text, each tag is represented by a placeholder, which is a Unicode noncharacter.
var headlineTags = []string{
	"<mark>", "</mark>", "<del>", "</del>", "<u>", "</u>", "<sub>", "</sub>", "<sup>", "</sup>", `<span class="math">`, "</span>",
}

const firstPlaceholder = '\ufdd0'

// placeholderFor returns a tag's placeholder, or "" if a headline cannot have that tag.
func placeholderFor(tag string) string {
	i := slices.Index(headlineTags, tag)
	if i < 0 {
		return ""
	}
	return string(firstPlaceholder + rune(i))
}

// tagFor reverses [placeholderFor].
func tagFor(placeholder string) string { return headlineTags[[]rune(placeholder)[0]-firstPlaceholder] }

var (
	anyPlaceholder = xhs.LazyRegexp(fmt.Sprintf("[%c-%c]", firstPlaceholder, firstPlaceholder+len(headlineTags)-1))
	anyTag         = xhs.LazyRegexp(`<[^>]*>`)
)

// HeadlineHTML returns a title as a cover shows it. It is the text of [StripMarkup] with the inline styles of [Document.HTML].
// Bold, emphasized and highlighted words all become <mark>, and a line break stays a newline.
func HeadlineHTML(line string) template.HTML {
	text := lineText(anyPlaceholder().ReplaceAllString(line, ""), func(d Document) {
		for _, node := range slices.Collect(descendants(d.root)) {
			showAsOnCard(node)
		}
	})
	return template.HTML(anyPlaceholder().ReplaceAllStringFunc(html.EscapeString(text), tagFor))
}

// showAsOnCard changes a node so that its plain text is what a card shows, with placeholders for the tags.
func showAsOnCard(node ast.Node) {
	switch n := node.(type) {
	case *prerendered:
		if n.html != "<br>" {
			n.text = html.UnescapeString(anyTag().ReplaceAllString(n.html, ""))
		}
		if n.isFormula {
			n.text = placeholderFor(`<span class="math">`) + n.text + placeholderFor("</span>")
		}
	case *ast.Link:
		n.Destination = nil
	case *ast.Emphasis:
		unwrap(n, "em")
	case *east.Strikethrough:
		unwrap(n, "del")
	case *styled:
		unwrap(n, n.element)
	}
}

// unwrap replaces a node with its children, and puts the placeholders for element's opening and closing tags around them.
func unwrap(node ast.Node, element string) {
	if element == "em" || element == "strong" {
		element = "mark"
	}
	parent := node.Parent()
	parent.InsertBefore(parent, node, literal(placeholderFor("<"+element+">")))
	for node.HasChildren() {
		parent.InsertBefore(parent, node, node.FirstChild())
	}
	parent.ReplaceChild(parent, node, literal(placeholderFor("</"+element+">")))
}
