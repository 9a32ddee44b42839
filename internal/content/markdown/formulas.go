package markdown

import (
	"bytes"
	"html"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"xhs-mcp/internal/base/xhs"
)

// A formula stays in TeX, for the browser to render. In plain text, a formula stays as it was typed.

func formulaHTML(tex string, isDisplay bool) string {
	class := "math"
	if isDisplay {
		class += " display"
	}
	return `<span class="` + class + `">` + html.EscapeString(strings.TrimSpace(tex)) + "</span>"
}

var (
	// texSyntax matches TeX syntax, such as \frac or x^2. It distinguishes a formula in brackets from an emoticon or an escaped bracket.
	texSyntax = xhs.LazyRegexp(`\\[a-zA-Z]{2}|[\w)}] ?[=^_<>] ?[\w{(\\-]|^ [a-zA-Z] $`)
	// notFormula matches what lies between the $ signs in "$5，原价$8" or "$5~$8": text with Chinese in it, or only a number.
	// It does not match Chinese inside braces, which can be TeX, as in \text{面积}.
	notFormula = xhs.LazyRegexp(`^[^{]*[\p{Han}，。；、]|[\p{Han}，。；、][^}]*$|^[\d.,]+[ ~–/-]*$`)
)

// formulas parses $…$ and $$…$$, and also \(…\) and \[…\], which chat assistants write. It skips prices and shell variables.
var formulas = patternParser{`$\`, xhs.LazyRegexp(`^(?:\$\$(.+?)\$\$|\\\[(.+?)\\\]|\\\((.+?)\\\)|\$([^\s$](?:[^$\n]*[^\s$\\])?)\$(\w?))`),
	func(before []byte, m []string) ast.Node {
		// Only one of the four forms matched, so the groups of the others are empty.
		double, square, round, single := m[1], m[2], m[3], m[4] // $$…$$, \[…\], \(…\), $…$
		wordFollows := m[5] != ""
		bracketed := square + round
		isDoubleFormula := strings.Trim(double, "$ ") != "" && (!notFormula().MatchString(double) || texSyntax().MatchString(double))
		isSingleFormula := single != "" && !wordFollows && !isASCIIAlnum(lastRune(before)) &&
			(!notFormula().MatchString(single) || strings.Contains(single, `\`))
		isBracketedFormula := texSyntax().MatchString(bracketed)
		if !isDoubleFormula && !isSingleFormula && !isBracketedFormula {
			return nil
		}
		isDisplay := double != "" || square != ""
		return &prerendered{text: m[0], html: formulaHTML(double+bracketed+single, isDisplay), isFormula: true}
	},
}

var kindFormula = ast.NewNodeKind("Formula")

// formula is a multi-line formula, including its delimiters.
type formula struct {
	ast.BaseBlock
	closer []byte
}

func (*formula) Kind() ast.NodeKind              { return kindFormula }
func (*formula) IsRaw() bool                     { return true }
func (f *formula) Dump(source []byte, level int) { ast.DumpHelper(f, source, level, nil, nil) }

func (f *formula) html(source []byte) string {
	typed := strings.TrimSpace(string(f.Lines().Value(source)))
	tex := strings.TrimSuffix(typed[len(f.closer):], string(f.closer)) // The opening delimiter is as long as the closer.
	return "<p>" + formulaHTML(tex, true) + "</p>\n"
}

// formulaBlockParser parses a multi-line formula, so that its lines are not read as lists or headings.
type formulaBlockParser struct{}

// multilineFormula matches a multi-line formula in $$…$$ or \[…\], and captures its closing delimiter.
// The formula must end before any blank line, so that no text is scanned twice.
var multilineFormula = xhs.LazyRegexp(`^\s*(?:\$\$[^$\n]*\n(?:[^$\n]+\n)*?[^$\n]*(\$\$)|\\\[ *\n(?:.+\n){0,50}?.*(\\\])) *(?:\n|$)`)

func (formulaBlockParser) Trigger() []byte { return []byte(`$\`) }

func (formulaBlockParser) Open(_ ast.Node, reader text.Reader, _ parser.Context) (ast.Node, parser.State) {
	_, segment := reader.PeekLine()
	match := multilineFormula().FindSubmatch(reader.Source()[segment.Start:])
	if match == nil {
		return nil, parser.NoChildren
	}
	node := &formula{closer: bytes.Join(match[1:], nil)} // One group has the closer, and the other is empty.
	node.Lines().Append(segment)
	reader.AdvanceToEOL()
	return node, parser.NoChildren
}

func (formulaBlockParser) Continue(node ast.Node, reader text.Reader, _ parser.Context) parser.State {
	line, segment := reader.PeekLine()
	node.Lines().Append(segment)
	reader.AdvanceToEOL()
	if bytes.HasSuffix(bytes.TrimSpace(line), node.(*formula).closer) {
		return parser.Close
	}
	return parser.Continue | parser.NoChildren
}

func (formulaBlockParser) Close(ast.Node, text.Reader, parser.Context) {}
func (formulaBlockParser) CanInterruptParagraph() bool                 { return true }
func (formulaBlockParser) CanAcceptIndentedLine() bool                 { return false }
