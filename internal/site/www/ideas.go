package www

import (
	"context"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

// Suggestions reads the search box's suggestions for a keyword, or for an empty box. It does not run a search.
// The page might request nothing for an empty box. The result is then nil, not an error.
func (d *Driver) Suggestions(ctx context.Context, keyword string) (suggestions []string, err error) {
	step := messages.New("reading the search suggestions")
	t := &d.table.Ideas
	match := func(x browser.Exchange) bool {
		if keyword == "" {
			return t.Trending.Matches(x) || t.OlderTrending.Matches(x)
		}
		return t.Suggestions.Matches(x) && x.URL.Query().Has("keyword") && matchesKeyword(x.URL.Query().Get("keyword"), keyword)
	}
	err = d.env.Read(ctx, tabForStatus, d.watch, func(p *site.Page) error {
		if _, err := d.loadLoggedIn(ctx, p, d.HomeURL()); err != nil {
			return err
		}
		if err := p.AwaitReady(ctx); err != nil {
			return err
		}
		requested, err := p.RetryUntil(ctx, func(int) error {
			if keyword == "" {
				return p.ClickWhenReady(ctx, step, t.Box)
			}
			return p.Fill(ctx, step, t.Box, keyword)
		}, p.RequestedSince(p.DocumentStart(), match))
		if err != nil || (!requested && keyword == "") {
			return err
		}
		if !requested {
			return p.Unexpected(ctx, step, "the page did not request the data")
		}
		response, err := p.AwaitLastResponse(ctx, step, p.DocumentStart(), match)
		if err == nil {
			suggestions, err = site.ParseResponse(ctx, p, step, response, wire.ReadSuggestions)
		}
		return err
	})
	return suggestions, err
}
