package cards

import (
	"context"
	"sync"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// layoutResult is what the browser reports after it has split an [htmlPage] into cards.
type layoutResult struct {
	Cards int `json:"cards"`
	// Overflow is the first text that extends past its card's margins. CoverOverflow is a headline that does not fit at any font size.
	Overflow      string `json:"overflow"`
	CoverOverflow string `json:"coverOverflow"`
	// badFormulas holds the formulas that could not be rendered, and are shown as TeX source.
	badFormulas []string
}

type layoutOptions struct {
	MaxCards  int  `json:"maxCards"`
	OnlyCount bool `json:"onlyCount"`
}

// layoutScript stays in the tab after its first run, so that later runs reuse its regular expressions, word segmenters and compiled code.
var layoutScript = sync.OnceValue(func() browser.Script {
	return "(options) => (window.layOut ??= " + script("page/scripts/layout", "page/scripts/nodes", "page/scripts/words",
		"page/scripts/cover", "page/scripts/shade", "page/scripts/pictures", "page/scripts/tables", "page/scripts/sections") + ")(options)"
})

// layOut loads p in the tab, and splits it into cards. It fails if text is cut off, or if a character is in no font.
func layOut(ctx context.Context, tab *browser.Tab, p htmlPage) (layoutResult, error) {
	if err := loadPage(ctx, tab, p); err != nil {
		return layoutResult{}, err
	}
	badFormulas, err := drawFormulas(ctx, tab, p)
	if err != nil {
		return layoutResult{}, err
	}
	missingChars, err := browser.Run[string](ctx, tab, script("page/scripts/glyphs"), nil)
	if err != nil {
		return layoutResult{}, err
	}
	if missingChars != "" {
		return layoutResult{}, errNoFont(missingChars)
	}
	l, err := browser.Run[layoutResult](ctx, tab, layoutScript(), layoutOptions{MaxCards: maxCards, OnlyCount: p.onlyCount})
	if err != nil {
		return layoutResult{}, err
	}
	l.badFormulas = badFormulas
	return l, l.err()
}

func loadPage(ctx context.Context, tab *browser.Tab, p htmlPage) error {
	html, err := executeTemplate("page/page.html", p)
	if err != nil {
		return err
	}
	tab.SetGate(func(browser.Exchange) bool { return false }) // Block every request.
	if err := tab.Resize(ctx, Width, Height); err != nil {
		return err
	}
	if err := tab.SetDocument(ctx, html); err != nil {
		return err
	}
	style := p.userStyle()
	if err := addFonts(ctx, tab, string(p.BuiltInCSS())+style.CSS+style.Properties["--title-font"]); err != nil {
		return err
	}
	// The script applies the user's style, and then tests for the font.
	isChosenFontInstalled, err := browser.Run[bool](ctx, tab, script("page/scripts/style"), style)
	if err == nil && !isChosenFontInstalled {
		return xhs.Invalid(unknownFontProblem(p.fontSetting))
	}
	return err
}

func drawFormulas(ctx context.Context, tab *browser.Tab, p htmlPage) (badFormulas []string, err error) {
	if !p.hasMath() {
		return nil, nil
	}
	return browser.Run[[]string](ctx, tab, script("page/scripts/math", "third_party/temml.min"), nil)
}

func (l layoutResult) warnings() []messages.Text {
	if len(l.badFormulas) == 0 {
		return nil
	}
	return []messages.Text{messages.New("Formulas that are not valid TeX are shown as plain text (%d in all). The first is %.60q.",
		len(l.badFormulas), l.badFormulas[0])}
}

func (l layoutResult) err() error {
	switch {
	case l.Cards == 0:
		return errInMarkdown("has nothing to show; write the draft's text")
	case l.Cards > maxCards:
		return errInMarkdown("needs %d cards, but the limit for a note is %d; "+
			"shorten it, remove some --- breaks, or split it into several notes",
			l.Cards, maxCards)
	case l.CoverOverflow != "":
		return xhs.Invalid(xhs.Problemf("title",
			"%.40q does not fit on the cover; shorten it, or choose another cover_layout", l.CoverOverflow))
	case l.Overflow != "":
		return errInMarkdown(
			"%.40q would be cut off at the card's edge; use fewer table columns or levels of nesting, or a shorter formula",
			l.Overflow)
	}
	return nil
}

func captureCard(ctx context.Context, tab *browser.Tab, index int) ([]byte, error) {
	if _, err := browser.Run[any](ctx, tab, script("page/scripts/show"), index); err != nil {
		return nil, err
	}
	return tab.ScreenshotPNG(ctx)
}
