package draft

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/content/cards"
	"xhs-mcp/internal/content/markdown"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/content/postfile"
)

// Limits on how much of a post a result shows. A valid post is much smaller.
const (
	maxShownText  = 4000
	maxShownItems = 30
)

// Interpretation is the part of a result that shows how the caller's input was understood.
type Interpretation struct {
	Post      PostView           `json:"post" about:"exactly as it would be sent"`
	Sections  []postfile.Section `json:"sections,omitempty" about:"the parts of the file, each with its role; a part with the role unsure is not posted"`
	Unchecked []string           `json:"unchecked,omitempty" about:"the arguments that only the site can confirm"`
}

// PostView is a post as it would be sent.
type PostView struct {
	Type    post.Type `json:"type"`
	Title   string    `json:"title"`
	Content string    `json:"content"`
	Topics  []string  `json:"topics"`
	// Media has each file's name. A card is listed by its number, as "card 1".
	Media []string `json:"media"`
	Cover string   `json:"cover,omitempty"`
	// FirstComment is for the user to post. It is never sent automatically.
	FirstComment string `json:"firstComment,omitempty"`

	Visibility       post.Visibility  `json:"visibility"`
	ScheduledAt      time.Time        `json:"scheduledAt,omitzero"`
	Declaration      post.Declaration `json:"declaration,omitempty"`
	Original         bool             `json:"original,omitempty"`
	Collection       string           `json:"collection,omitempty"`
	Products         []string         `json:"products,omitempty"`
	Location         string           `json:"location,omitempty"`
	Mentions         []string         `json:"mentions,omitempty"`
	CreateCollection bool             `json:"createCollection,omitempty"`
	Article          *ArticleView     `json:"article,omitempty"`
	// Mode is a value such as "dry_run". It is empty if no mode was given.
	Mode string `json:"mode,omitempty"`
}

// ArticleView summarizes a long article. It omits the text, because the caller already has that.
type ArticleView struct {
	Title    string   `json:"title"`
	Length   int      `json:"length"`
	Headings []string `json:"headings,omitempty"`
	Template string   `json:"template,omitempty"`
}

func articleViewOf(p post.Post) *ArticleView {
	if p.Article == nil {
		return nil
	}
	shown := &ArticleView{Title: messages.Shorten(p.Article.Title), Length: p.Article.Length(), Template: messages.Shorten(p.Template)}
	for _, block := range p.Article.Blocks {
		if block.Kind == markdown.Heading && len(shown.Headings) < maxShownItems {
			shown.Headings = append(shown.Headings, messages.Shorten(block.Lines[0]))
		}
	}
	return shown
}

func (c Checked) Interpretation(r Request) Interpretation {
	p := c.Post
	shown := PostView{
		Type: p.Type, Title: messages.Shorten(p.Title), Content: fmt.Sprintf("%.*s", maxShownText, p.Body),
		Topics: []string{}, Media: []string{}, FirstComment: fmt.Sprintf("%.*s", maxShownText, r.FirstComment),
		Visibility: p.Visibility, ScheduledAt: p.ScheduledAt, Declaration: p.Declaration, Original: p.Original,
		Collection: messages.Shorten(p.Collection), Location: messages.Shorten(p.Location), Mode: messages.Shorten(r.Mode),
		CreateCollection: p.CreateCollection, Article: articleViewOf(p),
	}
	for _, mention := range p.Mentions {
		shown.Mentions = append(shown.Mentions, messages.Shorten(mention.User))
	}
	for _, topic := range p.Topics[:min(len(p.Topics), maxShownItems)] {
		shown.Topics = append(shown.Topics, messages.Shorten(topic))
	}
	for _, product := range p.Products[:min(len(p.Products), maxShownItems)] {
		shown.Products = append(shown.Products, messages.Shorten(product))
	}
	cardCount := min(r.CardCount, len(c.Files))
	for i := range cardCount {
		shown.Media = append(shown.Media, fmt.Sprint("card ", i+1))
	}
	shown.Media = append(shown.Media, fileNames(c.Files[cardCount:])...)
	if c.Cover != nil && r.HasDrawnCover {
		shown.Cover = "card 1"
	} else if c.Cover != nil {
		shown.Cover = fileName(*c.Cover)
	}

	result := Interpretation{Post: shown, Sections: r.Sections}
	for _, option := range post.Options {
		if option.NeedsSite && len(option.Values(p)) > 0 {
			result.Unchecked = append(result.Unchecked, option.Name)
		}
	}
	return result
}

func (c Checked) Advice(r Request) []post.Advice {
	return post.Advise(c.Post, r.TextInPictures+"\n"+r.FirstComment)
}

// UndecidedSection is a section of a post's source that has [postfile.RoleUndecided].
type UndecidedSection struct {
	Index int
	Text  string
}

// UndecidedSections returns the sections that the user must still keep or omit.
func (c Content) UndecidedSections() (undecided []UndecidedSection) {
	if c.ParseReport == nil {
		return nil
	}
	lines, sections := strings.Split(markdown.NormalizeSource(c.ParseReport.Source.Text), "\n"), c.ParseReport.Sections
	for i, section := range sections {
		if section.Role != postfile.RoleUndecided {
			continue
		}
		// A section ends where the next one starts. section.Line counts from 1, and start and end count from 0.
		start, end := min(max(0, section.Line-1), len(lines)), len(lines)
		if i+1 < len(sections) {
			end = min(max(start, sections[i+1].Line-1), end)
		}
		text := strings.TrimSpace(strings.Join(lines[start:end], "\n"))
		undecided = append(undecided, UndecidedSection{Index: section.Index, Text: cmp.Or(text, section.Heading)})
	}
	return undecided
}

// StyleWithOriginalNames returns the style with the user's file names in place of the keys of Copies.
func (c Content) StyleWithOriginalNames() cards.Style {
	style := c.Style
	style.CoverImages = fileNames(copiesOf(c.Copies, c.Style.CoverImages))
	if style.CSS != "" {
		style.CSS = fileName(c.Copies[style.CSS])
	}
	return style
}

// fileNames returns a unique name for each file. A repeated name gets a number: "a.jpg", "a.jpg (2)".
func fileNames(files []media.File) (names []string) {
	seen := map[string]int{}
	for _, file := range files {
		name := fileName(file)
		seen[name]++
		if seen[name] > 1 {
			name = fmt.Sprintf("%s (%d)", name, seen[name])
		}
		names = append(names, name)
	}
	return names
}

// fileName returns the name of the user's original file.
func fileName(file media.File) string {
	if strings.HasPrefix(file.Source, "data:") {
		return file.Source
	}
	return messages.Shorten(path.Base(filepath.ToSlash(file.Source)))
}
