package draft

import (
	"cmp"
	"slices"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/cards"
	"xhs-mcp/internal/content/markdown"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
)

// assembleArticle sets r.Media to the pictures in the article's Markdown. It draws no cards, because the site draws an article's cards.
func (c Content) assembleArticle(r Request, rules media.Rules) Request {
	r.Media, r.Problems, r.Warnings = nil, slices.Clone(r.Problems), slices.Clone(r.Warnings)
	if len(c.Media) > 0 {
		r.Problems = append(r.Problems, xhs.Problemf("media_paths",
			"cannot be used for an article; put each picture in the text as ![](its path), and leave media_paths out"))
	}
	if c.asksForCover() {
		r.Warnings = append(r.Warnings, messages.New("The site's template draws an article's cover, so the cover settings are not used."))
	}
	article, _ := markdown.ParseArticle(c.Markdown) // post.Check reports any error later.
	r.TextInPictures = article.Title + "\n" + post.LongArticle{Blocks: article.Blocks}.Text()
	for _, source := range article.Pictures {
		if r.Copies == nil { // The post is not a stored draft.
			path, err := cards.LocateImage(source, c.Dir, rules)
			if err != nil {
				r.Problems = append(r.Problems, xhs.Problemf("markdown", "%v", err))
				continue
			}
			r.Media = append(r.Media, path)
		} else if _, isCopied := r.Copies[source]; isCopied { // c.Unreadable already reports a picture that has no copy.
			r.Media = append(r.Media, source)
		}
	}
	return r
}

// articleCaption returns the caption that was given, or else the article's opening.
func (c Content) articleCaption() (caption string, warnings []messages.Text) {
	if c.Text != "" || c.Markdown == "" {
		return c.Text, nil
	}
	article, _ := markdown.ParseArticle(c.Markdown) // post.Check reports any error later.
	caption = cmp.Or(openingOf(article.Prose), c.Title)
	return caption, []messages.Text{messages.New("The start of the article is used as the note's caption. " +
		"To write your own caption, give content.")}
}

// convertToArticle turns the text of the cards into an article.
func (c *Content) convertToArticle() {
	if c.Markdown == "" && c.CardText() != "" {
		c.detachCards()
		c.Text = ""
	}
	// A title that is too long for a note can still be the article's heading.
	isTooLong, hasMarkup := post.TitleLength(c.Title) > post.TitleLimit, markdown.StripMarkup(c.Title) != c.Title
	lacksHeading := c.Markdown != "" && !strings.HasPrefix(c.Markdown, "# ")
	if isTooLong && !hasMarkup && lacksHeading {
		c.Markdown = "# " + c.Title + "\n\n" + c.Markdown
	}
}

var folderAsImageProblem = xhs.Problemf("markdown", "has an image whose path is a folder; add each picture separately, as ![](its path)")

func mediaKind(t post.Type) media.Kind {
	if t == post.Video {
		return media.Video
	}
	return media.Image
}
