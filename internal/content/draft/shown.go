package draft

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/markdown"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
)

// A result shows a draft as a [PostView], which differs from the stored content. A caller may give those values back in a change.
// This file makes such values mean what they meant in the result.

// prepareForMarkdown keeps what a result's Markdown does not show, before source replaces that Markdown.
// If source repeats the Markdown and need not be read again, its text is cleared.
func (c *Content) prepareForMarkdown(source *Source) (warnings []messages.Text) {
	if source.Text != "" && source.Text == c.CardText() && !c.hasUnreadable("markdown") {
		source.Text = ""
		c.separateCardsFromText()
		return nil
	}
	if c.Markdown == "" && c.CardText() != "" {
		c.separateTopics()
	}
	if len(c.UndecidedSections()) > 0 {
		warnings = append(warnings, messages.New("The file's unsure sections were left out, because markdown replaced the file's text."))
	}
	return warnings
}

// repeatsShownText reports whether the change's text is the content that a result shows, and so asks for no change.
// That content may be only a caption that was taken from the cards' text, or a backup's text without its marks for topics.
func (c Content) repeatsShownText(set Content) bool {
	givesOnlyPhotos := len(set.Media) > 0 && !slices.ContainsFunc(set.Media, isCardName)
	changesType := set.Type != "" && post.ParseType(set.Type) != c.postType()
	if set.Text == "" || (c.CardText() != "" && (givesOnlyPhotos || changesType)) {
		return false // The cards may go, and the text is then the caption that the caller wants.
	}
	return set.Text == post.Check(c.Request().Draft, time.Time{}).Post.Body
}

// separateTopicsFor moves the topics in c.Text to c.Tags, if the change gives only one of the text and the topics.
// The change then leaves the other as the caller saw it.
func (c *Content) separateTopicsFor(change Change) {
	givesText := !isBlank(change.Set.Text)
	givesTags := !isBlank(change.Set.Tags) || slices.Contains(change.Clear, "tags")
	switch {
	case givesText == givesTags || !c.hasTopics(c.Text) || c.hasTopics(change.Set.Text):
	case c.Verbatim && givesTags:
		c.Text, _ = post.CutTrailingTopics(c.Text) // A topic in the middle of a sentence stays.
	default:
		c.separateTopics()
	}
}

func (c Content) hasTopics(text string) bool {
	return c.Verbatim && post.MarkedTopicPattern().MatchString(text) ||
		len(post.Check(post.Draft{Content: text}, time.Time{}).Post.Topics) > 0
}

// readNewText returns the text to store in place of c.Text, and whether it is verbatim.
// A backup's text stays verbatim only if it has a topic in the middle, which only the site's mark #name[话题]# can express.
func (c Content) readNewText(text string) (_ string, isVerbatim bool) {
	if !c.Verbatim {
		return text, false
	}
	parsed := post.Check(post.Draft{Content: text}, time.Time{}).Post
	if !post.MarkedTopicPattern().MatchString(parsed.Body) {
		return text, false
	}
	text = parsed.Body
	for _, name := range parsed.Topics {
		text += " " + post.MarkTopic(name)
	}
	return text, true
}

func (c *Content) separateTopics() {
	parsed := post.Check(post.Draft{Content: c.Text, Tags: []string{c.Tags}, Verbatim: c.Verbatim}, time.Time{}).Post
	c.Text, c.Tags = parsed.Body, post.JoinTopics(parsed.Topics)
}

var cardName = xhs.LazyRegexp(`^card \d+$`)

func isCardName(name string) bool { return cardName().MatchString(name) }

// resolveShownNames replaces each file name in change.Set that a result has shown, such as "a.jpg (2)", with the key of its copy.
// Other names become paths in change.Dir.
func (c *Content) resolveShownNames(change *Change) (warnings []messages.Text) {
	set, givenMedia := &change.Set, change.Set.Media
	resolveOne := func(name string, keys ...[]string) string {
		return strings.Join(c.resolveNames(listIf(name != "", name), change.Dir, keys...), "")
	}
	set.Cover = resolveOne(set.Cover, listIf(c.Cover != "", c.Cover))
	set.Style.CSS = resolveOne(set.Style.CSS, listIf(c.Style.CSS != "", c.Style.CSS))
	set.Style.CoverImages = c.resolveNames(set.Style.CoverImages, change.Dir, c.Style.CoverImages, c.Media)
	set.Media = c.resolveNames(givenMedia, change.Dir, c.Media)

	firstPhoto := slices.IndexFunc(givenMedia, func(name string) bool { return !isCardName(name) })
	switch {
	case len(givenMedia) == 0:
	case c.postType() == post.Article && slices.Equal(givenMedia, c.articlePictureNames()):
		set.Media = nil // An article's pictures come from its text.
	case firstPhoto < 0: // The list has only cards, so the caller wants no photos.
		change.Clear = append(slices.Clip(change.Clear), "media_paths")
	case slices.ContainsFunc(givenMedia, isCardName):
		c.separateCardsFromText()
		if slices.ContainsFunc(givenMedia[firstPhoto:], isCardName) {
			warnings = append(warnings, messages.New("The cards always come before the photos."))
		}
	}
	return warnings
}

// resolveNames looks each name up among the copies with the given keys. It drops a name such as "card 1", since a card is not a file.
func (c Content) resolveNames(names []string, dir string, keyLists ...[]string) (resolved []string) {
	resolve := func(name string) string {
		path := media.Absolute(name, dir)
		for _, keys := range keyLists {
			files := copiesOf(c.Copies, keys)
			i := slices.Index(fileNames(files), name)
			// If the name also leads to the copy's original, use the original, which may have changed.
			if i >= 0 && (files[i].Source != path || !filepath.IsAbs(path)) {
				return keys[i]
			}
		}
		return path
	}
	for _, name := range names {
		if !isCardName(name) {
			resolved = append(resolved, resolve(name))
		}
	}
	return resolved
}

func (c Content) articlePictureNames() []string {
	article, _ := markdown.ParseArticle(c.Markdown) // post.Check reports any error later.
	return fileNames(copiesOf(c.Copies, article.Pictures))
}

// separateCardsFromText makes the cards independent of c.Text, which is drawn as cards only while the draft has no photos.
// The post stays the same.
func (c *Content) separateCardsFromText() {
	if c.Markdown != "" || c.CardText() == "" {
		return
	}
	c.separateTopics()
	caption, _ := c.caption()
	c.detachCards()
	if caption != c.Text {
		c.Text = "" // The caption is taken from the cards, as before.
	}
}
