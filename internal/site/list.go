package site

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// maxEmptyBatches is the number of batches in a row that may add no new item before loading fails.
const maxEmptyBatches = 3

// ListSource says how a page loads one of its lists.
type ListSource[T any] struct {
	// Step names the work in error messages, after the word "while".
	Step  messages.Text
	Match func(browser.Exchange) bool
	Parse func(json.RawMessage) (xhs.Batch[T], error)
	Key   func(T) string
	// Container is the element to scroll so that the page loads more.
	Container Control
	// Advance, if set, is tried instead of scrolling, for a list that is paginated or collapsed.
	Advance func(context.Context, *Page) error
}

// List holds the items that an open page has loaded so far, without duplicates. Use it only while [Env.Use] holds that page's tab.
type List[T any] struct {
	ListSource[T]
	Items   []T
	HasMore bool

	// tab and document identify the page that the list is loaded from.
	tab      *browser.Tab
	document browser.Mark
	// lastAdded marks the last request whose response was added to the list.
	lastAdded browser.Mark
	seenKeys  map[string]bool
	// withheldCount is the number of notes that the site listed without their ids.
	withheldCount int
	openedAt      time.Time
}

// NewList returns a List that is filled from the requests that the page makes after the mark.
func NewList[T any](p *Page, since browser.Mark, source ListSource[T]) *List[T] {
	return &List[T]{
		ListSource: source, HasMore: true, tab: p.Tab, document: p.Document().Mark, lastAdded: since,
		seenKeys: map[string]bool{}, openedAt: time.Now(),
	}
}

// IsOpenIn reports whether the page still shows the document that the list was loaded from.
func (l *List[T]) IsOpenIn(p *Page) bool { return l.tab == p.Tab && l.document == p.Document().Mark }

func (l *List[T]) Add(batch xhs.Batch[T]) {
	l.HasMore = batch.HasMore
	l.withheldCount += batch.Withheld
	for _, item := range batch.Items {
		if key := l.Key(item); !l.seenKeys[key] {
			l.seenKeys[key] = true
			l.Items = append(l.Items, item)
		}
	}
}

// HasPendingBatch reports whether the page has requested a batch that was not added yet.
func (l *List[T]) HasPendingBatch(p *Page) bool {
	return p.HasRequested(l.lastAdded, l.Match)
}

// BatchRequested returns [List.HasPendingBatch] as a condition to wait for.
func (l *List[T]) BatchRequested(p *Page) func() (bool, error) {
	return p.RequestedSince(l.lastAdded, l.Match)
}

// Receive waits for the page's next response and adds its items to the list.
func (l *List[T]) Receive(ctx context.Context, p *Page) error {
	response, err := p.AwaitResponse(ctx, l.Step, l.lastAdded, l.Match)
	if err != nil {
		return err
	}
	l.lastAdded = response.Mark
	batch, err := ParseResponse(ctx, p, l.Step, response, l.Parse)
	if err == nil {
		l.Add(batch)
	}
	return err
}

// Extend scrolls or clicks until the page requests the next batch, and adds that batch.
func (l *List[T]) Extend(ctx context.Context, p *Page) error {
	if !l.IsOpenIn(p) {
		return ErrCursorGone()
	}
	if err := p.Charge(ctx); err != nil {
		return err
	}
	// A server-rendered list appears before the page's scripts have run. Wait for the scripts, since they load the next batch.
	if err := p.AwaitReady(ctx); err != nil {
		return err
	}
	requested, err := l.requestMore(ctx, p)
	if err != nil {
		return err
	}
	if !requested {
		return p.Unexpected(ctx, l.Step, "the page could not be made to load more")
	}
	return l.Receive(ctx, p)
}

