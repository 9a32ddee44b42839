package cards

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"html/template"
	"reflect"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/markdown"
	"xhs-mcp/internal/content/media"
)

// Draft is the text and style that cards are drawn from.
type Draft struct {
	Markdown string
	// Title is the cover's title. If it is empty, the level-one heading that starts the Markdown is used.
	// Title and Subtitle may contain inline markup, such as **bold** words.
	Title, Subtitle string
	// Style is the style given in the call. Defaults is the user's default style.
	Style, Defaults Style
	// Dir is the folder that relative paths start from.
	Dir string
	// Copies maps a path in the draft to the program's own copy of that file. The media rules do not apply to a copy.
	Copies map[string]string
}

// composer reads a draft's files and settings, and collects their problems.
type composer struct {
	// ctx limits the time for converting photos.
	ctx   context.Context
	draft Draft
	rules media.Rules
	// imageBytes is the total size of the images embedded so far.
	imageBytes int
	problems   []xhs.Problem
	warnings   []messages.Text
	// sourceHashes maps the URL of each converted picture to the hash of its source file.
	sourceHashes map[template.URL]string
	// fatalErr is the first failure that is not the draft's fault: a forbidden file, or a timeout.
	fatalErr error
}

func (c *composer) report(problem xhs.Problem) { c.problems = append(c.problems, problem) }

func (c *composer) reportUnreadable(field messages.Text, err error) {
	if xhs.IsKind(err, xhs.NotAllowed) || xhs.IsKind(err, xhs.Unavailable) {
		c.fatalErr = cmp.Or(c.fatalErr, err)
	}
	c.report(xhs.ProblemIn(field, "%v", err))
}

func (c *composer) err() error {
	if len(c.problems) == 0 {
		return nil
	}
	return xhs.Invalid(c.problems...)
}

var headingTag = xhs.LazyRegexp(`<h[1-6][ >]`)

// compose builds the HTML page for a draft. Its error lists every problem that can be found without a browser.
func compose(ctx context.Context, d Draft, rules media.Rules) (htmlPage, error) {
	if len(d.Markdown) > markdown.MaxSize {
		return htmlPage{}, errInMarkdown("is larger than %d KiB, far more than %d cards hold; split it into several notes",
			markdown.MaxSize>>10, maxCards)
	}
	document, err := markdown.Parse(d.Markdown)
	if err != nil {
		return htmlPage{}, errInMarkdown("%v", err)
	}
	title, body := document.CutTitle(d.Title)
	document, err = markdown.Parse(body)
	if err != nil {
		return htmlPage{}, errInMarkdown("%v", err)
	}

	c := &composer{ctx: ctx, draft: d, rules: rules, sourceHashes: map[template.URL]string{}}
	p := htmlPage{Title: parseHeadline(title), Subtitle: parseHeadline(d.Subtitle), resolvedStyle: c.resolveStyle()}
	p.fontSetting = settingOf("font", d.Style.Font, d.Defaults.Font)
	c.checkHeadlines(p.Title, p.Subtitle)
	imageURLs, pictures := c.readPictures(document.Images())
	p.Body, err = document.HTML(imageURLs)
	if err != nil {
		return htmlPage{}, err
	}
	p.cover = cover{Layout: plain}
	if p.Title.Text != "" {
		p.cover = c.chooseCover(bodyFeatures{pictures: pictures, hasHeadings: headingTag().MatchString(string(p.Body))})
		p.Position = c.titlePosition(p.Layout)
	}
	p.warnings = c.warnings
	p.sourceHash = c.sourceHash(p.Title, d.Subtitle, body, imageURLs, p.resolvedStyle)
	return p, cmp.Or(c.fatalErr, ctx.Err(), c.err())
}

// sourceHash returns [Deck.SourceHash]. To match the hashes that are already stored, it leaves out the title's markup, and adds the whole
// style only if more than the theme is set. It hashes a converted picture's source file, since the conversion may change between releases.
func (c *composer) sourceHash(title headline, subtitle, body string, imageURLs map[string]string, style resolvedStyle) string {
	parts := []any{title.Text, strings.TrimSpace(subtitle), style.Theme, strings.TrimSpace(body), imageURLs}
	setsOnlyTheme := reflect.DeepEqual(style, resolvedStyle{Theme: style.Theme, cover: cover{Layout: plain}})
	if !setsOnlyTheme {
		parts = append(parts, style)
	}
	encoded, _ := json.Marshal(parts) // Strings always encode.
	for imageURL, fileHash := range c.sourceHashes {
		encoded = bytes.ReplaceAll(encoded, []byte(imageURL), []byte(fileHash))
	}
	return xhs.SHA256(append(encoded, '\n'))
}

func errInMarkdown(format string, args ...any) error {
	return xhs.Invalid(xhs.Problemf("markdown", format, args...))
}
