package postfile

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/markdown"
	"xhs-mcp/internal/content/post"
)

var (
	dir, _   = filepath.Abs("drafts")
	testKeys = []Key{
		{Name: "type"},
		{Name: "title"},
		{Name: "content"},
		{Name: "tags", IsList: true},
		{Name: "visibility"},
		{Name: "schedule_at"},
		{Name: "mode"},
		{Name: "cover", IsPath: true},
		{Name: "media_paths", IsList: true, IsPath: true},
		{Name: "subtitle"},
		{Name: "theme"},
		{Name: "cover_text"},
		{Name: "first_comment"},
		{Name: "pick"},
		{Name: "keep_sections", IsList: true},
		{Name: "omit_sections", IsList: true},
	}
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

type plannedFile struct {
	Plan
	File *File
}

func readAndPlan(text string, overrides Arguments) (p plannedFile, err error) {
	p.File, err = Read(
		Source{
			Text:        text,
			Dir:         dir,
			Keys:        testKeys,
			Overrides:   overrides,
			FileExists:  func(string) bool { return false },
			IsWholePost: true,
		},
	)
	if err == nil && len(p.File.Problems) > 0 {
		err = xhs.Invalid(p.File.Problems...)
	}
	if err == nil {
		p.Plan, err = p.File.Plan()
	}
	return p, err
}

// cardText returns the text that the cards show.
func (p plannedFile) cardText(t interface{ Fatal(...any) }) string {
	document, err := markdown.Parse(p.Markdown)
	if err != nil {
		t.Fatal(err)
	}
	return document.Text()
}

// mustBuildPost returns the post that would be sent to the site, and the Markdown of the file's body.
func mustBuildPost(t *testing.T, text string) (post.Post, string) {
	t.Helper()
	p, err := readAndPlan(text, nil)
	if err != nil {
		t.Fatal(err)
	}
	get := func(key string) string { return strings.Join(asList(p.Settings[key]), ",") }
	if p.Settings["content"] == nil {
		p.Settings["content"] = p.cardText(t)
	}
	report := post.Check(post.Draft{
		Type: "image", Title: get("title"), Content: get("content"), Tags: asList(p.Settings["tags"]),
		Options: post.RawOptions{"visibility": {get("visibility")}, "schedule_at": {get("schedule_at")}},
	}, time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC))
	if len(report.Problems) > 0 {
		t.Fatal(report.Problems)
	}
	return report.Post, strings.TrimSpace(p.File.Body)
}

const cleanMarkdown = "---\ntitle: 手冲 1.10\ntags: [咖啡, 手冲]\nvisibility: private\nschedule_at: 2027-01-05 19:00\n---\n\n**第一行**\n第二行\n"

