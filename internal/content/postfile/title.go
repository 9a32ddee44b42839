package postfile

import (
	"slices"
	"strings"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/markdown"
	"xhs-mcp/internal/content/post"
)

const (
	fileWords  = `(?:小红书|xiaohongshu|xhs|rednote|文案|草稿|初稿|终稿|待发|发布|稿|笔记|帖子|图文|内容|推广|种草|版|draft|post|copy)+`
	postNumber = `第 ?` + numeral + ` ?篇|(?:笔记|文案|帖子|版本|post) ?` + numeral + `(?:[^\pL\d]|$)`
	option     = `[\s*#【\p{So}\x{fe0f}-]*(?:(?:方案|选项|备选|标题|版本|option) ?` + numeral + `|推荐|首选|备选)\**(?:[（(][^)）]*[)）])?\**(?:[:：】]\**\s*|$)`
)

var (
	// onlyFileName matches the letters of a heading that is certainly not a title. fileName matches a heading that may not be one.
	onlyFileName = xhs.Pattern(`^(?:` + fileWords + `|` + postNumber + `)+$`)
	fileName     = xhs.Pattern(`(?i)(?:(?:小红书|xiaohongshu|xhs|rednote) ?(?:\pL{0,4}` + fileWords + `)?|文案|草稿|发布稿|draft) *(?:$|[^\pL ])`)
	numberedPost = xhs.Pattern(`(?i)^[^\pL]*(?:小红书)?(?:` + postNumber + `)`)

	// optionLabel matches the words that number a candidate title, such as "**选项一（推荐）：**".
	optionLabel = xhs.Pattern(`(?i)^` + option)
	// titleTrim matches a title's markup or character count.
	titleTrim = xhs.Pattern(`(?i)^(?:#+ +|> *)?(?:` + option + `)?|\s+#+$|\s*[（(](?:约? ?\d+\s*(?:字符?|/\s*20)|推荐|首选)[)）]$`)
	// remark matches a line that comments on the line above it.
	remark = xhs.Pattern(`^(?:\s+[-*] |\s*>|[\s*_]*[（(].*[)）][\s*_]*$)`)
	// notTitle matches a first line that is body text rather than a title.
	notTitle = xhs.Pattern(`[，,。、；;：:]$|^\s*(?:[-*+>|#]+\s|\d+[.)、]\D|!\[|<img|` + "```" + `|\$\$)`)
)

// mayNameFile reports whether a heading may name the file or one of its posts, as in "# 小红书文案（待发）" or "## 第一篇".
func mayNameFile(l line) bool {
	return l.level > 0 &&
		(onlyFileName().MatchString(letters(l.text)) || fileName().MatchString(l.text) || numberedPost().MatchString(l.text))
}

// mayBeTitle reports whether a line is the post's first, and reads like a title. A long one must be a paragraph of its own.
func (s *splitter) mayBeTitle(l line, rest []line) bool {
	titled := slices.ContainsFunc(s.sections, func(s section) bool {
		return s.Role == roleFirstLine || s.Role == roleHeading && !mayNameFile(s.lines[0])
	})
	if titled || l.isCode || firstText(rest).isBlank() || notTitle().MatchString(l.text) || isPlaceholder(l.text) {
		return false
	}
	length := titleLength(l.text)
	return length <= post.TitleLimit || length <= 2*post.TitleLimit && rest[0].isBlank() && !strings.Contains(l.text, "。")
}

func titleLength(text string) int { return post.TitleLength(markdown.Plain(bareTitle(text))) }

// bareTitle strips the markup around a title. It keeps emphasis on a part of the title, for the cover.
func bareTitle(text string) string {
	text = titleTrim().ReplaceAllString(strings.TrimSpace(text), "")
	if inner := strings.Trim(text, "*`"); !strings.ContainsAny(inner, "*`") && (text == "**"+inner+"**" || text == "`"+inner+"`") {
		return titleTrim().ReplaceAllString(inner, "")
	}
	return text
}

