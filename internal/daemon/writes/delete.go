package writes

import (
	"cmp"
	"context"
	"slices"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/reads"
)

// deleteNewestRepeatWindow is how long a second call to delete "the newest note" counts as a repeat of the first.
// This keeps a retry from deleting a second note.
const deleteNewestRepeatWindow = 10 * time.Minute

type Deleted struct {
	Message   messages.Text `json:"message"`
	NoteID    string        `json:"noteId"`
	Title     string        `json:"title"`
	DeletedAt int64         `json:"deletedAt" about:"Unix milliseconds"`
	Operation string        `json:"operation"`
	Data      *struct{}     `json:"data" arg:"unlisted" about:"always null"` // The Node.js version had this key.
}

// deletion is a request to delete a note. An empty NoteID means the newest note.
type deletion struct {
	NoteID string `json:"noteId,omitempty"`
	// IsIDFilledIn is set if the caller gave no id, and Preview filled in the id of the newest note.
	IsIDFilledIn bool `json:"newest,omitempty"`
	// Title is the note's title, and Token is the xsec_token for a link to it. Either may be empty.
	Title string `json:"title,omitempty"`
	Token string `json:"token,omitempty"`
	noteDetails
}

func (d deletion) isOfNewest() bool { return d.NoteID == "" || d.IsIDFilledIn }

var DeleteKind = declare(Kind[deletion, Deleted]{
	Traits: Traits{Action: "delete", Label: messages.New("Delete"), Budget: xhs.Deletes, Effect: Removes, OnOwnNote: true},
	Identity: func(d deletion) []any {
		if d.IsIDFilledIn {
			return []any{""} // A retry asks for the newest note again, and gives no id.
		}
		return []any{d.NoteID}
	},
	Index: func(d deletion) xhs.JobIndex { return xhs.JobIndex{Target: d.NoteID} },
	// Preview stores the note's id, so that the approval is for this exact note even if other notes are posted or deleted meanwhile.
	Preview: func(ctx context.Context, w *Writer, d deletion, userID string) (deletion, error) {
		chosen, err := w.lookUpNote(ctx, d.NoteID, userID)
		if err != nil {
			return d, err
		}
		return deletion{
			NoteID:       chosen.ID,
			IsIDFilledIn: d.NoteID == "",
			Title:        chosen.Title,
			Token:        chosen.Token,
			noteDetails:  w.detailsOf(ctx, chosen),
		}, nil
	},
	Refresh: func(d deletion, current xhs.Intent) deletion {
		// If the note was never looked up, the approval showed no title. Adding the title now would look as if the note had changed.
		hasStoredDetails := d.Title != "" || d.Token != ""
		if hasStoredDetails {
			d.Title = current.Title
		}
		return d
	},
	Describe: describeDeletion,
	Perform: func(ctx context.Context, w *Writer, d deletion, run Run) (string, Deleted, error) {
		choice, err := w.signInAndChooseNote(ctx, d.NoteID, run.Job.UserID)
		if err != nil {
			return "", Deleted{}, err
		}
		note, err := w.creatorSite.Delete(ctx, choice, run)
		return note.ID, d.result(note.ID, note.Title), err
	},
	FindOnSite: confirmDeleted,
	BuildResult: func(_ context.Context, _ *Writer, d deletion, job xhs.Job, id string) Deleted {
		return d.result(id, cmp.Or(job.Intent, new(xhs.Intent)).Title)
	},
	IsNewDespiteEarlierJob: newestNoteMayHaveChanged,
})

// Delete queues the deletion of one of the user's notes. If note is empty, the newest note is deleted.
func (w *Writer) Delete(ctx context.Context, caller protocol.Caller, note, repeatKey string) (_ Ticket, err error) {
	var d deletion
	if note != "" {
		d.NoteID, err = reads.ParseNoteID("note_id", note)
		if err != nil {
			return Ticket{}, err
		}
	}
	d.Title = w.reads.Names.Lookup(d.NoteID).Text
	return DeleteKind.submit(ctx, w, submission[deletion]{caller: caller, request: d, repeatKey: repeatKey})
}

func describeDeletion(w *Writer, d deletion) Proposal {
	p := Proposal{Summary: messages.New("the newest note"), IsIrreversible: true, NeedsNoteLoaded: d.NoteID == ""}
	if d.NoteID != "" {
		idAndTitle := d.NoteID
		if d.Title != "" {
			idAndTitle += `, "` + d.Title + `"`
		}
		note := ownNoteFact(d.NoteID, d.Title)
		note.Link = w.noteFact(xhs.Ref{ID: d.NoteID, Token: d.Token}).Link
		p.Summary = describeNote(idAndTitle, "") // The title goes in the id argument, which describeNote does not shorten.
		p.Facts = append([]Fact{note}, d.facts()...)
	}
	p.Verb = messages.New("delete %v", p.Summary)
	return p
}

// confirmDeleted reports the note as deleted only if it is missing from the complete list of the user's notes.
func confirmDeleted(ctx context.Context, w *Writer, _ deletion, job xhs.Job) (noteID string, isDeleted bool, _ error) {
	id := job.Intent.NoteID
	containsNote := func(notes []xhs.OwnNote) bool {
		return slices.ContainsFunc(notes, func(note xhs.OwnNote) bool { return note.ID == id })
	}
	notes, isComplete, err := w.reads.RecentNotes(ctx, containsNote)
	return id, err == nil && isComplete && !containsNote(notes), err
}

func (d deletion) result(id, title string) Deleted {
	result := Deleted{
		Message: messages.New("The note was deleted."), NoteID: id, Title: title,
		DeletedAt: time.Now().UnixMilli(), Operation: "deleteNote",
	}
	if d.isOfNewest() {
		result.Operation = "deleteLastPublishedNote"
	}
	return result
}

// newestNoteMayHaveChanged reports whether a call to delete "the newest note" may mean a different note than the earlier job did.
func newestNoteMayHaveChanged(ctx context.Context, w *Writer, d deletion, earlier xhs.Job) (bool, error) {
	if !d.isOfNewest() {
		return false, nil
	}
	if earlier.Status == xhs.StatusDone && time.Since(earlier.UpdatedAt) > deleteNewestRepeatWindow {
		return true, nil
	}
	// Otherwise the call is new only if a note has been published since the earlier job.
	// A pending, failed or scheduled post does not count: its note is not published, so the call would delete an older note.
	recent, err := w.store.PostsAndDeletionsSince(ctx, earlier.UserID, earlier.UpdatedAt)
	isNewerNote := func(post xhs.Job) bool {
		// A post can be sent before the deletion, yet be confirmed after the deletion. Its note must not make a retry count as new.
		mayPrecedeDeletion := earlier.Status == xhs.StatusDone && post.CreatedAt.Before(earlier.UpdatedAt)
		return isPublished(post) && !mayPrecedeDeletion
	}
	return slices.ContainsFunc(undeletedPosts(recent), isNewerNote), err
}
