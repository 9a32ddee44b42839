package postfile

import (
	"slices"
	"strings"
)

type section struct {
	Section
	// head is the line that labels the section, if one does. lines holds the rest.
	head  line
	lines []line
	// post is the number of the post that the section belongs to, or 0 if all of the file's posts share it.
	post int
	// plain is set if the text is not Markdown.
	plain bool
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
	sections []section
	// firstLineMayBeTitle is set if an unmarked first line may be the title.
	firstLineMayBeTitle bool
	// bodyOpen is set while text without a label belongs to the body.
	bodyOpen    bool
	bodyHasText bool
	// topicsFound is set once topics have been read, or if the draft has a label for them.
	topicsFound bool
	// lastBareTopics is the number of the last line that has several topics, no other text and no label above it.
	lastBareTopics int
	// lastAnyTopics is the number of the last line that has several topics, even after a label or other text.
	lastAnyTopics int
}

func splitSections(lines []line, firstLine bool) []section {
	s := splitter{mainLabels: findMainLabels(lines)}
	s.firstLineMayBeTitle, s.bodyOpen = firstLine && !s.labelled(), !s.labelled()
	s.findTopics(lines)
	s.sections = []section{{Section: Section{Role: RoleOmitted}}} // It takes any blank lines at the top.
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
		if found.Role == RoleUnsure && found.head.level > 0 && found.isEmpty() {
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
		if l.isTopics() && l.hasManyTopics() && previous.role != RoleTopics {
			s.lastBareTopics = l.number
		}
		if l.hasManyTopics() {
			s.lastAnyTopics = l.number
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
	if role := s.labelRole(l, rest); role != "" {
		s.readLabelLine(l, role)
	} else {
		s.readTextLine(l, previous, rest)
	}
}

func (s *splitter) readLabelLine(l line, role Role) {
	name := l
	name.text = strings.TrimSuffix(strings.TrimSpace(l.text), l.value)
	if role == RoleUnsure && l.level > 0 {
		name = l
	}
	s.sections = append(s.sections, section{Section: Section{Heading: name.summary(), Line: l.number, Role: role}, head: l})
	// If the draft has no body label, the body starts after the title.
	opensBody := role == RoleBody || l.isTitleLabel() && s.body.role == "" && !s.bodyHasText
	closesBody := role == RoleTopics || l.level > 0 || s.labelled() && (l.value == "" || s.looksLikeLabel(l))
	switch {
	case opensBody:
		s.bodyOpen = true
	case closesBody && s.bodyHasText:
		s.bodyOpen = false
	}
	if role == RoleTopics {
		s.topicsFound = true
	}
	if role == RoleBody && l.value != "" {
		s.bodyHasText = true
	}
}

// readTextLine adds a line that is not a label, and starts a section for it if it needs one.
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
	bodyEndsInTopics := role == RoleBody && l.number >= s.lastBareTopics && l.hasManyTopics() && !l.isTopics()
	if s.bodyHasText && (role == RoleTopics || bodyEndsInTopics) {
		s.bodyOpen = false
	}
}

// textRole returns the role of a line that is not a label, and whether it starts a section.
func (s *splitter) textRole(l, previous line, rest []line) (role Role, isNew bool) {
	current := s.current()
	leftFence := previous.inCopyFence && !l.inCopyFence
	switch {
	case s.isTopHeading(l, rest):
		return roleHeading, true
	case current.Role == RoleTopics && continuesTopics(*current, l, previous, rest):
		return current.Role, false
	case s.startsTopics(l, previous, rest):
		return RoleTopics, true
	case current.Role == RoleBody && leftFence:
		s.bodyOpen = false
	case current.Role == RoleBody && s.bodyOpen, current.Role == RoleUnsure && (!previous.isRule() || !s.bodyOpen):
		return current.Role, false
	case current.head.role != "" || current.head.style != "":
		if s.continues(*current, l, previous) {
			return current.Role, false
		}
		if current.head.value != "" && !l.startsParagraph && s.bodyHasText {
			return RoleUnsure, true // It may continue the note on the line above.
		}
	}
	followsPost := current.Role == RoleTopics || current.Role == RoleBody && !leftFence
	switch {
	case s.firstLineMayBeTitle && !s.bodyHasText && s.bodyOpen && s.mayBeTitle(l, rest):
		return roleFirstLine, true
	case s.bodyOpen:
		return RoleBody, current.Role != RoleBody
	case !s.labelled() && followsPost && isClosing(l, previous, rest):
		return RoleBody, current.Role != RoleBody
	}
	return RoleUnsure, true
}

// continues reports whether a line belongs to a labelled section other than the body.
func (s *splitter) continues(current section, l, previous line) bool {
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
	return current.head.value == "" || current.head.level > 0 || !s.bodyOpen && (current.Role == RoleOmitted || !l.startsParagraph)
}

// continuesTitles reports whether a line belongs to a section of titles, which may list several options with remarks.
func (s *splitter) continuesTitles(current section, l, previous line) bool {
	if current.head.value != "" {
		return remark().MatchString(l.text) && !s.bodyOpen
	}
	listed := listItem().MatchString(l.text) || optionLabel().MatchString(l.text) || remark().MatchString(l.text)
	afterOption := optionLabel().MatchString(previous.text) && bareTitle(previous.text) == ""
	if current.isEmpty() || listed || afterOption {
		return true
	}
	afterList := previous != current.head && listItem().MatchString(previous.text)
	inParagraphUnderHeading := !l.startsParagraph && current.head.level > 0
	return !afterList && l.style == "" && (!s.bodyOpen || inParagraphUnderHeading)
}

// startsTopics reports whether a line begins the post's topics, and is not a line about topics or a topic used as a heading.
func (s *splitter) startsTopics(l, previous line, rest []line) bool {
	if !l.isTopics() || s.current().Role != RoleBody && !s.bodyOpen && s.topicsFound {
		return false
	}
	next := firstText(rest)
	introduced := strings.HasSuffix(strings.TrimRight(previous.text, "* "), "：") || strings.HasSuffix(previous.text, ":")
	endsSection := next.isBlank() || next.role != "" || s.looksLikeLabel(next)
	return endsSection || !introduced && (l.hasManyTopics() || next.isTopics())
}

func continuesTopics(current section, l, previous line, rest []line) bool {
	hashtags := func(l line) bool { return l.isTopics() || l.style != "" && line{text: l.value}.isTopics() }
	next := firstText(rest)
	switch {
	case previous.isRule() && !current.isEmpty():
		return false
	case hashtags(l):
		return true
	case current.head.role == "" || current.head.value != "":
		return false
	case l.style != "" && l.value == "" && hashtags(next):
		return true // It names a group of topics.
	}
	words := listItem().ReplaceAllString(l.text, "")
	if (line{text: words}).isTopics() {
		return true
	}
	// Topics may also be written without #, right below the label or as a list.
	isListItem, isProse := words != l.text, strings.ContainsAny(words, "。：:（|")
	return (current.isEmpty() || isListItem) && !isProse && !hashtags(next)
}

// closingLines is the number of lines, such as thanks or a question, that may follow the topics of an unlabelled draft.
const closingLines = 3

// isClosing reports whether a line after the topics is one of a few plain lines that close the post.
func isClosing(l, previous line, rest []line) bool {
	count := 1
	for _, next := range rest {
		if next.role != "" || next.level > 0 || next.isRule() || count > closingLines {
			break
		}
		if next.isText() {
			count++
		}
	}
	return count <= closingLines && !previous.isRule() && l.style == "" && !l.isCode && !remark().MatchString(l.text)
}

func endsWithRule(lines []line) bool {
	for _, l := range slices.Backward(lines) {
		if !l.isBlank() {
			return l.isRule()
		}
	}
	return false
}
