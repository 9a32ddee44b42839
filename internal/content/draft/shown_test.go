package draft

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"xhs-mcp/internal/content/cards"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
)

func postOf(c Content) post.Post { return post.Check(c.Request().Draft, time.Now()).Post }

func TestTextAndTopicsChangeAsResultShowsThem(t *testing.T) {
	c := Content{Title: "题", Text: "周六露营。 #露营 #户外", Media: []string{"/a.png"}}
	for _, test := range []struct {
		change Change
		want   string
	}{
		{Change{Clear: []string{"tags"}}, "周六露营。|"},
		{Change{Set: Content{Tags: "露营"}}, "周六露营。|露营"},
		{Change{Set: Content{Text: "周日露营。"}}, "周日露营。|露营,户外"},
		{Change{Set: Content{Text: "周日露营。 #帐篷"}}, "周日露营。|帐篷"},
		{Change{Set: Content{Text: "周日露营。", Tags: "帐篷"}}, "周日露营。|帐篷"},
		{Change{Set: Content{Text: "周六露营。"}, IsFromForm: true}, "周六露营。|"},
		{Change{Set: Content{Tags: "帐篷"}, IsFromForm: true}, "周六露营。|露营,户外,帐篷"},
	} {
		p := postOf(mustApply(t, c, test.change))
		if got := p.Body + "|" + strings.Join(p.Topics, ","); got != test.want {
			t.Errorf("%+v gave %q, want %q", test.change, got, test.want)
		}
	}
}

func TestOnlyTheSitesOwnTextStaysVerbatim(t *testing.T) {
	backup := Content{Title: "题", Text: "去 #山[话题]# 了 #露营[话题]#", Verbatim: true, Media: []string{"/a.png"}}
	for _, test := range []struct {
		change Change
		want   string
	}{
		{Change{Set: Content{Text: postOf(backup).Body}}, "去 #山 了|山,露营"},
		{Change{Set: Content{Text: "去 #山[话题]# 了！"}}, "去 #山 了！|山"},
		{Change{Set: Content{Text: backup.Text + " #新"}}, "去 #山 了|山,露营,新"},
		{Change{Clear: []string{"content"}, Set: Content{Text: "去 #山 了"}}, "去 #山 了|山,露营"},
		{Change{Set: Content{Text: "新正文"}}, "新正文|山,露营"},
		{Change{Set: Content{Tags: "帐篷"}}, "去 #山 了|山,帐篷"},
		{Change{Clear: []string{"tags"}}, "去 #山 了|山"},
		{Change{Set: Content{Text: "新正文 #周末"}}, "新正文|周末"},
		{Change{Source: Source{Text: "---\ntitle: 新\ncontent: '新正文 #周末'\n---\n"}}, "新正文|周末"},
	} {
		p := postOf(mustApply(t, backup, test.change))
		if got := p.Body + "|" + strings.Join(p.Topics, ","); got != test.want {
			t.Errorf("%+v gave %q, want %q", test.change, got, test.want)
		}
	}
}

func TestShownFileNamesChangeNothing(t *testing.T) {
	copies := map[string]media.File{"v": {Source: "/old/v.mp4"}, "a": {Source: "/old/a.png"}, "s": {Source: "/old/s.css"}}
	video := Content{Media: []string{"v"}, Cover: "a", Style: cards.Style{CoverImages: []string{"a"}, CSS: "s"}, Copies: copies}
	article := Content{Type: "article", Markdown: "正文\n\n![](a)", Copies: copies}
	for _, test := range []struct{ before, set Content }{
		{video, Content{Media: []string{"v.mp4"}, Cover: "a.png", Style: video.StyleWithOriginalNames()}},
		{video, Content{Cover: "card 1"}},
		{article, Content{Media: []string{"a.png"}}},
	} {
		if diff := cmp.Diff(test.before, mustApply(t, test.before, Change{Dir: t.TempDir(), Set: test.set})); diff != "" {
			t.Error(diff)
		}
	}
}

func TestShownCaptionLeavesCardsAlone(t *testing.T) {
	for _, text := range []string{"## 小标题\n\n正文**粗**\n\n#露营", strings.Repeat("很长的一句话，写了很多字。\n\n", 100) + "#露营"} {
		before := Content{Title: "题", Text: text, Copies: map[string]media.File{}}
		shown := Content{Type: "image", Text: postOf(before).Body, Tags: "露营", Media: []string{"card 1", "card 2"}}
		after := mustApply(t, before, Change{Dir: t.TempDir(), Set: shown})
		if diff := cmp.Diff(postOf(before), postOf(after)); diff != "" || after.CardText() != before.CardText() {
			t.Errorf("the cards are %q: %s", after.CardText(), diff)
		}
	}
}

func TestNewMarkdownKeepsWhatResultsMarkdownDoesNotShow(t *testing.T) {
	giveMarkdown := func(text string) Change {
		return Change{Source: Source{Text: text, IsMarkdown: true, Dir: "/here"}, Dir: "/here"}
	}
	long := Content{Title: "题", Text: strings.Repeat("很长的一句话，写了很多字。\n\n", 100) + "#徒步", Copies: map[string]media.File{}}
	for _, text := range []string{long.CardText(), "改过的"} {
		if got := postOf(mustApply(t, long, giveMarkdown(text))).Topics; len(got) != 1 {
			t.Errorf("after %.9q, the topics are %v", text, got)
		}
	}

	file := mustApply(t, Content{}, Change{Source: Source{Text: "# 三个**方法**\n\n正文 ![](a.png)\n\n#甲 #乙\n\n---\n\n小贴士", Dir: "/src"}})
	file.Copies = map[string]media.File{"a.png": {Path: "copy.png", Source: "/src/a.png"}}
	if same := mustApply(t, file, giveMarkdown(file.CardText())); same.Dir != "/src" || len(same.UndecidedSections()) != 1 {
		t.Errorf("the same Markdown gave %+v", same)
	}
	edit := giveMarkdown("改过的 ![](a.png) ![](b.png)")
	edited, warnings, err := file.Apply(edit, media.Rules{})
	if err != nil || len(warnings) != 1 || edited.coverTitle() != "三个**方法**" {
		t.Errorf("an edit gave the cover %q, %v and %v", edited.coverTitle(), warnings, err)
	}
	if kept := edited.ImagesNotNamedBy(edit); len(kept) != 1 || kept[0] != "a.png" {
		t.Errorf("the images that keep their copies are %v", kept)
	}
}

func TestPhotoAfterCardNamesKeepsCards(t *testing.T) {
	for _, text := range []string{"周六露营。 #露营", strings.Repeat("很长的一句话，写了很多字。\n\n", 100) + "#露营"} {
		before := Content{Title: "题", Text: text, Copies: map[string]media.File{}}
		after := mustApply(t, before, Change{Dir: t.TempDir(), Set: Content{Media: []string{"card 1", "card 2", "a.png"}}})
		if after.CardText() != before.CardText() || len(after.Media) != 1 {
			t.Errorf("the cards are %q, and the photos %v", after.CardText(), after.Media)
		}
		if diff := cmp.Diff(postOf(before), postOf(after)); diff != "" {
			t.Error(diff)
		}
	}
}
