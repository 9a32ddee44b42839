package post

import (
	"cmp"
	"fmt"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/content/markdown"
)

// The site's limits for an article, in UTF-16 units.
const (
	articleTitleLimit = 64
	articleTextLimit  = 10_000
)

// LongArticle is the text that the site draws as the pictures of a note. The note also has its own, separate title and body.
type LongArticle struct {
	Title string `json:"title"`
	// Blocks has a picture block for each of the post's files, in the same order.
	Blocks []markdown.Block `json:"blocks"`
}

// Text returns the article without its title, for the user to read. Each picture becomes a numbered placeholder.
func (a LongArticle) Text() string {
	var blocks []string
	pictureNumber := 0
	for _, block := range a.Blocks {
		lines := make([]string, len(block.Lines))
		for i, line := range block.Lines {
			lines[i] = linePrefix(block.Kind, i) + line
		}
		if block.Kind == markdown.Picture {
			pictureNumber++
			lines = []string{fmt.Sprintf("[🖼 %d]", pictureNumber)}
		}
		blocks = append(blocks, strings.Join(lines, "\n"))
	}
	return strings.Join(blocks, "\n\n")
}

var linePrefixes = map[markdown.BlockKind]string{
	markdown.Heading: "# ", markdown.Subheading: "## ", markdown.BulletList: "• ", markdown.Quote: "> ",
}

func linePrefix(kind markdown.BlockKind, index int) string {
	if kind == markdown.NumberedList {
		return fmt.Sprint(index+1, ". ")
	}
	return linePrefixes[kind]
}

// Length is the length of the text as the editor counts it.
func (a LongArticle) Length() (n int) {
	for _, block := range a.Blocks {
		n += utf16Length(strings.Join(block.Lines, ""))
	}
	return n
}

var formatNames = map[markdown.LostFormat]messages.Text{
	markdown.Tables:   messages.New("tables (each row becomes a line)"),
	markdown.Code:     messages.New("code formatting"),
	markdown.Formulas: messages.New("formulas (their TeX is shown)"),
	markdown.Links:    messages.New("links (their addresses are left out)"),
	markdown.Emphasis: messages.New("bold, italics and highlights"),
}

// readArticle must run after the title has been read, since an article without a # heading uses the note's title.
func (r *Report) readArticle(source string) {
	parsed, err := markdown.ParseArticle(source)
	if err != nil {
		r.refuse("markdown", "%v", err)
		return
	}
	article := &LongArticle{Title: cmp.Or(parsed.Title, r.Post.Title), Blocks: parsed.Blocks}
	r.Post.Article = article
	r.requireTypable("markdown", parsed.Title+article.Text())
	if n := utf16Length(parsed.Title); n > articleTitleLimit {
		r.refuse("markdown", "has a # heading of %d characters, but the limit for an article's title is %d; shorten it",
			n, articleTitleLimit)
	}
	switch n := article.Length(); {
	case n == 0:
		r.refuse("markdown", "is required for an article; give the article's text as markdown or as a file")
	case n > articleTextLimit:
		r.refuse("markdown", "has %d characters, but the limit for an article is %d; shorten it by %d, or split it",
			n, articleTextLimit, n-articleTextLimit)
	}
	var lost []messages.Text
	for _, format := range parsed.LostFormats {
		lost = append(lost, formatNames[format])
	}
	if len(lost) > 0 {
		r.warn("The site's article editor does not keep %v. Their words are posted as plain text.", messages.Join("; ", lost...))
	}
}
