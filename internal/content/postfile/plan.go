package postfile

import (
	"maps"
	"unicode/utf8"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/markdown"
	"xhs-mcp/internal/content/post"
)

// Plan holds a file's settings, and says whether its body becomes the caption or the cards.
type Plan struct {
	// Settings holds the post's arguments. "title" is plain text, and "content" holds the body when the body is the caption.
	Settings Arguments
	// TitleMarkup is the title with its Markdown emphasis, for the cover.
	TitleMarkup string
	// Markdown is the body, if it is to become cards.
	Markdown string
}

// afterSettingName matches what follows a setting's name: a colon or a closing bracket, with any emphasis or quotes.
const afterSettingName = `[ \t*]*[:：】][ \t"'*:：]*`

// misplacedSetting matches a line of the body such as "visibility: private" or "定时发布：2027-01-31 19:00". The author meant to
// hide or delay the note, but the line would be published as text.
var misplacedSetting = xhs.LazyRegexp(`(?i)^[ \t*>#【\p{So}\x{fe0f}-]*(?:` +
	`(?:visibility|可见范围|可见性)` + afterSettingName + `(?:private|friends|私密|仅|互关)|` +
	`(?:schedule[_ -]?at|定时发布(?:时间)?)` + afterSettingName + `(?:\d{8}|\d+ ?(?:[-/.:：年月日号点时]|(?:个?小时|分钟|天)[之以]?后|[ap]m))|` +
	`(?:private|私密)` + afterSettingName + `(?:true|是)\s*$|` +
	`mode` + afterSettingName + `(?:dry.run|hand.over))`)

// numberedStep matches "1. 打开", but not a date such as "1.31".
var numberedStep = xhs.LazyRegexp(`^\s*\d\d?\.\D`)

// isMisplacedSetting reports whether a line matches [misplacedSetting]. A label without a value is joined to the next line first.
func isMisplacedSetting(l line, rest []line) bool {
	const maxValueLength = 20 // A longer line is a sentence about the setting.
	text := l.text
	if l.style != "" && l.value == "" {
		next := firstText(rest)
		mayBeValue := !next.isProse() && !numberedStep().MatchString(next.text) && utf8.RuneCountInString(next.text) <= maxValueLength
		if mayBeValue {
			text += "：" + next.text
		}
	}
	return !l.isCode && misplacedSetting().MatchString(post.Simplified(text))
}

// CardsPlan returns a plan that turns the body into cards, even if the file names media.
func (f *File) CardsPlan() Plan {
	p := Plan{Settings: maps.Clone(f.settings), TitleMarkup: f.title(), Markdown: f.Body}
	if f.title() != "" && !f.titleIsPlain && !IsVerbatim(f.settings) {
		p.Settings["title"] = markdown.StripMarkup(f.title())
	}
	if p.Settings["media_paths"] == nil && len(f.pictures) > 0 {
		p.Settings["media_paths"] = f.pictures
	}
	return p
}

// CheckNoSettingsInBody fails if the body has a line that was meant to hide or delay the note.
func (f *File) CheckNoSettingsInBody() error {
	if f.misplacedLine == "" {
		return nil
	}
	return refuseFrontMatter("%.60q is in the body, where it sets nothing; "+
		"put it at the very top of the file, between two lines of ---, or in a code block if it is only text", f.misplacedLine)
}

// Plan returns the plan for publishing. If the file names media, the body becomes the caption. Otherwise it becomes the cards.
func (f *File) Plan() (Plan, error) {
	if err := f.CheckNoSettingsInBody(); err != nil {
		return Plan{}, err
	}
	p := f.CardsPlan()
	if len(asList(p.Settings["media_paths"])) == 0 {
		return p, nil
	}
	body, err := markdown.Parse(f.Body)
	if err != nil {
		return Plan{}, refuse("file", "%v", err)
	}
	p.Markdown = ""
	switch text := body.Text(); {
	case len(body.Images()) > 0:
		return Plan{}, refuse("media_paths", "is given, so the body is a caption, which cannot show %.120q; "+
			"move that image to media_paths, or leave media_paths out to get cards", body.Images()[0])
	case f.hasContentSetting && text != "":
		return Plan{}, refuse("content", "is given together with media_paths, so the file's body would not be posted; "+
			"remove either content or the body")
	case p.Settings["content"] == nil:
		p.Settings["content"] = text
	}
	return p, nil
}
