package draft

import (
	"cmp"
	"path/filepath"
	"strings"
	"testing"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
)

var asArticle = Content{Type: "article"}

const longHeading = "从零开始学手冲咖啡：一个上班族三个月的完整练习记录"

// mustCheckArticle checks the content and returns its post. The test fails if the check finds a problem.
func mustCheckArticle(t *testing.T, c Content) post.Post {
	t.Helper()
	checked := checkPost(c.Request())
	if len(checked.Problems) > 0 {
		t.Fatal(checked.Problems)
	}
	return checked.Post
}

func TestArticleCaptionIsFirstProseParagraph(t *testing.T) {
	const prose = "手冲咖啡看起来复杂，其实只要记住三个数。"
	for body, want := range map[string]string{
		"先说结论：\n\n" + prose:                           prose,
		"| 甲 | 乙 |\n|---|---|\n| 1 | 2 |\n\n" + prose: prose,
		"```\ncode\n```\n\n![](a.png)\n\n" + prose:    prose,
		"见[手册](https://a.example)。":                   "见手册。",
		"清单如下：\n\n- 滤杯":                               "题",
	} {
		c := mustApply(t, Content{}, Change{Source: Source{Text: "# 题\n\n" + body}, Set: asArticle})
		if got := mustCheckArticle(t, c).Body; got != want {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}

func TestNumberedHeadingsAreChaptersInArticle(t *testing.T) {
	const text = "# 三部曲\n\n## 第一篇 选豆\n\n浅烘。\n\n## 第二篇 研磨\n\n中细。"
	for _, change := range []Change{{Source: Source{Text: text}, Set: asArticle}, {Source: Source{Text: "---\ntype: 长文\n---\n" + text}}} {
		if got := mustCheckArticle(t, mustApply(t, Content{}, change)).Article; got.Title != "三部曲" || len(got.Blocks) != 4 {
			t.Errorf("got %+v", got)
		}
	}
	if _, _, err := (Content{}).Apply(Change{Source: Source{Text: text}}, media.Rules{}); err == nil {
		t.Error("as cards, the file must still be read as two posts")
	}
}

func TestPickingAnotherArticleUsesItsHeading(t *testing.T) {
	const text = "# 煮粥\n\n米要泡。\n\n#粥 #早餐\n\n# 蒸蛋\n\n水要温。\n\n#蛋 #早餐"
	c := mustApply(t, Content{}, Change{Source: Source{Text: text, Pick: 1}, Set: asArticle}, Change{Source: Source{Pick: 2}})
	if got := mustCheckArticle(t, c).Article; got.Title != "蒸蛋" || got.Text() != "水要温。" {
		t.Errorf("got %+v", got)
	}
}

func TestCardDraftConvertsToArticle(t *testing.T) {
	text := strings.Repeat("很长的一段文字。", 200)
	stored := Content{Title: "题", Text: text + "\n#咖啡", Copies: map[string]media.File{}}
	if got := mustCheckArticle(t, mustApply(t, stored, Change{Set: asArticle})); got.Article.Text() != text || len(got.Topics) != 1 {
		t.Errorf("from a text: got %+v", got)
	}

	c := mustApply(t, Content{}, Change{Source: Source{Text: "# " + longHeading + "\n\n正文。"}}, Change{Set: asArticle})
	problems := checkPost(c.Request()).Problems
	if len(problems) != 1 || !strings.Contains(problems[0].Message.String(), "heading may have up to 64") {
		t.Errorf("a long title has the problems %v", problems)
	}
	if got := mustCheckArticle(t, mustApply(t, c, Change{Set: Content{Title: "短"}})); got.Title != "短" || got.Article.Title != longHeading {
		t.Errorf("from a file: got %q and %+v", got.Title, got.Article)
	}
}

func TestTitleIsNeverInsertedAsMarkup(t *testing.T) {
	c := Content{Title: longHeading + "![](/private.png)", Markdown: "正文。"}
	if got := mustApply(t, c, Change{Set: asArticle}).Markdown; got != c.Markdown {
		t.Errorf("the text is now %q", got)
	}
}

func TestFolderIsRefusedAsArticlePicture(t *testing.T) {
	service, folder := newService(t), t.TempDir()
	for _, path := range requestWithPhotos("").Media {
		if err := copyFile(filepath.Join(folder, filepath.Base(path)), path); err != nil {
			t.Fatal(err)
		}
	}
	given := Content{Type: "article", Title: "题", Markdown: "文字\n\n![](" + filepath.ToSlash(folder) + ")"}
	stored, _, err := service.CopyMedia(t.Context(), given, CopyOptions{CheckSpace: func(int64) error { return nil }})
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]Content{"given": given, "stored": stored} {
		request, err := service.Assemble(t.Context(), config.Policy{}, "", c, DrawCards)
		if err != nil {
			t.Fatal(err)
		}
		checked, _, err := service.Check(t.Context(), config.Policy{}, request, 0, 0)
		if err != nil || len(checked.Problems) != 1 || !strings.Contains(checked.Problems[0].Message.String(), "path is a folder") {
			t.Errorf("%s: got %v, %v", name, checked.Problems, err)
		}
	}
}

func TestArticleHeadingIsItsTitle(t *testing.T) {
	const chapters = "## 标题\n\n标题要短。\n\n## 正文\n\n正文要长。\n\n## 标签\n\n标签要准。"
	for name, test := range map[string]struct {
		source Source
		// want has the text of each block, and "图" for a picture.
		want string
	}{
		"chapters named like labels": {Source{Text: "# 题\n\n" + chapters}, "标题|标题要短。|正文|正文要长。|标签|标签要准。"},
		"the same with topics":       {Source{Text: "# 题\n\n" + chapters + "\n\n#写作 #笔记"}, "标题|标题要短。|正文|正文要长。|标签|标签要准。"},
		"chapters with subtitles":    {Source{Text: "# 题\n\n## 标题：短\n\n甲。\n\n## 正文：长\n\n乙。"}, "标题：短|甲。|正文：长|乙。"},
		"a body after a preface":     {Source{Text: "# 题\n\n## 引言\n\n甲。\n\n## 正文\n\n乙。"}, "引言|甲。|正文|乙。"},
		"a labelled draft":           {Source{Text: "# 周三那篇\n\n## 标题\n\n题\n\n## 正文\n\n甲。\n\n## 配图建议\n\n乙。"}, "甲。"},
		"a picture above":            {Source{Text: "![](a.png)\n\n# 题\n\n甲。"}, "图|甲。"},
		"the same as markdown":       {Source{Text: "![](a.png)\n# 题\n甲。", IsMarkdown: true}, "图|甲。"},
		"a preamble that is omitted": {Source{Text: "好的！\n\n---\n\n![](a.png)\n\n# 题\n\n甲。", Omit: []string{"1"}}, "图|甲。"},
		"a preamble that is kept":    {Source{Text: "写在前面。\n\n# 题\n\n甲。", Keep: []string{"1"}}, "写在前面。|甲。"},
	} {
		t.Run(name, func(t *testing.T) {
			got := mustCheckArticle(t, mustApply(t, Content{}, Change{Source: test.source, Set: asArticle}))
			var blocks []string
			for _, block := range got.Article.Blocks {
				blocks = append(blocks, cmp.Or(strings.Join(block.Lines, "\n"), "图"))
			}
			if got.Title != "题" || got.Article.Title != "题" || strings.Join(blocks, "|") != test.want {
				t.Errorf("got %q and %+v", got.Title, got.Article)
			}
		})
	}
	c := mustApply(t, Content{}, Change{Source: Source{Text: "好的，文章如下：\n\n# 题\n\n甲。"}, Set: asArticle})
	problems := checkPost(c.Request()).Problems
	if len(problems) != 1 || !strings.Contains(problems[0].Message.String(), "omit_sections: 1") {
		t.Errorf("a preamble has the problems %v", problems)
	}
}

func TestChapterNamedLikeLabelMayContainOnlyList(t *testing.T) {
	const opening = "# 题\n\n## 标题\n\n- 要短\n- 要准\n\n"
	for name, test := range map[string]struct{ text, title, want string }{
		"with no body label":         {opening + "## 配色\n\n要亮。\n\n#写作 #笔记", "", "标题|要短,要准|配色|要亮。"},
		"with the heading as title":  {opening + "## 正文\n\n要长。", "题", "标题|要短,要准|正文|要长。"},
		"with a front matter title":  {"---\ntitle: 题\n---\n" + opening + "## 正文\n\n要长。", "", "标题|要短,要准|正文|要长。"},
		"among other lists":          {opening + "## 正文\n\n- 要长\n\n## 标签\n\n- 选大词", "题", "标题|要短,要准|正文|要长|标签|选大词"},
		"before a list of topics":    {opening + "## 标签\n\n- #写作\n- #笔记", "", "标题|要短,要准"},
		"a candidate that is chosen": {opening + "## 正文\n\n要长。", "要准", "要长。"},
		"the heading as a candidate": {"# 题\n\n## 标题\n\n- 题\n- 另一个\n\n## 正文\n\n要长。", "题", "要长。"},
	} {
		t.Run(name, func(t *testing.T) {
			change := Change{Source: Source{Text: test.text}, Set: Content{Type: "article", Title: test.title}}
			got := mustCheckArticle(t, mustApply(t, Content{}, change))
			var blocks []string
			for _, block := range got.Article.Blocks {
				blocks = append(blocks, strings.Join(block.Lines, ","))
			}
			if got.Title != cmp.Or(test.title, "题") || strings.Join(blocks, "|") != test.want {
				t.Errorf("got %q and %+v", got.Title, got.Article)
			}
		})
	}

	ambiguous := mustApply(t, Content{}, Change{Source: Source{Text: opening + "## 正文\n\n要长。"}, Set: asArticle})
	if problems := ambiguous.Request().Problems; !hasProblemOf("title", problems) {
		t.Errorf("a list that may be candidate titles has the problems %v", problems)
	}
	if titled := mustApply(t, ambiguous, Change{Set: Content{Title: "题"}}); !strings.Contains(titled.Markdown, "要准") {
		t.Errorf("once it has its title, the article is %q", titled.Markdown)
	}
}

func TestNoURLIsSuggestedForAPictureInMarkdown(t *testing.T) {
	service, text := newService(t), "文字\n\n![]("+filepath.ToSlash(filepath.Join(t.TempDir(), "a.png"))+")"
	for _, policy := range []config.Policy{{}, {MediaRestricted: true}} {
		given := Content{Type: "article", Title: "题", Markdown: text}
		stored, _, err := service.CopyMedia(t.Context(), given, CopyOptions{Policy: policy})
		if err != nil {
			t.Fatal(err)
		}
		for name, c := range map[string]Content{"given": given, "stored": stored} {
			request, _ := service.Assemble(t.Context(), policy, "", c, DrawCards)
			checked, _, err := service.Check(t.Context(), policy, request, 0, 0)
			if err != nil || len(checked.Problems) != 1 || strings.Contains(checked.Problems[0].Message.String(), "a URL") {
				t.Errorf("%s, with %+v: got %v, %v", name, policy, checked.Problems, err)
			}
		}
	}
}
