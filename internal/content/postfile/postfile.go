// Package postfile reads a post as the user writes it: JSON, or Markdown or plain text, optionally with
// front matter, labelled sections and private notes. It does no I/O.
//
// A file is divided into posts, and each post into sections. If it is unclear whether a section belongs in the post,
// the section is left out and reported as a problem, until the caller keeps or omits it.
//
// Terms used in this package:
//   - A label is a line that names the section below it, such as "## 标题" (title) or "**正文**：" (body).
//   - A draft is the text as the author wrote it. It is labelled if it has a label for its title or its body.
//   - A private note is text that the author wrote for themselves, such as "## 配图建议" (picture ideas). It is not posted.
//   - The body is the Markdown of a post. It becomes either cards (pictures of text) or the caption (the note's own text).
//   - A rule is a horizontal line, such as "---".
//   - Topics are hashtags, such as "#咖啡 #探店".
package postfile

import (
	"cmp"
	"maps"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/markdown"
	"xhs-mcp/internal/content/media"
)

// Arguments maps a tool's argument names to values. A value from a file is a string or a list of strings.
// The tool converts it to the argument's type, as it does for flags.
type Arguments = map[string]any

// Source is a post file's text, with options for [Read].
type Source struct {
	Text string
	// Dir is the base folder for relative paths.
	Dir  string
	Keys []Key
	// Overrides take the place of the file's own settings.
	Overrides Arguments
	// FileExists helps to tell a path with a comma from a list of paths.
	FileExists func(path string) bool
	// IsWholePost is false if the text is only for making cards. In a whole post, the first line may be an unmarked title.
	IsWholePost bool
	// Pick chooses one of several posts, counting from 1. It is 0 if not given.
	Pick int
	// Keep and Omit name the sections to post and to leave out, by heading or index.
	Keep, Omit []string
	// EarlierChoices holds the [File.Choices] of an earlier reading of the same text. Keep and Omit override them.
	EarlierChoices map[int]bool
	// Now is compared with publishing times in the front matter. If Now is zero, they are all in the future.
	Now time.Time
}

// Role is a section's use.
type Role string

const (
	RoleTitle        Role = "title"
	RoleSubtitle     Role = "subtitle"
	RoleCoverText    Role = "cover_text"
	RoleBody         Role = "body"
	RoleTopics       Role = "topics"
	RoleFirstComment Role = "first_comment"
	RoleOmitted      Role = "omitted"
	// RoleUndecided is for a section that is left out until the caller keeps or omits it.
	RoleUndecided Role = "unsure"
)

// Section is one part of a draft, and how it was read.
type Section struct {
	Index   int    `json:"index"`
	Heading string `json:"heading"`
	// Line is where the section starts in the original file, from 1.
	Line int  `json:"line"`
	Role Role `json:"role"`
}

// File is one post from a post file.
type File struct {
	// Body is the Markdown, without the title, the topics or anything private.
	Body string
	// Heading is the level-one heading that was read as the title, even if another title was given in its place.
	Heading  string
	Warnings []messages.Text
	Sections []Section
	// Problems holds what the caller must still correct or decide. The other fields are usable even then.
	Problems []xhs.Problem
	// Choices holds the decisions about sections, by index: true to keep, false to omit.
	Choices map[int]bool

	keys     keys
	settings Arguments
	// pictures holds the pictures that the draft lists separately from its body.
	pictures []string
	// hasContentSetting is set if the file gives the caption as "content", separately from the body.
	hasContentSetting bool
	// titleIsPlain is set if the title is not Markdown, because it came from an override or from JSON.
	titleIsPlain bool
	// misplacedLine is a line of the body that was meant as a setting, such as "visibility: private".
	misplacedLine string
}

// maxLines and maxSections limit the work that a file can cause. maxListed limits the names that [quoteList] puts in a message.
const maxLines, maxSections, maxListed = 5000, 400, 20

func errTooManySections() error {
	return refuse("file", "has more than %d sections, far more than a note holds; split it into several", maxSections)
}

// Read parses a post file. It returns an error only if the file is unusable. Smaller problems are in [File.Problems].
func Read(s Source) (*File, error) {
	if len(s.Text) > markdown.MaxSize {
		return nil, refuse("file", "is larger than %d KiB, far more than a note holds; split it into several", markdown.MaxSize>>10)
	}
	if at := strings.IndexAny(s.Text, "\ufffd\x00"); at >= 0 {
		return nil, refuse("file", "line %d is not UTF-8 text; save the file as UTF-8", 1+strings.Count(s.Text[:at], "\n"))
	}
	text := markdown.NormalizeSource(s.Text)
	if lines := strings.Count(text, "\n"); lines > maxLines {
		return nil, refuse("file", "has %d lines, and the limit is %d; split it into several", lines, maxLines)
	}
	d, err := readDocument(text, s)
	if err != nil {
		return nil, err
	}
	if len(d.sections) > maxSections || len(d.posts) > maxSections {
		return nil, errTooManySections()
	}
	for i := range d.sections {
		d.sections[i].Index = i + 1
	}
	number, err := d.pickPost(s)
	if err != nil {
		return nil, err
	}
	return d.readPost(number, s)
}

