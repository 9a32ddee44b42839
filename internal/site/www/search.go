package www

import (
	"context"
	"fmt"
	"strings"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

func (d *Driver) SearchURL(keyword string) string {
	// The page decodes the keyword twice, so a keyword with a percent sign must be escaped twice.
	if strings.Contains(keyword, "%") {
		keyword = escape(keyword)
	}
	return d.address("/search_result", "keyword", keyword, "source", "web_explore_feed")
}

func (d *Driver) Search(
	ctx context.Context, keyword string, filters xhs.SearchFilters, pageRequest xhs.PageRequest,
) (xhs.Page[xhs.FeedCard], error) {
	query := fmt.Sprintf("search %q %q", keyword, filters)
	return d.readCards(ctx, tabForList, query, pageRequest, func(p *site.Page) (*site.List[xhs.FeedCard], error) {
		if _, err := d.loadLoggedIn(ctx, p, d.SearchURL(keyword)); err != nil {
			return nil, err
		}
		list, err := d.searchResults(ctx, p, p.DocumentStart(), keyword)
		// Wait for the results of each click, so that a late response is not mistaken for the response to the next click.
		for _, choice := range d.filterControls(filters) {
			if err != nil || (len(list.Items) == 0 && !list.HasMore) {
				// A filter cannot add results to an empty search.
				break
			}
			list, err = d.applyFilter(ctx, p, keyword, choice, list)
		}
		return list, err
	})
}

// searchLimitError recognizes the daily search limit by err's text, since the limit has no error code.
// It returns nil for any other error.
func (d *Driver) searchLimitError(err error) error {
	if xhs.IsKind(err, xhs.Refused) {
		if phrase, capped := d.table.WWW.SearchCap.FindIn(err.Error()); capped {
			return wire.ErrSearchCap(phrase)
		}
	}
	return nil
}

// searchResults waits for the search that the page starts after the mark, and returns a list with the first batch of its results.
func (d *Driver) searchResults(ctx context.Context, p *site.Page, since browser.Mark, keyword string) (*site.List[xhs.FeedCard], error) {
	step := messages.New("waiting for the search results")
	first, err := p.AwaitLastResponse(ctx, step, since, d.firstPageMatcher(keyword))
	if err != nil {
		return nil, err
	}
	beforeFirst := first.Mark - 1
	list := site.NewList(p, beforeFirst, d.cardSource(step, d.searchMatcher(keyword)))
	return list, list.Receive(ctx, p)
}

func (d *Driver) firstPageMatcher(keyword string) func(browser.Exchange) bool {
	isThisSearch := d.searchMatcher(keyword)
	return func(x browser.Exchange) bool { return isThisSearch(x) && wire.ReadListRequest(x.RequestBody).Page <= 1 }
}

func (d *Driver) searchMatcher(keyword string) func(browser.Exchange) bool {
	return func(x browser.Exchange) bool {
		return d.table.Search.Request.Matches(x) && matchesKeyword(wire.ReadListRequest(x.RequestBody).Keyword, keyword)
	}
}
