package draft

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/content/postfile"
)

// Source is a post file or the Markdown of cards, with the caller's corrections to how it is read.
type Source struct {
	Text string `json:"text"`
	// Dir is the base folder for relative paths. Path is empty if the text did not come from a file.
	Dir  string `json:"dir,omitempty"`
	Path string `json:"path,omitempty"`
	// IsMarkdown is set if the text was given as the cards' Markdown, and so is not a whole post.
	IsMarkdown bool `json:"isMarkdown,omitempty"`
	// IsFolder is set if the caller named the file's folder. The pictures in that folder then become the post's media.
	IsFolder bool `json:"isFolder,omitempty"`

	// Pick selects one of several posts, counting from 1. Keep and Omit name sections, by heading or index.
	Pick int      `json:"pick,omitempty"`
	Keep []string `json:"keep,omitempty"`
	Omit []string `json:"omit,omitempty"`
	// Choices holds the decisions of earlier calls, by section index: true to keep, false to omit.
	Choices map[int]bool `json:"choices,omitempty"`
	// Title is the title that the caller gave. In a file with several posts, it selects the post that has this title.
	Title string `json:"title,omitempty"`
}

// ParseReport records how a source was read, so that the caller can correct the result later.
type ParseReport struct {
	Source   Source             `json:"source"`
	Sections []postfile.Section `json:"sections,omitempty"`
	// Problems are what the caller still has to fix.
	Problems []xhs.Problem `json:"problems,omitempty"`
	// EditedFields names the fields that hold the caller's own values. A later correction of the source leaves them alone.
	EditedFields []string `json:"edited,omitempty"`
}

// CardsErr returns the problems that prevent drawing the cards, or nil.
// Cards need no title, so a problem with the title counts only if the source has a title section.
func (r ParseReport) CardsErr() error {
	problems := r.Problems
	if !slices.ContainsFunc(r.Sections, func(s postfile.Section) bool { return s.Role == postfile.RoleTitle }) {
		problems = withoutProblemsOf("title", problems)
	}
	if len(problems) == 0 {
		return nil
	}
	return xhs.Invalid(problems...)
}

func (s Source) argumentName() string {
	if s.IsMarkdown {
		return "markdown"
	}
	return "file"
}

func (s Source) read(overrides Content, rules media.Rules) (*postfile.File, error) {
	overrides.Title = s.Title
	return postfile.Read(postfile.Source{
		Text:           s.Text,
		Dir:            s.Dir,
		Keys:           FileKeys(),
		Overrides:      overrides.asSettings(),
		FileExists:     rules.CanOpen,
		IsWholePost:    !s.IsMarkdown,
		Pick:           s.Pick,
		Keep:           s.Keep,
		Omit:           s.Omit,
		EarlierChoices: s.Choices,
		Now:            time.Now(),
	})
}

// backupPath matches the post file in a backup's folder, and captures the note's id. Release 1.1.0 wrote no backup_of_note in that file.
var backupPath = xhs.LazyRegexp(`/\d{4}-\d\d-\d\d (?:[^/]* )?([0-9a-f]{24})/post[^/]*\.md$`)

func (s Source) contentFromPlan(file *postfile.File, plan postfile.Plan) (Content, error) {
	c, err := contentFromSettings(plan.Settings)
	c.TitleMarkup, c.Dir = plan.TitleMarkup, s.Dir
	if m := backupPath().FindStringSubmatch(filepath.ToSlash(s.Path)); m != nil {
		c.BackupOfNote = cmp.Or(c.BackupOfNote, m[1])
	}
	if strings.TrimSpace(plan.Markdown) != "" {
		c.Markdown = strings.Trim(plan.Markdown, "\n")
	}
	switch {
	case c.postType() != post.Article:
		delete(c.Options, "template") // Only an article has a template, so this key was meant for another tool.
	case file.Heading != "":
		c.Markdown = "# " + file.Heading + "\n\n" + c.Markdown
	}
	s.Keep, s.Omit, s.Choices = nil, nil, file.Choices // file.Choices includes Keep and Omit.
	c.ParseReport = &ParseReport{Source: s, Sections: file.Sections, Problems: file.Problems}
	return c, err
}

// ReadCards reads a source as the text of cards, even if the source names media. Fields that are set in overrides win.
func (s Source) ReadCards(overrides Content, rules media.Rules) (Content, []messages.Text, error) {
	return s.readCards(overrides, rules, func(*postfile.File) error { return nil })
}

