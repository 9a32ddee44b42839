// Package cards renders a Markdown draft as the images of a note. Each image is a card: first a cover, and then the pages of text.
//
// The draft flows through CSS columns, one per card, so the browser decides where a card ends and never cuts a line.
package cards

import (
	"context"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/content/media"
)

// A card's size in pixels, and the maximum number of images in a note.
const (
	Width    = 1080
	Height   = 1440
	maxCards = 18
)

// deterministicFlags are browser flags that make the pixels depend only on the HTML, not on the screen, earlier frames or time.
const deterministicFlags = `--disable-lcd-text --font-render-hinting=none --disable-partial-raster
	--disable-checker-imaging --blink-settings=imageAnimationPolicy=2`

type Options struct {
	// Path and InstallDir locate the browser, as in [browser.Options].
	Path, InstallDir string
	// Profile is the renderer's own browser profile folder. Close removes it.
	Profile     string
	IdleTimeout time.Duration
	Log         *slog.Logger
}

// Renderer renders cards in a separate headless browser, which has no login and no network access.
type Renderer struct{ browser *browser.Browser }

func New(o Options) *Renderer {
	return &Renderer{browser.New(browser.Options{
		Path: o.Path, InstallDir: o.InstallDir, Profile: o.Profile, IdleTimeout: o.IdleTimeout, Log: o.Log,
		Headless: true, Flags: append(strings.Fields(deterministicFlags), "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"),
		// The browser's path may be a wrapper script that overrides these flags, so the tab also blocks every request.
		RecordedURLPatterns: []string{"*"}, IsAllowedURL: func(*url.URL) bool { return false },
	})}
}

// Close closes the browser permanently and removes its profile.
func (r *Renderer) Close() error {
	r.browser.Close()
	return r.browser.Erase()
}

// Deck is the rendered cards of one draft.
type Deck struct {
	// Title is the cover's title, without Markdown markup. If it is empty, there is no cover.
	Title, Theme string
	// SourceHash is a hash of the draft, its images and its style. It is stored, so it must not change between releases.
	SourceHash string
	// Cards holds each card as PNG data.
	Cards    [][]byte
	Warnings []messages.Text
}

// Render renders a draft as cards. It reads only the files that the rules allow.
// With the same browser and fonts, the same draft always gives the same bytes.
func (r *Renderer) Render(ctx context.Context, draft Draft, rules media.Rules) (Deck, error) {
	p, err := compose(ctx, draft, rules)
	if err != nil {
		return Deck{}, err
	}
	return r.draw(ctx, p, maxCards)
}

// Count returns the number of cards that a draft needs. Count finds the same problems as Render, in a fraction of the time.
func (r *Renderer) Count(ctx context.Context, draft Draft, rules media.Rules) (count int, warnings []messages.Text, err error) {
	p, err := compose(ctx, draft, rules)
	if err != nil {
		return 0, nil, err
	}
	p.onlyCount = true
	var l layoutResult
	err = r.inTab(ctx, func(tab *browser.Tab) (err error) {
		l, err = layOut(ctx, tab, p)
		return err
	})
	return l.Cards, slices.Concat(p.warnings, l.warnings()), err
}

// draw lays out an HTML page, and captures at most limit cards.
func (r *Renderer) draw(ctx context.Context, p htmlPage, limit int) (Deck, error) {
	deck := Deck{Title: p.Title.Text, Theme: p.Theme, SourceHash: p.sourceHash}
	err := r.inTab(ctx, func(tab *browser.Tab) error {
		l, err := layOut(ctx, tab, p)
		deck.Warnings = slices.Concat(p.warnings, l.warnings())
		for i := 0; i < min(l.Cards, limit) && err == nil; i++ {
			var card []byte
			card, err = captureCard(ctx, tab, i)
			deck.Cards = append(deck.Cards, card)
		}
		return err
	})
	return deck, err
}

// inTab runs use in the renderer's tab. The tab is reused, so that its fonts stay loaded.
// Afterwards inTab clears the tab, or closes it after an error, so that no image or interrupted script is left for the next draft.
func (r *Renderer) inTab(ctx context.Context, use func(*browser.Tab) error) error {
	return r.browser.Use(ctx, "cards", func(tab *browser.Tab) error {
		// A background tab occasionally never answers a screenshot request.
		err := tab.BringToFront(ctx)
		if err == nil {
			err = use(tab)
		}
		if err != nil || tab.SetDocument(ctx, "") != nil {
			tab.Close()
		}
		return err
	})
}
