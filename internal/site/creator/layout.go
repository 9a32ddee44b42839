package creator

import (
	"cmp"
	"context"
	"slices"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

// The site is slow to prepare an article's templates, and slower to draw the cards (the article's pages as images).
// The timeouts for these two steps are multiples of [site.Page.Timeout].
const layoutTimeoutFactor, drawingTimeoutFactor = 4, 12

// footerButton returns a button at the bottom of the article editor. The button may be inside the submit bar's shadow DOM.
func (f *form) footerButton(ctx context.Context, button site.Control) (site.Control, error) {
	isInPage, err := f.IsVisible(ctx, button)
	if isInPage {
		return button, nil
	}
	return button.InShadowRootOf(f.table.Form.SubmitBar), err
}

// layOut clicks the editor's layout button, and waits for the list of templates.
func (f *form) layOut(ctx context.Context) error {
	step := messages.New("laying out the article")
	t := &f.table.Article
	f.beginStep(step, progressLayout)
	button, err := f.footerButton(ctx, t.LayOut)
	if err != nil {
		return err
	}
	since := f.Mark()
	if err := f.ClickWhenReady(ctx, step, button); err != nil {
		return err
	}
	return f.awaitLayout(ctx, step, since, layoutTimeoutFactor, func() (bool, error) {
		// Blank placeholders stand in for the templates while they load.
		names, err := f.Find(ctx, t.TemplateName)
		return slices.ContainsFunc(names, func(name browser.Element) bool { return name.Text != "" }), err
	})
}

// awaitLayout waits for a condition that depends on the site's slow layout work. It fails early if a preview or draw request fails.
func (f *form) awaitLayout(
	ctx context.Context, step messages.Text, since browser.Mark, timeoutFactor time.Duration, condition func() (bool, error),
) error {
	t := &f.table.Article
	isMet, err := f.AwaitWithin(ctx, timeoutFactor*f.Timeout(), func() (bool, error) {
		if isMet, err := condition(); isMet || err != nil {
			return isMet, err
		}
		for _, request := range []site.Endpoint{t.Preview, t.Draw} {
			if response := f.LastRequest(since, request.Matches); response.Done {
				if _, err := site.ResponseData(response); err != nil {
					return false, err
				}
			}
		}
		return false, nil
	})
	if isMet || err != nil {
		return err
	}
	if isDrawing, err := f.isDrawing(ctx); isDrawing || err != nil {
		return cmp.Or[error](err, site.ErrTimeout(step, timeoutFactor*f.Timeout()))
	}
	return f.Unexpected(ctx, step, "the page did not finish this step")
}

// isDrawing reports whether the site is working on the article's cards.
func (f *form) isDrawing(ctx context.Context) (bool, error) {
	isPending := func(x browser.Exchange) bool { return !x.Done && f.isDrawRequest(x) }
	if f.HasRequested(f.DocumentStart(), isPending) {
		return true, nil
	}
	return f.IsVisible(ctx, f.table.Article.Drawing)
}

func (f *form) isDrawRequest(x browser.Exchange) bool {
	return f.table.Article.Preview.Matches(x) || f.table.Article.Draw.Matches(x)
}

// chooseTemplate picks the post's template by its name. If the post names no template, the site's choice is kept.
func (f *form) chooseTemplate(ctx context.Context) error {
	step := messages.New("choosing the template")
	t, name := &f.table.Article, xhs.CollapseSpaces(f.note.Template)
	f.beginStep(step, progressTemplate)
	isChosen := f.Visible(ctx, t.TemplateName.Labelled(name).In(t.TemplateChosen))
	if name == "" {
		return nil
	}
	if isAlreadyChosen, err := isChosen(); isAlreadyChosen || err != nil {
		return err
	}
	templateTile := t.Template.Having(t.TemplateName.Labelled(name))
	if err := f.awaitChoice(ctx, "template", name, templateTile, t.TemplateName); err != nil {
		return err
	}
	beforeClick := f.Mark()
	wasChosen, err := f.RetryUntil(ctx, f.ClickOpener(ctx, step, templateTile), isChosen)
	if err != nil {
		return err
	}
	if !wasChosen {
		return f.Unexpected(ctx, step, "the page does not show the template as chosen")
	}
	// Wait until the page starts to draw the new template. Otherwise the next step would get the cards of the old template.
	_, err = f.AwaitOptionalUpdate(ctx, f.RequestedSince(beforeClick, f.isDrawRequest))
	return err
}

// drawCards goes on to the publish form, and waits until the form holds all cards.
func (f *form) drawCards(ctx context.Context) error {
	step := messages.New("drawing the article's cards")
	t := &f.table.Article
	f.beginStep(step, progressCards)
	chosen, err := f.Find(ctx, t.TemplateName.In(t.TemplateChosen))
	if err != nil {
		return err
	}
	f.templateName = browser.JoinText(chosen)
	var clickedAt time.Time
	err = f.awaitLayout(ctx, step, f.DocumentStart(), drawingTimeoutFactor, func() (bool, error) {
		if hasForm, err := f.IsVisible(ctx, f.table.Form.Title); hasForm || err != nil {
			return hasForm, err
		}
		// The button does nothing while cards are being drawn, so a click may have to be repeated.
		if isDrawing, err := f.isDrawing(ctx); isDrawing || err != nil || f.IsBusy() {
			return false, err
		}
		if time.Since(clickedAt) < f.OptionalUpdateTimeout() {
			return false, nil // The last click may still take effect.
		}
		button, err := f.footerButton(ctx, t.Next)
		if err != nil {
			return false, err
		}
		isClicked, err := f.TryClick(ctx, button)
		if isClicked {
			clickedAt = time.Now()
		}
		return false, err
	})
	if err != nil {
		return err
	}
	return f.awaitLayout(ctx, step, f.DocumentStart(), drawingTimeoutFactor, func() (bool, error) { return f.holdsAllCards(ctx) })
}

// holdsAllCards reports whether all of the article's cards are in the form, and records their number.
// The site would publish the note without the cards that are not in the form yet.
func (f *form) holdsAllCards(ctx context.Context) (bool, error) {
	t := &f.table.Article
	// A prompt for the user's location may cover the form.
	if _, err := f.d.tryClosing(ctx, f.Page, t.Location); err != nil {
		return false, err
	}
	if isDrawing, err := f.isDrawing(ctx); isDrawing || err != nil {
		return false, err
	}
	drawn, _ := site.ResponseData(f.LastRequest(f.DocumentStart(), t.Draw.Matches)) // Without this response, only the form is checked.
	tiles, err := f.readTiles(ctx)
	f.cardCount = tiles.count
	return tiles.done && tiles.count >= max(1, wire.ArticleCardCount(drawn)), err
}
