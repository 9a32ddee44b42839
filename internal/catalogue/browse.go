package catalogue

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"xhs-mcp/internal/base/xhs"
)

type feedsInput struct {
	Channel string `json:"channel" enum:"recommend,fashion,food,cosmetics,movie_and_tv,career,love,household_product,gaming,travel,fitness" about:"The feed's category (default recommend)." hint:"Category."`
	paging
	rawOption
	nodeJSArguments
}

type feedsResult struct {
	Feeds []rawOr[xhs.FeedCard] `json:"feeds"`
	paged
	Source string `json:"source"`
	URL    string `json:"url"`
}

var _ = define(Tool{
	Name: "xhs_discover_feeds", Title: "Read the home feed", Command: "feeds",
	About:   "List the home feed's notes." + untrustedNotice,
	Toolset: toolsetRead, Effect: readsSite,
	codes: nodeJSErrorCodes{input: "FeedError", page: "FeedError", other: "GetFeedListError", operation: "get_feed_list"},
}, func(ctx context.Context, call *Call, in feedsInput) (feedsResult, error) {
	pageRequest, err := in.boundedPageRequestFor(in.rawOption)
	if err != nil {
		return feedsResult{}, err
	}
	found, err := call.Reads.Feed(ctx, in.Channel, pageRequest)
	feeds := in.rawOrTrimmedCards(found.Items)
	return feedsResult{Feeds: feeds, paged: pagedFrom(call, found.Page), Source: "home_page", URL: found.URL}, err
})

type searchInput struct {
	Keyword   string        `json:"keyword" short:"k" arg:"required,positional" about:"What to search for. Chinese finds the most." hint:"Words."`
	Sort      string        `json:"sort" enum:"general,latest,most_liked,most_commented,most_collected" about:"The sort order (default general)." hint:"Order."`
	NoteType  string        `json:"note_type" enum:"image,video" about:"Only notes of this kind." hint:"Only these."`
	Published string        `json:"published" enum:"day,week,half_year" about:"Only notes published in the last day, week or half year." hint:"Maximum age."`
	Among     string        `json:"among" enum:"seen,unseen,following" about:"Only notes that you have or have not seen, or by people you follow." hint:"By the user's history."`
	Distance  string        `json:"distance" enum:"city,nearby" about:"Only notes near where the site thinks you are. A place name in the keyword is more reliable." hint:"Unreliable."`
	Filters   compatFilters `json:"filters" arg:"notForModel" about:"The same filters as JSON, under other programs' names."`
	Covers    int           `json:"covers" about:"How many of the first covers to attach, scaled down." hint:"Covers to attach."`
	maxAgeOption
	paging
	rawOption
	nodeJSArguments
}

// maxCovers is the most covers that a search attaches: one page of results.
const maxCovers = 20

// compatFilters holds the search filters under the names that other programs give them.
type compatFilters struct {
	SortBy      string `json:"sort_by"`
	NoteType    string `json:"note_type"`
	PublishTime string `json:"publish_time"`
	SearchScope string `json:"search_scope"`
	Location    string `json:"location"`
}

func (in searchInput) filters() xhs.SearchFilters {
	f := in.Filters
	return xhs.SearchFilters{
		Sort: cmp.Or(in.Sort, f.SortBy), NoteType: cmp.Or(in.NoteType, f.NoteType), Published: cmp.Or(in.Published, f.PublishTime),
		Among: cmp.Or(in.Among, f.SearchScope), Distance: cmp.Or(in.Distance, f.Location),
	}
}

type searchResult struct {
	Keyword string                `json:"keyword"`
	Filters xhs.SearchFilters     `json:"filters" about:"the filters that were applied"`
	Feeds   []rawOr[xhs.FeedCard] `json:"feeds"`
	paged
	SearchURL string `json:"searchUrl"`
	libraryOrigin
}

var _ = define(Tool{
	Name: "xhs_search_note", Title: "Search notes", Command: "search", AttachesPictures: true, View: "search",
	About:   "Search the site's notes, best in Chinese, with brief and max_age." + untrustedNotice,
	Toolset: toolsetRead, Effect: readsSite,
	codes: nodeJSErrorCodes{input: "FeedError", page: "FeedError", other: "SearchFeedsError"},
}, func(ctx context.Context, call *Call, in searchInput) (searchResult, error) {
	pageRequest, err := in.boundedPageRequestFor(in.rawOption)
	if err != nil {
		return searchResult{}, err
	}
	needsSite := in.Raw || in.Covers > 0
	pageRequest.MaxAge, err = in.maxAge(needsSite)
	if err != nil {
		return searchResult{}, err
	}
	if in.Covers < 0 || in.Covers > maxCovers {
		return searchResult{}, xhs.Invalid(xhs.Problemf("covers", "must be from 0 to %d, not %d", maxCovers, in.Covers))
	}
	keyword := strings.TrimSpace(in.Keyword)
	found, applied, err := call.Reads.Search(ctx, keyword, in.filters(), pageRequest)
	if applied.Distance != "" && err == nil {
		call.warn("distance needs a location, which the browser does not give. " +
			"The site may have guessed one from the network, or left the filter out.")
	}
	covers := mapSlice(found.Items[:min(in.Covers, len(found.Items))], func(c xhs.FeedCard) xhs.Image {
		return xhs.Image{URLDefault: c.NoteCard.Cover.URLDefault}
	})
	attachImages(ctx, call, covers)
	call.failureDetails.Keyword = fmt.Sprintf("%.200s", keyword)
	feeds := in.rawOrTrimmedCards(found.Items)
	return searchResult{keyword, applied, feeds, pagedFrom(call, found.Page), found.URL, originOfCards(found)}, err
})
