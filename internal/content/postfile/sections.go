package postfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/markdown"
)

type parts struct {
	titles, spares, tags []string
	subtitle             string
	body                 []line
	// pictures holds the images in a section about the post's pictures.
	pictures []string
	// leftOut names each section that was left out as the writer's private notes.
	leftOut []string
	// posts names each post, if the draft holds several.
	posts []string
}

// sorter assigns a draft's lines to their sections.
type sorter struct {
	parts
	// labelled is set if the draft labels its title or body. style is the format of those labels.
	labelled bool
	style    string

	in line
	// filled is set once the current section has text. tagged is set once the topics have been read.
	filled, tagged bool
	// listing is set once the current section has had a list item. fenced is set if the previous line was code.
	listing, fenced bool
	bodies          int
}

// sortLines finds the title, body and topics of a draft, and leaves out the writer's private notes.
func sortLines(lines []line) parts {
	s := sorter{in: line{role: bodyRole}}
	start := s.findLabels(lines)
	s.readPreamble(lines[:start])
	for _, l := range lines[start:] {
		s.read(l)
		s.fenced = l.code
	}
	s.body = trimmed(s.body)
	switch {
	case len(s.titles) > 1 && s.bodies > 1:
		s.posts = s.titles
	case s.bodies > 1:
		s.posts = s.openings(lines)
	case !s.labelled:
		s.posts = postHeadings(lines)
	}
	return s.parts
}

// findLabels returns where the labelled part of a draft begins, if it has one. A post about writing can contain label words
// too, so labels count only at the top of the draft, or if there is both a title label and a body label.
func (s *sorter) findLabels(lines []line) (start int) {
	first := slices.IndexFunc(lines, func(l line) bool { return l.role == titleRole || l.role == spareRole || l.role == bodyRole })
	if first < 0 {
		return 0
	}
	isBody := func(l line) bool { return l.role == bodyRole }
	body, label := slices.IndexFunc(lines, isBody), lines[first]
	atTop := !slices.ContainsFunc(lines[:first], func(l line) bool { return !l.blank() && !l.isRule() && l.level == 0 && l.role == noRole })
	headed := slices.ContainsFunc(lines[:first], func(l line) bool { return l.level > 0 && !workingTitle().MatchString(l.text) })
	if body >= 0 {
		label = lines[body]
	}
	certain := body >= 0 && strings.Contains(label.name, "正文")
	matchingPair := certain && body > first && label.style == lines[first].style && (!headed || label.value == "")
	s.labelled = atTop && (!headed || certain) || matchingPair
	if !s.labelled {
		return 0
	}
	s.style = label.style
	return first
}

// workingTitle matches a heading that names the file, not the post.
var workingTitle = xhs.Pattern(`小红书|文案|草稿|待发|发布稿|初稿|终稿|(?i:xiaohongshu|xhs|draft)`)

// readPreamble leaves out the lines above the first label. A heading among them may still serve as the title if there is no other.
func (s *sorter) readPreamble(lines []line) {
	for _, l := range lines {
		switch {
		case l.blank() || l.isRule():
		case l.role == tagsRole || l.role == subtitleRole:
			s.in = l
			s.take(line{text: l.value})
		case l.level == 1 && !workingTitle().MatchString(l.text):
			s.body = append(s.body, l)
		case len(s.leftOut) == 0:
			s.leftOut = append(s.leftOut, nameOf(l))
		}
	}
	s.in, s.tagged = line{role: bodyRole}, false
}

func (s *sorter) read(l line) {
	if s.isLabel(l) {
		s.enter(l)
		if l.value != "" {
			s.take(line{text: l.value})
		}
		return
	}
	if s.ends(l) {
		s.in, s.filled = line{role: bodyRole}, false
		if s.labelled && s.tagged && (l.level > 0 || l.isRule()) {
			// After the topics, a section under its own heading or horizontal rule is a private note about the post.
			s.in = line{role: privateRole, level: max(l.level, 1)}
		}
	}
	s.take(l)
}

func (s *sorter) isLabel(l line) bool {
	setOff := l.level > 0 || s.tagged
	switch l.role {
	case noRole:
		return false
	case privateRole:
		return true
	case tagsRole:
		return s.labelled && (l.style == s.style || setOff) || line{text: l.value}.isTopics() ||
			l.value == "" && l.level > 0 && l.name != "话题"
	case planRole:
		return s.labelled && (l.style == s.style || setOff || s.in.role != bodyRole) || s.tagged || l.level > 0 && l.name == "发布时间"
	case remarkRole:
		return s.tagged || s.labelled && l.level > 0 && l.style == s.style
	}
	// Once the body has begun, a label starts a new section only if it has the same style as the draft's other labels.
	return s.labelled && (l.style == s.style || s.bodies == 0 && s.in.role < privateRole)
}

func (s *sorter) enter(l line) {
	s.in, s.filled, s.listing = l, false, false
	switch l.role {
	case bodyRole:
		s.bodies, s.tagged = s.bodies+1, false
	case titleRole:
		// The earlier heading named the file, not the post.
		if s.bodies == 0 && len(s.titles) == 0 && len(s.body) > 0 {
			s.leftOut, s.body = append(s.leftOut, nameOf(s.body[0])), nil
		}
	}
}

