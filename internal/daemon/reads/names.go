package reads

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"xhs-mcp/internal/base/xhs"
)

// Name is how the user knows a note, a comment or a user: by its title or text, and who wrote it.
type Name struct {
	Text     string `json:"text,omitempty"`
	Author   string `json:"author,omitempty"`
	AuthorID string `json:"authorId,omitempty"`
}

func nameOf(text string, author xhs.User) Name { return Name{text, author.Nickname, author.UserID} }

// keptNames is far more than one sitting reads.
const keptNames = 20_000

// names remembers, while the daemon runs, what the ids that were read stand for.
type names struct {
	mu   sync.Mutex
	byID map[string]Name
}

func (n *names) add(id string, name Name) {
	if id == "" {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.byID == nil || len(n.byID) == keptNames {
		n.byID = map[string]Name{}
	}
	known := n.byID[id]
	n.byID[id] = Name{
		cmp.Or(fmt.Sprintf("%.200s", name.Text), known.Text), cmp.Or(name.Author, known.Author), cmp.Or(name.AuthorID, known.AuthorID),
	}
}

func (n *names) clear() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.byID = nil
}

func (n *names) addThreads(threads []xhs.Comment) {
	for _, thread := range threads {
		for _, remark := range append([]xhs.Remark{thread.Remark}, thread.SubComments...) {
			n.add(remark.ID, nameOf(remark.Content, remark.UserInfo))
			n.add(remark.UserInfo.UserID, Name{Text: remark.UserInfo.Nickname})
		}
	}
}

// NameOf returns what an id stands for, if that has been read.
func (r *Reader) NameOf(id string) Name {
	r.names.mu.Lock()
	defer r.names.mu.Unlock()
	return r.names.byID[id]
}

// Retitled records the title that an edit gave a note.
func (r *Reader) Retitled(id, title string) { r.names.add(id, Name{Text: title}) }

// Glance reads a note and, if its id is given, one of its comments, from the page that already shows them if one does.
func (r *Reader) Glance(ctx context.Context, ref xhs.Ref, commentID string) (note xhs.Note, remark xhs.Remark, err error) {
	if commentID == "" {
		note, err = r.main.Glance(ctx, ref)
	} else {
		note, remark, err = r.main.Remark(ctx, ref, commentID)
	}
	if err = r.Opened(ctx, ref, err); err == nil {
		r.names.add(note.NoteID, nameOf(note.Title, note.User))
		r.names.addThreads([]xhs.Comment{{Remark: remark}})
	}
	return note, remark, err
}
