package postfile

import (
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/content/markdown"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
)

// readSections uses each section as the body, the topics or a setting, according to the section's role.
// The choices are as in [File.Choices]. The titles come from [File.readTitle]; a first body line that repeats a title is dropped.
func (f *File) readSections(sections []section, choices map[int]bool, titles []string, dir string) {
	var body []line
	var undecided []section
	var omitted, tags []string
	isBody := func(s section) bool {
		isKept := choices[s.Index]
		return s.Role == RoleBody || (isKept && s.Role != RoleTitle && s.Role != RoleTopics)
	}
	hasOneBodySection := len(slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return !isBody(s) })) == 1
	isPlain := false
	for i, s := range sections {
		_, isDecided := choices[s.Index]
		switch {
		case isBody(s):
			lines := s.content()
			labelsWholeBody := s.Role == RoleBody || hasOneBodySection && s.head.value == ""
			if s.head.style != "" && !labelsWholeBody {
				lines = slices.Concat([]line{s.head}, s.lines) // The label stays in the body, as a sub-heading.
			}
			if i > 0 && (sections[i-1].Role != RoleBody || s.isPlain) && len(body) > 0 {
				body = append(trimLines(body), line{}) // A blank line separates the sections.
			}
			body, isPlain = append(body, lines...), s.isPlain
			sections[i].Role = RoleBody
		case s.Role == RoleTopics:
			tags = append(tags, s.topicLines()...)
		case s.Role == RoleUndecided:
			undecided = append(undecided, s)
		case s.Role == RoleOmitted && !isDecided:
			omitted = append(omitted, s.Heading)
			f.addPictures(s, dir)
		case s.Role == RoleOmitted, s.Role == RoleTitle:
			// A section that the caller omitted needs no warning. readTitle has handled a title.
		case f.settings[string(s.Role)] == nil && !s.isEmpty():
			f.settings[string(s.Role)] = s.settingValue()
		default:
			// The section is empty, or its setting already has a value.
			sections[i].Role, omitted = RoleOmitted, append(omitted, s.Heading)
		}
	}
	if len(undecided) > 0 {
		f.Problems = append(f.Problems, undecidedProblem(undecided))
	}
	if len(omitted) > 0 {
		f.warn("These sections were left out, because they look like notes to yourself: %s.", quoteList(omitted))
	}
	body = trimLines(body)
	// Plain text was not split into sections, so its closing lines of topics are still in the body.
	for isPlain && len(body) > 0 && body[len(body)-1].isOnlyTopics() {
		tags = slices.Insert(tags, 0, trimTopicLine(body[len(body)-1].text))
		body = trimLines(body[:len(body)-1])
	}
	if len(body) > 1 && !isPlain && !IsVerbatim(f.settings) && repeatsTitle(body[0], sections, titles) {
		body = body[1:]
	}
	f.setBody(body, isPlain)
	f.addTopics(tags)
}

// repeatsTitle reports whether the body's first line is one of the titles.
// A line that is a whole section does not count, because it is in the body on purpose.
func repeatsTitle(first line, sections []section, titles []string) bool {
	isWholeSection := slices.ContainsFunc(sections, func(s section) bool { return s.Line == first.number && len(trimLines(s.lines)) == 1 })
	return !first.isCode && !isWholeSection &&
		slices.ContainsFunc(titles, func(title string) bool { return sameTitle(bareTitle(first.text), title) })
}

// setBody sets f.Body to the lines, without picture placeholders. f.Body is Markdown, so plain text is escaped.
// If the escaped text still renders differently, the plain text also becomes the "content" setting, which [File.Plan] prefers to f.Body.
func (f *File) setBody(lines []line, isPlain bool) {
	if !IsVerbatim(f.settings) {
		var placeholders []string
		lines, placeholders = cutPlaceholders(lines)
		if len(placeholders) > 0 {
			f.warn("These picture placeholders were left out: %s. To show a picture there, write ![](its path).", quoteList(placeholders))
		}
	}
	f.Body = joinLines(trimLines(lines))
	if text := f.Body; isPlain && !rendersAs(text, text) {
		f.Body = escapeMarkdown(text)
		if !rendersAs(f.Body, text) {
			f.settings["content"] = text
		}
	}
}

func rendersAs(source, text string) bool {
	parsed, err := markdown.Parse(source)
	return err == nil && parsed.Text() == text
}

func (f *File) addTopics(tags []string) {
	if list, ok := f.settings["tags"].([]string); ok {
		f.settings["tags"] = post.JoinTopics(list)
	}
	tags = slices.Concat(asList(f.settings["tags"]), tags)
	if len(tags) > 0 {
		f.settings["tags"] = post.Check(post.Draft{Tags: tags}, time.Time{}).Post.Topics
	}
}

// addPictures records the images under a label such as "## 配图" (pictures) in f.pictures.
func (f *File) addPictures(s section, dir string) {
	if s.head.role != roleNoteOrText {
		return
	}
	if parsed, err := markdown.Parse(joinLines(s.content())); err == nil {
		for _, picture := range parsed.Images() {
			f.pictures = append(f.pictures, media.Absolute(picture, dir))
		}
	}
}

// settingValue returns the section's text. A first comment becomes plain text; other sections keep marks such as **bold**.
func (s section) settingValue() string {
	text := joinLines(trimLines(s.content()))
	if s.Role != RoleFirstComment {
		return strings.Join(s.titles(), "\n")
	}
	if parsed, err := markdown.Parse(text); err == nil {
		return parsed.Text()
	}
	return text
}

// topicLines returns the section's lines, without labels or decoration. Each may name several topics.
func (s section) topicLines() (topics []string) {
	for _, l := range s.content() {
		text := listItem().ReplaceAllString(l.text, "")
		if l.style != "" && !l.isOnlyTopics() {
			text = l.value // The label names a group of topics.
		}
		if l.isText() && text != "" {
			topics = append(topics, trimTopicLine(text))
		}
	}
	return topics
}

// trimTopicLine returns a line of topics without the decoration around it: "🏷 `#咖啡` `#探店`" becomes "#咖啡 #探店".
func trimTopicLine(text string) string {
	if (line{text: text}).isOnlyTopics() {
		text = text[strings.IndexAny(text, "#＃"):]
	}
	return strings.Trim(strings.NewReplacer("`", "", "**", "").Replace(text), " []*")
}
