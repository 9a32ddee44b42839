package catalogue

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/reads"
)

type libraryInput struct {
	Query  string `json:"query" short:"q" alias:"keyword" arg:"positional" about:"Words that must all match, separated by spaces. Leave it out to list everything." hint:"All must match."`
	Kind   string `json:"kind" enum:"note,comment,author" about:"What to search (default notes and comments)." hint:"Only these."`
	Mine   bool   `json:"mine" about:"Only your own notes, and the comments on them." hint:"Only the user's notes."`
	Sort   string `json:"sort" enum:"relevance,likes,collects,recent" about:"The sort order. The default, relevance, puts title matches first, then sorts by likes." hint:"Order."`
	Author string `json:"author" about:"Only what one user wrote: their nickname, id, Xiaohongshu number or profile link." hint:"Nickname, id or 小红书号."`
	Since  string `json:"since" about:"Only what was last seen since this time, such as 2027-01-31 or 2027-01-31 19:00. Without a zone it is Beijing time." hint:"Seen since this date."`
	paging
}

func (in libraryInput) query() (xhs.LibraryQuery, error) {
	normalize := func(text string) string { return strings.ToLower(strings.TrimSpace(text)) }
	kind := strings.TrimSuffix(normalize(in.Kind), "s") // Accept a plural.
	q := xhs.LibraryQuery{
		Text: strings.TrimSpace(in.Query), Mine: in.Mine, Author: reads.ParseAuthor(in.Author),
		Kind: xhs.ItemKind(kind), Sort: cmp.Or(xhs.Order(normalize(in.Sort)), xhs.ByRelevance),
	}
	if !slices.Contains([]xhs.ItemKind{"", xhs.NoteItem, xhs.CommentItem, xhs.AuthorItem}, q.Kind) {
		return q, xhs.Invalid(xhs.Problemf("kind", "must be note, comment or author, not %.40q", in.Kind))
	}
	if !slices.Contains(xhs.Orders, q.Sort) {
		return q, xhs.Invalid(xhs.Problemf("sort", "must be relevance, likes, collects or recent, not %.40q", in.Sort))
	}
	if in.Since == "" {
		return q, nil
	}
	since, err := post.ParseTime(in.Since, time.Now())
	if err != nil {
		return q, xhs.Invalid(xhs.Problemf("since", "%.60q %v; write it as 2027-01-31 19:00", in.Since, err))
	}
	q.Since = since
	return q, nil
}

type libraryResult struct {
	Results []xhs.LibraryItem `json:"results"`
	paged
}

var _ = define(Tool{
	Name: "xhs_search_library", Title: "Search the local library", Command: "library search", Toolset: toolsetRead,
	About:  "Search notes and comments seen before, offline. Try it before xhs_search_note." + untrustedNotice,
	Effect: Effect{ReadOnly: true, Idempotent: true, Offline: true},
}, func(ctx context.Context, call *Call, in libraryInput) (libraryResult, error) {
	pageRequest, err := in.boundedPageRequest()
	if err != nil {
		return libraryResult{}, err
	}
	q, err := in.query()
	if err != nil {
		return libraryResult{}, err
	}
	if call.Caller.Policy.Library == config.KeepNothing {
		call.warn("XHS_LIBRARY is off, so what is read now is not kept.")
	}
	page, err := call.Library.Search(ctx, q, pageRequest)
	return libraryResult{page.Items, pagedFrom(call, page)}, err
})
