package postfile

import (
	"slices"

	"xhs-mcp/internal/base/xhs"
)

// preambleLines is the number of lines of text, such as an assistant's greeting, that may come before an article's heading.
const preambleLines = 3

var (
	pictureOnly = xhs.Pattern(`^\s*(?:(?:!\[\[[^\]]*\]\]|!\[[^\]]*\]\(.*\)|<img[^>]*>)\s*)+$`)
	fullStop    = xhs.Pattern(`。|\pL\.\s*$`)
)

func (l line) isProse() bool { return l.level == 0 && !l.isCode && fullStop().MatchString(l.text) }

func (l line) isTopLevel() bool { return l.level == 1 }

// dropChapterLabels turns headings such as "## 标题" and "## 正文" back into ordinary headings if they are chapters of a long article.
// That is the case if the article has its own title, and has prose where a labelled draft would have a title or topics.
func dropChapterLabels(lines []line) {
	top := slices.IndexFunc(lines, line.isTopLevel)
	if top < 0 || lines[top].role != "" || mayNameFile(lines[top]) {
		return
	}
	afterProse := false
	for i := top + 1; i < len(lines); i++ {
		l := lines[i]
		switch {
		case l.level > 0 && (l.isTitleLabel() || l.role == RoleTopics) && startsWithProse(lines[i+1:]),
			l.level > 0 && l.role == RoleBody && afterProse:
			lines[i].role = ""
		case (l.isTitleLabel() || l.role == RoleBody) && (l.level > 0 || !afterProse):
			return // The draft is labelled.
		}
		afterProse = afterProse || l.isProse()
	}
}

// startsWithProse reports whether there is prose before the next heading, label or line of topics.
func startsWithProse(lines []line) bool {
	at := slices.IndexFunc(lines, func(l line) bool { return l.level > 0 || l.role != "" || l.isTopics() || l.isProse() })
	return at >= 0 && lines[at].role == "" && lines[at].isProse()
}

// headingAfterPreamble returns the index of a text's only level-one heading, if just pictures and a few plain lines are above it.
// Otherwise it returns -1.
func headingAfterPreamble(lines []line) int {
	at := slices.IndexFunc(lines, line.isTopLevel)
	if at < 0 || slices.ContainsFunc(lines[at+1:], line.isTopLevel) || !slices.ContainsFunc(lines[:at], line.isText) {
		return -1
	}
	count := 0
	for _, l := range lines[:at] {
		if l.isText() && !pictureOnly().MatchString(l.text) {
			count++
		}
		if l.level > 0 || l.isCode || l.role != "" || count > preambleLines {
			return -1
		}
	}
	return at
}

// preambleSections divides the lines above an article's heading. Pictures are body, and text is unsure.
func preambleSections(lines []line) (sections []section) {
	for _, l := range lines {
		role := RoleUnsure
		if pictureOnly().MatchString(l.text) {
			role = RoleBody
		}
		if l.isText() && (len(sections) == 0 || sections[len(sections)-1].Role != role) {
			sections = append(sections, section{Section: Section{Heading: l.summary(), Line: l.number, Role: role}})
		}
		if len(sections) > 0 && !l.isRule() {
			sections[len(sections)-1].lines = append(sections[len(sections)-1].lines, l)
		}
	}
	return sections
}
