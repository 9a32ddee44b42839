package postfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
)

// IsVerbatim reports whether the title and content are marked as exact copies from the site.
func IsVerbatim(arguments Arguments) bool {
	on, _ := xhs.ParseBool(fmt.Sprint(arguments["verbatim"]))
	return on
}

// Note is a note from the site, which [Format] turns into a post file.
type Note struct {
	ID   string
	Type post.Type
	// Title and Text are as the site stores them. In Text, each topic is written as #name[话题]#.
	Title, Text string
	Visibility  post.Visibility
	ScheduledAt time.Time
	Declaration post.Declaration
	Original    bool
	// Mentions are the ids of the users whom Text mentions.
	Mentions   []string
	MediaPaths []string
	Cover      string
}

var writtenKeys = []Key{
	{Name: "title"}, {Name: "type"}, {Name: "tags", IsList: true}, {Name: "visibility"}, {Name: "schedule_at"}, {Name: "declaration"},
	{Name: "original"}, {Name: "media_paths", IsList: true}, {Name: "cover"}, {Name: "verbatim"}, {Name: "content"},
	{Name: "mentions", IsList: true}, {Name: "backup_of_note"}, {Name: "backup_title"},
}

// textLayout is one way to write a note's text: as the file's body, or as its "content" setting.
// The topics at the end of the text may be moved to the "tags" setting.
type textLayout struct {
	body, content string
	tags          []string
}

// plainTopic matches a topic name that stays unchanged when a list of topics is parsed.
var plainTopic = xhs.LazyRegexp(`^[\pL\pN]+$`)

// Format returns a post file that would publish as exactly this note, and any problems that prevent an exact match.
// The note's text goes in the file's body, unless the parser would then change the text.
func Format(n Note) (file string, problems []xhs.Problem) {
	options := post.RawOptions{"mentions": n.Mentions}
	want := post.Check(post.Draft{Type: string(n.Type), Title: n.Title, Content: n.Text, Options: options, Verbatim: true}, time.Time{})
	layouts := []textLayout{{content: n.Text}}
	text, trailingTopics := post.CutTrailingTopics(n.Text)
	hasUnusualName := slices.ContainsFunc(trailingTopics, func(name string) bool { return !plainTopic().MatchString(name) })
	if text != "" && !hasUnusualName {
		layouts = slices.Insert(layouts, 0, textLayout{body: text, tags: trailingTopics}, textLayout{content: text, tags: trailingTopics})
	}
	// Use the first layout that parses back to the same note.
	for _, layout := range layouts {
		file = n.write(layout)
		if parsesAs(file, want.Post) {
			return file, want.Problems
		}
	}
	return file, append(want.Problems, xhs.Problemf("content", "has a character that a post file cannot hold; compare it with the note"))
}

func (n Note) write(layout textLayout) string {
	var header strings.Builder
	set := func(key, value string) { header.WriteString(settingLine(key, value)) }
	set("title", quote(n.Title))
	set("type", string(n.Type))
	set("tags", yamlList(layout.tags))
	header.WriteString(visibilityLines(n.Visibility, n.ScheduledAt))
	set("declaration", string(n.Declaration))
	if n.Original {
		set("original", "true")
	}
	set("mentions", yamlList(n.Mentions))
	set("media_paths", yamlList(n.MediaPaths))
	set("cover", quote(n.Cover))
	if n.ID != "" {
		set("backup_of_note", quote(n.ID))
		set("backup_title", quote(n.Title))
	}
	set("verbatim", "true")
	set("content", quote(layout.content))
	if layout.body == "" {
		return "---\n" + header.String() + "---\n"
	}
	return "---\n" + header.String() + "---\n\n" + layout.body + "\n"
}

func settingLine(key, value string) string {
	if value == "" {
		return ""
	}
	return key + ": " + value + "\n"
}

func visibilityLines(visibility post.Visibility, scheduledAt time.Time) string {
	lines := settingLine("visibility", string(visibility))
	if !scheduledAt.IsZero() {
		lines += settingLine("schedule_at", scheduledAt.In(xhs.Beijing).Format("2006-01-02 15:04"))
	}
	return lines
}

var visibilityLinesPattern = xhs.LazyRegexp(`(?m)^visibility: \w+\n(?:schedule_at: .+\n)?`)

// WithVisibility changes the visibility and scheduled time in a file from [Format].
func WithVisibility(file string, visibility post.Visibility, scheduledAt time.Time) string {
	at := visibilityLinesPattern().FindStringIndex(file)
	if at == nil {
		return file
	}
	return file[:at[0]] + visibilityLines(visibility, scheduledAt) + file[at[1]:]
}

// parsesAs reports whether reading a post file's text gives the title, body and topics of p.
func parsesAs(text string, p post.Post) bool {
	f, err := Read(Source{Text: text, Keys: writtenKeys, IsWholePost: true})
	if err != nil || f.title() != p.Title {
		return false
	}
	plan, err := f.Plan()
	if err != nil {
		return false
	}
	draft := post.Draft{Content: asText(plan.Settings["content"]), Tags: asList(plan.Settings["tags"]), Verbatim: true}
	got := post.Check(draft, time.Time{}).Post
	return got.Body == p.Body && slices.Equal(got.Topics, p.Topics) && slices.Equal(got.InlineTopics, p.InlineTopics)
}

// quoteEscaper escapes the text that [Read] would misread, even in a quoted YAML string:
// the marks that start a Markdown comment, a style or code, and U+FFFD, which looks like an encoding error.
var quoteEscaper = strings.NewReplacer(
	"%%", `\x25\x25`, "<!--", `\x3c!--`, "<style", `\x3cstyle`, "`", `\x60`, "~~~", `\x7e\x7e\x7e`, "\ufffd", `\ufffd`,
)

// quote returns text as a quoted YAML string. Go's escape sequences are also valid in YAML.
func quote(text string) string {
	if text == "" {
		return ""
	}
	if strings.TrimFunc(text, unicode.IsSpace) != text {
		// [Read] trims a value unless it begins with an escape sequence, so write the first character as an escape sequence.
		first, size := utf8.DecodeRuneInString(text)
		quotedRest := quoteEscaper.Replace(strconv.QuoteToGraphic(text[size:]))
		return fmt.Sprintf(`"\U%08x`, first) + strings.TrimPrefix(quotedRest, `"`)
	}
	return quoteEscaper.Replace(strconv.QuoteToGraphic(text))
}

func yamlList(texts []string) string {
	if len(texts) == 0 {
		return ""
	}
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
