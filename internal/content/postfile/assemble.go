package postfile

import (
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/content/markdown"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
)

// readSections uses each section as the body, the topics or a setting, by its role.
// choices holds the caller's decisions, by section index: true to keep a section, false to omit it, and no entry if there is none.
func (f *File) readSections(sections []section, choices map[int]bool, titles []string, dir string) {
	var body []line
	var undecided []section
	var omitted, tags []string
	isBody := func(s section) bool {
		return s.Role == RoleBody || choices[s.Index] && s.Role != RoleTitle && s.Role != RoleTopics
	}
	hasOneBodySection := len(slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return !isBody(s) })) == 1
	isPlain := false
	for i, s := range sections {
		_, isDecided := choices[s.Index]
		switch {
		case isBody(s):
			lines := s.content()
			if s.Role != RoleBody && s.head.style != "" && (!hasOneBodySection || s.head.value != "") {
				lines = slices.Concat([]line{s.head}, s.lines) // The label is a sub-heading, unless it labels the whole body.
			}
			if i > 0 && (sections[i-1].Role != RoleBody || s.isPlain) && len(body) > 0 {
				body = append(trimLines(body), line{})
			}
			body, isPlain, sections[i].Role = append(body, lines...), s.isPlain, RoleBody
		case s.Role == RoleTopics:
			tags = append(tags, s.topicLines()...)
		case s.Role == RoleUndecided:
			undecided = append(undecided, s)
		case s.Role == RoleOmitted && !isDecided:
			omitted = append(omitted, s.Heading)
			f.addPictures(s, dir)
		case s.Role == RoleOmitted, s.Role == RoleTitle:
			// The caller asked to omit the section, so it needs no warning. The title has been read already.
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
	for isPlain && len(body) > 0 && body[len(body)-1].isTopics() {
		tags, body = slices.Insert(tags, 0, trimTopicLine(body[len(body)-1].text)), trimLines(body[:len(body)-1])
	}
	if len(body) > 1 && !isPlain && !IsVerbatim(f.settings) && repeatsTitle(body[0], sections, titles) {
		body = body[1:]
	}
	f.setBody(body, isPlain)
	f.addTopics(tags)
}

// repeatsTitle reports whether the body's first line only repeats a title.
// It returns false for a line that makes up a whole section, because that line was put in the body on purpose.
func repeatsTitle(first line, sections []section, titles []string) bool {
	isSection := slices.ContainsFunc(sections, func(s section) bool { return s.Line == first.number && len(trimLines(s.lines)) == 1 })
	return !first.isCode && !isSection &&
		slices.ContainsFunc(titles, func(title string) bool { return sameTitle(bareTitle(first.text), title) })
}

// setBody sets f.Body to the lines, without picture placeholders. f.Body is Markdown, so plain lines are escaped. If they still would
// not render as typed, the unescaped lines also become the "content" setting, which [File.Plan] prefers to f.Body.
func (f *File) setBody(lines []line, isPlain bool) {
	if !IsVerbatim(f.settings) {
		var placeholders []string
		lines, placeholders = cutPlaceholders(lines)
		if len(placeholders) > 0 {
			f.warn("These picture placeholders were left out: %s. To show a picture there, write ![](its path).", quoteList(placeholders))
		}
	}
	f.Body = textOfLines(trimLines(lines))
	if text := f.Body; isPlain && !rendersAs(text, text) {
		f.Body = escapeMarkdown(text)
		if !rendersAs(f.Body, text) {
			f.settings["content"] = text
		}
	}
}

func rendersAs(source, text string) bool {
	shown, err := markdown.Parse(source)
	return err == nil && shown.Text() == text
}

func (f *File) addTopics(tags []string) {
	if list, ok := f.settings["tags"].([]string); ok {
		f.settings["tags"] = post.JoinTopics(list)
	}
	tags = slices.Concat(listOf(f.settings["tags"]), tags)
	if len(tags) > 0 {
		f.settings["tags"] = post.Check(post.Draft{Tags: tags}, time.Time{}).Post.Topics
	}
}

// addPictures takes the images of a section such as "## 配图" as the post's media.
func (f *File) addPictures(s section, dir string) {
	if s.head.role != roleNoteOrText {
		return
	}
	if shown, err := markdown.Parse(textOfLines(s.content())); err == nil {
		for _, picture := range shown.Images() {
			f.pictures = append(f.pictures, media.Absolute(picture, dir))
		}
	}
}

// settingValue returns a first comment as plain text. A subtitle or a cover text keeps inline Markdown, such as a **bold** word.
func (s section) settingValue() string {
	text := textOfLines(trimLines(s.content()))
	if s.Role != RoleFirstComment {
		return strings.Join(s.titles(), "\n")
	}
	if shown, err := markdown.Parse(text); err == nil {
		return shown.Text()
	}
	return text
}

// topicLines returns the section's lines, without labels or decoration. Each may name several topics.
func (s section) topicLines() (topics []string) {
	for _, l := range s.content() {
		text := listItem().ReplaceAllString(l.text, "")
		if l.style != "" && !l.isTopics() {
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
	if (line{text: text}).isTopics() {
		text = text[strings.IndexAny(text, "#＃"):]
	}
	return strings.Trim(strings.NewReplacer("`", "", "**", "").Replace(text), " []*")
}
