package postfile

import (
	"strings"
	"testing"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/markdown"
)

func TestCostlyFrontMatterIsRefusedWithShortError(t *testing.T) {
	r := strings.Repeat
	for _, settings := range []string{
		r("tag: b\n", 15_000), "tags: " + r("[", 120_000), "tags:\n" + r("- ", 60_000), "a: &a [b]\ntags: [" + r("*a,", 40_000) + "]",
	} {
		_, err := readAndPlan("---\n"+settings+"\n---\n# 题", nil)
		if !xhs.IsKind(err, xhs.InvalidInput) || len(err.Error()) > 10_000 {
			t.Errorf("%.20q: got %.200v", settings, err)
		}
	}
}

func FuzzPostFile(f *testing.F) {
	f.Add(cleanMarkdown)
	f.Add(cleanJSON)
	f.Add(twoPosts)
	f.Add(withUnknownSection)
	f.Add("---\nmedia: a.png，b.png\ntags：#甲 #乙\n...\n题\n==\n> - [x] **注意：**![[a.png|3]]\n\n|a|\n|-|\n```go\n\"\n```\n#丙")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := readAndPlan(text, nil)
		if err != nil {
			if !xhs.IsKind(err, xhs.InvalidInput) {
				t.Errorf("got %v, want an InvalidInput error", err)
			}
			return
		}
		if body, err := markdown.Parse(p.File.Body); err != nil {
			t.Errorf("a draft that was accepted cannot be drawn: %v", err)
		} else if html, err := body.HTML(nil); err != nil || strings.Contains(string(html), "<script") {
			t.Errorf("got %s, %v", html, err)
		}
	})
}
