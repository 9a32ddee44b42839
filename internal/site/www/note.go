package www

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"xhs-mcp/internal/base/browser"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
	"xhs-mcp/internal/site/wire"
)

const loadIDLength = 10 // It must match the width in cursorFormat.

// openedNote is a note that a tab shows. Use it only inside [site.Env.Use] for that tab.
type openedNote struct {
	// loadID ties a cursor to this load of the page.
	loadID   string
	ref      xhs.Ref
	note     xhs.Note
	viewer   wire.Viewer
	loadedAt time.Time
	// extendedAt is when [Driver.Comments] last loaded more threads. It is nil until then.
	extendedAt atomic.Pointer[time.Time]
	comments   *site.List[xhs.Comment]
	// hasFirstComments is set once the first page of comments has arrived.
	hasFirstComments bool
	// replies holds the expanded threads, keyed by the id of their top-level comment.
	replies map[string]*site.List[xhs.SingleComment]
	// stale is set once the page may differ from the site. A stale page is not reused, except by the cursors that already refer to it.
	stale atomic.Bool
}

// isReusable reports whether the note was loaded recently, while logged in, and is not stale.
// It does not check that the tab still shows the note.
func (o *openedNote) isReusable() bool {
	if o == nil || o.stale.Load() || !o.viewer.LoggedIn {
		return false
	}
	// Reading far down the comments takes minutes, so count from the last load of more threads.
	// Otherwise a reply to one of those comments would have to load them all again.
	lastLoad := cmp.Or(o.extendedAt.Load(), &o.loadedAt)
	return time.Since(*lastLoad) < noteReuseTime
}

// CostOfOpening returns the activities that opening the note would count against the account's budgets.
func (d *Driver) CostOfOpening(noteID string) []xhs.Activity {
	if d.cache().notes.findOpenNote(noteID).isReusable() {
		return nil
	}
	return []xhs.Activity{xhs.Reads, xhs.NoteOpens}
}

type Detail struct {
	Note     xhs.Note
	Comments xhs.Page[xhs.Comment]
}

// Note reads a note and its first page of comments. It returns the note even if the comments do not load, as happens for a guest.
func (d *Driver) Note(ctx context.Context, ref xhs.Ref) (detail Detail, err error) {
	err = d.reloadNote(ctx, ref, d.watchAsGuest, func(p *site.Page, opened *openedNote) error {
		err := d.loadFirstComments(ctx, p, opened)
		if xhs.IsSiteWarning(err) || xhs.ReasonOf(err) == xhs.ReasonBrowserLost {
			return err
		}
		detail = Detail{Note: opened.note, Comments: xhs.Page[xhs.Comment]{
			Items: slices.Clone(opened.comments.Items), HasMore: opened.comments.HasMore, CutShort: err,
		}}
		d.prepareNoteTab(ctx, p)
		return nil
	})
	return detail, err
}

// reloadNote loads a note even if it is already open, and then calls read.
func (d *Driver) reloadNote(ctx context.Context, ref xhs.Ref, watch site.Watch, read func(*site.Page, *openedNote) error) error {
	tab := d.cache().notes.tabFor(ref.ID)
	return d.env.Read(ctx, tab.name, watch, func(p *site.Page) error {
		opened, err := d.loadNote(ctx, p, tab, ref)
		if err != nil {
			return err
		}
		return read(p, opened)
	})
}

// NoteWithoutComments reads only the note itself. Unlike [Driver.Note], it reuses the note's page if that is open.
func (d *Driver) NoteWithoutComments(ctx context.Context, ref xhs.Ref) (note xhs.Note, err error) {
	tab := d.cache().notes.tabFor(ref.ID)
	err = d.env.Read(ctx, tab.name, d.watchAsGuest, func(p *site.Page) error {
		opened, err := d.reuseOrLoadNote(ctx, p, tab, ref)
		if err == nil {
			note = opened.note
		}
		return err
	})
	return note, err
}

func (d *Driver) reuseOrLoadNote(ctx context.Context, p *site.Page, tab *noteTab, ref xhs.Ref) (*openedNote, error) {
	opened := tab.opened.Load()
	if opened.isReusable() && opened.ref.ID == ref.ID && opened.comments.IsOpenIn(p) && strings.Contains(p.URL().Path, ref.ID) {
		return opened, nil
	}
	return d.loadNote(ctx, p, tab, ref)
}

