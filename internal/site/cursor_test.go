package site

import (
	"slices"
	"strings"
	"testing"

	"xhs-mcp/internal/base/xhs"
)

func TestExceptAppliesToEveryPage(t *testing.T) {
	open := func() (*List[string], error) {
		source := ListSource[string]{Key: func(item string) string { return item }}
		return &List[string]{ListSource: source, Items: strings.Split("abcdefgh", "")}, nil
	}
	var cursors Cursors[string]
	var pages []string
	pageRequest := xhs.PageRequest{Limit: 2, Except: []string{"a", "e", "h"}}
	for hasMore := true; hasMore; {
		page, err := cursors.NextPage(t.Context(), nil, "letters", pageRequest, nil, open)
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, strings.Join(page.Items, ""))
		pageRequest, hasMore = xhs.PageRequest{Limit: 2, Cursor: page.NextCursor}, page.HasMore
	}
	if want := []string{"bc", "df", "g"}; !slices.Equal(pages, want) {
		t.Errorf("the pages are %q, want %q", pages, want)
	}
}
