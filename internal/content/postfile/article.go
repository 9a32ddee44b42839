package postfile

import (
	"slices"

	"xhs-mcp/internal/base/xhs"
)

// maxPreambleLines is the number of lines of text, such as an assistant's greeting, that may come before an article's heading.
const maxPreambleLines = 3

var (
	// pictureOnly matches a line that has only images: ![[…]], ![](…) or <img …>.
	pictureOnly = xhs.Pattern(`^\s*(?:(?:!\[\[[^\]]*\]\]|!\[[^\]]*\]\(.*\)|<img[^>]*>)\s*)+$`)
	// fullStop matches a Chinese full stop anywhere in a line, or a full stop after the line's last word.
	fullStop = xhs.Pattern(`。|\pL\.\s*$`)
)

func (l line) isProse() bool { return l.level == 0 && !l.isCode && fullStop().MatchString(l.text) }

func (l line) isTopLevel() bool { return l.level == 1 }

// dropChapterLabels clears the role of headings that only look like labels. In a labelled draft, "## 标题" (title) and "## 正文" (body)
// mark the post's fields, but a long article may use the same words as chapter headings. They count as chapters if the article has
// its own title, and they are followed by prose instead of a title or topics.
// givenTitle is the title from the call or the front matter, if there is one.
func dropChapterLabels(lines []line, givenTitle string) {
	top := slices.IndexFunc(lines, line.isTopLevel)
	if top < 0 || lines[top].role != "" || mayNameFile(lines[top]) {
		return
	}
	isTitleConfirmed := sameTitle(bareTitle(lines[top].text), givenTitle)
	afterProse, afterTitleChapter := false, false
	for i := top + 1; i < len(lines); i++ {
		l := lines[i]
		switch {
		case l.level > 0 && l.isAnyTitleLabel() && startsWithProse(lines[i+1:]),
			l.level > 0 && l.role == RoleTitle && isListChapter(lines[top], l, lines[i+1:], isTitleConfirmed):
			lines[i].role, afterTitleChapter = "", true
		case l.level > 0 && l.role == RoleTopics && startsWithProse(lines[i+1:]),
			l.level > 0 && l.role == RoleTopics && afterTitleChapter && isListOfRemarks(lines[i+1:]),
			l.level > 0 && l.role == RoleBody && (afterProse || afterTitleChapter):
			lines[i].role = ""
		case (l.isAnyTitleLabel() || l.role == RoleBody) && (l.level > 0 || !afterProse):
			return // The draft is labelled.
		}
		afterProse = afterProse || l.isProse()
	}
}

// isListChapter reports whether a heading such as "## 标题" starts a chapter that is only a list. A labelled draft lists its candidate
// titles in the same way. A later body label suggests such a draft. In that case the list is a chapter only if isTitleConfirmed,
// which means that the article's heading equals the title from the call or the front matter.
func isListChapter(articleHeading, chapterHeading line, rest []line, isTitleConfirmed bool) bool {
	items := listUnderHeading(rest)
	title := bareTitle(articleHeading.text)
	repeatsHeading := slices.ContainsFunc(items, func(item string) bool { return sameTitle(bareTitle(item), title) })
	hasBodyLabel := slices.ContainsFunc(rest, func(l line) bool { return l.role == RoleBody })
	return chapterHeading.value == "" && len(items) > 0 && !repeatsHeading && (isTitleConfirmed || !hasBodyLabel)
}

// isListOfRemarks reports whether the text before the next heading is a list that has no #topics.
func isListOfRemarks(lines []line) bool {
	items := listUnderHeading(lines)
	return len(items) > 0 && !slices.ContainsFunc(items, func(item string) bool { return line{text: item}.isTopics() })
}

// listUnderHeading returns the items before the next heading or line of topics. It returns nil if there is any other text among them.
func listUnderHeading(lines []line) (items []string) {
	for _, l := range lines {
		switch {
		case !l.isText():
		case listItem().MatchString(l.text):
			items = append(items, listItem().ReplaceAllString(l.text, ""))
		case l.level > 0 || l.isTopics():
			return items
		default:
			return nil
		}
	}
	return items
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
		if l.level > 0 || l.isCode || l.role != "" || count > maxPreambleLines {
			return -1
		}
	}
	return at
}

// preambleSections divides the lines above an article's heading into sections. Pictures get [RoleBody], and text gets [RoleUndecided].
func preambleSections(lines []line) (sections []section) {
	for _, l := range lines {
		role := RoleUndecided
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
