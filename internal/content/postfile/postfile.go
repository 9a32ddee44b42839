// Package postfile reads a post as the user writes it: Markdown or plain text, optionally with
// front matter, labelled sections and private notes. It does no I/O.
//
// What the user typed is left out only if it is clearly markup or clearly private, and
// a warning names each private part. A file that can be read in two ways is refused.
package postfile

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/markdown"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
)

// Arguments maps a tool's argument names to values. A value from a file is a string or a list of strings.
// The tool converts it to the argument's type, as it does for flags.
type Arguments = map[string]any

type Source struct {
	Text string
	// Dir is the folder that the file's relative paths start from.
	Dir  string
	Keys []Key
	// Overrides take the place of the file's own settings.
	Overrides Arguments
	// IsFile reports whether a file exists. It distinguishes a path that contains a comma from a list of paths.
	IsFile func(path string) bool
	// Whole is set for a complete post, whose first line may be an unmarked title.
	Whole bool
	// Pick chooses one post of a file that holds several, from 1. It is 0 if not given.
	Pick int
	// Keep and Omit name the sections to post and to leave out, by heading or index.
	Keep, Omit []string
}

// Role is what a section is used for.
type Role string

const (
	RoleTitle        Role = "title"
	RoleSubtitle     Role = "subtitle"
	RoleCoverText    Role = "cover_text"
	RoleBody         Role = "body"
	RoleTopics       Role = "topics"
	RoleFirstComment Role = "first_comment"
	RoleOmitted      Role = "omitted"
	// RoleUnsure is for a section that is not known to be part of the post. It is left out until the caller keeps or omits it.
	RoleUnsure Role = "unsure"
)

// Section is one part of a draft, and how it was read.
type Section struct {
	Index   int    `json:"index"`
	Heading string `json:"heading"`
	// Line is where the section starts in the original file, from 1.
	Line int  `json:"line"`
	Role Role `json:"role"`
}

type File struct {
	// Body is the Markdown, without the title, the topics or anything private.
	Body     string
	Warnings []messages.Text
	Sections []Section
	// Problems holds what one further call can settle. The rest of the reading is still usable.
	Problems []xhs.Problem

	keys     keys
	settings Arguments
	// pictures holds the pictures that the draft lists separately from its body.
	pictures []string
	// hasContent is set if the file gives its caption separately from its body.
	hasContent bool
	// titleGiven is set if the title is an override, and so is plain text.
	titleGiven bool
	// stray is a line of the text that was meant as a setting.
	stray string
}

func Read(s Source) (*File, error) {
	if len(s.Text) > markdown.MaxSize {
		return nil, refuse("file", "is larger than %d KiB, far more than a note holds; split it into several", markdown.MaxSize>>10)
	}
	if at := strings.IndexAny(s.Text, "\ufffd\x00"); at >= 0 {
		return nil, refuse("file", "line %d is not UTF-8 text; save the file as UTF-8", 1+strings.Count(s.Text[:at], "\n"))
	}
	f := &File{keys: s.Keys, settings: Arguments{}}
	text, comments, err := markdown.CutComments(unfenced(markdown.Tidy(s.Text), "markdown", "md"))
	if err != nil {
		return nil, refuse("file", "%v", err)
	}
	if comments > 0 {
		f.warn("The draft's comments were left out.")
	}
	entries, text, err := cutFrontMatter(text, f.keys)
	if err == nil {
		err = f.readSettings(entries)
	}
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"pick", "keep_sections", "omit_sections"} {
		delete(f.settings, name)
	}
	f.anchorPaths(s.Dir, s.IsFile)
	f.hasContent = f.settings["content"] != nil

	if err := f.readBody(text, cmp.Or(f.title(), textIn(s.Overrides["title"])), s); err != nil {
		return nil, err
	}
	for name, value := range s.Overrides {
		// Ignore empty overrides, so that an unset shell variable cannot undo visibility: private.
		// If the override only repeats the title, keep the file's title, whose markup the cover uses.
		if value != "" && (name != "title" || value != markdown.Plain(f.title())) {
			f.settings[name], f.titleGiven = value, f.titleGiven || name == "title"
		}
	}
	return f, nil
}

