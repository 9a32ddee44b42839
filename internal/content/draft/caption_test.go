package draft

import (
	"strings"
	"testing"

	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
)

const (
	captionTable = "| 填充 | 价格 |\n|---|---|\n| 羽绒 | 高 |\n\n"
	captionProse = "睡袋按舒适温度选，比营地的最低气温再低五度。"
)

// cardContents returns the text as each of the two kinds of content that get an automatic caption from their cards.
func cardContents(text string) map[string]Content {
	return map[string]Content{
		"markdown":    {Title: "睡袋", Markdown: text},
		"stored text": {Title: "睡袋", Text: text, Copies: map[string]media.File{}},
	}
}

func TestAutomaticCaptionContainsOnlyProse(t *testing.T) {
	for name, test := range map[string]struct{ text, want string }{
		"headings at the start":   {"# 露营\n\n## 温标\n\n先看温标。\n\n## 填充\n\n再看填充。", "先看温标。\n\n填充\n\n再看填充。"},
		"numbered headings":       {"## 1. 温标\n\n先看温标。\n\n## 2. 填充\n\n再看填充。", "先看温标。\n\n再看填充。"},
		"a table and its intro":   {"先看温标。\n\n对比如下：\n\n" + captionTable + "租一条就够。", "先看温标。\n\n租一条就够。"},
		"a heading over a table":  {"先看温标。\n\n## 对比\n\n" + captionTable + "## 结论\n\n租。", "先看温标。\n\n结论\n\n租。"},
		"a heading after a table": {captionTable + "## 结论\n\n租。", "租。"},
		"code":                    {"用 `go` 写。\n\n```go\nx := 1\n```\n\n完。", "用 go 写。\n\n完。"},
		"formulas":                {"先记定义。\n\n$$\na^2\n$$\n\n其中 $\\alpha>0$。\n\n只要 $5。", "先记定义。\n\n只要 $5。"},
		"no prose":                {"## 对比\n\n" + captionTable, "睡袋"},
		"prose is left as it is":  {"先看温标：\n1. 舒适\n2. 极限", "先看温标：\n1. 舒适\n2. 极限"},
	} {
		for kind, content := range cardContents(test.text) {
			got, warnings := content.caption()
			if got != test.want || len(warnings) > 0 {
				t.Errorf("%s, as %s: got %q with %v, want %q", name, kind, got, warnings, test.want)
			}
		}
	}
}

func TestCaptionOfLongTextIsItsOpeningWithWarning(t *testing.T) {
	for kind, content := range cardContents("## 温标\n\n" + captionTable + strings.Repeat(captionProse+"\n\n", 50)) {
		got, warnings := content.caption()
		if got != captionProse || len(warnings) != 1 {
			t.Errorf("%s: got %q with %v", kind, got, warnings)
		}
	}
}

func TestCaptionKeepsTopicsAndUserText(t *testing.T) {
	if got, _ := cardContents(captionTable + "#露营")["stored text"].caption(); got != "睡袋\n#露营" {
		t.Errorf("got %q", got)
	}
	if got, _ := (Content{Text: "## 我写的", Markdown: captionProse}).caption(); got != "## 我写的" {
		t.Errorf("got %q", got)
	}
}

func TestCardAdviceChecksAllTextOnCards(t *testing.T) {
	c := Content{Title: "**全网**最低", Subtitle: "品牌方赞助", Markdown: "|a|\n|-|\n|互赞互关|"}
	c.Style.Author = "微信 coffee_2027"
	rules := func() (all string) {
		for _, advice := range c.CardAdvice() {
			all += advice.Rule + " "
		}
		return all
	}
	if got := rules(); got != "contact_details absolute_claim engagement_bait sponsorship " {
		t.Errorf("got %q", got)
	}
	c.Options = post.RawOptions{"declaration": {"ad"}}
	if got := rules(); got != "contact_details absolute_claim engagement_bait " {
		t.Errorf("with the declaration, got %q", got)
	}
}

func TestIndentedProseStaysInACaption(t *testing.T) {
	for kind, content := range cardContents("开头。\n\n    先看温标。\n\n\t再看填充。") {
		if got, _ := content.caption(); !strings.Contains(got, "先看温标") || !strings.Contains(got, "再看填充") {
			t.Errorf("%s: got %q", kind, got)
		}
	}
}