// readPostOfCards is like [Source.ReadCards], for cards that will be posted.
// It also refuses a body with a line that was meant as a setting, such as "visibility: private".
func (s Source) readPostOfCards(overrides Content, rules media.Rules) (Content, []messages.Text, error) {
	return s.readCards(overrides, rules, (*postfile.File).CheckNoSettingsInBody)
}

func (s Source) readCards(overrides Content, rules media.Rules, check func(*postfile.File) error) (Content, []messages.Text, error) {
	s.Title = cmp.Or(overrides.Title, s.Title)
	file, err := s.read(overrides, rules)
	if err == nil {
		err = check(file)
	}
	if err != nil {
		return Content{}, nil, err
	}
	c, err := s.contentFromPlan(file, file.CardsPlan())
	return c, file.Warnings, err
}

// readPost reads a source as a whole post. The body becomes the caption if the post has media, or else the cards.
func (s Source) readPost(overrides Content, rules media.Rules) (Content, []messages.Text, error) {
	s.Title = overrides.Title
	file, err := s.read(overrides, rules)
	if err != nil {
		return Content{}, nil, err
	}
	plan, err := file.Plan()
	if err != nil {
		return Content{}, nil, err
	}
	c, err := s.contentFromPlan(file, plan)
	if err != nil || len(c.Media) > 0 || s.Path == "" || c.postType() == post.Article {
		return c, file.Warnings, err
	}
	unused := unusedMedia(c, rules)
	switch {
	case len(unused) == 0:
		return c, file.Warnings, nil
	case s.IsFolder && len(imagesIn(c.Markdown)) == 0:
		// Read the post again with the folder's pictures as its media, so that its body becomes the caption.
		overrides.Media = unused
		return s.readPost(overrides, rules)
	}
	return c, append(file.Warnings, unusedMediaWarning(unused)), nil
}

// withSource reads the change's source. The new body (the main text) replaces the old one.
func (c Content) withSource(change Change, rules media.Rules) (_ Content, warnings []messages.Text, err error) {
	source := change.Source
	var parsed Content
	if c.postType() == post.Article {
		change.Set.Type = cmp.Or(change.Set.Type, c.Type)
	}
	switch {
	case source.IsMarkdown:
		source.Title = c.Title
		parsed, warnings, err = source.readPostOfCards(change.Set, rules)
	case c.Markdown != "" && len(c.Media) > 0:
		// The draft has cards followed by photos, so the new body is for the cards too.
		parsed, warnings, err = source.readPostOfCards(change.Set, rules)
	default:
		parsed, warnings, err = source.readPost(change.Set, rules)
		if err == nil && len(parsed.Media) == 0 && len(c.Media) > 0 {
			// The file names no media, so read it again with the draft's media. The body then becomes the caption.
			change.Set.Media = c.Media
			parsed, warnings, err = source.readPost(change.Set, rules)
			parsed.Media = nil // Otherwise overlay would set the media again, which drops their problems from c.Unreadable.
		}
	}
	if err != nil {
		return c, nil, err
	}
	textWasOnlyCards := len(c.Media) == 0 && !c.fitsCaption(c.Text)
	textWasBody := c.Markdown == "" && (!source.IsMarkdown || textWasOnlyCards)
	textRepeatedBody := !source.IsMarkdown && slices.Equal(strings.Fields(c.Text), strings.Fields(plainText(c.Markdown)))
	if textWasBody || textRepeatedBody { // Otherwise the text stays, as the caption of the new cards.
		c.Text = ""
	}
	if c.Text == "" || parsed.Text != "" {
		c.Verbatim = false // The text that was verbatim is gone.
	}
	c.overlay(parsed)
	c.Markdown, c.Dir, c.ParseReport = parsed.Markdown, parsed.Dir, parsed.ParseReport
	isOldTitle := source.IsMarkdown && parsed.TitleMarkup == source.Title // source.Title has no markup.
	if parsed.TitleMarkup != "" && !isOldTitle {
		c.TitleMarkup = parsed.TitleMarkup
	}
	return c, warnings, nil
}

