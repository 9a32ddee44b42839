package draft

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
)

const labelledDraft = "【标题】\n周末咖啡\n\n【正文】\n第一段。\n\n【私域话术】\n加我微信\n\n【话题】\n#咖啡\n"

func mustApply(t *testing.T, c Content, changes ...Change) Content {
	t.Helper()
	for _, change := range changes {
		var err error
		c, _, err = c.Apply(change, media.Rules{})
		if err != nil {
			t.Fatal(err)
		}
	}
	return c
}

func TestChangeKeepsOtherFields(t *testing.T) {
	before := Content{Title: "旧", Text: "正文", Tags: "甲", Media: []string{"/a.png"}, Options: post.RawOptions{"visibility": {"private"}}}
	got := mustApply(t, before, Change{Set: Content{Title: "新", Options: post.RawOptions{"original": {"true"}}}, Clear: []string{"tags"}})
	want := Content{
		Title:   "新",
		Text:    "正文",
		Media:   []string{"/a.png"},
		Options: post.RawOptions{"visibility": {"private"}, "original": {"true"}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if len(before.Options) != 1 {
		t.Errorf("the earlier content now has the options %v", before.Options)
	}
}

func TestReplacementMustMatchExactlyOnce(t *testing.T) {
	c := Content{Title: "周六咖啡", Text: "周六下午\r\n手冲", FirstComment: "豆子在这"}
	for old, want := range map[string]string{"周六": "occurs 2 times", "周日": "is not in the draft", "": "no old text"} {
		_, _, err := c.Apply(Change{Replace: []Replacement{{Old: old}}}, media.Rules{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", old, err, want)
		}
	}
	got := mustApply(t, c, Change{Replace: []Replacement{{"下午\n手冲", "上午"}, {"在这", ""}}})
	if got.Text != "周六上午" || got.FirstComment != "豆子" {
		t.Errorf("got %+v", got)
	}
}

func TestKeepingOrOmittingUndecidedSectionPreservesEdits(t *testing.T) {
	for name, photos := range map[string][]string{"cards": nil, "caption": {"/a.png"}} {
		c := mustApply(t, Content{}, Change{Source: Source{Text: labelledDraft}, Set: Content{Media: photos}},
			Change{Set: Content{Title: "改过的标题"}, Replace: []Replacement{{"第一段", "改过的一段"}}})
		if body := c.Text + c.Markdown; body != "改过的一段。" || len(c.Request().Problems) != 1 {
			t.Fatalf("%s: got %q with %v", name, body, c.Request().Problems)
		}
		kept := mustApply(t, c, Change{Source: Source{Keep: []string{"私域话术"}}})
		body := kept.Text + kept.Markdown
		if !strings.HasPrefix(body, "改过的一段。") || !strings.HasSuffix(body, "加我微信") || kept.Title != "改过的标题" ||
			len(kept.Request().Problems) > 0 {
			t.Errorf("%s: keeping gave %q, %q and %v", name, kept.Title, body, kept.Request().Problems)
		}
		// Keep named the section by its label. Omit now names the same section by its number.
		omitted := mustApply(t, kept, Change{Source: Source{Omit: []string{"3"}}})
		if body := omitted.Text + omitted.Markdown; body != "改过的一段。" || len(omitted.Request().Problems) > 0 {
			t.Errorf("%s: omitting gave %q and %v", name, body, omitted.Request().Problems)
		}
	}
}

func TestNewTitleReplacesOverlongTitle(t *testing.T) {
	c := mustApply(
		t,
		Content{},
		Change{Source: Source{Text: strings.Repeat("长", 25) + "\n\n今天很好。\n"}, Set: Content{Media: []string{"/a.png"}}},
	)
	if len(c.Request().Problems) != 1 {
		t.Fatalf("got the problems %v", c.Request().Problems)
	}
	r := mustApply(t, c, Change{Set: Content{Title: "短"}}).Request()
	if r.Title != "短" || r.Content != "今天很好。" || len(r.Problems) > 0 {
		t.Errorf("got %q, %q and %v", r.Title, r.Content, r.Problems)
	}
}

func TestNewFileReplacesBodyAndKeepsPhotos(t *testing.T) {
	c := mustApply(t, Content{Title: "旧", Text: "旧正文", Media: []string{"/a.png"}}, Change{Source: Source{Text: "# 新\n\n**新**正文"}})
	if c.Title != "新" || c.Text != "新正文" || c.Markdown != "" || len(c.Media) != 1 {
		t.Errorf("got %+v", c)
	}
}

func TestApplyDiffKeepsUnrelatedEdit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOfNDistinct(rapid.StringMatching(`<[a-z]{3}>`), 3, 8, rapid.ID).Draw(t, "paragraphs")
		at := rapid.IntRange(0, len(parts)-1).Draw(t, "section")
		without := slices.Delete(slices.Clone(parts), at, at+1)
		edited := rapid.SampledFrom(without).Draw(t, "edited")
		before, after := strings.Join(without, "\n\n"), strings.Join(parts, "\n\n")
		if rapid.Bool().Draw(t, "omit") {
			before, after = after, before
		}
		got, err := applyDiff(strings.Replace(before, edited, "edit", 1), before, after)
		want := strings.Fields(strings.Replace(after, edited, "edit", 1))
		if err != nil || !slices.Equal(slices.Sorted(slices.Values(strings.Fields(got))), slices.Sorted(slices.Values(want))) ||
			strings.Contains(got, "\n\n\n") {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}

func TestFilesInPostFolder(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"post.md": "# 雾\n\n六点半。", "2.png": "", "10.png": "", "meta.json": "{}", "plan.xlsx": "PK"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	read := func(path string) (Content, string) {
		source, err := OpenSource(path, media.Rules{})
		if err != nil {
			return Content{}, err.Error()
		}
		c, warnings, err := Content{}.Apply(Change{Source: source}, media.Rules{})
		if err != nil || len(warnings) == 0 {
			return c, ""
		}
		return c, warnings[0].String()
	}
	if c, warning := read(filepath.Join(dir, "post.md")); c.Markdown == "" || !strings.Contains(warning, "2.png, 10.png") {
		t.Errorf("the file gave %+v and %q", c, warning)
	}
	if c, _ := read(dir); c.Text != "六点半。" || !slices.Equal(c.Media, []string{filepath.Join(dir, "2.png"), filepath.Join(dir, "10.png")}) {
		t.Errorf("the folder gave %+v", c)
	}
	if _, refusal := read(filepath.Join(dir, "plan.xlsx")); !strings.Contains(refusal, "a .xlsx file") {
		t.Errorf("a spreadsheet gave %q", refusal)
	}
}

func TestUnusedMediaListsFilesThatPostDoesNotShow(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"1.png", "11.png", "a b.png"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, test := range []struct {
		content Content
		unused  string
	}{
		{Content{Markdown: "![](11.png) ![](./a%20b.png)"}, "1.png"},
		{Content{Markdown: "1.png 是日出。"}, "1.png, 11.png, a b.png"},
		{Content{Markdown: "![](other/1.png)", Cover: filepath.Join(dir, "11.png")}, "1.png, a b.png"},
	} {
		test.content.Dir = dir
		if got := listNames(unusedMedia(test.content, media.Rules{})); got != test.unused {
			t.Errorf("%q leaves %q unused, want %q", test.content.Markdown, got, test.unused)
		}
	}
}

func TestBlankValueDoesNotClearSetting(t *testing.T) {
	blank := Content{Mode: " ", Options: post.RawOptions{"visibility": {" "}, "schedule_at": {"\t"}}}
	file := Source{Text: "---\ntitle: 题\nmode: dry_run\nvisibility: private\nschedule_at: 2027-01-10 19:00\n---\n正文"}
	want := mustApply(t, Content{}, Change{Source: file})
	if names := (Change{Set: blank}).OptionNames(); len(names) > 0 {
		t.Errorf("%q count as given", names)
	}
	for name, got := range map[string]Content{
		"with a file":    mustApply(t, Content{}, Change{Source: file, Set: blank}),
		"a later change": mustApply(t, want, Change{Set: blank}),
	} {
		if got.Mode != "dry_run" || !cmp.Equal(got.Options, want.Options) || len(got.Options) != 2 {
			t.Errorf("%s: got the mode %q and the options %q", name, got.Mode, got.Options)
		}
	}
}

func TestMisplacedSettingIsRefusedInEveryKindOfDraft(t *testing.T) {
	const text = "# 题\n\nvisibility: private\n\n正文"
	for _, c := range []Content{{}, {Text: "正文", Media: []string{"/a.png"}}, {Markdown: "正文", Media: []string{"/a.png"}}} {
		for _, source := range []Source{{Text: text}, {Text: text, IsMarkdown: true}} {
			if _, _, err := c.Apply(Change{Source: source}, media.Rules{}); err == nil || !strings.Contains(err.Error(), "sets nothing") {
				t.Errorf("%+v on %+v: got %v", source, c, err)
			}
		}
	}
}

func TestReparsingSourceKeepsValuesSetByUser(t *testing.T) {
	const twoPosts = `[{"title":"甲","content":"一","visibility":"friends","tags":"甲"},{"title":"乙","content":"二","tags":"乙"}]`
	private := Content{Title: "我的甲", Tags: "我的", Options: post.RawOptions{"visibility": {"private"}}}
	c := mustApply(t, Content{}, Change{Source: Source{Text: twoPosts, Pick: 1}}, Change{Set: private}, Change{Source: Source{Pick: 2}})
	if c.Title != "乙" || c.Markdown != "二" || !strings.Contains(c.Tags, "乙") || !cmp.Equal(c.Options, private.Options) {
		t.Errorf("picking another post gave %+v", c)
	}

	friends := Content{Options: post.RawOptions{"visibility": {"friends"}}}
	c = mustApply(t, Content{}, Change{Source: Source{Text: twoPosts, Pick: 1}}, Change{Set: friends}, Change{Source: Source{Pick: 2}})
	if !cmp.Equal(c.Options, friends.Options) {
		t.Errorf("the user set the same visibility as the first post, and picking the second changed it to %q", c.Options)
	}

	const withPicture = "## 标题\n题\n\n## 正文\n正文。\n\n## 配图\n![](/old.jpg)\n"
	mine := []string{"/mine.jpg"}
	c = mustApply(
		t,
		Content{},
		Change{Source: Source{Text: withPicture}, Set: Content{Media: mine}},
		Change{Source: Source{Omit: []string{"配图"}}},
	)
	if !slices.Equal(c.Media, mine) || c.Text != "正文。" {
		t.Errorf("omitting the pictures gave %+v", c)
	}
}

func TestReparsingFillsClearedFieldAndWarnsAboutEditedField(t *testing.T) {
	file, omit := Change{Source: Source{Text: labelledDraft}}, Change{Source: Source{Omit: []string{"话题"}}}
	c := mustApply(t, Content{}, file, omit, Change{Clear: []string{"tags"}}, Change{Source: Source{Keep: []string{"话题"}}})
	if !strings.Contains(c.Tags, "咖啡") {
		t.Errorf("keeping the topics gave %q", c.Tags)
	}
	c = mustApply(t, c, Change{Set: Content{Tags: "手充"}}, Change{Replace: []Replacement{{"手充", "手冲"}}})
	c, warnings, err := c.Apply(omit, media.Rules{})
	if c.Tags != "手冲" || len(warnings) != 1 || err != nil {
		t.Errorf("omitting edited topics gave %q, %v, %v", c.Tags, warnings, err)
	}
}

func TestRepeatingAValueChangesNothing(t *testing.T) {
	file := Change{Source: Source{Text: "# 露营\n\n正文"}}
	c := mustApply(t, Content{}, file, Change{Set: Content{Tags: "我的"}})
	for _, repeat := range []Change{file, {Set: Content{Title: "露营"}}, {Set: Content{Tags: "我的"}}} {
		if got := mustApply(t, c, repeat); !reflect.DeepEqual(got, c) {
			t.Errorf("%+v changed the report %+v to %+v", repeat, c.ParseReport, got.ParseReport)
		}
	}
}

func TestSectionCanBeKeptAfterPhotosAreRemoved(t *testing.T) {
	c := mustApply(t, Content{}, Change{Source: Source{Text: labelledDraft}, Set: Content{Media: []string{"/a.png"}}},
		Change{Clear: []string{"media_paths"}}, Change{Source: Source{Keep: []string{"私域话术"}}})
	if text := c.CardText(); !strings.Contains(text, "第一段。") || !strings.Contains(text, "加我微信") {
		t.Errorf("the cards say %q", text)
	}
}

func TestNewFileReplacesCaptionCopiedFromOldBody(t *testing.T) {
	c := mustApply(t, Content{}, Change{Source: Source{Text: `{"title":"题","content":"旧一。 \n\n旧二。"}`}},
		Change{Source: Source{Text: `{"title":"题","content":"新的。"}`}})
	if caption, _ := c.caption(); caption != "新的。" {
		t.Errorf("the caption is %q", caption)
	}
}

func TestNewFileKeepsMissingPhotoProblem(t *testing.T) {
	c := Content{Title: "题", Text: "旧", Media: []string{"/a.png"}, Unreadable: []xhs.Problem{xhs.Problemf("media_paths", "is missing")}}
	if c = mustApply(t, c, Change{Source: Source{Text: "# 题\n\n新"}}); len(c.Unreadable) != 1 || len(c.Media) != 1 {
		t.Errorf("got %+v", c)
	}
}

func TestListingOnlyTheCardsRemovesThePhotos(t *testing.T) {
	c := Content{Title: "题", Markdown: "正文", Media: []string{"/a.png"}}
	if c = mustApply(t, c, Change{Dir: "/", Set: Content{Media: []string{"card 1", "card 2"}}}); len(c.Media) > 0 || c.Markdown != "正文" {
		t.Errorf("got %+v", c)
	}
}

func TestBackupWithoutItsNotesIDIsRecognisedByItsFolder(t *testing.T) {
	const id = "6b0efc2f0000000020f8c1ca"
	for path, want := range map[string]string{
		"/bk/2026-12-02 周末 咖啡 " + id + "/post.md": id, "/bk/2026-12-02 " + id + "/post.2027-01-03.md": id, "/notes/" + id + "/post.md": "",
	} {
		source := Source{Text: "---\ntitle: 题\nmedia_paths: [01.webp]\n---\n正文", Path: filepath.FromSlash(path)}
		if got := mustApply(t, Content{}, Change{Source: source}).BackupOfNote; got != want {
			t.Errorf("%s is a backup of %q", path, got)
		}
	}
}