func (l *List[T]) requestMore(ctx context.Context, p *Page) (requested bool, _ error) {
	p.BeginStep(l.Step)
	isRequested := l.BatchRequested(p)
	if l.HasPendingBatch(p) {
		return true, nil
	}
	if l.Advance != nil {
		return p.RetryUntil(ctx, func(int) error { return l.Advance(ctx, p) }, isRequested)
	}
	// The last batch may still be rendering, which moves the end of the list, so scroll repeatedly.
	return p.AwaitUpdate(ctx, func() (bool, error) {
		err := p.Dismiss(ctx)
		if err == nil {
			err = p.ScrollToEnd(ctx, l.Container)
		}
		if err != nil {
			return false, err
		}
		return p.AwaitWithin(ctx, p.PollTimeout(), isRequested)
	})
}

// ExtendUntil loads batches until hasEnough reports true or the list ends.
func (l *List[T]) ExtendUntil(ctx context.Context, p *Page, hasEnough func() bool) error {
	for emptyBatches := 0; l.HasMore && !hasEnough(); {
		countBefore := len(l.Items)
		if err := l.Extend(ctx, p); err != nil {
			return err
		}
		emptyBatches++
		if len(l.Items) > countBefore {
			emptyBatches = 0
		}
		if emptyBatches == maxEmptyBatches && l.HasMore {
			return xhs.Errorf(xhs.Unavailable, "the site keeps sending the same items").Then("Start the list again later.")
		}
	}
	return nil
}

// Select returns the wanted items from the offset on, loading more as needed. If loading fails, Select returns the items
// found so far, with the error in page.CutShort. It fails only if the error is fatal ([IsFatal]), or if it read no item at all.
func (l *List[T]) Select(
	ctx context.Context,
	p *Page,
	offset int,
	pageRequest xhs.PageRequest,
	wanted func(T) bool,
) (page xhs.Page[T], err error) {
	isWanted := func(item T) bool { return wanted == nil || wanted(item) }
	next := offset
	isSizeExceeded := false
	sizeBudget := pageRequest.SizeBudget()
	collect := func() (hasEnough bool) {
		for ; next < len(l.Items) && len(page.Items) < pageRequest.Limit; next++ {
			if item := l.Items[next]; isWanted(item) {
				isSizeExceeded = !sizeBudget.Take(item)
				if isSizeExceeded {
					return true
				}
				page.Items = append(page.Items, item)
			}
		}
		return len(page.Items) == pageRequest.Limit
	}
	allWithheld := func() bool { return l.withheldCount > 0 && len(l.Items) == 0 }
	err = l.ExtendUntil(ctx, p, func() bool { return collect() || allWithheld() })
	collect() // ExtendUntil does not call collect after the last batch.
	if err == nil && l.withheldCount > 0 {
		err = xhs.Errorf(xhs.NotFound, "the site lists %d notes here without their ids, as it does for a guest, "+
			"so they cannot be returned", l.withheldCount).
			Because(xhs.ReasonWithheld).Then("Check the login with %v.", messages.Status)
	}
	readNothing := next == offset
	if err != nil && (readNothing || IsFatal(err)) {
		return xhs.Page[T]{}, err
	}
	if err == nil && isSizeExceeded {
		err = xhs.ErrPageFull()
	}
	page.HasMore = l.HasMore || slices.ContainsFunc(l.Items[next:], isWanted)
	page.CutShort = err
	page.End = next
	page.Loaded = xhs.Batch[T]{Items: slices.Clone(l.Items), HasMore: l.HasMore, Withheld: l.withheldCount}
	page.LoadedAt = l.openedAt
	return page, nil
}

// IsFatal reports whether err must fail the call instead of giving a partial list.
func IsFatal(err error) bool { return needsUser(err) || errors.Is(err, context.Canceled) }

// needsUser reports whether only the user can clear the error, for example by logging in.
func needsUser(err error) bool {
	return xhs.IsSiteWarning(err) || xhs.IsKind(err, xhs.LoginRequired) || xhs.IsKind(err, xhs.VerificationRequired)
}
