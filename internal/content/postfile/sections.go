package postfile

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

type section struct {
	Section
	// head is the line that labels the section, if it has a label. lines holds the section's other lines.
	head  line
	lines []line
	// postNumber says which post has the section, from 1. It is 0 if all posts share the section.
	postNumber int
	// isPlain is set if the text is not Markdown.
	isPlain bool
	// isAside is set for the lines of [markAsides]. The text after them is read as if they were not there.
	isAside bool
}

// content returns the section's lines without its label.
func (s section) content() []line {
	if s.head.value == "" {
		return s.lines
	}
	return slices.Concat([]line{{text: s.head.value}}, s.lines)
}

func (s section) isEmpty() bool {
	return s.head.value == "" && !slices.ContainsFunc(s.lines, line.isText)
}

// splitter divides the lines of one post into sections.
type splitter struct {
	mainLabels
	sections            []section
	firstLineMayBeTitle bool
	// isBodyOpen is set while text without a label belongs to the body.
	isBodyOpen  bool
	bodyHasText bool
	// topicsFound is set once a section of topics has been read. It is set from the start if the draft has a topics label.
	topicsFound bool
	// lastBareTopicsAt is the number of the last line that has only topics (two or more), and follows no topics label.
	lastBareTopicsAt int
	// lastTopicsAt is the number of the last line that has several topics, even after a label or other text.
	lastTopicsAt int
	// topicLineCount counts the lines that have only topics, or end in several.
	topicLineCount int
}

func splitSections(lines []line, firstLineMayBeTitle bool) []section {
	s := splitter{mainLabels: findMainLabels(lines)}
	s.firstLineMayBeTitle = firstLineMayBeTitle && !s.isLabelled()
	s.isBodyOpen = !s.isLabelled()
	s.findTopics(lines)
	s.sections = []section{{Section: Section{Role: RoleOmitted}}} // This dummy section takes any blank lines at the top.
	var previous line
	for i, l := range lines {
		if len(s.sections) > maxSections+1 {
			break // The file will be refused.
		}
		if l.isText() {
			s.read(l, previous, lines[i+1:])
		} else {
			s.add(l)
		}
		if !l.isBlank() {
			previous = l
		}
	}
	for i, found := range s.sections {
		if found.Role == RoleUndecided && found.head.level > 0 && found.isEmpty() {
			s.sections[i].Role = RoleOmitted // The heading only groups other sections.
		}
	}
	return s.sections[1:]
}

// findTopics records where the draft has topics, before the draft is split.
func (s *splitter) findTopics(lines []line) {
	var previous line
	for _, l := range lines {
		s.topicsFound = s.topicsFound || l.role == RoleTopics && s.looksLikeLabel(l)
		isOnlyTopics, hasSeveralTopics := l.isOnlyTopics(), l.hasSeveralTopics()
		if isOnlyTopics && hasSeveralTopics && previous.role != RoleTopics {
			s.lastBareTopicsAt = l.number
		}
		if hasSeveralTopics {
			s.lastTopicsAt = l.number
		}
		if isOnlyTopics || hasSeveralTopics {
			s.topicLineCount++
		}
		if l.isText() {
			previous = l
		}
	}
}

func (s *splitter) current() *section { return &s.sections[len(s.sections)-1] }
func (s *splitter) add(l line)        { s.current().lines = append(s.current().lines, l) }

// read puts a line of text in the current section or in a new one. previous is the last line that was not blank.
func (s *splitter) read(l, previous line, rest []line) {
	if l.isAside && s.separatesAsides() {
		s.readAsideLine(l)
	} else if role := s.labelRole(l, rest); role != "" {
		s.readLabelLine(l, role)
	} else {
		s.readTextLine(l, previous, rest)
	}
}

// separatesAsides reports whether an aside at this point gets a section of its own.
// Under a label such as that of a private note or a first comment, an aside is just a part of that section.
func (s *splitter) separatesAsides() bool {
	return len(s.sections) == 1 || s.current().isAside ||
		slices.Contains([]Role{RoleBody, RoleTopics, RoleTitle, roleHeading, roleFirstLine}, s.current().Role)
}

func (s *splitter) readAsideLine(l line) {
	if !s.current().isAside {
		s.sections = append(s.sections, section{Section: Section{Heading: l.summary(), Line: l.number, Role: RoleUndecided}, isAside: true})
	}
	s.add(l)
}