// HasFrontMatter reports whether a text begins with front matter that has our keys, and so is a post file.
func HasFrontMatter(text string, known []Key) bool {
	entries, _, err := cutFrontMatter(markdown.Tidy(text), known)
	return err != nil || slices.ContainsFunc(entries, func(e entry) bool { _, ours := keys(known).named(e.key); return ours })
}

var secondFrontMatter = xhs.Pattern(`(?im)^---\n(?:.+\n){0,10}?(?:title|标题)[ \t]*[:：][ \t]*(.+)\n(?:.+\n){0,10}?---$`)

func (f *File) readBody(text, givenTitle string, s Source) error {
	lines := readLines(text)
	p := sortLines(lines)
	prose := joined(slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return l.code }))
	for text := range strings.Lines(prose) {
		if stray().MatchString(text) {
			f.stray = strings.TrimSpace(text)
		}
	}
	if other := secondFrontMatter().FindStringSubmatch(prose); other != nil && f.title() != "" {
		p.posts = []string{f.title(), other[1]}
	}
	if len(p.posts) > 1 {
		return refuse("file", "holds %d posts: %s; keep one in each file", len(p.posts), listed(p.posts))
	}
	titles := p.titles
	if len(titles) == 0 {
		titles = p.spares
	} else if len(p.spares) > 0 {
		p.leftOut = append(p.leftOut, p.spares...)
	}
	if len(titles) > 1 && givenTitle == "" {
		f.Problems = append(f.Problems, xhs.Problemf("title", "has %d candidates: %s; keep one, or give the title", len(titles), listed(titles)))
	}
	if len(p.leftOut) > 0 {
		f.warn("These were left out, as notes to yourself: %s.", listed(p.leftOut))
	}

	f.Body = joined(p.body)
	if len(titles) > 0 {
		f.Body = unfenced(f.Body, "", "text", "txt", "plaintext", "markdown", "md")
	}
	tags := f.cutTopics()
	if err := f.findTitle(titles, s); err != nil {
		return err
	}
	if list, ok := f.settings["tags"].([]string); ok {
		f.settings["tags"] = post.JoinTopics(list)
	}
	tags = slices.Concat(listOf(f.settings["tags"]), p.tags, tags)
	if len(tags) > 0 {
		f.settings["tags"] = post.Check(post.Draft{Tags: tags}, time.Time{}).Post.Topics
	}
	if f.settings["subtitle"] == nil && p.subtitle != "" {
		f.settings["subtitle"] = p.subtitle
	}
	for _, picture := range p.pictures {
		f.pictures = append(f.pictures, media.Absolute(picture, s.Dir))
	}
	return nil
}

// sentenceEnd matches a first line that is body text rather than a title.
var sentenceEnd = xhs.Pattern(`[，,。、；;：:]$|^\s*(?:[-*+>|]\s|\d+[.)、]|!\[|<img|` + "```" + `|\$\$)`)

// findTitle uses the first title that it finds among the front matter, a labelled title, a heading and a short first line.
// A verbatim file can have a title only in its front matter.
func (f *File) findTitle(labelled []string, s Source) error {
	if IsVerbatim(f.settings) {
		return nil
	}
	title := f.title()
	if title == "" && len(labelled) == 1 {
		title = labelled[0]
	}
	body, err := markdown.Parse(f.Body)
	if err != nil {
		return refuse("file", "%v", err)
	}
	title, f.Body = body.CutTitle(title)
	first, rest, _ := strings.Cut(strings.TrimLeft(f.Body, "\n"), "\n")
	first = bareTitle(strings.TrimSpace(first))
	given := cmp.Or(title, textIn(s.Overrides["title"]))
	short := post.TitleLength(markdown.Plain(first)) <= post.TitleLimit && !sentenceEnd().MatchString(first)
	if title == "" && strings.TrimSpace(rest) != "" && (given == "" && s.Whole && short || markdown.Plain(first) == markdown.Plain(given)) {
		title, f.Body = first, rest
	}
	if title != "" {
		f.settings["title"] = title
	}
	return nil
}

