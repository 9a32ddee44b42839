package draft

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
)

// Input is how a caller specifies a post: a stored draft, a change, or a stored draft with a change.
type Input struct {
	Policy  config.Policy
	DraftID string
	// Revision, if set, is the revision that the caller has seen. The call is refused if the draft has changed since.
	Revision int
	Change   Change
}

// Change is what one call does to a post's content. Everything else stays as it is.
type Change struct {
	// Source is the document that the post is parsed from. If its Text is set, it replaces the old document.
	// Otherwise its Pick, Keep and Omit change how the old document is parsed.
	Source Source
	// Set holds new values, which override those of Source.
	Set Content
	// Clear names the fields to empty.
	Clear   []string
	Replace []Replacement
	// Dir is the caller's folder. If Dir is set, each file name in Set is looked up among the draft's files, and then in Dir.
	Dir string
	// IsFromForm is set if the user edited the draft in a form. A form shows the text as it is stored, with any #topics at its end.
	// A tool's result shows the text and the topics apart.
	IsFromForm bool
}

// Replacement changes one passage of a post's text.
type Replacement struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// FileArguments returns the names of the change's arguments that bring in files.
func (change Change) FileArguments() (names []string) {
	if change.Source.Text != "" {
		names = append(names, change.Source.argumentName())
	}
	for _, f := range fields {
		if f.IsPath && len(f.get(&change.Set)) > 0 {
			names = append(names, f.Name)
		}
	}
	return names
}

// OptionNames returns the names of the publishing options that the change sets.
func (change Change) OptionNames() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(change.Set.Options)), func(name string) bool {
		return isBlank(strings.Join(change.Set.Options[name], ""))
	})
}

// ImagesNotNamedBy returns the Markdown images in the content's text that do not also appear in the change.
func (c Content) ImagesNotNamedBy(change Change) []string {
	if change.Source.IsMarkdown && change.Source.Dir == change.Dir {
		// A file in the caller's working directory must not replace a copy that came from another folder.
		return slices.DeleteFunc(imagesIn(c.CardText()), func(source string) bool {
			file, isCopied := c.Copies[source]
			return !isCopied || file.Source == media.Absolute(source, change.Dir)
		})
	}
	if change.Source.Text != "" {
		return nil
	}
	given := imagesIn(change.Set.Text)
	return slices.DeleteFunc(imagesIn(c.Markdown+"\n\n"+c.Text), func(source string) bool { return slices.Contains(given, source) })
}

// Apply returns the content after a change. The rules limit the files that a post file may refer to.
func (c Content) Apply(change Change, rules media.Rules) (_ Content, warnings []messages.Text, err error) {
	if change.Source.IsMarkdown && !change.IsFromForm && !slices.Contains(change.Clear, "markdown") {
		warnings = c.prepareForMarkdown(&change.Source)
	}
	if !change.IsFromForm && change.Source.Text == "" {
		if c.repeatsShownText(change.Set) && !slices.Contains(change.Clear, "content") {
			change.Set.Text = ""
		}
		c.separateTopicsFor(change)
	}
	if change.Dir != "" {
		warnings = append(warnings, c.resolveShownNames(&change)...)
	}
	before, firstWarnings := c, warnings
	for _, name := range change.Clear {
		if err := c.clearField(name); err != nil {
			return c, nil, err
		}
	}
	if change.Source.Text != "" {
		c, warnings, err = c.withSource(change, rules)
	} else {
		c, warnings, err = c.withCorrections(change, rules)
	}
	if err != nil {
		return c, nil, err
	}
	if post.ParseType(change.Set.Type) == post.Article && c.postType() != post.Article {
		c.convertToArticle()
	}
	givesOnlyText := change.Source.Text == "" && change.Set.Markdown == "" && len(change.Set.Media) == 0
	if givesOnlyText && c.postType() != post.Article && c.replacesOnlyCaption(change.Set.Text) {
		c.detachCards()
		warnings = append(warnings,
			messages.New("content changed only the caption. The cards keep their text; change that with markdown or replace."))
	}
	if !change.IsFromForm && !isBlank(change.Set.Text) {
		change.Set.Text, c.Verbatim = c.readNewText(change.Set.Text)
	}
	c.overlay(change.Set)
	c.updateParseReport(before, change.Set)
	beforeReplacements := c
	for i, replacement := range change.Replace {
		if err := c.replace(i+1, replacement); err != nil {
			return c, nil, err
		}
	}
	if len(change.Replace) > 0 {
		c.updateParseReport(beforeReplacements, c.textFieldsOnly())
	}
	return c, append(firstWarnings, warnings...), nil
}

// updateParseReport records which fields hold the caller's own values, and drops the title's problems once the post has a title.
func (c *Content) updateParseReport(before, given Content) {
	if c.ParseReport == nil {
		return
	}
	report := *c.ParseReport // The old content shares the report, so change a copy.
	report.EditedFields = nil
	for _, f := range fields {
		isGiven := len(f.get(&given)) > 0
		isEdited := isGiven
		if slices.Equal(f.get(&before), f.get(c)) {
			// Setting a field to its current value does not count as an edit, except for visibility, schedule_at and mode.
			isEdited = before.isEdited(f) || (isGiven && slices.Contains([]string{"visibility", "schedule_at", "mode"}, f.Name))
		}
		if isEdited {
			report.EditedFields = append(report.EditedFields, f.Name)
		}
	}
	if c.Title != "" {
		report.Problems = withoutProblemsOf("title", report.Problems)
	}
	c.ParseReport = &report
}

