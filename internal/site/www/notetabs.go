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
	// noteReuseTime is how long an open note page is reused for comments and reactions.
	noteReuseTime = 3 * time.Minute
	// maxThreadRoots is the size at which noteTabs.threadRoots is emptied.
	maxThreadRoots = 10_000
)

type noteTab struct {
	name   string
	opened atomic.Pointer[openedNote]

	// These fields record which note last claimed the tab, and when. The noteTabs lock guards them.
	noteID    string
	claimedAt time.Time
}

// noteTabs assigns tabs to notes, and remembers which thread each reply is in.
type noteTabs struct {
	mu   sync.Mutex
	tabs []*noteTab
	// threadRoots maps a reply's id to the id of its thread's top-level comment.
	threadRoots map[string]string
}

// tabFor returns the tab that shows the note, or else a tab to open the note in.
// It adds a tab if every tab was used within noteReuseTime and there is room. Otherwise it reuses the least recently used tab.
func (n *noteTabs) tabFor(noteID string) *noteTab {
	n.mu.Lock()
	defer n.mu.Unlock()
	var oldest *noteTab
	for _, t := range n.tabs {
		if t.noteID == noteID {
			t.claimedAt = time.Now()
			return t
		}
		if oldest == nil || t.claimedAt.Before(oldest.claimedAt) {
			oldest = t
		}
	}
	tab := oldest
	if oldest == nil || (len(n.tabs) < maxNoteTabs && time.Since(oldest.claimedAt) < noteReuseTime) {
		tab = &noteTab{name: "note " + strconv.Itoa(len(n.tabs))}
		n.tabs = append(n.tabs, tab)
	}
	tab.noteID, tab.claimedAt = noteID, time.Now()
	return tab
}

// prepareNoteTab opens a spare tab for the next note. The tab opens after callCtx ends, to avoid delaying the caller.
func (d *Driver) prepareNoteTab(callCtx context.Context, p *site.Page) {
	notes := &d.cache().notes
	notes.mu.Lock()
	defer notes.mu.Unlock()
	if len(notes.tabs) < maxNoteTabs {
		context.AfterFunc(callCtx, p.OpenSpareTab)
	}
}

// findOpenNote returns the note if a tab has it open, and nil otherwise.
func (n *noteTabs) findOpenNote(noteID string) *openedNote {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, t := range n.tabs {
		if opened := t.opened.Load(); opened != nil && t.noteID == noteID && opened.ref.ID == noteID {
			return opened
		}
	}
	return nil
}

// RefOfOpenNote returns the reference with which the note's open page was loaded. That reference's token is known to work.
// If the note is not open, the result has only the id.
func (d *Driver) RefOfOpenNote(noteID string) xhs.Ref {
	if opened := d.cache().notes.findOpenNote(noteID); opened != nil {
		return opened.ref
	}
	return xhs.Ref{ID: noteID}
}

func (n *noteTabs) rememberRoot(replyID, rootID string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.threadRoots == nil || len(n.threadRoots) == maxThreadRoots {
		n.threadRoots = map[string]string{}
	}
	n.threadRoots[replyID] = rootID
}

func (n *noteTabs) rootOf(replyID string) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.threadRoots[replyID]
}
