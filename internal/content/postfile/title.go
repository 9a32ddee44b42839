package postfile

import (
	"slices"
	"strings"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/markdown"
	"xhs-mcp/internal/content/post"
)

const (
	// fileWords matches the words that authors use to name a draft, as in "小红书文案" or "发布稿".
	fileWords = `(?:小红书|xiaohongshu|xhs|rednote|文案|草稿|初稿|终稿|待发|发布|稿|笔记|帖子|图文|内容|推广|种草|版|draft|post|copy)+`
	// postOrdinal matches the number of one post among several: "第一篇", "版本2" or "post 3".
	postOrdinal = `第 ?` + numeral + ` ?篇|(?:笔记|文案|帖子|版本|post) ?` + numeral + `(?:[^\pL\d]|$)`
	// optionPrefix matches the prefix of a candidate title: "方案一：" or "**推荐**：".
	optionPrefix = `[\s*#【\p{So}\x{fe0f}-]*(?:(?:方案|选项|备选|标题|版本|option) ?` + numeral +
		`|推荐|首选|备选)\**(?:[（(][^)）]*[)）])?\**(?:[:：】]\**\s*|$)`
)

var (
	// surelyFileName matches a heading, after [foldName], that only says what the file is and cannot be a title: "小红书文案".
	surelyFileName = xhs.LazyRegexp(`^(?:` + fileWords + `|` + postOrdinal + `)+$`)
	// maybeFileName matches a heading that may name the file but may also be a title: "咖啡探店 | 小红书文案".
	maybeFileName = xhs.LazyRegexp(`(?i)(?:(?:小红书|xiaohongshu|xhs|rednote) ?(?:\pL{0,4}` + fileWords + `)?|文案|草稿|发布稿|draft) *(?:$|[^\pL ])`)
	// numberedPost matches a heading that starts with a post's number: "## 第一篇：周末去哪".
	numberedPost = xhs.LazyRegexp(`(?i)^[^\pL]*(?:小红书)?(?:` + postOrdinal + `)`)

	// optionLabel matches the words that number a candidate title, such as "**选项一（推荐）：**".
	optionLabel = xhs.LazyRegexp(`(?i)^` + optionPrefix)
	// aroundTitle matches what surrounds a title: a prefix such as "# " or "方案一：", or a suffix such as "（18字）" or "（推荐）".
	aroundTitle = xhs.LazyRegexp(`(?i)^(?:#+ +|> *)?(?:` + optionPrefix + `)?|\s+#+$|\s*[（(](?:约? ?\d+\s*(?:字符?|/\s*20)|推荐|首选)[)）]$`)
	// remark matches a line that comments on the line above it: an indented list item, a quote, or text in parentheses.
	remark = xhs.LazyRegexp(`^(?:\s+[-*] |\s*>|[\s*_]*[（(].*[)）][\s*_]*$)`)
	// notTitle matches a first line that is body text. Such a line ends in a mark such as a comma or a full stop, or
	// starts a list, quote, table, image, code block or formula.
	notTitle = xhs.LazyRegexp(`[，,。、；;：:]$|^\s*(?:[-*+>|#]+\s|\d+[.)、]\D|!\[|<img|` + "```" + `|\$\$)`)
)

// mayNameFile reports whether a heading may name the file or one of its posts, as in "# 小红书文案（待发）" or "## 第一篇".
func mayNameFile(l line) bool {
	return l.level > 0 &&
		(surelyFileName().MatchString(foldName(l.text)) || maybeFileName().MatchString(l.text) || numberedPost().MatchString(l.text))
}

// mayBeTitle reports whether a line is the post's first line and looks like a title.
// A line of up to twice the title limit also counts, if it is not a sentence and a blank line follows.
func (s *splitter) mayBeTitle(l line, rest []line) bool {
	hasTitle := slices.ContainsFunc(s.sections, func(s section) bool {
		return s.Role == roleFirstLine || s.Role == roleHeading && !mayNameFile(s.lines[0])
	})
	if hasTitle || l.isCode || firstText(rest).isBlank() || notTitle().MatchString(l.text) || isPlaceholder(l.text) {
		return false
	}
	length := titleLength(l.text)
	mayBeOverlongTitle := length <= 2*post.TitleLimit && rest[0].isBlank() && !strings.Contains(l.text, "。")
	return length <= post.TitleLimit || mayBeOverlongTitle
}

func titleLength(text string) int { return post.TitleLength(markdown.StripMarkup(bareTitle(text))) }

// bareTitle strips the markup around a title. It keeps emphasis on a part of the title, for the cover.
func bareTitle(text string) string {
	text = aroundTitle().ReplaceAllString(strings.TrimSpace(text), "")
	if inner := strings.Trim(text, "*`"); !strings.ContainsAny(inner, "*`") && (text == "**"+inner+"**" || text == "`"+inner+"`") {
		return aroundTitle().ReplaceAllString(inner, "")
	}
	return text
}

