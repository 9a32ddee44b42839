package postfile

import (
	"cmp"
	"slices"
	"strings"

	"xhs-mcp/internal/base/xhs"
)

var titleWord = xhs.Pattern(`标题|title|headline`)

// labelRole returns the role of the section that a line labels, or nothing if the line is not a label.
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

func (s *splitter) isInBody() bool { return s.current().Role == RoleBody && s.bodyOpen }

// introducesHashtags reports whether a label is followed by #topics, on its own line or the next.
func introducesHashtags(l line, rest []line) bool {
	return line{text: cmp.Or(l.value, firstText(rest).text)}.isTopics()
}

// belongsToOuterSection reports whether a line is only a sub-label of the section that a heading above it has opened.
func (s *splitter) belongsToOuterSection(l line) bool {
	current := s.current()
	isUnderHeading := current.head.level > 0 && (l.level == 0 || l.level > current.head.level)
	if !isUnderHeading || current.Role == RoleBody || endsWithRule(current.lines) {
		return false
	}
	// Inside an unknown section, only the draft's first topics count as a label.
	isFirstTopics := l.role == RoleTopics && !s.topicsFound
	return l.role == "" || current.Role == RoleUnsure && !s.looksLikeLabel(l) && !isFirstTopics
}

// roleByWords returns the role that a label's words give it, if they count at this place.
func (s *splitter) roleByWords(l line, rest []line) Role {
	likeLabel, isHeading := s.looksLikeLabel(l), l.level > 0
	switch {
	case l.role == RoleOmitted, l.role == RoleCoverText, l.role == RoleFirstComment:
		return l.role
	case l.role == RoleTopics && (introducesHashtags(l, rest) || isHeading && l.value == "" && l.name != "话题"):
		return l.role
	case likeLabel && s.isInBody() && isPlaceholder(l.text):
		return RoleUnsure // The text below it may describe the picture, or continue the post.
	case l.role == rolePlan && (likeLabel || !s.bodyOpen || isHeading && l.name == "发布时间"):
		return RoleOmitted
	case l.role == "", l.role == rolePlan:
		return ""
	case l.role == RoleBody, l.isTitleLabel() && s.bodyHasText && !likeLabel:
		return "" // Only the draft's main body label starts the body.
	case likeLabel, !s.bodyOpen, !s.isInBody() && (s.labelled() || l.role == RoleSubtitle):
		return l.role
	}
	return ""
}

// roleByPosition returns the role of a line whose words do not give it one, from its format and position.
func (s *splitter) roleByPosition(l line, rest []line) Role {
	current, likeLabel := s.current(), s.looksLikeLabel(l)
	switch {
	case s.isTopHeading(l, rest):
		return ""
	case current.head.isTitleLabel() && l.level == 0 && (current.isEmpty() || optionLabel().MatchString(l.text)):
		return "" // It is a title, or a candidate for one.
	case likeLabel && s.title.role == "" && l.number < s.body.number && titleWord().MatchString(l.name):
		return RoleTitle
	case s.isInBody() && current.isEmpty():
		return "" // It is the body's first line.
	case current.Role == RoleTopics && introducesHashtags(l, rest) && l.level == 0:
		return "" // It names a group of topics.
	case likeLabel && l.style == colonStyle && s.bodyOpen && l.number < s.lastBareTopics && l.role == "":
		return "" // Text such as "地址：…" is common in a caption, which runs up to its topics.
	case likeLabel, l.level > 0 && !l.inCopyFence && (!s.bodyOpen || s.endsBody(l, rest)):
		return RoleUnsure
	}
	return ""
}

// endsBody reports whether a heading starts a new part of the draft, and is not a sub-heading of the body.
// It applies to a draft whose labels are not sub-headings themselves. The heading must either introduce the topics,
// or follow a rule after the last topics.
func (s *splitter) endsBody(l line, rest []line) bool {
	return s.labelled() && s.level < 2 &&
		(firstText(rest).role == RoleTopics || endsWithRule(s.current().lines) && l.number > s.lastAnyTopics)
}

// isTopHeading reports whether a line is a heading above all of the post's text, which may be the title or the name of the file.
func (s *splitter) isTopHeading(l line, rest []line) bool {
	if l.level == 0 || s.bodyHasText || slices.ContainsFunc(s.sections[1:], func(s section) bool { return s.Role != roleHeading }) {
		return false
	}
	if s.labelled() {
		next := firstText(rest)
		return l.level == 1 || mayNameFile(l) || next.style != "" && (next.level > 0 || next.role != "" || len(s.sections) == 1)
	}
	hasSibling := slices.ContainsFunc(rest, func(other line) bool {
		return other.level == l.level && other.role == "" && (s.lastBareTopics == 0 || other.number < s.lastBareTopics)
	})
	untitled := len(s.sections) == 1 || mayNameFile(firstText(s.current().lines))
	return untitled && !strings.Contains(l.text, "![") && (l.level == 1 || mayNameFile(l) || s.firstLineMayBeTitle && !hasSibling)
}
