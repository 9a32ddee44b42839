package markdown

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestParseArticle(t *testing.T) {
	for _, test := range []struct{ name, source, want string }{
		{"two levels of heading", "# 题\n\n### 一\n\n#### 甲\n\n##### 乙", "题 [{heading [一]} {subheading [甲]} {subheading [乙]}] [] []"},
		{"a picture splits its paragraph", "上\n![](a.png)\n下", " [{paragraphs [上]} {picture []} {paragraphs [下]}] [a.png] []"},
		{"simple lists", "- 甲\n- 乙\n\n文\n\n1. 一\n1. 二", " [{bullets [甲 乙]} {paragraphs [文]} {numbers [一 二]}] [] []"},
		{"a countdown keeps its numbers", "3. 三\n2. 二", " [{paragraphs [3. 三 2. 二]}] [] []"},
		{"a nested list keeps its indent", "- 甲\n  - 子", " [{paragraphs [• 甲   • 子]}] [] []"},
		{"a picture in a list", "- 甲\n- ![](a.png)", " [{paragraphs [• 甲]} {picture []}] [a.png] []"},
		{"a quote", "> 一\n> 二", " [{quote [一 二]}] [] []"},
		{
			"lost formats", "**粗** [链](https://a.example) `码`\n\n| 甲 | 乙 |\n|---|---|\n| 1 | 2 |",
			fmt.Sprint(" [{paragraphs [粗 链 码]} {paragraphs [甲 | 乙 1 | 2]}] [] ", []LostFormat{Tables, Code, Links, Emphasis}),
		},
		{"a formula within a line", "面积 $x^2$", fmt.Sprint(" [{paragraphs [面积 $x^2$]}] [] ", []LostFormat{Formulas})},
		{"prices, which are not a formula", "现价$5，原价$8", " [{paragraphs [现价$5，原价$8]}] [] []"},
		{"CRLF and a byte-order mark", "\ufeff# 题\r\n\r\n文\r\n", "题 [{paragraphs [文]}] [] []"},
	} {
		a, err := ParseArticle(test.source)
		if got := fmt.Sprint(a.Title, " ", a.Blocks, " ", a.Pictures, " ", a.LostFormats); got != test.want || err != nil {
			t.Errorf("%s: %s, %v\nwant %s", test.name, got, err, test.want)
		}
	}
}

func TestAnArticleKeepsEveryWordAndHasABlockForEachPicture(t *testing.T) {
	pieces := []string{
		"\n",
		"\n\n",
		"# ",
		"## ",
		"- ",
		"  ",
		"1. ",
		"> ",
		"**",
		"|",
		"|---|\n",
		"```\n",
		"字",
		"![](a.png)",
		"![![](b.png)](c.png)",
	}
	rapid.Check(t, func(t *rapid.T) {
		source := "起\n\n" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 25).Draw(t, "pieces"), "")
		a, err := ParseArticle(source)
		d, _ := Parse(source)
		if err != nil {
			t.Skip(err)
		}
		if got, want := strings.Count(fmt.Sprint(a.Blocks), "字"), strings.Count(d.Text(), "字"); got != want {
			t.Fatalf("%q has %d of %d characters: %v", source, got, want, a.Blocks)
		}
		pictures := slices.DeleteFunc(slices.Clone(a.Blocks), func(b Block) bool { return b.Kind != Picture })
		if len(pictures) != len(a.Pictures) {
			t.Fatalf("%q has %d picture blocks for %v", source, len(pictures), a.Pictures)
		}
	})
}
