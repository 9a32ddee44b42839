package creator

import (
	"context"
	_ "embed"
	"errors"
	"html/template"
	"slices"
	"strings"
	"sync"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/markdown"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/site"
)

var (
	//go:embed scripts/article.js
	articleScript browser.Script
	//go:embed article.html
	articleMarkup string
)

var articleTemplate = sync.OnceValue(func() *template.Template {
	// HTML drops ordinary spaces at the start of a paragraph, so use no-break spaces.
	keepIndent := func(line string) string {
		text := strings.TrimLeft(line, " ")
		return strings.Repeat("\u00a0", len(line)-len(text)) + text
	}
	return template.Must(template.New("").Funcs(template.FuncMap{"indented": keepIndent}).Parse(articleMarkup))
})

const (
	// pictureMark stands for a picture when the editor's text is compared with the article's.
	pictureMark = "\ufffc"
	// picturePlaceholder is pasted where a picture goes, and then deleted. It is needed because the paste might drop an empty paragraph.
	picturePlaceholder = "图"
)

// writeArticle enters the article in the article editor, lays it out, and goes on to the publish form.
func (f *form) writeArticle(ctx context.Context) error {
	return runSteps(ctx, f.openArticleEditor, f.enterArticle, f.readBackArticle, f.layOut, f.chooseTemplate, f.drawCards, f.clearBody)
}

func (f *form) openArticleEditor(ctx context.Context) error {
	step := messages.New("opening the article editor")
	t := &f.table.Article
	f.beginStep(step, progressOpenEditor)
	if err := f.WaitOnControl(ctx, step, t.New, f.Visible(ctx, t.New)); err != nil {
		return err
	}
	if err := f.d.expectNoDialog(ctx, f.Page, step); err != nil {
		return err
	}
	if err := f.Reveal(ctx, step, f.ClickOpener(ctx, step, t.New), t.Title); err != nil {
		return err
	}
	if err := f.WaitOnControl(ctx, step, t.Editor, f.Visible(ctx, t.Editor)); err != nil {
		return err
	}
	return f.Fill(ctx, step, t.Title, f.note.Article.Title)
}

// enterArticle works from the top down: it pastes the text up to a picture, adds the picture, and goes on below it.
func (f *form) enterArticle(ctx context.Context) error {
	blocks := f.note.Article.Blocks
	for i, file := range f.note.Files {
		pictureIndex := slices.IndexFunc(blocks, func(b markdown.Block) bool { return b.Kind == markdown.Picture })
		placeholder := markdown.Block{Kind: markdown.Paragraphs, Lines: []string{picturePlaceholder}}
		if err := f.pasteAtEnd(ctx, append(slices.Clone(blocks[:pictureIndex]), placeholder)); err != nil {
			return err
		}
		if err := f.addPicture(ctx, i, file); err != nil {
			return err
		}
		blocks = blocks[pictureIndex+1:]
	}
	if len(blocks) == 0 {
		return nil
	}
	return f.pasteAtEnd(ctx, blocks)
}

func (f *form) pasteAtEnd(ctx context.Context, blocks []markdown.Block) error {
	step := messages.New("entering the article")
	f.BeginStep(step)
	var markup strings.Builder
	if err := articleTemplate().Execute(&markup, blocks); err != nil {
		return err
	}
	before, err := f.readArticle(ctx)
	if err == nil && !before.EndsEmpty {
		before, err = f.addParagraph(ctx, step)
	}
	if err == nil {
		err = f.caretToEndOf(ctx, step, f.articleBlock(before.BlockCount))
	}
	if err == nil {
		err = f.Paste(ctx, markup.String(), blocksText(blocks, "\n"))
	}
	if err != nil {
		return err
	}
	return f.Expect(ctx, step, func() (bool, error) {
		after, err := f.readArticle(ctx)
		return after.Text != before.Text, err
	}, "the editor did not accept the pasted text")
}

// addParagraph adds an empty paragraph at the end. Otherwise a paste would replace a picture that ends the article.
func (f *form) addParagraph(ctx context.Context, step messages.Text) (articleContent, error) {
	if err := f.caretToEndOf(ctx, step, f.table.Article.Editor); err != nil {
		return articleContent{}, err
	}
	if err := f.Press(ctx, browser.Enter); err != nil {
		return articleContent{}, err
	}
	return f.readArticle(ctx)
}

