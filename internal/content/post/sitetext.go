package post

import (
	"slices"
	"strings"

	"xhs-mcp/internal/base/xhs"
)

var (
	// MarkedTopicPattern matches a topic in a note's text as the site stores it: #咖啡[话题]#.
	MarkedTopicPattern = xhs.LazyRegexp(`#([^#\n]+?)\[话题\]#`)
	// trailingMarks matches a run of MarkedTopicPattern at the end of a text.
	trailingMarks = xhs.LazyRegexp(`(?:#[^#\n]+?\[话题\]#[\s\pZ]*)+$`)
)

// MarkTopic returns a topic as the site stores it: #咖啡[话题]#.
func MarkTopic(name string) string { return "#" + name + topicSuffix + "#" }

// CutTrailingTopics splits a note's text, as the site stores it, into the body and the topics that follow the body.
// It undoes only what the site's editor adds: the tab on an empty line, no-break spaces in place of spaces, and trailing whitespace.
func CutTrailingTopics(stored string) (text string, topics []string) {
	stored = strings.ReplaceAll(stored, "\u00a0", " ")
	trailing := trailingMarks().FindString(stored)
	for _, mark := range MarkedTopicPattern().FindAllStringSubmatch(trailing, -1) {
		topics = append(topics, mark[1])
	}
	lines := strings.Split(strings.TrimSuffix(stored, trailing), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t\r")
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n"), topics
}

// ReadSiteText returns the Body, Topics and InlineTopics of a note's stored text.
// An inline topic becomes #name in the body. If a topic occurs twice, only its first occurrence counts as a topic.
func ReadSiteText(stored string) (p Post) {
	text, trailing := CutTrailingTopics(stored)
	var body strings.Builder
	from := 0
	for _, at := range MarkedTopicPattern().FindAllStringSubmatchIndex(text, -1) {
		markStart, markEnd, name := at[0], at[1], text[at[2]:at[3]]
		body.WriteString(text[from:markStart])
		if !slices.Contains(p.Topics, name) {
			p.Topics, p.InlineTopics = append(p.Topics, name), append(p.InlineTopics, body.Len())
		}
		body.WriteString("#" + name)
		from = markEnd
	}
	p.Body = body.String() + text[from:]
	p.addTopics(trailing)
	return p
}

func (p *Post) addTopics(names []string) {
	for _, name := range names {
		if !slices.Contains(p.Topics, name) {
			p.Topics = append(p.Topics, name)
		}
	}
}

// TrailingTopics returns the topics that are not inline.
func (p Post) TrailingTopics() []string { return p.Topics[len(p.InlineTopics):] }

// readVerbatim reads a title and a text that came from the site. It checks them, but corrects nothing.
func (r *Report) readVerbatim(d Draft) {
	r.readTitle(d.Title)
	parsed := ReadSiteText(d.Content)
	r.Post.Body, r.Post.Topics, r.Post.InlineTopics = parsed.Body, parsed.Topics, parsed.InlineTopics
	for _, list := range d.Tags {
		r.Post.addTopics(splitTopics(tidy(list)))
	}
	r.requireTypable("content", r.Post.Body+" "+strings.Join(r.Post.Topics, " "))
	if isBlank(r.Post.Body) && len(r.Post.Topics) == 0 {
		r.refuse("content", "is blank; give the note a body")
	}
	r.Counts.Topics = len(r.Post.Topics)
	if r.Counts.Topics > topicLimit {
		r.refuse("tags", "has %d topics, and the limit is %d; remove %d", r.Counts.Topics, topicLimit, r.Counts.Topics-topicLimit)
	}
	r.countBody()
}
