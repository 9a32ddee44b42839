package postfile

import (
	"regexp"
	"slices"
	"strings"

	"xhs-mcp/internal/base/xhs"
)

// role is the kind of section that a label introduces.
type role int

const (
	noRole role = iota
	titleRole
	// spareRole is for alternative titles.
	spareRole
	subtitleRole
	bodyRole
	tagsRole
	// privateRole is for a section that can only be the writer's private notes.
	privateRole
	// planRole is a private note in a labelled draft, but may be ordinary text in any other.
	planRole
	// remarkRole is for a label that also often occurs in a post's own text.
	remarkRole
)

const numeral = `\s?(?:\d{1,2}|[一二三四五六七八九十]|[a-e])`

var roles = []struct {
	role  role
	words func() *regexp.Regexp
}{
	{spareRole, label(`(?:备选|候选|备用|其他|可选|更多)标题(?:` + numeral + `)?|标题(?:备选|候选|选项|方案|建议|推荐)?` + numeral +
		`|标题(?:备选|候选|选项|方案|建议|推荐)|(?:alternative|candidate) titles?|title options`)},
	{titleRole, label(`(?:小红书|笔记|发布|文案|推荐|最终|主|爆款)*标题|title`)},
	{subtitleRole, label(`副标题|subtitle`)},
	{bodyRole, label(`(?:小红书|笔记|发布)*正文(?:内容|文案|部分)?|(?:笔记|文案)内容|发布文案|文案|内容|body|content|caption`)},
	{tagsRole, label(`(?:推荐|相关|热门|建议|小红书)?(?:话题标签|标签|话题)(?:建议|推荐)?|(?:hash)?tags|topics`)},
	{privateRole, label(`(?:配图|封面图?|图片|首图|发布(?:时间)?|运营|排版)(?:建议|思路|方案|规划|提示词|策略)|(?:建议|最佳|推荐)(?:发布时间|配图|封面)|` +
		`发布(?:命令|前?检查(?:清单)?|清单)|配图(?:说明|清单|顺序)|封面(?:文案|文字|标题|设计)|评论区?(?:预埋|引导|话术)|置顶评论|` +
		`(?:内部|个人|作者)备注|(?:写作|创作)(?:思路|说明)|(?:合规|敏感词|违禁词)(?:自检|检查)|字数统计|notes? to self`)},
	{planRole, label(`配图|封面图?|图片|发布(?:时间|日期|平台|信息)|目标(?:人群|受众|读者)|选题|字数|状态|(?:seo\s?)?关键词`)},
	{remarkRole, label(`备注|说明|待办|todo|notes?|参考(?:资料|来源)?`)},
}

func label(words string) func() *regexp.Regexp { return xhs.Pattern(`(?i)^(?:` + words + `)$`) }

// labelLine parses a line such as "## 📌 一、**标题**（20 字内）：周末去哪".
var labelLine = xhs.Pattern(`^[ \t]{0,3}(#{1,6}[ \t]+|[-*][ \t]+)?` +
	`((?:\*\*|[【\[]|[\p{So}\x{fe0f}\x{200d} ]|(?:\d{1,2}|[一二三四五六七八九十])[.、]){0,8})` +
	`(\pL(?:[\pL\d ]{0,20}[\pL\d])?)[ \t]*((?:\*\*|[】\]]|[ \t]*[（(][^（()）]{1,30}[)）]|[ \t]*[:：]){0,5})[ \t]*(.*)$`)

type line struct {
	text string
	// level is the heading level, or 0 if the line is not a heading.
	level int
	// code is set for a line inside a code fence.
	code bool

	role        role
	name, value string
	// style is how the label is formatted: by a heading, a bullet, brackets, bold type or only its colon.
	style string
}

var (
	fence   = xhs.Pattern("^[ \t]*(```+|~~~+)(.*)")
	heading = xhs.Pattern(`^ {0,3}(#{1,6})[ \t]+(.*?)[ \t#]*$`)
)

func readLines(text string) (lines []line) {
	open := ""
	for text := range strings.SplitSeq(text, "\n") {
		l := line{text: text, code: open != ""}
		if mark := fence().FindStringSubmatch(text); mark != nil && open == "" && (mark[1][0] == '`' || mark[2] != "") {
			open, l.code = mark[1], !strings.Contains(mark[2], "`")
			if !l.code {
				open = ""
			}
		} else if mark != nil && strings.HasPrefix(mark[1], open) && strings.TrimSpace(mark[2]) == "" {
			open = ""
		}
		if !l.code {
			if marks := heading().FindStringSubmatch(text); marks != nil {
				l.level = len(marks[1])
			}
			l.readLabel()
		}
		lines = append(lines, l)
	}
	keepSureLabels(lines)
	return lines
}

// keepSureLabels turns doubtful labels back into text.
// A label is doubtful if nothing follows it, or if it is the only label written as a bare word or as a level-one heading.
func keepSureLabels(lines []line) {
	manner := func(l line) string {
		if l.level == 1 || strings.TrimSpace(l.text) == l.name {
			return "doubtful " + l.style
		}
		return ""
	}
	alike := map[string]int{}
	for _, l := range lines {
		if l.role != noRole {
			alike[manner(l)]++
		}
	}
	followed := false
	for i, l := range slices.Backward(lines) {
		if l.role != privateRole && l.value == "" && (!followed || manner(l) != "" && alike[manner(l)] == 1) {
			lines[i].role = noRole
		}
		afterTagsLabel := slices.ContainsFunc(lines[max(0, i-2):i], isTagsLabel)
		followed = followed || !l.blank() && !l.isTopics() || l.isTopics() && afterTagsLabel
	}
}

func isTagsLabel(l line) bool { return l.role == tagsRole }

func (l *line) readLabel() {
	parts := labelLine().FindStringSubmatch(l.text)
	if parts == nil {
		return
	}
	block, before, name, after, value := parts[1], parts[2], parts[3], parts[4], strings.TrimSpace(parts[5])
	if value != "" && !strings.ContainsAny(after, ":：】]") {
		return
	}
	if strings.Count(before+after, "**") == 1 {
		value = strings.TrimSuffix(value, "**") // The whole line is bold.
	}
	for _, r := range roles {
		if r.words().MatchString(name) {
			l.role, l.name, l.value = r.role, name, value
			l.style = strings.TrimSpace(block) + strings.Map(keepMarks, before)
			return
		}
	}
}

func keepMarks(c rune) rune {
	if strings.ContainsRune("*【[", c) {
		return c
	}
	return -1
}

func (l line) blank() bool { return strings.TrimSpace(l.text) == "" }

var (
	rule       = xhs.Pattern(`^\s*(?:[-*_—━─=]\s*){3,}$`)
	topicsOnly = xhs.Pattern("^[\\s*`]*(?:[#＃][^\\s\\pZ#＃，。,]+#?[\\s\\pZ,，、`]*)+$")
	// spacedName matches the space in a topic such as #Visual Studio.
	spacedName = xhs.Pattern(`([A-Za-z]) ([A-Z\d])`)
)

func (l line) isRule() bool { return !l.code && rule().MatchString(l.text) }

func (l line) isTopics() bool {
	text := l.text
	if strings.Count(text, "#") > 1 {
		text = spacedName().ReplaceAllString(text, "$1$2")
	}
	return !l.code && topicsOnly().MatchString(text)
}