// ends reports whether an unlabelled line ends the current section.
func (s *sorter) ends(l line) bool {
	switch {
	case s.in.role == bodyRole:
		return s.labelled && s.tagged && (l.level > 0 || l.isRule())
	case l.code && s.fenced:
		return false
	case l.isRule(), l.level > 0 && (l.level <= s.in.level || s.in.level == 0) && (s.filled || s.in.role >= privateRole):
		return true
	case s.in.role >= privateRole:
		// A one-line private note in the middle of a post ends with that line.
		return s.in.value != "" && s.in.level == 0 && !s.tagged
	case l.blank():
		return false
	case s.in.role == tagsRole:
		return s.filled && s.in.level == 0 && !l.isTopics() && !listItem().MatchString(l.text)
	}
	return s.filled && (s.in.value != "" || s.in.level == 0 && !listItem().MatchString(l.text))
}

var (
	listItem = xhs.Pattern(`^\s*(?:[-*•][ \t]+|\d{1,2}(?:[.)][ \t]+|、)|[①-⑩]|\d\x{fe0f}?\x{20e3})\s*`)
	// titleTrim matches a title's markup, number or character count.
	titleTrim = xhs.Pattern(`^(?:#+ +|> *|\**(?:方案|选项)(?i:` + numeral + `)\**[:：](?:\*\*)?\s*)|\s*[（(]\d+\s*(?:字符?|/\s*20)[)）]$`)
)

func (s *sorter) take(l line) {
	text := strings.TrimSpace(l.text)
	if l.isTopics() && s.in.role >= privateRole && !s.tagged {
		s.tags, s.tagged = append(s.tags, topicsOf(text)), true
		return
	}
	if s.in.role == bodyRole {
		s.body, s.tagged = append(s.body, l), s.tagged && l.blank() || l.isTopics() || s.tagged && s.labelled
		return
	}
	if text == "" || l.isRule() || fence().MatchString(text) {
		return
	}
	if s.in.value == "" && listItem().MatchString(text) {
		text, s.listing = listItem().ReplaceAllString(text, ""), true
	} else if s.listing && (s.in.role == titleRole || s.in.role == spareRole) {
		// Text after a list of titles is a comment on those titles.
		s.leftOut = append(s.leftOut, nameOf(l))
		return
	}
	switch s.in.role {
	case titleRole:
		s.titles = append(s.titles, bareTitle(text))
	case spareRole:
		s.spares = append(s.spares, bareTitle(text))
	case subtitleRole:
		s.subtitle = text
	case tagsRole:
		s.tags, s.tagged = append(s.tags, topicsOf(text)), true
	default:
		if !s.filled {
			s.leftOut = append(s.leftOut, cmp.Or(s.in.name, nameOf(l)))
		}
		if shown, err := markdown.Parse(text); err == nil && s.in.role == planRole {
			s.pictures = append(s.pictures, shown.Images()...)
		}
	}
	s.filled = true
}

func topicsOf(text string) string {
	return strings.Trim(strings.NewReplacer("`", "", "**", "").Replace(text), " []")
}

// bareTitle strips the markup around a title. It keeps emphasis on a part of the title, for the cover.
func bareTitle(text string) string {
	text = titleTrim().ReplaceAllString(text, "")
	if inner := strings.Trim(text, "*`"); !strings.ContainsAny(inner, "*`") && (text == "**"+inner+"**" || text == "`"+inner+"`") {
		return inner
	}
	return text
}

func nameOf(l line) string {
	return fmt.Sprintf("%.20s", markdown.Plain(strings.TrimLeft(l.text, "#> \t")))
}

func trimmed(lines []line) []line {
	for len(lines) > 0 && (lines[0].blank() || lines[0].isRule()) {
		lines = lines[1:]
	}
	for len(lines) > 0 && (lines[len(lines)-1].blank() || lines[len(lines)-1].isRule()) {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// openings returns a name for each post in a draft: its title, or else its first words.
func (s *sorter) openings(lines []line) (names []string) {
	for i, l := range lines {
		if l.role == bodyRole && l.style == s.style {
			next := slices.IndexFunc(lines[i+1:], func(l line) bool { return !l.blank() })
			names = append(names, cmp.Or(nameOf(line{text: l.value}), nameOf(lines[i+1+next])))
		}
	}
	return names
}

var numberedPost = xhs.Pattern(`(?i)^[^\pL]*(?:第` + numeral + `\s?篇|(?:笔记|文案|帖子|版本|post)` + numeral + `(?:[^\pL\d]|$))`)

// postHeadings returns the headings that divide a draft into several posts: numbered headings, or headings that each have their own topics.
func postHeadings(lines []line) []string {
	var numbered, tagged []string
	var top *line
	for i, l := range lines {
		if title := heading().FindStringSubmatch(l.text); l.level > 0 && numberedPost().MatchString(title[2]) {
			numbered = append(numbered, nameOf(l))
		}
		if l.level == 1 || l.level == 2 && top == nil {
			top = &lines[i]
		} else if l.isTopics() && top != nil && strings.Count(l.text, "#") > 1 {
			tagged, top = append(tagged, nameOf(*top)), nil
		}
	}
	if len(numbered) > 1 {
		return numbered
	}
	if len(tagged) > 1 {
		return tagged
	}
	return nil
}