func (s section) titles() (titles []string) {
	quoted := strings.HasPrefix(firstText(s.lines).text, ">")
	for _, l := range s.content() {
		text := l.text
		switch {
		case s.plain:
		case !l.isText(), l.isCode, len(titles) > 0 && remark().MatchString(text) && !quoted:
			continue
		case s.head.style != "" && s.head.value == "":
			text = bareTitle(listItem().ReplaceAllString(text, ""))
		case l.level > 1:
			text = listItem().ReplaceAllString(bareTitle(text), "") // The heading of one post among several is often numbered.
		default:
			text = bareTitle(text)
		}
		if text != "" && (s.plain || !strings.HasSuffix(strings.TrimRight(text, "*"), "：")) {
			titles = append(titles, text)
		}
	}
	return titles
}

// titleSources lists the sections that can hold the title, best first.
var titleSources = []func(section) bool{
	func(s section) bool { return s.Role == RoleTitle },
	func(s section) bool { return s.Role == roleAltTitle },
	func(s section) bool { return s.Role == roleHeading && !mayNameFile(s.lines[0]) },
	func(s section) bool { return s.Role == RoleCoverText && strings.HasSuffix(s.head.name, "标题") },
	func(s section) bool {
		return s.Role == roleFirstLine || s.Role == roleHeading && !onlyFileName().MatchString(letters(s.lines[0].text))
	},
}

// titleCandidates returns the titles in the best source that has any, and that source.
func titleCandidates(sections []section) (candidates []string, isSource func(section) bool) {
	for _, isSource := range titleSources {
		for _, s := range sections {
			if !isSource(s) {
				continue
			}
			for _, title := range s.titles() {
				if !slices.Contains(candidates, title) {
					candidates = append(candidates, title)
				}
			}
		}
		if len(candidates) > 0 {
			return candidates, isSource
		}
	}
	return nil, func(section) bool { return false }
}

func sameTitle(a, b string) bool { return b != "" && markdown.Plain(a) == markdown.Plain(b) }

// readTitle sets the title, or reports why it cannot. It gives each section that might have held the title its final role,
// and returns every title that the post has been given.
func (f *File) readTitle(sections []section, override string, whole bool) []string {
	own := f.title()
	given := override != "" || own != ""
	candidates, isSource := titleCandidates(sections)
	var problems []xhs.Problem
	for i, s := range sections {
		role, text := RoleOmitted, firstText(s.lines).text
		switch {
		case s.Role == roleFirstLine && titleLength(text) > post.TitleLimit && isSource(s):
			role = RoleTitle
			problems = append(problems, xhs.Problemf("title", "is missing, and the first line “%s” counts %d, over the limit of %d; "+
				"give a shorter title in its place, with keep_sections: %d if the line is part of the text",
				bareTitle(text), titleLength(text), post.TitleLimit, s.Index))
			if override != "" {
				role = RoleOmitted
			}
		case s.Role == roleFirstLine && (!isSource(s) || given && !sameTitle(bareTitle(text), override)):
			role = RoleBody
		case s.Role == roleHeading && mayNameFile(s.lines[0]):
			if isSource(s) {
				problems = append(problems,
					xhs.Problemf("title", "is missing, and the heading “%s” may only name the draft; give the title", bareTitle(text)))
			}
		case s.Role == roleHeading && isSource(s) && own != "" && !sameTitle(bareTitle(text), own):
			role = RoleBody
		case isSource(s) && (s.Role != RoleCoverText || !given):
			role = RoleTitle
			f.titleIsPlain = s.plain
			if s.Role == roleHeading && s.lines[0].level == 1 && f.Heading == "" {
				f.Heading = bareTitle(text)
			}
		case s.Role != roleHeading && s.Role != roleAltTitle:
			continue
		}
		sections[i].Role = role
	}
	chosen := slices.IndexFunc(candidates, func(title string) bool { return sameTitle(title, override) || sameTitle(title, own) })
	switch {
	case own != "" && (chosen < 0 || own != markdown.Plain(own) || !sameTitle(candidates[chosen], own)):
	case chosen >= 0:
		f.settings["title"] = candidates[chosen] // It has the markup that the cover uses.
	case given:
	case len(candidates) > 1:
		f.Problems = append(f.Problems,
			xhs.Problemf("title", "has %d candidates: %s; keep one, or give the title", len(candidates), quoteList(candidates)))
	case len(problems) > 0:
		f.Problems = append(f.Problems, problems[0])
	case len(candidates) == 1:
		f.settings["title"] = candidates[0]
	case whole:
		f.Problems = append(f.Problems,
			xhs.Problemf("title", "is missing; start the file with a heading such as `# 标题`, or give the title"))
	}
	return append(candidates, own, override)
}