// cutTopics takes the lines of #topics off the end of the body, so that they are not drawn on a card.
func (f *File) cutTopics() (tags []string) {
	lines := trimmed(readLines(f.Body))
	for len(lines) > 0 && lines[len(lines)-1].isTopics() {
		tags, lines = append(tags, topicsOf(lines[len(lines)-1].text)), trimmed(lines[:len(lines)-1])
	}
	if at := topicsAboveFarewell(lines); tags == nil && at >= 0 {
		tags, lines = []string{topicsOf(lines[at].text)}, slices.Delete(lines, at, at+2)
	}
	f.Body = joined(lines)
	slices.Reverse(tags)
	return tags
}

// farewellLines is the number of sign-off lines, such as thanks or a request for likes, that may follow a post's topics.
const farewellLines = 3

// topicsAboveFarewell returns the index of a paragraph of several topics that is followed by only a few lines, or -1.
// It ignores topics that the post is discussing: that is assumed if the post has other topic lines, or introduces them with a colon.
func topicsAboveFarewell(lines []line) int {
	at := slices.IndexFunc(lines, line.isTopics)
	if at < 1 || at+1 == len(lines) || !lines[at-1].blank() || !lines[at+1].blank() || strings.Count(lines[at].text, "#") < 3 {
		return -1
	}
	before := strings.TrimRight(joined(lines[:at]), "* \n")
	after := slices.DeleteFunc(slices.Clone(lines[at+1:]), func(l line) bool { return l.blank() || l.isRule() })
	endsInColon := strings.HasSuffix(before, "：") || strings.HasSuffix(before, ":")
	if len(after) > farewellLines || slices.ContainsFunc(after, line.isTopics) || endsInColon {
		return -1
	}
	return at
}

// unfenced removes a code fence around the whole text, if the fence has one of the languages. Assistants add such a fence for copying.
func unfenced(text string, languages ...string) string {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	mark := fence().FindStringSubmatch(first)
	if mark == nil || !slices.Contains(languages, strings.TrimSpace(mark[2])) {
		return text
	}
	if inside, closed := strings.CutSuffix(rest, "\n"+mark[1]); closed && (mark[2] != "" || !strings.Contains(inside, mark[1])) {
		return inside
	}
	return text
}

func joined(lines []line) string {
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = l.text
	}
	return strings.Join(texts, "\n")
}

func listed(names []string) string { return "“" + strings.Join(names, "”, “") + "”" }

func refuse(field, id string, args ...any) error {
	return xhs.Invalid(xhs.Problemf(field, id, args...))
}

func (f *File) warn(id string, args ...any) {
	f.Warnings = append(f.Warnings, messages.New(id, args...))
}

func (f *File) title() string { return textIn(f.settings["title"]) }

func textIn(value any) string {
	text, _ := value.(string)
	return text
}

func listOf(value any) []string {
	if text, ok := value.(string); ok {
		return []string{text}
	}
	list, _ := value.([]string)
	return list
}

// wikiPath is how Obsidian writes a file's name in front matter.
var wikiPath = xhs.Pattern(`^!?\[\[(.+)\]\]$`)

func (f *File) anchorPaths(dir string, isFile func(string) bool) {
	anchor := func(source string) string { return media.Absolute(wikiPath().ReplaceAllString(source, "$1"), dir) }
	for _, key := range f.keys {
		value := f.settings[key.Name]
		if !key.Path || value == nil {
			continue
		}
		if !key.List {
			f.settings[key.Name] = anchor(textIn(value))
			continue
		}
		sources := listOf(value)
		if text, ok := value.(string); ok {
			sources = media.SplitList(text, func(name string) bool { return isFile(anchor(name)) })
		}
		for i, source := range sources {
			sources[i] = anchor(source)
		}
		f.settings[key.Name] = sources
	}
}

func (f *File) Cards() Arguments {
	arguments := maps.Clone(f.settings)
	maps.DeleteFunc(arguments, func(name string, _ any) bool {
		key, ours := f.keys.named(name)
		return ours && !key.Card && name != "title"
	})
	return arguments
}
