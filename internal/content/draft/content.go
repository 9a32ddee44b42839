package draft

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/cards"
	"xhs-mcp/internal/content/markdown"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
)

// Content is a post as its author works on it. Tool arguments and post files are read into this type.
// Each revision of a draft stores a Content as JSON.
type Content struct {
	// If Type is empty, the media decide the type.
	Type  string `json:"type,omitempty"`
	Title string `json:"title,omitempty"`
	// TitleMarkup is the title with its Markdown emphasis. A cover shows TitleMarkup if the words still match Title.
	TitleMarkup string `json:"titleMarkup,omitempty"`
	// Text is the caption. Markdown is the text of the cards or the article. Text can also become cards: see [Content.CardText].
	Text         string `json:"text,omitempty"`
	Markdown     string `json:"markdown,omitempty"`
	Tags         string `json:"tags,omitempty"`
	FirstComment string `json:"firstComment,omitempty"`

	// Media are the photos or the video, and Cover is a video's cover. Each is an absolute path, a URL or a key of Copies.
	Media []string `json:"media,omitempty"`
	Cover string   `json:"cover,omitempty"`
	Fit   string   `json:"fit,omitempty"`
	// Dir is the base folder for relative image paths in Markdown.
	Dir string `json:"dir,omitempty"`

	Subtitle  string      `json:"subtitle,omitempty"`
	CoverText string      `json:"coverText,omitempty"`
	Style     cards.Style `json:"style,omitzero"`

	Options      post.RawOptions `json:"options,omitempty"`
	Mode         string          `json:"mode,omitempty"`
	RepeatKey    string          `json:"repeatKey,omitempty"`
	KeepMetadata *bool           `json:"keepMetadata,omitempty"`
	// Verbatim is set if the title and the text are exactly as the site stores them, as in a backup.
	Verbatim bool `json:"verbatim,omitempty"`
	// BackupOfNote is the id of the original note, if this content is a backup.
	BackupOfNote string `json:"backupOfNote,omitempty"`
	// BackupTitle is the title that the original note had when it was backed up.
	BackupTitle string `json:"backupTitle,omitempty"`

	// ParseReport is set if the content came from a post file or from Markdown.
	ParseReport *ParseReport `json:"reading,omitempty"`

	// Copies holds a stored draft's own copies of its files. A key is the string by which a field such as Media refers to the file.
	// Copies is nil unless the content is stored. Each Path is a file name in the account's folder of draft media.
	Copies map[string]media.File `json:"copies,omitzero"`
	// Unreadable describes the files that could not be copied. Each problem stays until its field is set again.
	Unreadable []xhs.Problem `json:"unreadable,omitempty"`
}

var videoName = xhs.LazyRegexp(`(?i)^data:video/|\.(?:mp4|mov|m4v|mkv|flv|f4v|mpe?g|ts|rm|rmvb|avi|webm|wmv)(?:$|[?#])`)

// postType returns the type that was given, or else the type that the names of the media suggest. It is empty if Type is invalid.
func (c Content) postType() post.Type {
	if c.Type != "" {
		return post.ParseType(c.Type)
	}
	// A data: URL can be very long, and only its start matters.
	const maxMatchedBytes = 4096
	isVideo := func(source string) bool { return videoName().MatchString(source[:min(len(source), maxMatchedBytes)]) }
	if slices.ContainsFunc(c.Media, isVideo) {
		return post.Video
	}
	return post.Image
}

// asksForCover reports whether any setting of a drawn cover is given. A note of cards gets a cover even with no such setting.
func (c Content) asksForCover() bool {
	return c.Subtitle != "" || c.CoverText != "" || c.Style.HasCoverSettings()
}

// coverTitle returns the cover's words, with their markup.
func (c Content) coverTitle() string {
	if c.CoverText == "" && c.TitleMarkup != "" && markdown.StripMarkup(c.TitleMarkup) == c.Title {
		return c.TitleMarkup
	}
	return cmp.Or(c.CoverText, c.Title)
}

// namesMedia reports whether the content names any media files, including files that could not be read.
func (c Content) namesMedia() bool { return len(c.Media) > 0 || c.hasUnreadable("media_paths") }

func (c Content) hasUnreadable(field string) bool { return hasProblemOf(field, c.Unreadable) }

func (c Content) IsEmpty() bool {
	return strings.TrimSpace(c.Title+c.Text+c.Markdown) == "" && len(c.Media) == 0 && c.ParseReport == nil && len(c.Unreadable) == 0
}

// Name returns a short name for lists: the title, or else the start of the text.
func (c Content) Name() string {
	name, _, _ := strings.Cut(strings.TrimSpace(cmp.Or(c.Title, c.Text, c.Markdown)), "\n")
	return fmt.Sprintf("%.60s", name)
}

func withoutProblemsOf(field string, problems []xhs.Problem) []xhs.Problem {
	return slices.DeleteFunc(slices.Clone(problems), func(p xhs.Problem) bool { return p.Field == field })
}

func hasProblemOf(field string, problems []xhs.Problem) bool {
	return slices.ContainsFunc(problems, func(p xhs.Problem) bool { return p.Field == field })
}
