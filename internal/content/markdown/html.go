package markdown

import (
	"cmp"
	"fmt"
	"html"
	"html/template"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	standard "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"xhs-mcp/internal/base/xhs"
)

// HTML returns the draft as safe markup, in which nothing that the writer typed can run or load. Every line break is kept.
// A link becomes its text, and a formula becomes TeX in a span of class "math".
// imageURLs maps each source from [Document.Images] to the URL to show. An image's caption becomes its alt text.
func (d Document) HTML(imageURLs map[string]string) (template.HTML, error) {
	var out strings.Builder
	err := renderer.NewRenderer(renderer.WithNodeRenderers(
		util.Prioritized(safeRenderer{Document: d, imageURLs: imageURLs}, 0),
		util.Prioritized(extension.NewTableHTMLRenderer(), 1),
		util.Prioritized(extension.NewTaskCheckBoxHTMLRenderer(), 1),
		util.Prioritized(extension.NewStrikethroughHTMLRenderer(), 1),
		util.Prioritized(standard.NewRenderer(), 2),
	), standard.WithHardWraps()).Render(&out, d.source, d.root)
	return template.HTML(strings.ReplaceAll(out.String(), "<p></p>\n", "")), err
}

// safeRenderer renders our own node types, and the nodes for which the standard renderer would output a URL from the draft.
type safeRenderer struct {
	Document
	imageURLs map[string]string
}

func (r safeRenderer) RegisterFuncs(registry renderer.NodeRendererFuncRegisterer) {
	leaves := []ast.NodeKind{kindPrerendered, kindFormula, ast.KindAutoLink, ast.KindImage, ast.KindCodeBlock, ast.KindFencedCodeBlock}
	for _, kind := range leaves {
		registry.Register(kind, func(w util.BufWriter, _ []byte, node ast.Node, entering bool) (_ ast.WalkStatus, err error) {
			if entering {
				_, err = w.WriteString(r.leafHTML(node))
			}
			return ast.WalkSkipChildren, err
		})
	}
	registry.Register(ast.KindLink, func(util.BufWriter, []byte, ast.Node, bool) (ast.WalkStatus, error) {
		return ast.WalkContinue, nil
	})
	registry.Register(kindStyled, func(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		tag := "</%s>"
		if entering {
			tag = "<%s>"
		}
		_, err := fmt.Fprintf(w, tag, node.(*styled).element)
		return ast.WalkContinue, err
	})
}

func (r safeRenderer) leafHTML(node ast.Node) string {
	switch n := node.(type) {
	case *prerendered:
		return n.html
	case *formula:
		return n.html(r.source)
	case *ast.AutoLink:
		return html.EscapeString(string(n.Label(r.source)))
	case *ast.Image:
		imageURL := r.imageURLs[string(n.Destination)]
		return fmt.Sprintf(`<img src="%s" alt="%s">`, html.EscapeString(imageURL), html.EscapeString(r.caption(n)))
	case *ast.FencedCodeBlock:
		language := string(n.Language(r.source))
		if language == "math" {
			return "<p>" + formulaHTML(r.codeText(n), true) + "</p>\n"
		}
		return codeHTML(r.codeText(n), language)
	}
	return codeHTML(r.codeText(node), "")
}

// defaultAltText matches the default alt text that editors insert: a file name, a size, or a word for "picture".
var defaultAltText = xhs.LazyRegexp(`(?i)^(?:image|img|photo|pic(?:ture)?|alt(?: text)?|untitled|screenshot.*|pasted image.*|` +
	`图|图片|配图|照片|截图|截屏.*|封面|(?:在这里插入)?图片描述|.*` + imageSuffix + `)?[\s\dx_-]*$`)

// imageSize matches the size that Obsidian puts at the end of a caption, such as |300 or |300x200.
var imageSize = xhs.LazyRegexp(`\s*\|\s*\d+(?:x\d+)?\s*$`)

func (r safeRenderer) caption(image *ast.Image) string {
	caption := imageSize().ReplaceAllString(cmp.Or(string(image.Title), r.inlineText(image)), "")
	if defaultAltText().MatchString(caption) {
		return ""
	}
	return caption
}