// withCorrections reads the content's source again with the change's corrections, and applies the difference to the content.
// The user's later edits are kept.
func (c Content) withCorrections(change Change, rules media.Rules) (_ Content, warnings []messages.Text, _ error) {
	corrections := change.Source
	hasCorrections := corrections.Pick != 0 || len(corrections.Keep) > 0 || len(corrections.Omit) > 0
	if c.ParseReport == nil && hasCorrections {
		return c, nil, xhs.Invalid(xhs.Problemf("file", "is missing; pick, keep_sections and omit_sections apply only to a file"))
	}
	addsTitle := c.ParseReport != nil && c.Title == "" && change.Set.Title != ""
	if !hasCorrections && !addsTitle {
		return c, nil, nil
	}
	source, overrides := c.ParseReport.Source, Content{Type: c.Type}
	before, _, err := source.ReadCards(overrides, rules)
	if err != nil {
		return c, nil, err
	}
	if addsTitle {
		source.Title = change.Set.Title
	}
	after, _, err := source.corrected(corrections).ReadCards(overrides, rules)
	if err != nil {
		return c, nil, err
	}

	bodyIsInText := c.Markdown == "" && (len(c.Media) > 0 || before.Markdown != "")
	if bodyIsInText {
		c.Text, err = applyDiff(c.Text, plainText(before.Markdown), plainText(after.Markdown))
	} else {
		c.Markdown, err = applyDiff(c.Markdown, before.Markdown, after.Markdown)
	}
	isOtherPost := after.ParseReport.Source.Pick != source.Pick
	for _, f := range fields {
		values := f.get(&after)
		belongsToOldPost := isOtherPost && slices.Contains(fieldsOfOnePost, f.Name)
		keepsEdit := c.isEdited(f) && !belongsToOldPost
		switch {
		case slices.Equal(f.get(&before), values), slices.Equal(f.get(&c), values):
			// The correction does not affect this field.
		case !keepsEdit:
			c.setField(f, values)
		case len(f.get(&change.Set)) == 0:
			warnings = append(warnings, messages.New("%s keeps the value that you gave, instead of following the file.", f.Name))
		}
	}
	c.ParseReport = after.ParseReport
	return c, warnings, err
}

// fieldsOfOnePost hold a post's own words and pictures, so their edits do not carry over when another post is picked.
var fieldsOfOnePost = []string{"title", "content", "tags", "first_comment", "media_paths", "cover", "subtitle", "cover_text", "cover_image"}

// corrected returns s with the Pick, Keep and Omit of corrections. Keep and Omit override the earlier decisions in s.Choices.
func (s Source) corrected(corrections Source) Source {
	if corrections.Pick != 0 && corrections.Pick != s.Pick {
		s.Pick, s.Title = corrections.Pick, ""
	}
	s.Keep, s.Omit = corrections.Keep, corrections.Omit
	return s
}

// applyDiff changes text in the same way that oldText changed to newText. The text is oldText, perhaps with later edits.
func applyDiff(text, oldText, newText string) (string, error) {
	if oldText == newText {
		return text, nil
	}
	if text == oldText {
		return newText, nil
	}
	oldLines, newLines := strings.Split(oldText, "\n"), strings.Split(newText, "\n")
	var anchor string // The last non-blank line above the change.
	for len(oldLines) > 0 && len(newLines) > 0 && oldLines[0] == newLines[0] {
		anchor = cmp.Or(strings.TrimSpace(oldLines[0]), anchor)
		oldLines, newLines = oldLines[1:], newLines[1:]
	}
	for len(oldLines) > 0 && len(newLines) > 0 && oldLines[len(oldLines)-1] == newLines[len(newLines)-1] {
		oldLines, newLines = oldLines[:len(oldLines)-1], newLines[:len(newLines)-1]
	}
	removed, inserted := strings.TrimSpace(strings.Join(oldLines, "\n")), strings.Trim(strings.Join(newLines, "\n"), "\n")
	switch {
	case removed != "" && strings.Count(text, removed) == 1:
		return replacePassage(text, removed, inserted), nil
	case removed != "":
		return text, xhs.Invalid(xhs.Problemf("draft_id", "has edits in the text that this call would change; "+
			"keep or omit one section at a time, change the text with replace, or save the file again"))
	case anchor == "":
		return inserted + "\n\n" + text, nil
	case strings.Count(text+"\n", anchor+"\n") == 1:
		return strings.TrimSuffix(strings.Replace(text+"\n", anchor+"\n", anchor+"\n\n"+inserted+"\n", 1), "\n"), nil
	}
	return strings.TrimRight(text, "\n") + "\n\n" + inserted, nil
}

// replacePassage replaces the first occurrence of old. If the replacement is empty, one blank line is left in its place.
func replacePassage(text, old, replacement string) string {
	above, below, _ := strings.Cut(text, old)
	if replacement != "" {
		return above + replacement + below
	}
	return strings.Trim(strings.TrimRight(above, "\n")+"\n\n"+strings.TrimLeft(below, "\n"), "\n")
}