// textFields returns the fields that a replacement can change.
func (c *Content) textFields() []*string {
	return []*string{&c.Title, &c.Text, &c.Markdown, &c.FirstComment, &c.Subtitle, &c.CoverText, &c.Tags}
}

// textFieldsOnly returns a copy of c that has only the fields of [Content.textFields].
func (c Content) textFieldsOnly() (only Content) {
	for i, text := range c.textFields() {
		*only.textFields()[i] = *text
	}
	return only
}

// isEdited reports whether a field has a value that came from the caller, and not from a source.
func (c Content) isEdited(f field) bool {
	return len(f.get(&c)) > 0 && (c.ParseReport == nil || slices.Contains(c.ParseReport.EditedFields, f.Name))
}

// replacesOnlyCaption reports whether a new text replaces only the caption.
// That is so if the cards have their own Markdown, or if the old text is too long for a caption and the new text is not.
func (c Content) replacesOnlyCaption(newText string) bool {
	if caption, _ := c.caption(); isBlank(newText) || newText == caption {
		return false
	}
	return c.Markdown != "" || (c.CardText() != "" && !c.fitsCaption(c.Text) && c.fitsCaption(newText))
}

// detachCards copies c.Text to c.Markdown, and its topics to c.Tags. After that, a change to c.Text leaves the cards alone.
func (c *Content) detachCards() {
	if c.Markdown == "" {
		topics := post.Check(post.Draft{Content: c.Text, Tags: []string{c.Tags}}, time.Time{}).Post.Topics
		c.Markdown, c.Tags = c.CardText(), post.JoinTopics(topics)
	}
}

var (
	camelCaseBoundary   = xhs.LazyRegexp(`([a-z])([A-Z])`)
	argumentByResultKey = map[string]string{"topics": "tags", "media": "media_paths", "text": "content", "scheduled_at": "schedule_at"}
)

// ArgumentName turns a flag or a result key into an argument's name: "--first-comment" gives "first_comment".
func ArgumentName(typed string) string {
	name := strings.ToLower(camelCaseBoundary().ReplaceAllString(strings.Trim(typed, " -"), "${1}_$2"))
	name = strings.ReplaceAll(name, "-", "_")
	return cmp.Or(argumentByResultKey[name], name)
}

func (c *Content) clearField(name string) error {
	if name == "markdown" {
		// Keep the caption, which may have come from the cards.
		if c.Markdown != "" {
			c.Text, _ = c.caption()
		}
		c.Markdown = ""
		return nil
	}
	f, known := fieldNamed(name)
	if !known {
		return xhs.Invalid(xhs.Problemf("clear", "%.40q is not a field; give an argument's name, such as tags or planned_at", name))
	}
	c.setField(f, nil)
	return nil
}

// replace applies r, whose old text must occur exactly once in the whole post.
func (c *Content) replace(itemNumber int, r Replacement) error {
	texts := c.textFields()
	old := strings.ReplaceAll(r.Old, "\r\n", "\n")
	count := 0
	for _, text := range texts {
		*text = strings.ReplaceAll(*text, "\r\n", "\n")
		count += strings.Count(*text, old)
	}
	// A caption that repeats the cards' words is changed together with the cards.
	if count == 2 && strings.Count(c.Text, old) == 1 && strings.Count(c.Markdown, old) == 1 {
		c.Text, c.Markdown = strings.Replace(c.Text, old, r.New, 1), strings.Replace(c.Markdown, old, r.New, 1)
		return nil
	}
	// A title that repeats an article's heading is changed together with the heading.
	firstLine, _, _ := strings.Cut(c.Markdown, "\n")
	if count == 2 && strings.Count(c.Title, old) == 1 && firstLine == "# "+c.Title {
		c.Title, c.Markdown = strings.Replace(c.Title, old, r.New, 1), strings.Replace(c.Markdown, old, r.New, 1)
		return nil
	}
	switch {
	case old == "":
		return xhs.Invalid(xhs.Problemf("replace", "item %d has no old text; give the words to change", itemNumber))
	case count == 0:
		return xhs.Invalid(xhs.Problemf("replace", "%.60q is not in the draft; copy the words exactly from its content or markdown", old))
	case count > 1:
		return xhs.Invalid(xhs.Problemf("replace", "%.60q occurs %d times; add the words around it, so that it occurs once", old, count))
	}
	at := slices.IndexFunc(texts, func(text *string) bool { return strings.Contains(*text, old) })
	*texts[at] = strings.Replace(*texts[at], old, r.New, 1)
	c.TitleMarkup = strings.Replace(c.TitleMarkup, old, r.New, 1)
	return nil
}
