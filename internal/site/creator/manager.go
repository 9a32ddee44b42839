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

// listing holds the notes that the note manager has loaded so far.
type listing struct {
	*site.List[xhs.OwnNote]
	total *int
}

// Listing is one page of the user's notes.
type Listing struct {
	xhs.Page[xhs.OwnNote]
	// Total is the number of notes, whatever their review status.
	Total int
}

// newListing returns the list that the page loads after the mark.
func (d *Driver) newListing(p *site.Page, since browser.Mark) *listing {
	l := &listing{}
	l.List = site.NewList(p, since, site.Source[xhs.OwnNote]{
		Step: messages.New("listing the user's notes"), Match: d.table.Manager.List.Matches,
		Parse: l.parse, Container: d.table.Manager.Card,
		Key: func(note xhs.OwnNote) string { return note.ID },
	})
	return l
}

func (d *Driver) openManager(ctx context.Context, p *site.Page) (l *listing, err error) {
	err = d.visit(ctx, p, managerPath, func() error {
		l = d.newListing(p, p.DocumentStart())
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
func (d *Driver) returnToManager(ctx context.Context, p *site.Page, l *listing) error {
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

// parse decodes one batch. It ends the list once Total notes have arrived, which avoids a request for an empty page.
func (l *listing) parse(data json.RawMessage) (xhs.Batch[xhs.OwnNote], error) {
	page, err := wire.OwnNotes(data)
	if page.Total != nil {
		l.total = page.Total
	}
	newNotes := slices.DeleteFunc(slices.Clone(page.Items), func(note xhs.OwnNote) bool { return l.index(note.ID) >= 0 })
	if l.total != nil && len(l.Items)+len(newNotes) >= *l.total {
		page.HasMore = false
	}
	return page.Batch, err
}

func (l *listing) index(id string) int {
	return slices.IndexFunc(l.Items, func(note xhs.OwnNote) bool { return note.ID == id })
}

// seek loads batches until the note is in the list, and returns its position or -1.
func (l *listing) seek(ctx context.Context, p *site.Page, id string) (int, error) {
	err := l.ExtendUntil(ctx, p, func() bool { return l.index(id) >= 0 })
	return l.index(id), err
}

// takeListing removes and returns the cached listing, if any. Call keep to cache a listing for the next call of [Driver.Notes].
// keep does nothing if the user's notes have changed meanwhile.
func (d *Driver) takeListing() (cached *listing, keep func(*listing)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	cached, d.listing = d.listing, nil
	changeCountBefore := d.listChangeCount
	return cached, func(l *listing) {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.listChangeCount == changeCountBefore {
			d.listing = l
		}
	}
}

// invalidateNoteListCache discards the cached listing. Call it when the user's notes may have changed.
func (d *Driver) invalidateNoteListCache() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.listing = nil
	d.listChangeCount++
}

// Notes lists the user's notes, filtered by review status if one is given.
// When it lists rejected notes, it also reads why each note was rejected.
// A cursor is the id of the previous page's last note, so it stays valid after a browser restart.
func (d *Driver) Notes(ctx context.Context, review xhs.Review, window xhs.Window) (result Listing, err error) {
	err = d.env.Read(ctx, managerTab, d.watch, func(p *site.Page) (err error) {
		l, keep := d.takeListing()
		if window.Cursor == "" || l == nil || !l.IsOpenIn(p) {
			l, err = d.openManager(ctx, p)
			if err != nil {
				return err
			}
		}
		defer keep(l)
		start := 0
		if window.Cursor != "" {
			previous, err := l.seek(ctx, p, window.Cursor)
			if err != nil {
				return err
			}
			if previous < 0 {
				return xhs.Invalid(xhs.Problemf("cursor", "%.40q is not one of the user's notes; it may have been deleted", window.Cursor)).
					Then("Call again without a cursor.")
			}
			start = previous + 1
		}
		result.Page, err = l.Select(ctx, p, start, window, func(note xhs.OwnNote) bool { return review == "" || note.Review == review })
		result.Total = len(l.Items)
		if l.total != nil {
			result.Total = *l.total
		}
		if n := len(result.Items); n > 0 {
			result.NextCursor = result.Items[n-1].ID
		}
		if err != nil || review != xhs.Rejected {
			return err
		}
		reader := rejectionReader{Page: p, d: d, list: l}
		err = reader.readAll(ctx, result.Items)
		if reader.hasLeftList {
			d.invalidateNoteListCache()
		}
		return err
	})
	return result, err
}

// Recent loads the list from its start, which has the pinned and the newest notes, until enough reports true.
// complete is set if the whole list was loaded.
func (d *Driver) Recent(ctx context.Context, enough func([]xhs.OwnNote) bool) (notes []xhs.OwnNote, complete bool, err error) {
	err = d.env.Read(ctx, managerTab, d.watch, func(p *site.Page) error {
		l, err := d.openManager(ctx, p)
		if err == nil {
			err = l.ExtendUntil(ctx, p, func() bool { return enough(l.Items) })
			notes, complete = l.Items, !l.HasMore
		}
		return err
	})
	return notes, complete, err
}