// articleBlock returns the editor's nth block, counting from 1, or the editor itself if n is 0.
func (f *form) articleBlock(n int) site.Control {
	if n == 0 {
		return f.table.Article.Editor
	}
	return nthChild(f.table.Article.Editor, n)
}

// caretToEndOf moves the caret to the end of an element. It does not click, since the submit bar can cover the editor.
func (f *form) caretToEndOf(ctx context.Context, step messages.Text, element site.Control) error {
	return f.Expect(ctx, step, func() (bool, error) {
		if err := f.Dismiss(ctx); err != nil {
			return false, err
		}
		return f.CaretToEnd(ctx, element)
	}, "the cursor cannot be placed in the editor")
}

// addPicture replaces the placeholder of the last paste with picture i.
func (f *form) addPicture(ctx context.Context, i int, file media.File) error {
	step := messages.New("uploading image %d of %d", i+1, len(f.note.Files))
	f.beginStep(step, progressPictures+picturesSpan*float64(i)/float64(len(f.note.Files)))
	if err := f.clearPlaceholder(ctx, step); err != nil {
		return err
	}
	since := f.Mark()
	if err := f.choosePicture(ctx, step, file); err != nil {
		return err
	}
	return f.awaitPicture(ctx, step, since, i, file)
}

// clearPlaceholder leaves the caret in an empty paragraph, with a second empty paragraph below it.
// The picture will replace the first, and the text will continue in the second.
func (f *form) clearPlaceholder(ctx context.Context, step messages.Text) error {
	shown, err := f.readArticle(ctx)
	if err != nil {
		return err
	}
	placeholderBlock := shown.BlockCount
	keys := []browser.Key{browser.Backspace, browser.Enter}
	if shown.EndsEmpty {
		// The editor has added the second paragraph itself, so Enter is not needed.
		placeholderBlock--
		keys = []browser.Key{browser.Backspace}
	}
	for _, key := range keys {
		if err := f.caretToEndOf(ctx, step, f.articleBlock(placeholderBlock)); err != nil {
			return err
		}
		if err := f.Press(ctx, key); err != nil {
			return err
		}
	}
	return f.caretToEndOf(ctx, step, f.articleBlock(placeholderBlock))
}

// choosePicture gives the file to the file chooser that a toolbar button opens. The toolbar's HTML is not known, so the button
// may have to be guessed: if none has a picture label, each is tried. The order is last to first, since undo and redo come first.
// readBackArticle detects any damage done by a wrong button.
func (f *form) choosePicture(ctx context.Context, step messages.Text, file media.File) error {
	t := &f.table.Article
	toolWithText := t.Tool
	toolWithText.Contains = "图片" // "Picture"
	found, err := f.FindEach(ctx, t.Tool, t.PictureTool, toolWithText)
	if err != nil {
		return err
	}
	var buttons []site.Control
	switch tools, labelled, withText := found[0], found[1], found[2]; {
	case f.pictureTool != nil:
		buttons = []site.Control{*f.pictureTool}
	case len(labelled) > 0:
		buttons = []site.Control{t.PictureTool}
	case len(withText) > 0:
		buttons = []site.Control{toolWithText}
	default:
		for n := len(tools); n > 0; n-- {
			buttons = append(buttons, t.Tool.At(n))
		}
	}
	for _, button := range buttons {
		limit := f.UpdateTimeout()
		if len(buttons) > 1 {
			limit = f.PollTimeout()
		}
		isChosen, err := f.AnswerFileChooser(ctx, file.Path, limit, func() error { return f.ClickWhenReady(ctx, step, button) })
		if isChosen || err != nil {
			f.pictureTool = &button
			return err
		}
		// The button may have opened a panel instead, so close that panel.
		if err := f.Press(ctx, browser.Escape); err != nil {
			return err
		}
	}
	if isChosen, err := f.ChooseFile(ctx, t.PictureInput, file.Path); isChosen || err != nil {
		return err
	}
	return f.Unexpected(ctx, step, "no toolbar button opens a file chooser for a picture")
}