func readDocument(text string, s Source) (document, error) {
	jsonText := commentLine().ReplaceAllString(stripOuterFence(text, "json", "jsonc", ""), "")
	if jsonStart().MatchString(jsonText) {
		// Invalid JSON is an error only for a whole post. Cards may just quote some JSON, so their text is read as Markdown.
		d, err := readJSON(jsonText, s.Keys)
		if err == nil || s.IsWholePost {
			return d, err
		}
	}
	return readMarkdown(text, s)
}

func (d document) readPost(number int, s Source) (*File, error) {
	f := &File{keys: s.Keys, settings: Arguments{}, misplacedLine: d.misplacedLine}
	if d.hasComments {
		f.warn("The draft's comments were left out.")
	}
	if err := f.readSettings(d.posts[number-1], s.Now); err != nil {
		return nil, err
	}
	f.resolvePaths(s.Dir, s.FileExists)
	f.hasContentSetting = f.settings["content"] != nil

	choices, fileErr := d.parseChoices(asList(f.settings[keepKey]), asList(f.settings[omitKey]))
	callChoices, callErr := d.parseChoices(s.Keep, s.Omit)
	if err := cmp.Or(fileErr, callErr); err != nil {
		return nil, err
	}
	maps.Copy(choices, s.EarlierChoices)
	maps.Copy(choices, callChoices)
	f.Choices = choices
	sections := d.sectionsOf(number)
	for i, section := range sections {
		if isKept, isDecided := choices[section.Index]; isDecided && !isKept {
			sections[i].Role = RoleOmitted
		}
	}
	titles := f.readTitle(sections, asText(s.Overrides["title"]), s.IsWholePost)
	f.readSections(sections, choices, titles, s.Dir)
	if _, err := markdown.Parse(f.Body); err != nil {
		return nil, refuse("file", "%v", err)
	}

	// List every section of the file. Those that belong to other posts count as omitted.
	for _, other := range d.sections {
		other.Role = RoleOmitted
		f.Sections = append(f.Sections, other.Section)
	}
	for _, own := range sections {
		f.Sections[own.Index-1] = own.Section
	}
	for name, value := range s.Overrides {
		// Ignore empty overrides, so that a flag filled from an unset shell variable cannot undo "visibility: private".
		// If the override only repeats the title, keep the file's title, whose markup the cover uses.
		isSameTitle := name == "title" && !f.titleIsPlain && value == markdown.StripMarkup(f.title())
		if value != "" && !isSameTitle {
			f.settings[name] = value
			f.titleIsPlain = f.titleIsPlain || name == "title"
		}
	}
	maps.DeleteFunc(f.settings, func(name string, _ any) bool { return name == pickKey || name == keepKey || name == omitKey })
	return f, nil
}

// HasFrontMatter reports whether a text begins with front matter that is broken or has a known key.
func HasFrontMatter(text string, known []Key) bool {
	entries, _, err := cutFrontMatter(markdown.NormalizeSource(text), known)
	return err != nil || keys(known).recognizesAny(entries)
}

func quoteList(names []string) string {
	if len(names) > maxListed {
		return quoteList(names[:maxListed]) + ", …"
	}
	return "“" + strings.Join(names, "”, “") + "”"
}

func refuse(field, format string, args ...any) error {
	return xhs.Invalid(xhs.Problemf(field, format, args...))
}

func (f *File) warn(format string, args ...any) {
	f.Warnings = append(f.Warnings, messages.New(format, args...))
}

func (f *File) title() string { return asText(f.settings["title"]) }

func asText(value any) string {
	text, _ := value.(string)
	return text
}

func asList(value any) []string {
	if text, ok := value.(string); ok {
		return []string{text}
	}
	list, _ := value.([]string)
	return list
}

// wikiPath matches a file name in [[double square brackets]], as Obsidian writes it in front matter.
var wikiPath = xhs.LazyRegexp(`^!?\[\[(.+)\]\]$`)

func (f *File) resolvePaths(dir string, isFile func(string) bool) {
	absolute := func(source string) string { return media.Absolute(wikiPath().ReplaceAllString(source, "$1"), dir) }
	for _, key := range f.keys {
		value := f.settings[key.Name]
		if !key.IsPath || value == nil {
			continue
		}
		if !key.IsList {
			f.settings[key.Name] = absolute(asText(value))
			continue
		}
		sources := asList(value)
		if text, ok := value.(string); ok {
			sources = media.SplitList(text, func(name string) bool { return isFile(absolute(name)) })
		}
		for i, source := range sources {
			sources[i] = absolute(source)
		}
		f.settings[key.Name] = sources
	}
}