func (d *Driver) loadNote(ctx context.Context, p *site.Page, tab *noteTab, ref xhs.Ref) (*openedNote, error) {
	state, err := d.load(ctx, p, d.NoteURL(ref), xhs.NoteOpens)
	if err != nil {
		return nil, err
	}
	note, isRendered := state.NoteByID(ref.ID)
	if !isRendered {
		note, err = d.awaitNote(ctx, p, ref.ID, state.HasEmptyNote(ref.ID))
		if err != nil {
			return nil, err
		}
	}
	opened := &openedNote{
		loadID: rand.Text()[:loadIDLength], ref: ref, note: note, viewer: state.Viewer(),
		loadedAt: time.Now(), replies: map[string]*site.List[xhs.SingleComment]{},
	}
	opened.comments = site.NewList(p, p.DocumentStart(), site.ListSource[xhs.Comment]{
		Step: messages.New("reading the comments"), Parse: wire.ReadComments, Container: d.table.Note.Scroller,
		Key: func(c xhs.Comment) string { return c.ID },
		Match: func(x browser.Exchange) bool {
			return d.table.Note.Comments.Matches(x) && x.URL.Query().Get("note_id") == ref.ID
		},
	})
	tab.opened.Store(opened)
	return opened, nil
}

// awaitNote waits for the page to fetch a note that the server did not render.
func (d *Driver) awaitNote(ctx context.Context, p *site.Page, id string, wasRenderedEmpty bool) (note xhs.Note, err error) {
	step := messages.New("opening the note")
	hasNote := func() (found bool, err error) {
		if response, ok := p.LastFinished(d.table.Note.Request.Matches); ok {
			note, err = site.ParseResponse(ctx, p, step, response, wire.ReadNote)
			return note.NoteID == id, err
		}
		state, err := liveState(ctx, p, stateFields{"note": {"noteDetailMap"}})
		note, found = state.NoteByID(id)
		return found, err
	}
	if wasRenderedEmpty {
		// The server listed the note's id without its content. The page might then never request the note, so wait only briefly.
		if err := p.AwaitReady(ctx); err != nil {
			return note, err
		}
		found, err := p.AwaitOptionalUpdate(ctx, hasNote)
		if found || err != nil {
			return note, err
		}
		if !p.HasRequested(p.StartMark, d.table.Note.Request.Matches) {
			return note, wire.ErrEmptyNote()
		}
	}
	err = p.Wait(ctx, step, hasNote)
	return note, err
}

// awaitCommentsRequest waits for the page to request the comments, as it does once its scripts have run, and reports whether it did.
func awaitCommentsRequest(ctx context.Context, p *site.Page, opened *openedNote) (bool, error) {
	started := func() (bool, error) { return p.IsReady() || opened.comments.HasPendingBatch(p), nil }
	if err := p.Wait(ctx, messages.New("loading the page"), started); err != nil {
		return false, err
	}
	return p.AwaitUpdate(ctx, opened.comments.BatchRequested(p))
}

// loadFirstComments waits for the first page of comments, unless it has already arrived.
func (d *Driver) loadFirstComments(ctx context.Context, p *site.Page, opened *openedNote) error {
	if opened.hasFirstComments {
		return nil
	}
	requested, err := awaitCommentsRequest(ctx, p, opened)
	if requested {
		err = opened.comments.Receive(ctx, p)
	} else if err == nil {
		err = d.readCommentsFromState(ctx, p, opened)
	}
	opened.hasFirstComments = err == nil
	if !opened.hasFirstComments {
		// The page requests its first comments only once, so a retry must reload the page.
		opened.stale.Store(true)
	}
	return err
}

// readCommentsFromState reads the comments from [liveState]. It is the fallback for when no known request for comments was seen.
func (d *Driver) readCommentsFromState(ctx context.Context, p *site.Page, opened *openedNote) error {
	state, err := liveState(ctx, p, stateFields{"note": {"noteDetailMap"}})
	if err != nil {
		return err
	}
	batch, loaded := state.Comments(opened.note.NoteID)
	if !loaded {
		return p.Unexpected(ctx, opened.comments.Step, "the page did not request the data")
	}
	opened.comments.Add(batch)
	return nil
}
