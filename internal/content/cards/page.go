package cards

import (
	"embed"
	"fmt"
	"html/template"
	"strings"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
)

//go:embed page third_party
var files embed.FS

func embedded(name string) []byte {
	data, err := files.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return data
}

// script returns the JavaScript function in the embedded file name.js. That function can use whatever the library files declare.
func script(name string, libraries ...string) browser.Script {
	var scope strings.Builder
	for _, library := range libraries {
		fmt.Fprintf(&scope, "%s\n", embedded(library+".js"))
	}
	return browser.Script(fmt.Sprintf("(() => {%sreturn (\n%s\n)})()", scope.String(), embedded(name+".js")))
}

func executeTemplate(name string, data any) (string, error) {
	t, err := template.ParseFS(files, name)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = t.Execute(&out, data)
	return out.String(), err
}

// htmlPage is the data for page/page.html, which holds all of a draft's cards.
type htmlPage struct {
	Title, Subtitle headline
	Body            template.HTML
	resolvedStyle
	// fontSetting is the setting that chose the font. The error for a missing font mentions it.
	fontSetting setting
	sourceHash  string
	warnings    []messages.Text
	// onlyCount is set if the cards are only counted, and no screenshots are taken.
	onlyCount bool
}

func (p htmlPage) hasMath() bool {
	return strings.Contains(string(p.Title.HTML+p.Subtitle.HTML+p.Body), `<span class="math`)
}

// BuiltInCSS returns the built-in CSS. A cascade layer lets any rule in the user's stylesheet override this CSS.
func (p htmlPage) BuiltInCSS() template.CSS {
	names := []string{"page/cards.css", "page/covers.css", "page/themes/" + p.Theme + ".css"}
	if p.hasMath() {
		names = append(names, "third_party/Temml-STIX2.css", "page/math.css")
	}
	var css strings.Builder
	for _, name := range names {
		css.Write(embedded(name))
	}
	return template.CSS("@layer cards {\n" + css.String() + "}")
}

// userStyle is the user's own CSS, accent colour and font, as page/scripts/style.js takes them.
type userStyle struct {
	CSS string `json:"css"`
	// Properties are CSS variables, which override those of the theme and the user's stylesheet. Empty values are not set.
	Properties map[string]string `json:"properties"`
	// Family is the font family that must be installed, if any.
	Family string `json:"family"`
}

func (p htmlPage) userStyle() userStyle {
	fonts, family := p.typeface()
	return userStyle{CSS: p.CSS, Family: family, Properties: map[string]string{
		"--accent": p.Accent, "--text-font": fonts.text, "--title-font": fonts.title,
	}}
}
