package markdown

import (
	"html"
	"html/template"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"

	"xhs-mcp/internal/base/xhs"
)

// standIns gives two Unicode noncharacters for each element that a headline can have.
// They stand for its opening and closing tags until the text has been escaped.
var standIns = map[string][2]string{
	"mark": {"\ufdd0", "\ufdd1"}, "strong": {"\ufdd0", "\ufdd1"}, "em": {"\ufdd0", "\ufdd1"},
	"del": {"\ufdd2", "\ufdd3"}, "u": {"\ufdd4", "\ufdd5"}, "sub": {"\ufdd6", "\ufdd7"}, "sup": {"\ufdd8", "\ufdd9"},
	"math": {"\ufdda", "\ufddb"},
}

var (
	restoreTags = strings.NewReplacer("\ufdd0", "<mark>", "\ufdd1", "</mark>", "\ufdd2", "<del>", "\ufdd3", "</del>",
		"\ufdd4", "<u>", "\ufdd5", "</u>", "\ufdd6", "<sub>", "\ufdd7", "</sub>", "\ufdd8", "<sup>", "\ufdd9", "</sup>",
		"\ufdda", `<span class="math">`, "\ufddb", "</span>")
	anyStandIn = xhs.Pattern(`[\x{fdd0}-\x{fddb}]`)
	anyTag     = xhs.Pattern(`<[^>]*>`)
)

// HeadlineHTML returns a title as a cover shows it. It is the text of [StripMarkup] with the inline styles of [Document.HTML].
// Bold, emphasized and highlighted words all become <mark>, and a line break stays a newline.
func HeadlineHTML(line string) template.HTML {
	text := lineText(anyStandIn().ReplaceAllString(line, ""), func(d Document) {
		for _, node := range slices.Collect(descendants(d.root)) {
			showAsOnCard(node)
		}
	})
	return template.HTML(restoreTags.Replace(html.EscapeString(text)))
}

// showAsOnCard changes a node so that its plain text is what a card shows, with stand-ins for the tags.
func showAsOnCard(node ast.Node) {
	switch n := node.(type) {
	case *piece:
		if n.html != "<br>" {
			n.text = html.UnescapeString(anyTag().ReplaceAllString(n.html, ""))
		}
		if n.isFormula {
			n.text = standIns["math"][0] + n.text + standIns["math"][1]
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

// unwrap replaces a node with its children, between the stand-ins for an element.
func unwrap(node ast.Node, element string) {
	parent := node.Parent()
	parent.InsertBefore(parent, node, literal(standIns[element][0]))
	for node.HasChildren() {
		parent.InsertBefore(parent, node, node.FirstChild())
	}
	parent.ReplaceChild(parent, node, literal(standIns[element][1]))
}
