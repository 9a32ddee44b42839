package postfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"xhs-mcp/internal/base/xhs"
)

func readSource(s Source) (*File, error) {
	s.Dir, s.Keys, s.IsWholePost, s.FileExists = dir, testKeys, true, func(string) bool { return false }
	return Read(s)
}

// parsedPost holds the fields that were read from a file. In an expected value, Problems only needs to be a substring.
type parsedPost struct{ Title, Body, Topics, Subtitle, CoverText, FirstComment, Problems string }

func expectParsed(t *testing.T, s Source, want parsedPost) *File {
	t.Helper()
	f, err := readSource(s)
	if err != nil {
		t.Fatal(err)
	}
	got := parsedPost{
		Title: f.title(), Body: f.Body, Topics: strings.Join(asList(f.settings["tags"]), " "), Subtitle: asText(f.settings["subtitle"]),
		CoverText: asText(f.settings["cover_text"]), FirstComment: asText(f.settings["first_comment"]),
	}
	if len(f.Problems) > 0 {
		got.Problems = xhs.Invalid(f.Problems...).Error()
	}
	if want.Problems != "" && strings.Contains(got.Problems, want.Problems) {
		got.Problems = want.Problems
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s\nsections: %v", diff, f.Sections)
	}
	return f
}

const (
	withUnknownSection = "## 标题\n煮粥\n\n## 正文\n米要泡。\n\n### 火候\n小火。\n\n## 💰 私信话术（自用）\n报价八百\n\n## 标签\n#粥 #早餐"
	twoPosts           = "# 本周文案\n\n## 第一篇\n**标题**：煮粥\n\n**正文**：\n米要泡。\n\n#粥\n\n---\n\n" +
		"## 第二篇\n**标题**：蒸蛋\n\n**正文**：\n水要温。\n\n#蛋 #早餐\n\n## 复盘\n没人看"
	longLine = "🍚 连续三十天给自己做早饭 | 厨房新手挑战第十二期"
)

func titleOverride(title string) Arguments { return Arguments{"title": title} }

