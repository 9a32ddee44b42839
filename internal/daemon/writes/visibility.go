package writes

import (
	"context"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/reads"
	"xhs-mcp/internal/site/creator"
)

type VisibilityResult struct {
	Message    messages.Text   `json:"message"`
	NoteID     string          `json:"noteId"`
	Title      string          `json:"title,omitempty"`
	Visibility post.Visibility `json:"visibility"`
	Changed    bool            `json:"changed" about:"false if the note already had this visibility, so nothing was sent"`
}

func (v VisibilityResult) completion() Completion { return completionOfChange(v.Changed) }

type visibilityChange struct {
	NoteID string          `json:"noteId"`
	To     post.Visibility `json:"to"`
	// Title is the note's title, if known.
	Title string `json:"title,omitempty"`
	// From is the old visibility. It is known only if approval is needed.
	From post.Visibility `json:"from,omitempty"`
	// ShownSnapshot is the note as the approval shows it. It is nil if no approval is needed, or if the note is being made private.
	ShownSnapshot *xhs.NoteSnapshot `json:"seen,omitempty"`
	noteDetails
}

var SetVisibilityKind = declare(Kind[visibilityChange, VisibilityResult]{
	Traits: Traits{
		Action: actionVisibility, Label: messages.New("Visibility"), Budget: xhs.Edits, Effect: Changes, OnOwnNote: true,
	},
	Index:   func(v visibilityChange) xhs.JobIndex { return xhs.JobIndex{Target: v.NoteID} },
	Preview: previewVisibility,
	Refresh: func(v visibilityChange, current xhs.Intent) visibilityChange {
		if v.From != "" { // From is set only if an approval showed the title and the old visibility.
			v.Title, v.From = current.Title, post.Visibility(current.Visibility)
		}
		if v.ShownSnapshot != nil {
			v.ShownSnapshot = &current.Revision.Before
		}
		return v
	},
	Describe: describeVisibility,
	Perform:  performVisibility,
	VersionAfter: func(v visibilityChange, note noteVersion, _ xhs.Job) noteVersion {
		note.Visibility = v.To
		return note
	},
	FindOnSite: func(ctx context.Context, w *Writer, v visibilityChange, _ xhs.Job) (noteID string, isApplied bool, _ error) {
		if err := w.session.ReadyCreator(ctx); err != nil {
			return "", false, err
		}
		note, err := w.creatorSite.FindNote(ctx, creator.NoteChoice{ID: v.NoteID})
		return v.NoteID, err == nil && note.Visibility == string(v.To), err
	},
	BuildResult: func(_ context.Context, _ *Writer, v visibilityChange, job xhs.Job, _ string) VisibilityResult {
		if job.Intent != nil {
			v.Title = job.Intent.Title
		}
		return v.result(v.Title, didChange)
	},
})

func describeVisibility(_ *Writer, v visibilityChange) Proposal {
	note, to := describeNote(v.NoteID, v.Title), v.To.Label()
	change := to
	if v.From != "" {
		change = describeChange(v.From.Label(), to)
	}
	p := Proposal{
		Verb:            messages.New("make %v %v", note, to),
		Summary:         messages.New("%v: %v", note, to),
		Facts:           append([]Fact{ownNoteFact(v.NoteID, v.Title), newFact(visibilityLabel, change)}, v.facts()...),
		NeedsNoteLoaded: v.ShownSnapshot == nil && v.To != post.Private,
	}
	if v.ShownSnapshot != nil {
		p.Title, p.Text, p.Topics, p.Images = v.ShownSnapshot.Title, v.ShownSnapshot.Content, v.ShownSnapshot.Topics, v.ShownSnapshot.Files
	}
	return p
}

// previewVisibility loads the details for an approval. If other people will see the note, the details include its whole content.
func previewVisibility(ctx context.Context, w *Writer, v visibilityChange, userID string) (visibilityChange, error) {
	chosen, err := w.lookUpNote(ctx, v.NoteID, userID)
	v.Title, v.From = chosen.Title, post.Visibility(chosen.Visibility)
	if err != nil {
		return v, err
	}
	if v.To == post.Private {
		v.noteDetails = w.detailsOf(ctx, chosen)
		return v, nil
	}
	shown, err := w.creatorSite.Snapshot(ctx, chosen)
	v.ShownSnapshot = &shown
	return v, err
}

func performVisibility(ctx context.Context, w *Writer, v visibilityChange, run Run) (string, VisibilityResult, error) {
	choice, err := w.signInAndChooseNote(ctx, v.NoteID, run.Job.UserID)
	if err != nil {
		return "", VisibilityResult{}, err
	}
	if v.ShownSnapshot != nil {
		current, err := w.creatorSite.Snapshot(ctx, xhs.OwnNote{Ref: xhs.Ref{ID: v.NoteID}, Type: v.ShownSnapshot.Type})
		if err != nil {
			return "", VisibilityResult{}, err
		}
		run.Attempt = attemptWithSnapshot{Attempt: run.Attempt, note: current}
	}
	before, err := w.creatorSite.SetVisibility(ctx, choice, v.To, run)
	return v.NoteID, v.result(before.Title, before.Visibility != string(v.To)), err
}

// attemptWithSnapshot adds a note's content to the [xhs.Intent], for comparison with what the user approved.
// [CreatorSite.SetVisibility] cannot add the content, because it reads only the list of notes.
type attemptWithSnapshot struct {
	xhs.Attempt
	note xhs.NoteSnapshot
}

func (a attemptWithSnapshot) Commit(ctx context.Context, intent xhs.Intent) error {
	intent.Revision = &xhs.Revision{Before: a.note, After: a.note}
	return a.Attempt.Commit(ctx, intent)
}

func (v visibilityChange) result(title string, changed bool) VisibilityResult {
	result := VisibilityResult{NoteID: v.NoteID, Title: title, Visibility: v.To, Changed: changed}
	result.Message = messages.New("The note is now %s.", v.To.Label())
	if !changed {
		result.Message = messages.New("The note was already %s, so nothing was sent.", v.To.Label())
	}
	return result
}

func (w *Writer) SetVisibility(ctx context.Context, caller protocol.Caller, note, visibility string) (_ Ticket, err error) {
	var v visibilityChange
	v.NoteID, err = reads.ParseNoteID("note_id", note)
	if err != nil {
		return Ticket{}, err
	}
	v.To, err = post.ParseVisibility(visibility)
	if err != nil {
		return Ticket{}, err
	}
	v.Title = w.reads.Names.Lookup(v.NoteID).Text
	return SetVisibilityKind.submit(ctx, w, submission[visibilityChange]{caller: caller, request: v})
}