func (s *splitter) readLabelLine(l line, role Role) {
	shown := l // Section.Heading shows an undecided heading whole, and any other label without its value.
	if role != RoleUndecided || l.level == 0 {
		shown.text = strings.TrimSuffix(strings.TrimSpace(l.text), l.value)
	}
	s.sections = append(s.sections, section{Section: Section{Heading: shown.summary(), Line: l.number, Role: role}, head: l})
	// If the draft has no body label, the body starts after the title.
	opensBody := role == RoleBody || l.isAnyTitleLabel() && s.body.role == "" && !s.bodyHasText
	closesBody := role == RoleTopics || l.level > 0 || s.isLabelled() && (l.value == "" || s.looksLikeLabel(l))
	switch {
	case opensBody:
		s.isBodyOpen = true
	case closesBody && s.bodyHasText:
		s.isBodyOpen = false
	}
	if role == RoleTopics {
		s.topicsFound = true
	}
	if role == RoleBody && l.value != "" {
		s.bodyHasText = true
	}
}

// readTextLine adds a line that is not a label. It starts a new section if needed.
func (s *splitter) readTextLine(l, previous line, rest []line) {
	role, isNew := s.textRole(l, previous, rest)
	if isNew {
		s.sections = append(s.sections, section{Section: Section{Heading: l.summary(), Line: l.number, Role: role}})
	}
	s.add(l)
	if role == RoleTopics {
		s.topicsFound = true
	}
	if role == RoleBody {
		s.bodyHasText = true
	}
	bodyEndsInTopics := role == RoleBody && l.number >= s.lastBareTopicsAt && l.hasSeveralTopics() && !l.isOnlyTopics()
	if s.bodyHasText && (role == RoleTopics || bodyEndsInTopics) {
		s.isBodyOpen = false
	}
}

// textRole returns the role of a line that is not a label, and whether the line starts a section. It may also close the body.
func (s *splitter) textRole(l, previous line, rest []line) (role Role, isNew bool) {
	current := s.current()
	afterFence := previous.inCopyFence && !l.inCopyFence
	switch {
	case s.isTopHeading(l, rest):
		return roleHeading, true
	case current.isAside && s.isBodyOpen && !s.startsTopics(l, previous, rest):
		return RoleBody, true
	case current.Role == RoleTopics && continuesTopics(*current, l, previous, rest):
		return current.Role, false
	case s.startsTopics(l, previous, rest):
		return RoleTopics, true
	case current.Role == RoleBody && afterFence:
		// The body was inside a copy fence, so the body ends here.
		s.isBodyOpen = false
	case current.Role == RoleBody && s.isBodyOpen, current.Role == RoleUndecided && (!previous.isRule() || !s.isBodyOpen):
		return current.Role, false
	case current.head.role != "" || current.head.style != "":
		if s.continuesSection(*current, l, previous) {
			return current.Role, false
		}
		isPrivateNote := current.Role == RoleOmitted
		mayContinueValue := !l.startsParagraph && (s.bodyHasText || isPrivateNote) || isPrivateNote && s.startsNewList(l)
		if current.head.value != "" && mayContinueValue {
			return RoleUndecided, true // The line may be body text, or the rest of the value on the label's line.
		}
	}
	followsPost := current.Role == RoleTopics || current.Role == RoleBody && !afterFence
	switch {
	case s.firstLineMayBeTitle && !s.bodyHasText && s.isBodyOpen && s.mayBeTitle(l, rest):
		return roleFirstLine, true
	case s.isBodyOpen:
		return RoleBody, current.Role != RoleBody
	case !s.isLabelled() && followsPost && isClosingLine(l, previous, rest):
		return RoleBody, current.Role != RoleBody
	}
	return RoleUndecided, true
}

// startsNewList reports whether a line is a list item. It is false for an item that continues the numbering
// of a list at the end of the previous section.
func (s *splitter) startsNewList(l line) bool {
	if !listItem().MatchString(l.text) {
		return false
	}
	if len(s.sections) < 2 {
		return true
	}
	above := trimLines(s.sections[len(s.sections)-2].lines)
	if len(above) == 0 {
		return true
	}
	last, isAboveNumbered := itemNumber(above[len(above)-1])
	next, isNumbered := itemNumber(l)
	return !isAboveNumbered || !isNumbered || next != last+1
}

// itemNumber returns the number of an item in a numbered list.
func itemNumber(l line) (number int, isNumbered bool) {
	marker := strings.TrimSpace(listItem().FindString(l.text))
	if first, _ := utf8.DecodeRuneInString(marker); first >= '①' && first <= '⑩' {
		return int(first-'①') + 1, true
	}
	_, err := fmt.Sscanf(marker, "%d", &number)
	return number, err == nil
}

