// Package post holds the rules of a post. It turns a draft, written by a person or
// an AI model, into exactly what is to be entered on the site. It does no I/O.
package post

import (
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// The site's limits, in the units of [Counts].
const (
	TitleLimit = 20
	bodyLimit  = 1000
	topicLimit = 10
)

// Draft is a post as the caller wrote it, before it is checked.
type Draft struct {
	Type, Title, Content string
	// Article is the Markdown of a long article. It is ignored unless Type is "article".
	Article  string
	Tags     []string
	HasCover bool
	Options  RawOptions
	// Verbatim is set if Title and Content came from the site, and so need no cleaning.
	Verbatim bool
}

// Counts holds a post's lengths and their limits. Title is counted by [TitleLength]. Body is in UTF-16 units and includes the topics.
type Counts struct {
	Title      int `json:"title"`
	TitleLimit int `json:"titleLimit"`
	Body       int `json:"body"`
	BodyLimit  int `json:"bodyLimit"`
	Topics     int `json:"topics"`
	TopicLimit int `json:"topicLimit"`
}

// Report is the result of checking a draft. Post may be published only if there are no Problems.
type Report struct {
	Post     Post
	Counts   Counts
	Problems []xhs.Problem
	Warnings []messages.Text
}

// Check applies every rule and reports all problems at once, each under the
// name of the tool argument at fault. It never shortens anything to make it fit.
func Check(d Draft, now time.Time) Report {
	r := Report{Counts: Counts{TitleLimit: TitleLimit, BodyLimit: bodyLimit, TopicLimit: topicLimit}}
	r.readType(d.Type, d.HasCover)
	if d.Verbatim {
		r.readVerbatim(d)
	} else {
		r.readTitle(tidy(d.Title))
		r.readBody(d.Content, d.Tags)
	}
	if r.Post.Type == Article {
		r.readArticle(d.Article)
	}
	for _, option := range Options {
		option.read(&r, d.Options[option.Name], now)
	}
	return r
}

func (r *Report) refuse(field, format string, args ...any) {
	r.Problems = append(r.Problems, xhs.Problemf(field, format, args...))
}

func (r *Report) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, messages.New(format, args...))
}

// removeRepeats removes duplicate names, ignoring letter case, with a warning. The first occurrence stays.
func (r *Report) removeRepeats(noun string, names []string) []string {
	var kept, repeated []string
	count := map[string]int{}
	for _, name := range names {
		key := strings.ToLower(name)
		count[key]++
		switch count[key] {
		case 1:
			kept = append(kept, name)
		case 2:
			repeated = append(repeated, name)
		}
	}
	if len(repeated) > 0 {
		r.warn("These %s were given more than once, and are used only once: %.200q.",
			messages.Term(noun), strings.Join(repeated, ", "))
	}
	return kept
}

// TextWithTopics returns the body followed by its #topics, ready for the user to paste into the app.
func (p Post) TextWithTopics() string {
	topics := p.TrailingTopics()
	if len(topics) == 0 {
		return p.Body
	}
	return strings.TrimLeft(p.Body+"\n\n", "\n") + "#" + strings.Join(topics, " #")
}