// awaitPicture waits until the editor has picture i, and the page has finished sending it.
func (f *form) awaitPicture(ctx context.Context, step messages.Text, since browser.Mark, i int, file media.File) error {
	// The picture and its upload can come in either order. While either is missing, wait until the page has been idle for a while.
	staysIdle := staysTrueFor(f.UpdateTimeout(), func() (bool, error) { return !f.IsBusy(), nil })
	var isShown, hasFailed bool
	hasEnded, err := f.AwaitWithin(ctx, imageStallFactor*f.Timeout(), func() (bool, error) {
		shown, err := f.readArticle(ctx)
		uploads := f.uploadsSince(since)
		if err != nil || slices.ContainsFunc(uploads, func(x browser.Exchange) bool { return !x.Done }) {
			return false, err
		}
		isShown = strings.Count(shown.Text, pictureMark) > i
		hasFailed = len(uploads) > 0 && !lastSucceeded(uploads)
		isUploaded := len(uploads) > 0 && !hasFailed
		if isShown && isUploaded && !f.IsBusy() {
			return true, nil
		}
		return staysIdle()
	})
	if err == nil && (!hasEnded || !isShown || hasFailed) {
		return uploadFailure(step, file, messages.New("failed"))
	}
	return err
}

type articleContent struct {
	// Text has a [pictureMark] for each picture.
	Text         string
	HeadingCount int `json:"headings"`
	// BlockCount counts only top-level blocks.
	BlockCount int `json:"blocks"`
	// EndsEmpty is set if the last block is an empty paragraph.
	EndsEmpty bool
}

// readArticle returns empty content if the page navigates meanwhile.
func (f *form) readArticle(ctx context.Context) (articleContent, error) {
	content, err := browser.Run[articleContent](ctx, f.Tab, articleScript, struct {
		Editor      site.Control `json:"editor"`
		PictureMark string       `json:"pictureMark"`
	}{Editor: f.table.Article.Editor, PictureMark: pictureMark})
	if errors.Is(err, browser.ErrNavigated) {
		err = nil
	}
	return content, err
}

// blocksText returns the blocks' text, with a [pictureMark] for each picture.
func blocksText(blocks []markdown.Block, separator string) string {
	var lines []string
	for _, block := range blocks {
		lines = append(lines, block.Lines...)
		if block.Kind == markdown.Picture {
			lines = append(lines, pictureMark)
		}
	}
	return strings.Join(lines, separator)
}

// readBackArticle compares the editor's content with the article. The text cannot be checked later: the request that creates
// the note carries only the cards, which are the article's pages drawn as images.
func (f *form) readBackArticle(ctx context.Context) error {
	step := messages.New("checking the article in the editor")
	f.beginStep(step, progressReadBackArticle)
	titles, err := f.Find(ctx, f.table.Article.Title)
	if err != nil {
		return err
	}
	if len(titles) == 0 || titles[0].Value != f.note.Article.Title {
		return f.Unexpected(ctx, step, "%s; nothing was sent", messages.New("the title is not the one that was entered"))
	}
	shown, err := f.readArticle(ctx)
	if err != nil {
		return err
	}
	if difference := articleDifference(shown, *f.note.Article); !difference.IsZero() {
		return f.Unexpected(ctx, step, "%s; nothing was sent", difference)
	}
	isHeading := func(b markdown.Block) bool { return b.Kind == markdown.Heading || b.Kind == markdown.Subheading }
	if shown.HeadingCount == 0 && slices.ContainsFunc(f.note.Article.Blocks, isHeading) {
		f.attempt.Warn(messages.New("The site's editor made the article's headings ordinary paragraphs."))
	}
	return nil
}

// articleDifference compares the text, including where the pictures are in it. It ignores spacing, which the editor changes.
func articleDifference(shown articleContent, wanted post.LongArticle) messages.Text {
	plain := func(text string) []rune { return []rune(withoutSpaces(strings.ReplaceAll(text, "\ufeff", ""))) }
	got, want := plain(shown.Text), plain(blocksText(wanted.Blocks, ""))
	commonLength := 0
	for commonLength < min(len(got), len(want)) && got[commonLength] == want[commonLength] {
		commonLength++
	}
	if commonLength == len(got) && commonLength == len(want) {
		return messages.Text{}
	}
	return messages.New("after %d characters the editor has %.30q, and the article has %.30q",
		commonLength, string(got[commonLength:]), string(want[commonLength:]))
}

// The site is reported to draw every page of a long article at this size.
const articlePageWidth, articlePageHeight = 1440, 2400

// MayBeArticle reports whether all of a note's images have the size of an article's pages.
// The size is the only known sign that a note is an article.
func MayBeArticle(note xhs.Note) bool {
	hasOtherSize := func(image xhs.Image) bool {
		return image.Width != articlePageWidth || image.Height != articlePageHeight
	}
	return note.Video == nil && len(note.ImageList) > 0 && !slices.ContainsFunc(note.ImageList, hasOtherSize)
}
