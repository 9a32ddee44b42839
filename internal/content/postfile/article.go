package postfile

import (
	"slices"

	"xhs-mcp/internal/base/xhs"
)

// maxPreambleLines limits the lines of text above an article's heading, such as an AI assistant's greeting.
const maxPreambleLines = 3

var (
	// pictureOnly matches a line that has only images: ![[…]], ![](…) or <img …>.
	pictureOnly = xhs.LazyRegexp(`^\s*(?:(?:!\[\[[^\]]*\]\]|!\[[^\]]*\]\(.*\)|<img[^>]*>)\s*)+$`)
	// fullStop matches a Chinese full stop anywhere in a line, or a full stop after the line's last word.
	fullStop = xhs.LazyRegexp(`。|\pL\.\s*$`)
)

func (l line) isProse() bool { return l.level == 0 && !l.isCode && fullStop().MatchString(l.text) }

func (l line) isTopLevel() bool { return l.level == 1 }

// dropChapterLabels clears the role of headings that only look like labels. In a labelled draft, "## 标题" (title) and "## 正文" (body)
// mark the post's fields, but a long article may use the same words as chapter headings. Such a heading is a chapter if the
// article has its own title, and prose follows the heading.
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
		isHeading, rest := l.level > 0, lines[i+1:]
		switch {
		case isHeading && l.isAnyTitleLabel() && startsWithProse(rest),
			isHeading && l.role == RoleTitle && isListChapter(lines[top], l, rest, isTitleConfirmed):
			lines[i].role, afterTitleChapter = "", true
		case isHeading && l.role == RoleTopics && startsWithProse(rest),
			isHeading && l.role == RoleTopics && afterTitleChapter && isListWithoutTopics(rest),
			isHeading && l.role == RoleBody && (afterProse || afterTitleChapter):
			lines[i].role = ""
		case (l.isAnyTitleLabel() || l.role == RoleBody) && (isHeading || !afterProse):
			return // The draft is labelled.
		}
		afterProse = afterProse || l.isProse()
	}
}

// isListChapter reports whether a heading such as "## 标题" starts a chapter that is only a list. A labelled draft lists its candidate
// titles in the same way. So if a body label follows, the list is a chapter only if isTitleConfirmed is set,
// which means that the article's heading equals the title from the call or the front matter.
func isListChapter(articleHeading, chapterHeading line, rest []line, isTitleConfirmed bool) bool {
	items := listUnderHeading(rest)
	title := bareTitle(articleHeading.text)
	repeatsHeading := slices.ContainsFunc(items, func(item string) bool { return sameTitle(bareTitle(item), title) })
	hasBodyLabel := slices.ContainsFunc(rest, func(l line) bool { return l.role == RoleBody })
	return chapterHeading.value == "" && len(items) > 0 && !repeatsHeading && (isTitleConfirmed || !hasBodyLabel)
}

func isListWithoutTopics(lines []line) bool {
	items := listUnderHeading(lines)
	return len(items) > 0 && !slices.ContainsFunc(items, func(item string) bool { return line{text: item}.isOnlyTopics() })
}

// listUnderHeading returns the list items before the next heading or line of topics. It returns nil if any other text is among them.
func listUnderHeading(lines []line) (items []string) {
	for _, l := range lines {
		switch {
		case !l.isText():
		case listItem().MatchString(l.text):
			items = append(items, listItem().ReplaceAllString(l.text, ""))
		case l.level > 0 || l.isOnlyTopics():
			return items
		default:
			return nil
		}
	}
	return items
}

// startsWithProse reports whether there is prose before the next heading, label or line of topics.
func startsWithProse(lines []line) bool {
	at := slices.IndexFunc(lines, func(l line) bool { return l.level > 0 || l.role != "" || l.isOnlyTopics() || l.isProse() })
	return at >= 0 && lines[at].role == "" && lines[at].isProse()
}

// headingAfterPreamble returns the index of a text's only level-one heading, if a preamble is above that heading. Otherwise it returns -1.
// A preamble has only pictures and up to [maxPreambleLines] plain lines.
func headingAfterPreamble(lines []line) int {
	at := slices.IndexFunc(lines, line.isTopLevel)
	if at < 0 || slices.ContainsFunc(lines[at+1:], line.isTopLevel) || !slices.ContainsFunc(lines[:at], line.isText) {
		return -1
	}
	textLines := 0
	for _, l := range lines[:at] {
		if l.isText() && !pictureOnly().MatchString(l.text) {
			textLines++
		}
		if l.level > 0 || l.isCode || l.role != "" || textLines > maxPreambleLines {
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