func TestSectionsAreReadByStructure(t *testing.T) {
	for name, test := range map[string]struct {
		source Source
		want   parsedPost
	}{
		"an unknown label is undecided, but a sub-heading is not": {Source{Text: withUnknownSection}, parsedPost{
			Title: "煮粥", Body: "米要泡。\n\n### 火候\n小火。", Topics: "粥 早餐",
			Problems: "3 “💰 私信话术（自用）”; give keep_sections: 3 to post them, or omit_sections: 3",
		}},
		"omitted by its heading": {
			Source{Text: withUnknownSection, Omit: []string{"## 私信话术"}},
			parsedPost{Title: "煮粥", Body: "米要泡。\n\n### 火候\n小火。", Topics: "粥 早餐"},
		},
		"kept by its index": {
			Source{Text: withUnknownSection, Keep: []string{"3"}, Omit: []string{"标签"}},
			parsedPost{Title: "煮粥", Body: "米要泡。\n\n### 火候\n小火。\n\n## 💰 私信话术（自用）\n报价八百"},
		},
		"the call overrides the front matter": {
			Source{Text: "---\nkeep_sections: [3]\nomit_sections: 标签\n---\n" + withUnknownSection, Omit: []string{"3"}},
			parsedPost{Title: "煮粥", Body: "米要泡。\n\n### 火候\n小火。"},
		},
		"a kept label of the whole body is not printed": {
			Source{Text: "## 标题\n煮粥\n## 详情\n米要泡。", Keep: []string{"详情"}}, parsedPost{Title: "煮粥", Body: "米要泡。"},
		},
		"bold labels": {
			Source{Text: "**标题**：煮粥\n\n**正文**：\n米要泡。\n\n**小火**\n\n**报价**：八百\n\n#粥"},
			parsedPost{Title: "煮粥", Body: "米要泡。\n\n**小火**", Topics: "粥", Problems: "“报价”"},
		},
		"bracket labels": {
			Source{Text: "【标题】煮粥\n\n【正文】\n米要泡。\n\n【封面】\n别露门牌\n\n#粥 #早餐"},
			parsedPost{Title: "煮粥", Body: "米要泡。", Topics: "粥 早餐", Problems: "“【封面】”"},
		},
		"plain labels": {
			Source{Text: "标题：煮粥\n正文：米要泡。\n报价：八百\n标签：粥，早餐"}, parsedPost{Title: "煮粥", Body: "米要泡。", Topics: "粥 早餐", Problems: "“报价”"},
		},
		"a caption runs up to its topics": {
			Source{Text: "标题：粥铺\n正文：很香。\n地址：巷口\n#粥 #早餐"}, parsedPost{Title: "粥铺", Body: "很香。\n地址：巷口", Topics: "粥 早餐"},
		},
		"text before the labels and after the topics": {
			Source{Text: "好的，这是文案：\n\n**标题（20字内）：** 煮粥（2字）\n\n**正文**：\n\n米要泡。\n\n#粥 #早餐\n\n要改再说"},
			parsedPost{Title: "煮粥", Body: "米要泡。", Topics: "粥 早餐", Problems: "1 “好的，这是文案”, 5 “要改再说”"},
		},
		"text after a fenced body": {
			Source{Text: "## 标题\n煮粥\n## 正文\n```\n米要泡。\n```\n复制上面这段"}, parsedPost{Title: "煮粥", Body: "米要泡。", Problems: "“复制上面这段”"},
		},
		"a heading that only introduces the topics": {
			Source{Text: "标题：煮粥\n\n正文：\n米要泡。\n\n## Extras\n- tags: #粥 #早餐"}, parsedPost{Title: "煮粥", Body: "米要泡。", Topics: "粥 早餐"},
		},
		"a heading after a rule, with no topics to come": {
			Source{Text: "标题：煮粥\n\n正文：\n米要泡。\n\n---\n## 报价\n八百"}, parsedPost{Title: "煮粥", Body: "米要泡。", Problems: "“报价”"},
		},
		"English labels": {
			Source{
				Text:      "### Catchy headline ideas:\n1. 煮粥\n2. 熬粥\n### Body:\n米要泡。\n### Hashtags:\n#粥\n### Pinned Comment:\n问我",
				Overrides: titleOverride("熬粥"),
			},
			parsedPost{Title: "熬粥", Body: "米要泡。", Topics: "粥", FirstComment: "问我"},
		},
		"cover text and the first comment": {
			Source{Text: "## 标题\n煮粥\n## 封面文案\n十分钟\n一碗粥\n## 正文\n米要泡。\n## 评论区置顶\n> **问我**"},
			parsedPost{Title: "煮粥", Body: "米要泡。", CoverText: "十分钟\n一碗粥", FirstComment: "问我"},
		},
		"cover text and the first comment in front matter": {
			Source{Text: "---\n标题: 煮粥\n封面文案: 十分钟\n首评: 问我\n---\n米要泡。"},
			parsedPost{Title: "煮粥", Body: "米要泡。", CoverText: "十分钟", FirstComment: "问我"},
		},
		"the file's name is not the title": {
			Source{Text: "# 小红书终稿\n\n米要泡。\n\n## 封面标题\n煮粥\n\n## 封面副标题\n给新手\n\n## 报价\n八百"},
			parsedPost{Title: "煮粥", Body: "米要泡。", Subtitle: "给新手", Problems: "“报价”"},
		},
		"a heading that may name the file": {
			Source{Text: "# 粥铺 小红书推广文案\n\n米要泡。"}, parsedPost{Body: "米要泡。", Problems: "may be just the draft's name"},
		},
		"a title about the site": {Source{Text: "# 我在小红书学会了煮粥\n\n米要泡。"}, parsedPost{Title: "我在小红书学会了煮粥", Body: "米要泡。"}},
		"an article stays one body": {
			Source{Text: "# 煮粥\n\n## 备料\n米。\n\n---\n\n## 报价\n**成本**：两元\n\n#粥"},
			parsedPost{Title: "煮粥", Body: "## 备料\n米。\n\n---\n\n## 报价\n**成本**：两元", Topics: "粥"},
		},
		"a section after an article's topics": {
			Source{Text: "# 煮粥\n米要泡。\n\n#粥 #早餐\n\n## 报价\n八百"}, parsedPost{Title: "煮粥", Body: "米要泡。", Topics: "粥 早餐", Problems: "“报价”"},
		},
		"an author's note in an article": {Source{Text: "# 煮粥\n米要泡。\n\n内部备注：八百\n\n小火。"}, parsedPost{Title: "煮粥", Body: "米要泡。\n\n小火。"}},
		"a topic block above a closing line": {
			Source{Text: "# 煮粥\n米要泡。\n\n---\n\n🏷️ 标签（复制）：\n#粥 #早餐\n\n💬 你吃了吗？"},
			parsedPost{Title: "煮粥", Body: "米要泡。\n\n💬 你吃了吗？", Topics: "粥 早餐"},
		},
		"two topics above a mention": {
			Source{Text: "# 煮粥\n米要泡。\n#粥 #早餐\n@小厨"},
			parsedPost{Title: "煮粥", Body: "米要泡。\n\n@小厨", Topics: "粥 早餐"},
		},
		"only real candidates": {
			Source{Text: "## 标题选项\n\n**选项一（推荐）：**\n煮粥\n\n**选项二：**\n熬粥\n（更文艺）\n\n## 正文\n米要泡。"},
			parsedPost{Body: "米要泡。", Problems: "2 candidates: “煮粥”, “熬粥”;"},
		},
		"a title and topics": {Source{Text: "一碗白粥\n#粥 #早餐"}, parsedPost{Title: "一碗白粥", Topics: "粥 早餐"}},
		"a long first line": {
			Source{Text: longLine + "\n\n米要泡。"},
			parsedPost{Body: "米要泡。", Problems: "length 25, limit 20"},
		},
		"a title replaces a long first line": {
			Source{Text: longLine + "\n\n米要泡。", Overrides: titleOverride("煮粥")},
			parsedPost{Title: "煮粥", Body: "米要泡。"},
		},
		"a long first line is kept below a title": {
			Source{Text: longLine + "\n\n米要泡。", Overrides: titleOverride("煮粥"), Keep: []string{"1"}},
			parsedPost{Title: "煮粥", Body: longLine + "\n\n米要泡。"},
		},
		"a replaced title that the body repeats": {
			Source{Text: "## 标题\n煮粥\n## 正文\n煮粥\n米要泡。", Overrides: titleOverride("熬粥")}, parsedPost{Title: "熬粥", Body: "米要泡。"},
		},
		"picked by number": {Source{Text: twoPosts, Pick: 1}, parsedPost{Title: "煮粥", Body: "米要泡。", Topics: "粥"}},
		"picked by title": {
			Source{Text: twoPosts, Overrides: titleOverride("蒸蛋"), Omit: []string{"复盘"}},
			parsedPost{Title: "蒸蛋", Body: "水要温。", Topics: "蛋 早餐"},
		},
		"picked in front matter": {Source{Text: "---\npick: 1\n---\n" + twoPosts}, parsedPost{Title: "煮粥", Body: "米要泡。", Topics: "粥"}},
		"each post has its own front matter": {
			Source{Text: "---\ntitle: 煮粥\ntags: 粥\n---\n米要泡。\n\n---\ntitle: 蒸蛋\n---\n水要温。", Pick: 2}, parsedPost{Title: "蒸蛋", Body: "水要温。"},
		},
		"versions share a title and topics": {
			Source{Text: "## 标题\n煮粥\n## 正文（长）\n米要泡。\n## 正文（短）\n泡米。\n## 标签\n#粥", Pick: 1},
			parsedPost{Title: "煮粥", Body: "米要泡。", Topics: "粥"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := expectParsed(t, test.source, test.want)
			for _, key := range []string{pickKey, keepKey, omitKey} {
				if f.settings[key] != nil {
					t.Errorf("%s is still a setting", key)
				}
			}
		})
	}
}

