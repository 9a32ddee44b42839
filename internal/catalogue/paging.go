package catalogue

import (
	"strings"

	"xhs-mcp/internal/base/xhs"
)

const defaultLimit, maxLimit = 20, 100

const (
	// maxListBytes limits the size of a list, so that the whole result fits in 40 KB.
	maxListBytes = 38_500
	// maxRawListBytes limits the size of a list of the site's untrimmed objects; see [rawOption].
	// An MCP result holds the list both as JSON and as escaped text, and the two copies together must fit in [protocol.MaxResultBytes].
	maxRawListBytes = 350_000
)

// paging holds the arguments that select one page of a list.
type paging struct {
	Limit  *int   `json:"limit" short:"l" about:"How many items to return (default 20, at most 100)." hint:"1 to 100."`
	Cursor string `json:"cursor" short:"c" about:"Where the previous page ended, with the other flags unchanged." hint:"A nextCursor."`
	Brief  bool   `json:"brief" about:"Return one short row per item." hint:"Short rows."`
}

func (p paging) isBrief() bool { return p.Brief }

func (p paging) pageRequest() (xhs.PageRequest, error) {
	request := xhs.PageRequest{Cursor: strings.TrimSpace(p.Cursor), Limit: defaultLimit}
	// Workflow tools send 0 for a number that was left empty.
	if p.Limit != nil && *p.Limit != 0 {
		request.Limit = *p.Limit
	}
	if request.Limit < 1 || request.Limit > maxLimit {
		e := xhs.Invalid(xhs.Problemf("limit", "must be from 1 to %d, not %d", maxLimit, request.Limit))
		e.Context.Limit = p.Limit
		return request, e
	}
	return request, nil
}

// boundedPageRequest is like pageRequest, but also limits the page's size in bytes.
func (p paging) boundedPageRequest() (xhs.PageRequest, error) {
	return p.boundedPageRequestFor(rawOption{})
}

func (p paging) boundedPageRequestFor(option rawOption) (xhs.PageRequest, error) {
	request, err := p.pageRequest()
	request.MaxBytes = maxListBytes
	if option.Raw {
		request.MaxBytes, request.Raw = maxRawListBytes, true
	}
	return request, err
}

// paged holds the result keys that describe one page of a list.
type paged struct {
	Count      int    `json:"count"`
	HasMore    bool   `json:"hasMore"`
	NextCursor string `json:"nextCursor,omitempty"`
}

func pagedFrom[T any](call *Call, page xhs.Page[T]) paged {
	if page.CutShort != nil {
		e := xhs.AsError(page.CutShort)
		call.warn("The list was cut short: %v. %v", e.Message, e.Next)
	}
	return paged{Count: len(page.Items), HasMore: page.HasMore, NextCursor: page.NextCursor}
}
