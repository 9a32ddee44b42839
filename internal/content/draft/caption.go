package draft

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/markdown"
	"xhs-mcp/internal/content/post"
)

// CardText returns the Markdown that is drawn as cards, if any. In a stored draft or a post file, a text with no pictures becomes cards.
func (c Content) CardText() string {
	isDraftOrFile := c.Copies != nil || c.ParseReport != nil
	if c.Markdown != "" || c.namesMedia() || c.postType() != post.Image || !isDraftOrFile {
		return c.Markdown
	}
	// The cards omit the topics at the end of the text. post.Check is called only to remove them.
	return post.Check(post.Draft{Content: c.Text, Verbatim: c.Verbatim}, time.Time{}).Post.Body
}

// caption returns the note's text, which is usually c.Text. The caption is taken from the cards' prose (see [markdown.Prose]) instead
// if c.Text is empty, or if c.Text became the cards and is too long for a caption or holds more than prose.
func (c Content) caption() (caption string, warnings []messages.Text) {
	if c.postType() == post.Article {
		return c.articleCaption()
	}
	cardText := c.CardText()
	isFileWithOnlyTitle := c.ParseReport != nil && c.Text == "" && cardText == "" && len(c.Media) == 0
	if isFileWithOnlyTitle {
		return c.Title, nil
	}
	hasOwnCaption := c.Text != "" && c.Markdown != ""
	if cardText == "" || hasOwnCaption {
		return c.Text, nil
	}
	text, err := markdown.Prose(cardText)
	if err != nil {
		text = cardText // The error is reported when the cards are drawn.
	}
	if c.Text != "" && c.fitsCaption(c.Text) && (c.Verbatim || text == plainText(cardText)) {
		return c.Text, nil
	}
	if !c.fitsCaption(text) {
		text = openingOf(text)
		warnings = append(warnings, messages.New("The text is too long for a caption, so the caption has only its start. "+
			"The cards have the whole text. "+
			"To write your own caption, give it as content, and give the cards' text as markdown or as a file."))
	}
	text = cmp.Or(text, c.Title)
	// Topics at the end of the text are not drawn, so the caption must carry them.
	if topics := post.Check(post.Draft{Content: c.Text}, time.Time{}).Post.Topics; len(topics) > 0 {
		text += "\n#" + strings.Join(topics, " #")
	}
	return text, warnings
}

// CardAdvice returns advice about the words on the cover and the cards.
func (c Content) CardAdvice() []post.Advice {
	declaration := post.Check(post.Draft{Options: c.Options}, time.Time{}).Post.Declaration
	shown := []string{markdown.StripMarkup(c.coverTitle()), markdown.StripMarkup(c.Subtitle), c.Style.Author, plainText(c.CardText())}
	return post.Advise(post.Post{Declaration: declaration}, strings.Join(shown, "\n"))
}

func (c Content) fitsCaption(text string) bool {
	counts := post.Check(post.Draft{Content: text, Tags: []string{c.Tags}}, time.Time{}).Counts
	return counts.Body <= counts.BodyLimit
}

// plainText returns Markdown as a caption shows it. Markdown that cannot be parsed is returned unchanged.
func plainText(source string) string {
	document, err := markdown.Parse(source)
	if err != nil {
		return source
	}
	return document.Text()
}

// The length limits of an opening, in characters.
const minOpeningLength, maxOpeningLength = 15, 300

// wholeSentences matches up to the end of the last complete sentence. A match is longer than minOpeningLength (15).
var wholeSentences = xhs.LazyRegexp(`^.{15,}[。！？!?]`)

// openingOf returns a text's first lines, without lead-ins such as "材料：" (ingredients:) at either end.
func openingOf(text string) string {
	var lines []string
	length := 0
	isBlankOrLeadIn := func(line string) bool {
		return line == "" || strings.HasSuffix(line, "：") || strings.HasSuffix(line, ":")
	}
	for line := range strings.SplitSeq(text, "\n") {
		lineLength := utf8.RuneCountInString(line)
		if len(lines) == 0 && isBlankOrLeadIn(line) && lineLength < minOpeningLength {
			continue
		}
		isLongEnough := length >= minOpeningLength
		endsParagraph := line == "" && len(lines) > 0 && !isBlankOrLeadIn(lines[len(lines)-1])
		if isLongEnough && (endsParagraph || length+lineLength > maxOpeningLength) {
			break
		}
		if truncated := fmt.Sprintf("%.*s", maxOpeningLength, line); truncated != line {
			line = cmp.Or(wholeSentences().FindString(truncated), truncated+"…")
		}
		lines, length = append(lines, line), length+lineLength
	}
	for len(lines) > 1 && isBlankOrLeadIn(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	return strings.Join(lines, "\n")
}
