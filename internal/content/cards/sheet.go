package cards

import (
	"context"
	"html/template"
	"image"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/content/media"
)

// sheetEntry is one sample in [Renderer.ContactSheet]. It shows the effect of setting Argument, theme or cover_layout, to Value.
type sheetEntry struct {
	Argument, Value string
	Cards           []template.URL
}

// ContactSheet returns one PNG of samples: a cover and a text card in every theme, and a cover in every layout.
// The other settings come from the user's default style.
func (r *Renderer) ContactSheet(ctx context.Context, defaults Style, rules media.Rules) ([]byte, error) {
	p, err := compose(ctx, Draft{
		Markdown: string(embedded("page/sheet/sample.md")), Title: "周末去山里，走一条**小众路线**", Subtitle: "新手也能走完的一日徒步",
		Style: Style{CoverLayout: plain}, Defaults: defaults,
	}, rules)
	if err != nil {
		return nil, err
	}
	photos, err := samplePhotos()
	if err != nil {
		return nil, err
	}

	var entries []sheetEntry
	add := func(argument, value string, p htmlPage, cardCount int) error {
		deck, err := r.draw(ctx, p, cardCount)
		s := sheetEntry{Argument: argument, Value: value}
		for _, card := range deck.Cards {
			s.Cards = append(s.Cards, dataURL("image/png", card))
		}
		entries = append(entries, s)
		return err
	}
	const coverOnly, coverAndText = 1, 2
	for _, theme := range Themes {
		themed := p
		themed.Theme = theme
		if err := add("theme", theme, themed, coverAndText); err != nil {
			return nil, err
		}
	}
	for _, layout := range CoverLayouts {
		p.cover = cover{Layout: layout, Photos: photos[:min(len(photos), photoCounts[layout].most)]}
		if err := add("cover_layout", layout, p, coverOnly); err != nil {
			return nil, err
		}
	}
	return r.drawSheet(ctx, entries)
}

// samplePhotos returns drawings that stand in for the user's photos.
func samplePhotos() (pictures []template.URL, err error) {
	for _, hue := range []int{205, 150, 345} {
		svg, err := executeTemplate("page/sheet/scene.svg", hue)
		if err != nil {
			return nil, err
		}
		pictures = append(pictures, dataURL("image/svg+xml", []byte(svg)))
	}
	return pictures, nil
}

func (r *Renderer) drawSheet(ctx context.Context, entries []sheetEntry) (sheet []byte, err error) {
	html, err := executeTemplate("page/sheet/sheet.html", struct {
		Columns int
		Entries []sheetEntry
	}{Columns: len(Themes), Entries: entries})
	if err != nil {
		return nil, err
	}
	err = r.inTab(ctx, func(tab *browser.Tab) error {
		if err := tab.SetDocument(ctx, html); err != nil {
			return err
		}
		size, err := browser.Run[image.Point](ctx, tab, script("page/sheet/measure"), nil)
		if err != nil {
			return err
		}
		if err := tab.Resize(ctx, size.X, size.Y); err != nil {
			return err
		}
		sheet, err = tab.ScreenshotPNG(ctx)
		return err
	})
	return sheet, err
}