func TestFileVariantsGiveSamePost(t *testing.T) {
	want := post.Post{
		Type: post.Image, Title: "手冲 1.10", Body: "第一行\n第二行", Topics: []string{"咖啡", "手冲"},
		Visibility: post.Private, ScheduledAt: time.Date(2027, 1, 5, 19, 0, 0, 0, xhs.Beijing),
	}
	for name, replacements := range map[string][]string{
		"clean":                   {},
		"CRLF":                    {"\n", "\r\n"},
		"CR":                      {"\n", "\r"},
		"byte-order mark":         {"---\ntitle", "\ufeff---\ntitle"},
		"loose fences":            {"---\ntitle", "\n\n--- \ntitle", "00\n---", "00\n..."},
		"key case":                {"title", "Title", "tags", "TAGS", "schedule_at", "scheduleAt"},
		"full-width colons":       {": ", "："},
		"no space":                {": ", ":"},
		"comments":                {"private", "private # 先自己看\n#theme: night\ncontent:"},
		"tags as a block":         {"[咖啡, 手冲]", "\n  - 咖啡\n  - #手冲"},
		"tags as text":            {"[咖啡, 手冲]", "咖啡，手冲"},
		"tags with hashes":        {"[咖啡, 手冲]", "#咖啡 #手冲"},
		"hashes in a list":        {"[咖啡, 手冲]", "[#咖啡, #手冲]"},
		"tags at the end":         {"tags: [咖啡, 手冲]\n", "", "第二行\n", "第二行\n\n#咖啡 #手冲\n"},
		"title as a heading":      {"title: 手冲 1.10\n", "", "**第一行", "# 手冲 1.10\n**第一行"},
		"title twice":             {"**第一行", "# 手冲 1.10\n**第一行"},
		"a YAML timestamp":        {" 19:00", "T11:00:00Z"},
		"a time without a zone":   {"19:00", "19:00:00"},
		"slashes":                 {"2027-01-05", "2027/1/5"},
		"a date in Chinese":       {"2027-01-05 19:00", "2027年1月5日 19：00"},
		"Chinese keys":            {"title", "标题", "tags", "标签", "visibility", "可见范围", "schedule_at", "定时发布"},
		"other tools' keys":       {"tags:", "platform: xhs\ntype: note\ndate: {{date}}\naliases:\n  - a: b\nmodel: x\n发布时间: 周五晚上\ntags:"},
		"another tool's flag":     {"visibility: private", "is_private: yes"},
		"topics on the next line": {"[咖啡, 手冲]", "\n#咖啡 #手冲"},
		"topics before a rule":    {"tags: [咖啡, 手冲]\n", "", "第二行\n", "第二行\n\n#咖啡 #手冲\n---\n"},
		"a title above":           {"---\ntitle: 手冲 1.10\n", "# 手冲 1.10\n\n---\n"},
		"empty lines":             {"\ntags", "\n\n\ntags"},
		"TOML":                    {"---", "+++", "title: 手冲 1.10", `title = "手冲 1.10"`, "tags: [咖啡, 手冲]", `tags = ["咖啡", "手冲"]`},
		"inside a fence":          {"---\ntitle", "```markdown\n---\ntitle", "第二行\n", "第二行\n```\n"},
		"the site's own word":     {"private", "'仅自己可见'"},
	} {
		t.Run(name, func(t *testing.T) {
			got, cards := mustBuildPost(t, strings.NewReplacer(replacements...).Replace(cleanMarkdown))
			if diff := cmp.Diff(want, got); diff != "" || cards != "**第一行**\n第二行" {
				t.Errorf("the cards hold %q, and the post is (-want +got):\n%s", cards, diff)
			}
		})
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"\n---\ntitle: 甲\nvisiblity: private\n---\n乙":    `line 4: "visiblity" is not a key`,
		"---\ntitle: 甲\nTitle: 乙\n---\n丙":                "set twice",
		"---\ntitle:\n  - 甲\n  - 乙\n---\n丙":              "not a list",
		"---\ntitle: 甲\naudience: friends\n---\n丙":       "would not stop the post from being public",
		"---\ntitle: 甲\n发布时间: 2099-01-01 19:00\n---\n丙":  "schedule_at",
		"## 标题\n1. 甲\n2. 乙\n## 正文\n丙":                    "2 candidates: “甲”, “乙”",
		"## 标题\n1. 甲\n2. 乙\n\n用第一个。\n## 正文\n丙":           "2 candidates: “甲”, “乙”;",
		"## 标题\n**方案A**：甲\n\n**方案B：** 乙\n## 正文\n丙":       "2 candidates: “甲”, “乙”;",
		"标题1：甲\n标题2：乙\n正文：丙":                             "2 candidates: “甲”, “乙”",
		"标题：甲\n正文：一\n\n---\n\n标题：乙\n正文：二":                "2 posts: 1 “甲”, 2 “乙”",
		"# 本周\n## 第1篇 甲\n一\n## 第2篇 乙\n二":                 "2 posts: 1 “第1篇 甲”, 2 “第2篇 乙”",
		"# 甲\n一\n#丙 #丁\n\n# 乙\n二\n#丙 #丁":                 "2 posts: 1 “甲”, 2 “乙”",
		"---\ntitle: 甲\n---\n一\n\n---\ntitle: 乙\n---\n二": "2 posts: 1 “甲”, 2 “乙”",
		"# 甲\n乙\n可见范围：仅自己可见":                             "sets nothing",
		"---\ntitle: 甲\n\n乙":                             "another after it",
		"# 甲\n乙\n\n---\nvisibility: private\n---\n乙":     "sets nothing",
		"只有正文":                  "title: is missing",
		"# 甲\n\xbf\xa7\xb7\xc8": "line 2 is not UTF-8",
		"---\nmedia: a.png\ncontent: 乙\n---\n# 甲\n丙": "would not be posted",
		"---\nmedia: a.png\n---\n# 甲\n乙 ![](b.png)":  `"b.png"`,
		"# 甲\n" + strings.Repeat("字", 50_000):        "larger than",
	} {
		if _, err := readAndPlan(text, nil); !xhs.IsKind(err, xhs.InvalidInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gave %v, want %q", text, err, want)
		}
	}
}

