package postfile

import (
	"cmp"
	"slices"
	"strings"

	"xhs-mcp/internal/base/xhs"
)

var titleWord = xhs.LazyRegexp(`标题|title|headline`)

// labelRole returns the role of the section that a line starts, or "" if the line is not a label.
func (s *splitter) labelRole(l line, rest []line) Role {
	switch {
	case l.style == "":
		return ""
	case l.role != "" && (l == s.title || l == s.body):
		return l.role
	case s.belongsToOuterSection(l):
		return ""
	}
	if role := s.roleByWords(l, rest); role != "" {
		return role
	}
	return s.roleByPosition(l, rest)
}

func (s *splitter) isInBody() bool { return s.current().Role == RoleBody && s.isBodyOpen }

// introducesTopics reports whether a label is followed by #topics, on the same line or the next.
func introducesTopics(l line, rest []line) bool {
	return line{text: cmp.Or(l.value, firstText(rest).text)}.isOnlyTopics()
}

// belongsToOuterSection reports whether a line is only a sub-label under a heading.
// An example is "**图1**：阳台" (picture 1) under "## 配图建议" (picture ideas).
func (s *splitter) belongsToOuterSection(l line) bool {
	current := s.current()
	isUnderHeading := current.head.level > 0 && (l.level == 0 || l.level > current.head.level)
	if !isUnderHeading || current.Role == RoleBody || endsWithRule(current.lines) {
		return false
	}
	// An undecided section also keeps known labels, unless they are formatted like the draft's labels or start its first topics.
	isFirstTopics := l.role == RoleTopics && !s.topicsFound
	return l.role == "" || current.Role == RoleUndecided && !s.looksLikeLabel(l) && !isFirstTopics
}

// roleByWords returns the role that a label's words suggest, or "" if the words are ordinary text here.
func (s *splitter) roleByWords(l line, rest []line) Role {
	looksLikeLabel, isHeading := s.looksLikeLabel(l), l.level > 0
	switch {
	case l.role == RoleOmitted, l.role == RoleCoverText, l.role == RoleFirstComment:
		return l.role
	case l.role == RoleTopics && (introducesTopics(l, rest) || isHeading && l.value == "" && l.name != "话题"):
		return l.role // "话题" (topic) is a label only with hashtags, because the word also means "subject".
	case looksLikeLabel && s.isInBody() && isPlaceholder(l.text):
		return RoleUndecided // The text below may describe the picture, or continue the post.
	case l.role == roleNoteOrText && (looksLikeLabel || !s.isBodyOpen || isHeading && l.name == "发布时间"):
		return RoleOmitted
	case l.role == "", l.role == roleNoteOrText:
		return ""
	case l.isSpareTitleLabel() && s.bodyHasText && !looksLikeLabel:
		return RoleUndecided
	case l.role == RoleBody, l.isAnyTitleLabel() && s.bodyHasText && !looksLikeLabel:
		return "" // Only the draft's main body label starts the body.
	case looksLikeLabel, !s.isBodyOpen, !s.isInBody() && (s.isLabelled() || l.role == RoleSubtitle):
		return l.role
	}
	return ""
}

// roleByPosition infers a role from a line's format and position, when the words give no role.
func (s *splitter) roleByPosition(l line, rest []line) Role {
	current, looksLikeLabel := s.current(), s.looksLikeLabel(l)
	switch {
	case s.isTopHeading(l, rest):
		return ""
	case current.head.isAnyTitleLabel() && l.level == 0 && (current.isEmpty() || optionLabel().MatchString(l.text)):
		return "" // The line is the title under its label, or a candidate title.
	case looksLikeLabel && s.title.role == "" && l.number < s.body.number && titleWord().MatchString(l.name):
		// An unknown label above the body contains "title", as in "## 吸睛标题" (catchy title).
		return RoleTitle
	case s.isInBody() && current.isEmpty():
		return "" // It is the body's first line.
	case current.Role == RoleTopics && introducesTopics(l, rest) && l.level == 0:
		return "" // The line names a group of topics, as in "**大词**：#咖啡 #探店".
	case looksLikeLabel && l.style == colonStyle && s.isBodyOpen && l.number < s.lastBareTopicsAt && l.role == "":
		return "" // Text such as "地址：…" is common in a caption, and the caption continues until its topics.
	case looksLikeLabel, l.level > 0 && !l.inCopyFence && (!s.isBodyOpen || s.endsBody(l, rest)):
		return RoleUndecided
	}
	return ""
}

// endsBody reports whether a heading starts a new part of the draft, and is not a sub-heading of the body.
// In a draft that is divided by "##" or deeper headings, it is always false. Otherwise the heading must either be right above
// a topics label, or follow a horizontal rule after the last topics.
func (s *splitter) endsBody(l line, rest []line) bool {
	return s.isLabelled() && s.level < 2 &&
		(firstText(rest).role == RoleTopics || endsWithRule(s.current().lines) && l.number > s.lastTopicsAt)
}

// isTopHeading reports whether a line is a heading above all of the post's text. It may be the title or the file's name.
func (s *splitter) isTopHeading(l line, rest []line) bool {
	if l.level == 0 || s.bodyHasText || slices.ContainsFunc(s.sections[1:], func(s section) bool { return s.Role != roleHeading }) {
		return false
	}
	isFirstSection := len(s.sections) == 1 // s.sections[0] is the dummy section of [splitSections].
	if s.isLabelled() {
		next := firstText(rest)
		precedesLabel := next.style != "" && (next.level > 0 || next.role != "" || isFirstSection)
		return l.level == 1 || mayNameFile(l) || precedesLabel
	}
	hasSibling := slices.ContainsFunc(rest, func(other line) bool {
		return other.level == l.level && other.role == "" && (s.lastBareTopicsAt == 0 || other.number < s.lastBareTopicsAt)
	})
	isUntitled := isFirstSection || mayNameFile(firstText(s.current().lines))
	hasImage := strings.Contains(l.text, "![")
	return isUntitled && !hasImage && (l.level == 1 || mayNameFile(l) || s.firstLineMayBeTitle && !hasSibling)
}
