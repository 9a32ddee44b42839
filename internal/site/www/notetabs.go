package www

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site"
)

const (
	// maxNoteTabs is the number of notes that stay open, so that returning to one needs no second page load.
	maxNoteTabs = 5
	// noteLifetime is how long an open note page is reused for comments and reactions.
	noteLifetime = 3 * time.Minute
	// maxThreadRoots limits the size of the map from replies to their threads.
	maxThreadRoots = 10_000
)

type noteTab struct {
	name string
	open atomic.Pointer[openNote]

	// These fields record which note last claimed the tab, and when. The noteTabs lock guards them.
	noteID    string
	claimedAt time.Time
}

// noteTabs assigns tabs to notes, and remembers which thread each reply is in.
type noteTabs struct {
	mu   sync.Mutex
	tabs []*noteTab
	// roots maps a reply's id to the id of its thread's top-level comment.
	roots map[string]string
}

// tabFor returns the tab that shows the note, or else a tab to open the note in.
// That is the least recently used tab, unless its page is still fresh and there is room for a new tab.
func (s *noteTabs) tabFor(noteID string) *noteTab {
	s.mu.Lock()
	defer s.mu.Unlock()
	var tab *noteTab
	for _, t := range s.tabs {
		if t.noteID == noteID {
			t.claimedAt = time.Now()
			return t
		}
		if tab == nil || t.claimedAt.Before(tab.claimedAt) {
			tab = t
		}
	}
	if tab == nil || len(s.tabs) < maxNoteTabs && time.Since(tab.claimedAt) < noteLifetime {
		tab = &noteTab{name: "note " + strconv.Itoa(len(s.tabs))}
		s.tabs = append(s.tabs, tab)
	}
	tab.noteID, tab.claimedAt = noteID, time.Now()
	return tab
}

// prepareNoteTab opens a spare tab for the next note, after the call ends so that it does not slow the call.
func (d *Driver) prepareNoteTab(call context.Context, p *site.Page) {
	s := &d.cache().notes
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.tabs) < maxNoteTabs {
		context.AfterFunc(call, p.OpenSpare)
	}
}

// showing returns the note's page, if a tab has it.
func (s *noteTabs) showing(noteID string) *openNote {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.tabs {
		if open := t.open.Load(); open != nil && t.noteID == noteID && open.ref.ID == noteID {
			return open
		}
	}
	return nil
}

// RefOfOpenNote returns the reference that the note's open page was loaded with, whose token is known to work.
// If no page is open, the reference has no token.
func (d *Driver) RefOfOpenNote(noteID string) xhs.Ref {
	if open := d.cache().notes.showing(noteID); open != nil {
		return open.ref
	}
	return xhs.Ref{ID: noteID}
}

func (s *noteTabs) rememberRoot(id, rootID string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.roots == nil || len(s.roots) == maxThreadRoots {
		s.roots = map[string]string{}
	}
	s.roots[id] = rootID
}

func (s *noteTabs) rootOf(id string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.roots[id]
}
