package postfile

import (
	"cmp"
	"slices"
	"strings"

	"xhs-mcp/internal/base/xhs"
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

// frame holds the labels that give a draft its structure. Both are empty in an unlabelled draft.
type frame struct {
	title, body line
	// level is the deepest heading level that divides the draft. Deeper headings are sub-headings.
	level int
}

func (f frame) labelled() bool { return f.title.role != "" || f.body.role != "" }

// findFrame finds a draft's title and body labels. An article can use the same words, so the labels count only if they are at the top
// of the draft, or if one of them can mean nothing else.
func findFrame(lines []line) (f frame) {
	pick := func(tests ...func(line) bool) line {
		for _, test := range tests {
			if at := slices.IndexFunc(lines, test); at >= 0 {
				return lines[at]
			}
		}
		return line{}
	}
	f.body = pick(namesBody, func(l line) bool { return l.role == RoleBody })
	f.title = pick(func(l line) bool { return l.isTitleLabel() && l.style == f.body.style }, line.isTitleLabel)
	first := slices.IndexFunc(lines, func(l line) bool { return l.role != "" && (l == f.title || l == f.body) })
	if first < 0 {
		return frame{}
	}
	above := lines[:first]
	atTop := !slices.ContainsFunc(above, func(l line) bool { return l.isText() && l.style == "" && l.text[0] != '>' })
	titled := slices.ContainsFunc(above, func(l line) bool { return l.level > 0 && !namesFile(l) })
	paired := f.title.role != "" && f.body.role != "" && f.body.value == "" && f.title.number < f.body.number
	underFileName := slices.ContainsFunc(above, namesFile)
	tagged := slices.ContainsFunc(lines, line.hasTopics)
	repeated := f.body.level > 0 && slices.ContainsFunc(lines, func(l line) bool { return l.label == f.body.label && l != f.body })
	if !namesBody(f.body) && !paired && !repeated && !underFileName && (!atTop || titled && !tagged) {
		return frame{}
	}
	f.level = max(f.title.level, f.body.level)
	if f.body.level == 0 && f.title.level == 0 {
		for _, l := range above {
			f.level = max(f.level, l.level)
		}
	}
	f.level = cmp.Or(f.body.level, f.level)
	return f
}

func namesBody(l line) bool {
	return l.role == RoleBody && (strings.Contains(l.name, "正文") || l.value == "" && (l.name == "body" || l.name == "caption"))
}

// isPeer reports whether a line is formatted like the draft's labels.
func (f frame) isPeer(l line) bool {
	like := func(known line) bool {
		return known.role != "" && l.copied == known.copied &&
			(l.level > 0 && l.level <= f.level || l.style == known.style && l.level == 0 && (l.spaced || !known.spaced || l.role != ""))
	}
	return like(f.body) || like(f.title)
}

// dropDoubtfulLabels turns a known label back into an unknown one if its place shows that it is not a label of the post.
func dropDoubtfulLabels(lines []line) {
	alike := map[string]int{}
	for _, l := range lines {
		if l.role != "" {
			alike[l.style]++
		}
	}
	var note line // The heading of the private note that the line is in.
	for i, l := range lines {
		if l.level > 0 && l.level <= note.level || l.isRule() || namesBody(l) || l.role == RoleTopics {
			note = line{}
		}
		if l.role == "" {
			continue
		}
		next := firstText(lines[i+1:])
		empty := l.value == "" && l.role != RoleOmitted && (next.blank() || l.role == RoleBody && (next.isTitleLabel() || namesBody(next)))
		alone := l.value == "" && alike[l.style] == 1 && l.role != RoleOmitted &&
			(l.style == bareStyle && (l.role != RoleTopics || !next.isTopics()) || l.level == 1)
		if empty || alone || note.level > 0 || l.level == 1 && l.value == "" && !namesBody(l) && namesFile(l) {
			lines[i].role = ""
		} else if l.level > 0 && (l.role == RoleOmitted || l.role == rolePlan || l.role == RoleCoverText) {
			note = l
		}
	}
}

// splitter divides the lines of one post into sections.
type splitter struct {
	frame
	sections []section
	// firstLine is set if an unmarked first line may be the title.
	firstLine bool
	// open is set while text without a label belongs to the body. written is set once the body has text.
	open, written bool
	// tagged is set once topics have been read, or if the draft has a label for them.
	tagged bool
	// lastTopics is the number of the last line that has several topics and no label.
	lastTopics int
	// lastTags is the same, but counts topics that have a label too.
	lastTags int
}

func splitSections(lines []line, firstLine bool) []section {
	s := splitter{frame: findFrame(lines)}
	s.firstLine, s.open = firstLine && !s.labelled(), !s.labelled()
	var previous line
	for _, l := range lines {
		s.tagged = s.tagged || l.role == RoleTopics && s.isPeer(l)
		if l.isTopics() && l.hasTopics() && previous.role != RoleTopics {
			s.lastTopics = l.number
		}
		if l.hasTopics() {
			s.lastTags = l.number
		}
		if l.isText() {
			previous = l
		}
	}
	s.sections = []section{{Section: Section{Role: RoleOmitted}}} // It takes any blank lines at the top.
	previous = line{}
	for i, l := range lines {
		if len(s.sections) > maxSections+1 {
			break // The file will be refused.
		}
		if l.isText() {
			s.read(l, previous, lines[i+1:])
		} else {
			s.add(l)
		}
		if !l.blank() {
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

func (s *splitter) current() *section { return &s.sections[len(s.sections)-1] }
func (s *splitter) add(l line)        { s.current().lines = append(s.current().lines, l) }

// read puts a line of text in the current section or in a new one. previous is the last line that was not blank.
func (s *splitter) read(l, previous line, rest []line) {
	if role := s.labelRole(l, rest); role != "" {
		name := l
		name.text = strings.TrimSuffix(strings.TrimSpace(l.text), l.value)
		if role == RoleUnsure && l.level > 0 {
			name = l
		}
		s.sections = append(s.sections, section{Section: Section{Heading: name.summary(), Line: l.number, Role: role}, head: l})
		switch {
		case role == RoleBody, l.isTitleLabel() && s.body.role == "" && !s.written:
			s.open = true
		case s.written && (role == RoleTopics || l.level > 0 || s.labelled() && (l.value == "" || s.isPeer(l))):
			s.open = false
		}
		s.tagged, s.written = s.tagged || role == RoleTopics, s.written || role == RoleBody && l.value != ""
	} else {
		role, isNew := s.textRole(l, previous, rest)
		if isNew {
			s.sections = append(s.sections, section{Section: Section{Heading: l.summary(), Line: l.number, Role: role}})
		}
		s.add(l)
		endsPost := role == RoleTopics || role == RoleBody && l.number >= s.lastTopics && l.hasTopics() && !l.isTopics()
		s.tagged, s.written = s.tagged || role == RoleTopics, s.written || role == RoleBody
		s.open = s.open && (!endsPost || !s.written)
	}
}

var titleWord = xhs.Pattern(`标题|title|headline`)

// labelRole returns the role of the section that a line labels, or nothing if the line is not a label.
func (s *splitter) labelRole(l line, rest []line) Role {
	in := s.current()
	inBody, peer := in.Role == RoleBody && s.open, s.isPeer(l)
	nested := in.head.level > 0 && in.Role != RoleBody && (l.level == 0 || l.level > in.head.level) && !endsWithRule(in.lines)
	hashtags := line{text: cmp.Or(l.value, firstText(rest).text)}.isTopics()
	switch {
	case l.style == "":
		return ""
	case l.role != "" && (l == s.title || l == s.body):
		return l.role
	case nested && (l.role == "" || in.Role == RoleUnsure && !peer && (l.role != RoleTopics || s.tagged)):
		return ""
	case l.role == RoleOmitted, l.role == RoleCoverText, l.role == RoleFirstComment:
		return l.role
	case l.role == RoleTopics && (hashtags || l.level > 0 && l.value == "" && l.name != "话题"):
		return l.role
	case peer && inBody && isPlaceholder(l.text):
		return RoleUnsure // The text below it may describe the picture, or continue the post.
	case l.role == rolePlan && (peer || !s.open || l.level > 0 && l.name == "发布时间"):
		return RoleOmitted
	case l.role == RoleBody || l.isTitleLabel() && s.written && !peer:
		// Only the label that frames the draft is known to start its body.
	case l.role != "" && l.role != rolePlan && (peer || !inBody && (s.labelled() || l.role == RoleSubtitle) || !s.open):
		return l.role
	}
	switch {
	case s.isTop(l, rest), in.head.isTitleLabel() && l.level == 0 && (in.isEmpty() || optionLabel().MatchString(l.text)):
		return ""
	case peer && s.title.role == "" && l.number < s.body.number && titleWord().MatchString(l.name):
		return RoleTitle
	case inBody && in.isEmpty(), in.Role == RoleTopics && hashtags && l.level == 0:
		return ""
	case peer && l.style == colonStyle && s.open && l.number < s.lastTopics && l.role == "":
		// Text such as "地址：…" is common in a caption, which runs up to its topics.
		return ""
	case peer, l.level > 0 && !l.copied && (!s.open || s.endsBody(l, rest)):
		return RoleUnsure
	}
	return ""
}

// endsBody reports whether a heading in a body whose label is not a heading is more likely a new part of the draft than a sub-heading:
// it only introduces the topics, or it is set off by a rule with no topics left to come.
func (s *splitter) endsBody(l line, rest []line) bool {
	return s.labelled() && s.level < 2 &&
		(firstText(rest).role == RoleTopics || endsWithRule(s.current().lines) && l.number > s.lastTags)
}

// isTop reports whether a line is a heading above all of the post's text, which may be the title or the name of the file.
func (s *splitter) isTop(l line, rest []line) bool {
	if l.level == 0 || s.written || slices.ContainsFunc(s.sections[1:], func(s section) bool { return s.Role != roleHeading }) {
		return false
	}
	if s.labelled() {
		next := firstText(rest)
		return l.level == 1 || namesFile(l) || next.style != "" && (next.level > 0 || next.role != "" || len(s.sections) == 1)
	}
	hasSibling := slices.ContainsFunc(rest, func(other line) bool {
		return other.level == l.level && other.role == "" && (s.lastTopics == 0 || other.number < s.lastTopics)
	})
	untitled := len(s.sections) == 1 || namesFile(firstText(s.current().lines))
	return untitled && !strings.Contains(l.text, "![") && (l.level == 1 || namesFile(l) || s.firstLine && !hasSibling)
}

// textRole returns the role of a line that is not a label, and whether it starts a section.
func (s *splitter) textRole(l, previous line, rest []line) (role Role, isNew bool) {
	in := s.current()
	leftFence := previous.copied && !l.copied
	switch {
	case s.isTop(l, rest):
		return roleHeading, true
	case in.Role == RoleTopics && continuesTopics(*in, l, previous, rest):
		return in.Role, false
	case s.startsTopics(l, previous, rest):
		return RoleTopics, true
	case in.Role == RoleBody && leftFence:
		s.open = false
	case in.Role == RoleBody && s.open, in.Role == RoleUnsure && (!previous.isRule() || !s.open):
		return in.Role, false
	case in.head.role != "" || in.head.style != "":
		if s.continues(*in, l, previous) {
			return in.Role, false
		}
		if in.head.value != "" && !l.spaced && s.written {
			return RoleUnsure, true // It may continue the note on the line above.
		}
	}
	switch {
	case s.firstLine && !s.written && s.open && s.isFirstLine(l, rest):
		return roleFirstLine, true
	case s.open, !s.labelled() && isClosing(l, previous, rest) && (in.Role == RoleTopics || in.Role == RoleBody && !leftFence):
		return RoleBody, in.Role != RoleBody
	}
	return RoleUnsure, true
}

// continues reports whether a line belongs to a labelled section other than the body.
func (s *splitter) continues(in section, l, previous line) bool {
	switch {
	case in.Role == RoleBody, in.Role == RoleTopics, previous.isRule() && !in.isEmpty():
		return false
	case in.Role == RoleTitle || in.Role == roleSpareTitle:
		listed := listItem().MatchString(l.text) || optionLabel().MatchString(l.text) || remark().MatchString(l.text)
		afterOption := optionLabel().MatchString(previous.text) && bareTitle(previous.text) == ""
		afterList := previous != in.head && listItem().MatchString(previous.text)
		if in.head.value != "" {
			return remark().MatchString(l.text) && !s.open
		}
		return in.isEmpty() || listed || afterOption || !afterList && l.style == "" && (!s.open || !l.spaced && in.head.level > 0)
	case in.Role == RoleSubtitle:
		return in.isEmpty()
	case l.level > 0 && (l.level <= in.head.level || in.head.level == 0) && !l.copied:
		return false
	}
	return in.head.value == "" || in.head.level > 0 || !s.open && (in.Role == RoleOmitted || !l.spaced)
}

// startsTopics reports whether a line begins the post's topics, and is not a line about topics or a topic used as a heading.
func (s *splitter) startsTopics(l, previous line, rest []line) bool {
	if !l.isTopics() || s.current().Role != RoleBody && !s.open && s.tagged {
		return false
	}
	next := firstText(rest)
	introduced := strings.HasSuffix(strings.TrimRight(previous.text, "* "), "：") || strings.HasSuffix(previous.text, ":")
	return next.blank() || next.role != "" || s.isPeer(next) || !introduced && (l.hasTopics() || next.isTopics())
}

func continuesTopics(in section, l, previous line, rest []line) bool {
	hashtags := func(l line) bool { return l.isTopics() || l.style != "" && line{text: l.value}.isTopics() }
	next := firstText(rest)
	switch {
	case previous.isRule() && !in.isEmpty():
		return false
	case hashtags(l):
		return true
	case in.head.role == "" || in.head.value != "":
		return false
	case l.style != "" && l.value == "" && hashtags(next):
		return true // It names a group of topics.
	}
	words := listItem().ReplaceAllString(l.text, "")
	return (in.isEmpty() || words != l.text) && !hashtags(next) && !strings.ContainsAny(words, "。：:（|") || line{text: words}.isTopics()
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
	return count <= closingLines && !previous.isRule() && l.style == "" && !l.code && !remark().MatchString(l.text)
}

func endsWithRule(lines []line) bool {
	for _, l := range slices.Backward(lines) {
		if !l.blank() {
			return l.isRule()
		}
	}
	return false
}