// titles returns the section's candidate titles, without remarks or lead-ins that end in a colon.
func (s section) titles() (titles []string) {
	isQuoted := strings.HasPrefix(firstText(s.lines).text, ">")
	for _, l := range s.content() {
		text := l.text
		switch {
		case s.isPlain:
			// Plain text has no markup to strip.
		case !l.isText(), l.isCode, len(titles) > 0 && remark().MatchString(text) && !isQuoted:
			continue
		case s.head.style != "" && s.head.value == "":
			text = bareTitle(listItem().ReplaceAllString(text, ""))
		case l.level > 1:
			text = listItem().ReplaceAllString(bareTitle(text), "") // The heading of one post among several is often numbered.
		default:
			text = bareTitle(text)
		}
		if text != "" && (s.isPlain || !strings.HasSuffix(strings.TrimRight(text, "*"), "：")) {
			titles = append(titles, text)
		}
	}
	return titles
}

// titleTests holds a test for each kind of section that can have the title, best first.
var titleTests = []func(section) bool{
	func(s section) bool { return s.Role == RoleTitle },
	func(s section) bool {
		return s.Role == roleAltTitle && (!s.head.isSpareTitleLabel() || len(s.titles()) > 1)
	},
	func(s section) bool { return s.Role == roleHeading && !mayNameFile(s.lines[0]) },
	func(s section) bool { return s.Role == roleAltTitle },
	func(s section) bool { return s.Role == RoleCoverText && strings.HasSuffix(s.head.name, "标题") },
	func(s section) bool {
		return s.Role == roleFirstLine || s.Role == roleHeading && !surelyFileName().MatchString(foldName(s.lines[0].text))
	},
}

// titleCandidates finds the first test in [titleTests] that gives any titles. It returns the titles and the test.
func titleCandidates(sections []section) (candidates []string, givesTitle func(section) bool) {
	for _, givesTitle := range titleTests {
		for _, s := range sections {
			if !givesTitle(s) {
				continue
			}
			for _, title := range s.titles() {
				if !slices.Contains(candidates, title) {
					candidates = append(candidates, title)
				}
			}
		}
		if len(candidates) > 0 {
			return candidates, givesTitle
		}
	}
	return nil, func(section) bool { return false }
}

func sameTitle(a, b string) bool {
	return b != "" && markdown.StripMarkup(a) == markdown.StripMarkup(b)
}

// readTitle sets the title, or reports why it cannot. Each section that could have the title gets its final role.
// It returns every possible title: the candidates from the sections, the front matter's title and the override.
func (f *File) readTitle(sections []section, override string, isWholePost bool) []string {
	fileTitle := f.title()
	hasGivenTitle := override != "" || fileTitle != ""
	candidates, givesTitle := titleCandidates(sections)
	var problems []xhs.Problem // The first is reported, unless the title is given or has several candidates.
	for i, s := range sections {
		role, text := RoleOmitted, firstText(s.lines).text
		switch {
		case s.Role == roleFirstLine && titleLength(text) > post.TitleLimit && givesTitle(s):
			role = RoleTitle
			problems = append(problems, xhs.Problemf("title", "is missing, and the first line “%s” is too long for a title (length %d, "+
				"limit %d); give a shorter title, and add keep_sections: %d if the line is part of the text",
				bareTitle(text), titleLength(text), post.TitleLimit, s.Index))
			if override != "" {
				role = RoleOmitted
			}
		case s.Role == roleFirstLine && (!givesTitle(s) || hasGivenTitle && !sameTitle(bareTitle(text), override)):
			role = RoleBody // The title comes from elsewhere, so the first line is ordinary text.
		case s.Role == roleHeading && mayNameFile(s.lines[0]):
			if givesTitle(s) {
				problems = append(problems,
					xhs.Problemf("title", "is missing, and the heading “%s” may be just the draft's name; give the title", bareTitle(text)))
			}
		case s.Role == roleHeading && givesTitle(s) && fileTitle != "" && !sameTitle(bareTitle(text), fileTitle):
			role = RoleBody
		case givesTitle(s) && (s.Role != RoleCoverText || !hasGivenTitle):
			role = RoleTitle
			f.titleIsPlain = s.isPlain
			if s.Role == roleHeading && s.lines[0].level == 1 && f.Heading == "" {
				f.Heading = bareTitle(text)
			}
		case s.Role != roleHeading && s.Role != roleAltTitle:
			continue // The section already has its final role.
		}
		sections[i].Role = role
	}
	chosen := slices.IndexFunc(candidates, func(title string) bool { return sameTitle(title, override) || sameTitle(title, fileTitle) })
	switch {
	case fileTitle != "" && (chosen < 0 || fileTitle != markdown.StripMarkup(fileTitle) || !sameTitle(candidates[chosen], fileTitle)):
		// Keep the front matter's title. It matches no candidate, or it has its own markup.
	case chosen >= 0:
		f.settings["title"] = candidates[chosen] // The candidate has the markup for the cover.
	case hasGivenTitle:
		// The override is applied later, by [document.readPost].
	case len(candidates) > 1:
		f.Problems = append(f.Problems,
			xhs.Problemf("title", "has %d candidates: %s; keep one, or give the title", len(candidates), quoteList(candidates)))
	case len(problems) > 0:
		f.Problems = append(f.Problems, problems[0])
	case len(candidates) == 1:
		f.settings["title"] = candidates[0]
	case isWholePost:
		f.Problems = append(
			f.Problems,
			xhs.Problemf(
				"title",
				"is missing; start the file with a heading such as `# 标题` (in JSON, add a `title` key), or give the title",
			),
		)
	}
	return append(candidates, fileTitle, override)
}
