package site

import (
	"context"
	"crypto/rand"
	"slices"
	"strconv"
	"strings"
	"sync"

	"xhs-mcp/internal/base/xhs"
)

const (
	// maxLists is the number of recent lists that a [Cursors] keeps.
	maxLists     = 12
	listIDLength = 10
)

// Cursors issues and resolves pagination cursors for the recent lists of one kind. A cursor is "<list id>.<offset>".
type Cursors[T any] struct {
	mu     sync.Mutex
	recent []cursorList[T]
}

type cursorList[T any] struct {
	id    string
	query string
	list  *List[T]
	// shownKeys identifies the items that the caller saw before this list was opened. Those items are left out.
	shownKeys []string
}

// NextPage returns the next results from the list that pageRequest.Cursor refers to. Without a cursor, it calls open for a new list.
// The query identifies the list, so that a cursor cannot be used with another query. If wanted is nil, every item is selected.
func (c *Cursors[T]) NextPage(
	ctx context.Context, p *Page, query string, pageRequest xhs.PageRequest, wanted func(T) bool, open func() (*List[T], error),
) (xhs.Page[T], error) {
	entry, offset, err := c.resolve(query, pageRequest, open)
	if err != nil {
		return xhs.Page[T]{}, err
	}
	isSelected := func(item T) bool {
		return !slices.Contains(entry.shownKeys, entry.list.Key(item)) && (wanted == nil || wanted(item))
	}
	page, err := entry.list.Select(ctx, p, offset, pageRequest, isSelected)
	if page.HasMore {
		page.NextCursor = entry.id + "." + strconv.Itoa(page.End)
	}
	return page, err
}

func (c *Cursors[T]) resolve(
	query string,
	pageRequest xhs.PageRequest,
	open func() (*List[T], error),
) (entry cursorList[T], offset int, err error) {
	if pageRequest.Cursor == "" {
		entry = cursorList[T]{id: rand.Text()[:listIDLength], query: query, shownKeys: pageRequest.Except}
		entry.list, err = open()
		if err == nil {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.recent = append(c.recent, entry)
			c.recent = c.recent[max(0, len(c.recent)-maxLists):]
		}
		return entry, 0, err
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	id, offsetText, _ := strings.Cut(pageRequest.Cursor, ".")
	offset, err = strconv.Atoi(offsetText)
	i := slices.IndexFunc(c.recent, func(entry cursorList[T]) bool { return entry.id == id })
	switch {
	case err != nil || offset < 0:
		return entry, 0, ErrNotACursor(pageRequest.Cursor)
	case i < 0:
		return entry, 0, ErrCursorGone()
	case c.recent[i].query != query || offset > len(c.recent[i].list.Items):
		return entry, 0, xhs.Invalid(xhs.Problemf("cursor", "it belongs to another list; repeat the arguments of the call that gave it"))
	}
	return c.recent[i], offset, nil
}

// Forget drops every list. Call it when another user logs in.
func (c *Cursors[T]) Forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.recent = nil
}

func ErrNotACursor(text string) error {
	return xhs.Invalid(xhs.Problemf("cursor", "%.40q is not a nextCursor from an earlier result", text))
}

func ErrCursorGone() error {
	return xhs.Invalid(xhs.Problemf("cursor", "the page that this list was read from is no longer open")).Because(xhs.ReasonCursorExpired).
		Then("Call again without a cursor, with a limit large enough for all that you need.")
}