// continuesSection reports whether a line belongs to a labelled section other than the body.
func (s *splitter) continuesSection(current section, l, previous line) bool {
	switch {
	case current.Role == RoleBody, current.Role == RoleTopics, previous.isRule() && !current.isEmpty():
		return false
	case current.Role == RoleTitle || current.Role == roleAltTitle:
		return s.continuesTitles(current, l, previous)
	case current.Role == RoleSubtitle:
		return current.isEmpty()
	case l.level > 0 && (l.level <= current.head.level || current.head.level == 0) && !l.inCopyFence:
		return false
	}
	isInlineLabel := current.head.value != "" && current.head.level == 0 // as in "首评：欢迎提问" (first comment: ask me anything)
	return !isInlineLabel || !s.isBodyOpen && (current.Role == RoleOmitted || !l.startsParagraph)
}

// continuesTitles reports whether a line belongs to a section of titles, which may list several options with remarks.
func (s *splitter) continuesTitles(current section, l, previous line) bool {
	if current.head.value != "" {
		return remark().MatchString(l.text) && !s.isBodyOpen
	}
	isListed := listItem().MatchString(l.text) || optionLabel().MatchString(l.text) || remark().MatchString(l.text)
	afterOption := optionLabel().MatchString(previous.text) && bareTitle(previous.text) == ""
	if current.isEmpty() || isListed || afterOption {
		return true
	}
	afterList := previous != current.head && listItem().MatchString(previous.text)
	inParagraphUnderHeading := !l.startsParagraph && current.head.level > 0
	return !afterList && l.style == "" && (!s.isBodyOpen || inParagraphUnderHeading)
}

// startsTopics reports whether a line begins the post's topics. If more text follows in the section, two cases do not count:
// topics after a colon, which are examples, and a single topic, which serves as a heading.
func (s *splitter) startsTopics(l, previous line, rest []line) bool {
	isOutsideBody := s.current().Role != RoleBody && !s.isBodyOpen
	if !l.isOnlyTopics() || isOutsideBody && s.topicsFound {
		return false
	}
	next := firstText(rest)
	if next.isBlank() || next.isAside {
		return true
	}
	followsColon := strings.HasSuffix(strings.TrimRight(previous.text, "* "), "：") || strings.HasSuffix(previous.text, ":")
	endsSection := next.role != "" || s.looksLikeLabel(next)
	// A single topic ends the post if it is the only one, and a rule or a label such as "旧版：" (old version) follows.
	nextStartsNote := endsWithRule(rest[:max(0, slices.IndexFunc(rest, line.isText))]) || next.style == colonStyle && rest[0].isBlank()
	endsPost := s.bodyHasText && nextStartsNote && s.topicLineCount == 1
	return endsSection || !followsColon && (l.hasSeveralTopics() || next.isOnlyTopics() || endsPost)
}

func continuesTopics(current section, l, previous line, rest []line) bool {
	hasTopics := func(l line) bool { return l.isOnlyTopics() || l.style != "" && line{text: l.value}.isOnlyTopics() }
	next := firstText(rest)
	switch {
	case previous.isRule() && !current.isEmpty():
		return false
	case hasTopics(l):
		return true
	case current.head.role == "" || current.head.value != "":
		return false
	case l.style != "" && l.value == "" && hasTopics(next):
		return true // The line names the group of topics on the next line.
	}
	words := listItem().ReplaceAllString(l.text, "")
	if (line{text: words}).isOnlyTopics() {
		return true
	}
	// Topics may also be written without #, right below the label or as a list.
	isListItem, isProse := words != l.text, strings.ContainsAny(words, "。：:（|")
	return (current.isEmpty() || isListItem) && !isProse && !hasTopics(next)
}

// maxClosingLines is the number of lines, such as thanks or a question, that may follow the topics of an unlabelled draft.
const maxClosingLines = 3

// isClosingLine reports whether a line after the topics is one of a few plain lines that close the post.
func isClosingLine(l, previous line, rest []line) bool {
	count := 1
	for _, next := range rest {
		if next.role != "" || next.level > 0 || next.isRule() || count > maxClosingLines {
			break
		}
		if next.isText() {
			count++
		}
	}
	return count <= maxClosingLines && !previous.isRule() && l.style == "" && !l.isCode && !remark().MatchString(l.text)
}

func endsWithRule(lines []line) bool {
	for _, l := range slices.Backward(lines) {
		if !l.isBlank() {
			return l.isRule()
		}
	}
	return false
}