func TestSectionsHaveTheirLinesInTheOriginalFile(t *testing.T) {
	const text = "```markdown\n---\ntheme: night\n---\n<!--\n## 正文\n-->\n\n## 标题\n煮粥 %%改\n改%%\n## 正文\n米要泡。\n## 报价\n八百\n```"
	f, err := readSource(Source{Text: strings.ReplaceAll(text, "\n", "\r\n")})
	if err != nil {
		t.Fatal(err)
	}
	want := []Section{{1, "标题", 9, RoleTitle}, {2, "正文", 12, RoleBody}, {3, "报价", 14, RoleUndecided}}
	if diff := cmp.Diff(want, f.Sections); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestInvalidChoiceErrorListsValidChoices(t *testing.T) {
	for want, source := range map[string]Source{
		`keep_sections: has "结尾", which is not a section`: {Text: withUnknownSection, Keep: []string{"结尾"}},
		"from: 1 “标题”, 2 “正文”":                            {Text: withUnknownSection, Omit: []string{"9"}},
		"also in keep_sections": {
			Text: withUnknownSection, Keep: []string{"3"}, Omit: []string{"私信话术"},
		},
		"pick: is 3, which is not one of the file's posts: 1 “煮粥”, 2 “蒸蛋”": {Text: twoPosts, Pick: 3},
		"pick: is -1": {Text: withUnknownSection, Pick: -1},
		"omit_sections: 10 to leave them out, or some in each (for pick 2)": {Text: twoPosts},
	} {
		if _, err := readSource(source); !xhs.IsKind(err, xhs.InvalidInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPicturePlaceholdersAreOmittedWithWarning(t *testing.T) {
	for _, placeholder := range []string{"**【配图1：泡好的米】**", "[图片]", "（此处插入成品图）", "📷 [Image 2: rice]", "配图3：俯拍", "【图2】"} {
		f := expectParsed(t, Source{Text: "# 煮粥\n米要泡。\n\n" + placeholder + "\n\n小火。"}, parsedPost{Title: "煮粥", Body: "米要泡。\n\n小火。"})
		if !strings.Contains(fmt.Sprint(f.Warnings), strings.Trim(placeholder, "*")) {
			t.Errorf("%q gave the warnings %v", placeholder, f.Warnings)
		}
	}
	expectParsed(t, Source{Text: "# 煮粥\n米要泡【配图1：米】，再煮。"}, parsedPost{Title: "煮粥", Body: "米要泡，再煮。"})
	const body = "成品很稠（图2）。\n\n![配图1](a.png)\n\n【图书馆】楼下有粥铺"
	expectParsed(t, Source{Text: "# 煮粥\n" + body}, parsedPost{Title: "煮粥", Body: body})
}

func TestPastPublishTimeIsIgnored(t *testing.T) {
	source := Source{Text: "---\n发布时间: 2026-05-01 19:00\n---\n# 煮粥\n米要泡。", Now: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)}
	expectParsed(t, source, parsedPost{Title: "煮粥", Body: "米要泡。"})
}

// randomDraft returns a random draft. Each @ in a line is replaced with 第N行 ("line N"), so that a test can find that line in the body.
func randomDraft(t *rapid.T) string {
	styles := []string{"## %s", "### %s", "**%s**：", "【%s】", "%s：", "%s：@", "# %s"}
	names := []string{"标题", "正文", "标签", "备选标题", "配图建议", "封面文案", "首评", "报价", "第一篇", "第二篇", "小红书文案"}
	others := []string{"", "", "@", "@。", "1. @", "> @", "#@ #@", "---", "```", "【配图1：@】", "<!-- 注 -->", "# @", longLine + "@"}
	usual := rapid.SampledFrom(styles).Draw(t, "style")
	lines := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string {
		if rapid.Bool().Draw(t, "is a label") {
			style := rapid.SampledFrom(append([]string{usual, usual, usual, usual, usual, usual}, styles...)).Draw(t, "style")
			return fmt.Sprintf(style, rapid.SampledFrom(names).Draw(t, "name"))
		}
		return rapid.SampledFrom(others).Draw(t, "line")
	}), 1, 16).Draw(t, "lines")
	for i, text := range lines {
		lines[i] = strings.ReplaceAll(text, "@", fmt.Sprintf("第%d行", i+1))
	}
	return strings.Join(lines, "\n")
}

var keepSuggestion = regexp.MustCompile(`give keep_sections: ([\d,]+) to post them[^(;]*(?:\(for pick (\d+)\))?`)

func TestFollowingErrorAdviceResolvesDraftWithoutLeaks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := Source{Text: randomDraft(t)}
		first, err := readSource(source)
		switch {
		case err == nil:
			checkNothingLeaks(t, source.Text, first)
			err = xhs.Invalid(first.Problems...)
		case strings.Contains(err.Error(), "its number as pick"):
			source.Pick = 1
		case strings.Contains(err.Error(), "front matter"):
			t.Skip("a --- line turned the labels into front matter")
		}
		if strings.Contains(err.Error(), "title: ") {
			source.Overrides = titleOverride("新标题")
		}
		for _, suggestion := range keepSuggestion.FindAllStringSubmatch(err.Error(), -1) {
			if suggestion[2] == "" || suggestion[2] == "1" {
				*rapid.SampledFrom([]*[]string{&source.Keep, &source.Omit}).Draw(t, "list") = []string{suggestion[1]}
			}
		}
		second, err := readSource(source)
		if err != nil || len(second.Problems) > 0 {
			t.Fatalf("%+v gave %v, %+v", source, err, second)
		}
		checkNothingLeaks(t, source.Text, second)
		if first != nil && !slices.EqualFunc(first.Sections, second.Sections, func(a, b Section) bool { return a.Line == b.Line }) {
			t.Fatalf("the sections changed from %v to %v", first.Sections, second.Sections)
		}
	})
}

// checkNothingLeaks checks that the body has only the lines of body sections.
func checkNothingLeaks(t *rapid.T, text string, f *File) {
	var role Role
	for i := range strings.Count(text, "\n") + 1 {
		if at := slices.IndexFunc(f.Sections, func(s Section) bool { return s.Line == i+1 }); at >= 0 {
			role = f.Sections[at].Role
		}
		if role != RoleBody && strings.Contains(f.Body, fmt.Sprintf("第%d行", i+1)) {
			t.Fatalf("line %d of %q is %s, but is in the body %q", i+1, text, role, f.Body)
		}
	}
	known := []Role{RoleTitle, RoleSubtitle, RoleCoverText, RoleBody, RoleTopics, RoleFirstComment, RoleOmitted, RoleUndecided}
	if slices.ContainsFunc(f.Sections, func(s Section) bool { return !slices.Contains(known, s.Role) }) {
		t.Fatalf("%q has the sections %v", text, f.Sections)
	}
}