func TestPlanUsesBodyAsCaptionOrCards(t *testing.T) {
	for name, test := range map[string]struct {
		text      string
		overrides Arguments
		want      Plan
	}{
		"with media, the body is the caption": {
			"---\nmedia: clip.MP4\ncover: 图/a.png\n---\n# 甲 #1\n- 乙", nil, Plan{TitleMarkup: "甲 #1", Settings: Arguments{
				"title": "甲 #1", "content": "• 乙", "media_paths": []string{filepath.Join(dir,
					"clip.MP4")}, "cover": filepath.Join(dir, "图", "a.png"),
			}},
		},
		"flags override the file unless they are empty": {
			"---\ntitle: 甲\ntheme: night\nvisibility: private\ncontent: '丙 #丁'\n---\n乙",
			Arguments{"title": "新", "theme": "bright", "visibility": ""},
			Plan{Arguments{"title": "新", "content": "丙 #丁", "visibility": "private", "theme": "bright"}, "新", "乙"},
		},
		"a flag chooses among title candidates": {
			"## 备选标题\n- 甲\n- 乙\n## 正文\n丙", Arguments{"title": "乙"}, Plan{Arguments{"title": "乙"}, "乙", "丙"},
		},
		"the cover keeps the title's markup": {"# **甲**乙\n丙", nil, Plan{Arguments{"title": "甲乙"}, "**甲**乙", "丙"}},
		"only pictures": {
			"---\ntitle: [合集] 甲: 乙\n---\n![](a.png)", nil, Plan{Arguments{"title": "[合集] 甲: 乙"}, "[合集] 甲: 乙", "![](a.png)"},
		},
	} {
		got, err := readAndPlan(test.text, test.overrides)
		got.Markdown = strings.TrimSpace(got.Markdown)
		if diff := cmp.Diff(test.want, got.Plan); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestLabelledDrafts(t *testing.T) {
	want := post.Post{
		Type:       post.Image,
		Title:      "种薄荷",
		Body:       "第一盆。\n\n备注：别浇多",
		Topics:     []string{"薄荷", "VisualStudio"},
		Visibility: post.Public,
	}
	const body = "第一盆。\n\n备注：别浇多"
	for text, wantInWarning := range map[string]string{
		"# 小红书文案（待发）\n\n## 标题\n种薄荷\n\n## 正文\n" + body + "\n\n## 标签\n#薄荷 #Visual Studio\n\n## 配图建议\n别露门牌":            "配图建议",
		"标题：种薄荷\n正文：" + body + "\n#薄荷 #Visual Studio\n发布时间：周五晚上\n别露门牌":                                              "发布时间",
		"### 📌 一、标题\n**种薄荷**\n### 备选标题\n- 别露门牌\n### 📝 二、正文\n```\n" + body + "\n```\n### 话题\n- 薄荷\n- #Visual Studio": "备选标题",
		"# 草稿\n**标题**：\n```\n种薄荷\n```\n\n---\n\n**正文**：\n" + body + "\n\n**标签**：\n```\n#薄荷 #Visual Studio\n```":     "草稿",
		"# 种薄荷\n\n## 正文\n" + body + "\n\n#薄荷 #VisualStudio\n\n## 运营建议\n别露门牌":                                        "运营建议",
		"种薄荷\n\n第一盆。\n配图建议：别露门牌\n\n备注：别浇多\n\n标签：#薄荷 #VisualStudio\n\n## 发布命令\n```sh\n别露门牌\n```":                     "发布命令",
		"---\ntags: [薄荷, Visual Studio]\n---\n## 种薄荷\n第一盆。%%别露门牌%%\n\n备注：别浇多":                                       "comments",
	} {
		got, cards := mustBuildPost(t, text)
		p, _ := readAndPlan(text, nil)
		if diff := cmp.Diff(want, got); diff != "" || cards != body || !strings.Contains(fmt.Sprint(p.File.Warnings), wantInWarning) {
			t.Errorf("%s\ngave the cards %q, the warnings %v and (-want +got):\n%s", text, cards, p.File.Warnings, diff)
		}
	}
}

func TestTopicsMayBeBoldOrBeforeLastLine(t *testing.T) {
	for _, body := range []string{"第一盆。\n\n**#Visual Studio #薄荷 #阳台**\n\n下次见", "第一盆。\n\n下次见\n#Visual Studio #薄荷 #阳台"} {
		got, cards := mustBuildPost(t, "# 种薄荷\n"+body)
		if fmt.Sprint(got.Topics) != "[VisualStudio 薄荷 阳台]" || cards != "第一盆。\n\n下次见" {
			t.Errorf("%q gave the topics %q and the cards %q", body, got.Topics, cards)
		}
	}
}

func TestLabelWordsInBodyAreKept(t *testing.T) {
	for _, body := range []string{
		"写笔记要注意三点。\n\n标题：要短\n封面：要亮\n内容：要真",
		"## 标题\n要短\n\n## 封面\n要亮",
		"我常用这几个：\n\n#甲 #乙 #丙\n\n都很好用。",
		"正文\n第二行", "**正文**", "内容",
		"新手机来了\n发布时间：9月\n备注：很贵\n标签：已拆",
		"这样写：\n\n```yaml\n---\ntitle: 甲\nmode: dry_run\n---\n```",
	} {
		if _, cards := mustBuildPost(t, "# 心得\n\n"+body); cards != body {
			t.Errorf("%q became %q", body, cards)
		}
	}
	if got, _ := mustBuildPost(t, "# 标题\n\n正文\n\n#甲"); got.Title != "标题" || got.Body != "正文" {
		t.Errorf("got %+v", got)
	}
}

func TestPrivatePostNeverBecomesPublic(t *testing.T) {
	lines := []string{"---", "---", "...", "", "title: 甲", "# 乙", "tags: #丙", "  - 丁", "正文", "Visibility：private"}
	rapid.Check(t, func(t *rapid.T) {
		randomLines := rapid.SliceOfN(rapid.SampledFrom(lines), 0, 5)
		before, after := randomLines.Draw(t, "before"), randomLines.Draw(t, "after")
		text := strings.Join(before, "\n") + "\nvisibility: private\n" + strings.Join(after, "\n")
		if p, err := readAndPlan(text, nil); err == nil && !strings.HasPrefix(fmt.Sprint(p.Settings["visibility"]), "private") {
			t.Fatalf("%q gave %v", text, p.Settings)
		}
	})
}

func TestPrivacySwitchThatIsOffIsNotReportedAsUnknown(t *testing.T) {
	for _, setting := range []string{"private: false", "public: true"} {
		p, err := readAndPlan("---\ntitle: 题\n"+setting+"\n---\n正文", nil)
		if err != nil || len(p.File.Warnings) > 0 {
			t.Errorf("%s gave %v and the warnings %v", setting, err, p.File.Warnings)
		}
	}
}
