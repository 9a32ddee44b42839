//go:build scenes || interop || bench

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"xhs-mcp/internal/sandbox"
)

// longArticle returns the Markdown of an article of over 5,000 characters with two pictures, and the blocks that the site must get.
func (r *rig) longArticle() (markdown string, blocks []string) {
	var text strings.Builder
	text.WriteString("# 一篇标题超过二十个字的长文，讲的是怎样在家里冲好一杯咖啡\n\n")
	add := func(source string, wanted ...string) {
		text.WriteString(source + "\n\n")
		blocks = append(blocks, wanted...)
	}
	for part := 1; part <= 5; part++ {
		add(fmt.Sprintf("## 第%d部分", part), fmt.Sprintf("h1 第%d部分", part))
		for range 4 {
			paragraph := strings.Repeat("水温、研磨和时间，三样都要记下来。", 15)
			add(paragraph, "p "+paragraph)
		}
		add("### 要点", "h2 要点")
		add("- **先**闷蒸\n- 再注水 <script>", "ul 先闷蒸", "ul 再注水 <script>")
		if part == 2 || part == 4 {
			add(fmt.Sprintf("![](%s)", r.writeFile(fmt.Sprint(part, ".png"), testPNG(part))), "img "+hashOf(testPNG(part)))
		}
	}
	add("> 慢一点 👨‍👩‍👧‍👦", "blockquote 慢一点 👨‍👩‍👧‍👦")
	add("| 豆子 | 克 |\n|---|---|\n| 耶加 | 15 |", "p 豆子 | 克", "p 耶加 | 15")
	add("1. 称重\n2. 研磨", "ol 称重", "ol 研磨")
	return text.String(), blocks
}

// expectArticle checks that a post has all the cards of an article with these blocks.
func (r *rig) expectArticle(t testing.TB, post sandbox.Post, blocks []string) {
	t.Helper()
	if post.Article == nil {
		t.Fatalf("%q is not an article", post.Title)
	}
	var got []string
	for _, block := range post.Article.Blocks {
		got = append(got, block.Tag+" "+block.Text+r.site.Upload(block.FileID).SHA256)
	}
	equal(t, "blocks", strings.Join(got, "\n"), strings.Join(blocks, "\n"))
	equal(t, "cards", len(post.Images), len(post.Article.Cards))
}
