package creator

import (
	"context"
	"encoding/json"
	"slices"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

const (
	managerTab  = "manager"
	managerPath = "/new/note-manager"
)

// noteList holds the notes that the note manager has loaded so far. The manager is the site's page of the user's notes.
type noteList struct {
	*site.List[xhs.OwnNote]
	// total is the number of all the user's notes, or nil if the site has not sent it.
	total *int
}

// Listing is one page of the user's notes.
type Listing struct {
	xhs.Page[xhs.OwnNote]
	// Total is the number of notes, whatever their review status.
	Total int
}

// newNoteList returns the list that the page loads after the mark.
func (d *Driver) newNoteList(p *site.Page, since browser.Mark) *noteList {
	l := &noteList{}
	l.List = site.NewList(p, since, site.ListSource[xhs.OwnNote]{
		Step: messages.New("listing the user's notes"), Match: d.table.Manager.List.Matches,
		Parse: l.parse, Container: d.table.Manager.Card,
		Key: func(note xhs.OwnNote) string { return note.ID },
	})
	return l
}

func (d *Driver) openManager(ctx context.Context, p *site.Page) (l *noteList, err error) {
	err = d.visit(ctx, p, managerPath, func() error {
		l = d.newNoteList(p, p.DocumentStart())
		if err := d.returnToManager(ctx, p, l); err != nil {
			return err
		}
		if err := l.Receive(ctx, p); err != nil {
			return err
		}
		return d.verifyLoggedInAccount(ctx, p)
	})
	return l, err
}

// returnToManager clicks the sidebar's link if the page has navigated away from the note manager, as it can on rednote.com.
func (d *Driver) returnToManager(ctx context.Context, p *site.Page, l *noteList) error {
	link, isRequested := d.table.Manager.Link, l.BatchRequested(p)
	hasLeft := false
	_, err := p.AwaitUpdate(ctx, func() (_ bool, err error) {
		if requested, err := isRequested(); requested || err != nil || p.URL().Path == managerPath {
			return requested, err
		}
		hasLeft, err = p.IsVisible(ctx, link)
		return hasLeft, err
	})
	if hasLeft && err == nil {
		_, err = p.ClickToLoad(ctx, messages.New("listing the user's notes"), link, isRequested)
	}
	return err
}

// parse decodes one batch. It ends the list once l.total notes have arrived, which avoids a request for an empty page.
func (l *noteList) parse(data json.RawMessage) (xhs.Batch[xhs.OwnNote], error) {
	page, err := wire.ReadOwnNotes(data)
	if page.Total != nil {
		l.total = page.Total
	}
	newNotes := slices.DeleteFunc(slices.Clone(page.Items), func(note xhs.OwnNote) bool { return l.index(note.ID) >= 0 })
	if l.total != nil && len(l.Items)+len(newNotes) >= *l.total {
		page.HasMore = false
	}
	return page.Batch, err
}

func (l *noteList) index(id string) int {
	return slices.IndexFunc(l.Items, func(note xhs.OwnNote) bool { return note.ID == id })
}

// seek loads batches until the note is in the list, and returns the note's position or -1.
func (l *noteList) seek(ctx context.Context, p *site.Page, id string) (int, error) {
	err := l.ExtendUntil(ctx, p, func() bool { return l.index(id) >= 0 })
	return l.index(id), err
}

// takeCachedList removes and returns the cached list, if any. Call keep to cache a list for the next call of [Driver.Notes].
// keep does nothing if the user's notes have changed meanwhile.
func (d *Driver) takeCachedList() (cached *noteList, keep func(*noteList)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	cached, d.cachedList = d.cachedList, nil
	changeCountBefore := d.listChangeCount
	return cached, func(l *noteList) {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.listChangeCount == changeCountBefore {
			d.cachedList = l
		}
	}
}

// dropCachedList must be called when the user's notes may have changed.
func (d *Driver) dropCachedList() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.cachedList = nil
	d.listChangeCount++
}

// Notes lists the user's notes, filtered by review status if one is given.
// When it lists rejected notes, it also reads why each note was rejected.
// A cursor is the id of the previous page's last note, so a cursor stays valid after a browser restart.
func (d *Driver) Notes(ctx context.Context, review xhs.ReviewStatus, pageRequest xhs.PageRequest) (result Listing, err error) {
	err = d.env.Read(ctx, managerTab, d.watch, func(p *site.Page) (err error) {
		l, keep := d.takeCachedList()
		if pageRequest.Cursor != "" && l != nil && l.IsOpenIn(p) {
			result, err = d.selectNotes(ctx, p, l, review, pageRequest)
			if xhs.ReasonOf(err) != xhs.ReasonCreatorSignedOut {
				keep(l)
				return err
			}
			// The session has expired since the list was opened. Opening the list again signs in.
		}
		l, err = d.openManager(ctx, p)
		if err != nil {
			return err
		}
		defer keep(l)
		result, err = d.selectNotes(ctx, p, l, review, pageRequest)
		return err
	})
	return result, err
}

func (d *Driver) selectNotes(
	ctx context.Context, p *site.Page, l *noteList, review xhs.ReviewStatus, pageRequest xhs.PageRequest,
) (result Listing, err error) {
	start := 0
	if pageRequest.Cursor != "" {
		previous, err := l.seek(ctx, p, pageRequest.Cursor)
		if err != nil {
			return result, err
		}
		if previous < 0 {
			problem := xhs.Problemf("cursor", "%.40q is not one of the user's notes; it may have been deleted", pageRequest.Cursor)
			return result, xhs.Invalid(problem).Then("Call again without a cursor.")
		}
		start = previous + 1
	}
	result.Page, err = l.Select(ctx, p, start, pageRequest, func(note xhs.OwnNote) bool { return hasStatus(note, review) })
	result.Total = len(l.Items)
	if l.total != nil {
		result.Total = *l.total
	}
	if n := len(result.Items); n > 0 {
		result.NextCursor = result.Items[n-1].ID
	} else if result.HasMore && result.End > 0 { // The list was cut short before any note matched the filter.
		result.NextCursor = l.Items[result.End-1].ID
	}
	if err != nil || review != xhs.Rejected {
		return result, err
	}
	reader := rejectionReader{Page: p, d: d, list: l}
	err = reader.readAll(ctx, result.Items)
	if reader.hasLeftList {
		d.dropCachedList()
	}
	return result, err
}

// hasStatus reports whether a note matches a filter. An empty filter matches every note.
func hasStatus(note xhs.OwnNote, filter xhs.ReviewStatus) bool {
	return filter == "" || filter == note.Review || (filter == xhs.Scheduled && note.Review == xhs.InReview && isScheduled(note))
}

// Recent loads the user's notes until hasEnough reports true. The pinned and the newest notes come first.
// complete is set if the whole list was loaded.
func (d *Driver) Recent(ctx context.Context, hasEnough func([]xhs.OwnNote) bool) (notes []xhs.OwnNote, complete bool, err error) {
	err = d.env.Read(ctx, managerTab, d.watch, func(p *site.Page) error {
		l, err := d.openManager(ctx, p)
		if err == nil {
			err = l.ExtendUntil(ctx, p, func() bool { return hasEnough(l.Items) })
			notes, complete = l.Items, !l.HasMore
		}
		return err
	})
	return notes, complete, err
}
