// Package english finds the English that is left on a Chinese page.
package english

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// allowed matches what is the same in every language.
var allowed = regexp.MustCompile(strings.Join([]string{
	"`[^`]*`|xhs-mcp(?: [[:graph:]]+)*|console 命令", // Commands
	`XHS_[A-Z_]+(?:=\w+)?|\w+\.toml`,               // Settings
	`\b(?:job|draft)-\w+|\b[0-9a-f]{8,24}\b`,       // Ids
	`\b[A-Z]{4}-[A-Z]{4}\b|\S+\.(?:example|test)`,  // An OAuth code, and the hosts of test clients
	`Authorization: Bearer|\b(?:OAuth|MCP|API|AI|ID|IP|HTTP|QQ|App|Tab)\b`,
	`\b(?:xiaohongshu|rednote|xhslink)(?:\.com)?`,
}, "|"))

var word = regexp.MustCompile(`[A-Za-z][A-Za-z_]+`)

// Words returns the English words that a page shows or reads aloud. The page's user data must be in Chinese.
// It skips code and the language switch.
func Words(page string) (words []string) {
	document, _ := html.Parse(strings.NewReader(page)) // Parsing a string cannot fail.
	var visit func(*html.Node)
	find := func(text string) {
		words = append(words, word.FindAllString(allowed.ReplaceAllString(text, " "), -1)...)
	}
	visit = func(n *html.Node) {
		isSwitch := n.Data == "button" && slices.Contains(n.Attr, html.Attribute{Key: "lang", Val: "en"})
		switch {
		case n.Type == html.TextNode:
			find(n.Data)
		case isSwitch || slices.Contains([]string{"script", "noscript", "style", "code"}, n.Data):
			return
		}
		for _, attribute := range n.Attr {
			if slices.Contains([]string{"alt", "title", "placeholder", "aria-label"}, attribute.Key) {
				find(attribute.Val)
			}
		}
		for child := range n.ChildNodes() {
			visit(child)
		}
	}
	visit(document)
	return words
}
