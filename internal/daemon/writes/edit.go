package writes

import (
	"cmp"
	"context"
	"strings"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/names"
	"xhs-mcp/internal/daemon/reads"
	"xhs-mcp/internal/site/creator"
)

type Edited struct {
	Message           messages.Text `json:"message"`
	NoteID            string        `json:"noteId"`
	Changed           bool          `json:"changed" about:"false if nothing was sent"`
	Before            xhs.NoteState `json:"before,omitzero"`
	After             xhs.NoteState `json:"after,omitzero"`
	CreatedCollection bool          `json:"createdCollection,omitempty"`
	Mode              draft.Mode    `json:"mode"`
	ScreenshotPath    string        `json:"screenshotPath,omitempty" about:"of a dry run"`
	Advice            []post.Advice `json:"advice,omitempty"`
}

func (e Edited) completion() Completion { return completionOfChange(e.Changed) }

type edit struct {
	NoteID string       `json:"noteId"`
	Change post.Edit    `json:"change"`
	Add    []media.File `json:"add,omitempty"`
	// MediaIDs identify the added files in the fingerprint: by name before [checkEditMedia], and by content hash afterwards.
	MediaIDs []string   `json:"media,omitempty"`
	Mode     draft.Mode `json:"mode"`
	// Dir is the job's folder under the account's media folder.
	Dir string `json:"dir,omitempty"`
	// Title is the note's title, if known.
	Title string `json:"title,omitempty"`
	// ShownSnapshot is the note as the approval shows it. It is nil if no approval is needed.
	ShownSnapshot *xhs.NoteSnapshot `json:"seen,omitempty"`

	// input and checkedText are for [checkEditMedia]. They are not stored.
	input       draft.Edit
	checkedText draft.Checked
}

// EditKind changes the text or images of one of the user's notes.
var EditKind = declare(Kind[edit, Edited]{
	Traits: Traits{Action: actionEdit, Label: messages.New("Edit"), Budget: xhs.Edits, Effect: Changes, OnOwnNote: true},
	Identity: func(e edit) []any {
		if len(e.MediaIDs) == 0 && len(e.Change.Remove) == 0 {
			return nil // Making a text-only edit twice is harmless, so it is never a repeat.
		}
		e.Change.CreateCollection = false // Only the collection's name counts, not whether to create it.
		return []any{e.NoteID, e.Change, e.MediaIDs}
	},
	RetryIdentity:   func(e edit) []any { return []any{e.NoteID, e.Change} },
	ApplyCorrection: correctEdit,
	Index:           func(e edit) xhs.JobIndex { return xhs.JobIndex{Target: e.NoteID} },
	CheckMedia:      checkEditMedia,
	MediaFolder:     func(e edit) string { return e.Dir },
	Preview:         previewEdit,
	Refresh: func(e edit, current xhs.Intent) edit {
		e.Title, e.ShownSnapshot = current.Revision.Before.Title, &current.Revision.Before
		return e
	},
	IsNewDespiteEarlierJob: isNewEdit,
	VersionAfter:           applyEdit,
	Describe:               describeEdit,
	Perform:                performEdit,
	FindOnSite: func(ctx context.Context, w *Writer, e edit, job xhs.Job) (string, bool, error) {
		if err := w.session.ReadyCreator(ctx); err != nil {
			return "", false, err
		}
		revision := *job.Intent.Revision
		current, err := w.creatorSite.Snapshot(ctx, xhs.OwnNote{Ref: xhs.Ref{ID: e.NoteID}, Type: revision.Before.Type})
		return e.NoteID, err == nil && creator.IsSaved(current, revision), err
	},
	BuildResult: func(_ context.Context, _ *Writer, e edit, job xhs.Job, _ string) Edited {
		// If the database was damaged, the job may have lost its intent, and so its revision.
		var revision xhs.Revision
		if hasRevision(job) {
			revision = *job.Intent.Revision
		}
		return e.result(revision)
	},
})

// newBody is empty if the edit keeps the body.
func (e edit) newBody() string { return *cmp.Or(e.Change.Body, new("")) }

// advice checks the wording of the new text. An @name that the old text has too is left alone, since an edit keeps the note's mentions.
func (e edit) advice(oldText string) (kept []post.Advice) {
	const noOtherText = ""
	for _, advice := range post.Advise(post.Post{Title: e.Change.Title, Body: e.newBody(), Topics: e.Change.Topics}, noOtherText) {
		if advice.Rule == "mention" {
			if strings.Contains(oldText, advice.Quote) {
				continue
			}
			advice.Why = messages.New("An @ that an edit adds stays plain text, and nobody is notified. To mention someone, use the app.")
		}
		kept = append(kept, advice)
	}
	return kept
}

func (e edit) result(r xhs.Revision) Edited {
	return Edited{
		Message: messages.New("The site accepted the edit, and will review the note again."), NoteID: e.NoteID, Changed: true,
		Before: r.Before.NoteState, After: r.After.NoteState, Mode: e.Mode, Advice: e.advice(r.Before.Content),
	}
}

func performEdit(ctx context.Context, w *Writer, e edit, run Run) (string, Edited, error) {
	choice, err := w.signInAndChooseNote(ctx, e.NoteID, run.Job.UserID)
	if err != nil {
		return "", Edited{}, err
	}
	edited, err := w.creatorSite.Edit(ctx, creator.Edit{
		Note: choice, Add: w.withCurrentPaths(e.Dir, e.Add...), DryRun: e.Mode == draft.DryRun,
		Plan: func(loaded xhs.NoteSnapshot) (post.Edit, error) { return e.plan(ctx, w, run, loaded) },
	}, run)
	result := e.result(edited.Revision)
	result.CreatedCollection = edited.CreatedCollection
	switch {
	case err != nil:
		// The caller ignores the result of a failed edit.
	case !post.EditableFieldsDiffer(edited.Before, edited.After):
		result.Changed, result.Message = false, messages.New("The note is already as you asked; nothing was sent.")
	case e.Mode == draft.DryRun:
		result.Changed, result.Message = false, messages.New("Dry run: the form was changed and checked, but not saved, so the note is "+
			"unchanged.")
		result.ScreenshotPath, err = w.saveDryRunScreenshot(edited.Picture)
	default:
		w.reads.Names.Add(e.NoteID, names.Name{Text: edited.After.Title})
		w.reads.Analytics.SaveTitle(ctx, e.NoteID, edited.After.Title)
	}
	return e.NoteID, result, err
}

// plan returns the change to make to the note as it is now.
func (e edit) plan(ctx context.Context, w *Writer, run Run, current xhs.NoteSnapshot) (post.Edit, error) {
	originalImages, err := e.imagesWhenAsked(ctx, w, run.Job, current)
	if err != nil {
		return post.Edit{}, err
	}
	change, problems := e.Change.Rebased(originalImages, current.Files)
	if len(problems) > 0 {
		return change, errIfProblems(problems)
	}
	if after, _ := change.Apply(current, len(e.Add)); !post.EditableFieldsDiffer(current, after) {
		return change, nil // Nothing will be sent, so the checks below are not needed.
	}
	// The approval is checked just before sending. Check it here too, so that nothing is uploaded for an edit that cannot be sent.
	return change, cmp.Or(run.checkApproval(xhs.Intent{Revision: &xhs.Revision{Before: current}}), checkEditable(current))
}

var appOnlyNames = map[xhs.AppOnlyPart]messages.Text{
	xhs.LivePhoto: messages.New("a live photo"), xhs.Music: messages.New("music"), xhs.Stickers: messages.New("stickers"),
	xhs.Poll: messages.New("a poll"), xhs.Route: messages.New("a route"),
}

// checkEditable refuses a note with parts that only the phone app supports, such as music.
func checkEditable(note xhs.NoteSnapshot) error {
	if len(note.AppOnly) == 0 {
		return nil
	}
	return xhs.Errorf(xhs.NotAllowed, "the note has %v, which may be lost if the note is saved on the "+
		"website", appOnlyNames[note.AppOnly[0]]).
		Because(xhs.ReasonAppOnlyParts).Then("Edit it in the app; nothing was changed.")
}

func (w *Writer) Edit(ctx context.Context, caller protocol.Caller, note string, request draft.Edit) (_ Ticket, err error) {
	change, checked := draft.CheckEdit(request)
	e := edit{Change: change, MediaIDs: request.Media, Mode: checked.Mode, input: request, checkedText: checked}
	e.NoteID, err = reads.ParseNoteID("note_id", note)
	if err != nil {
		return Ticket{}, err
	}
	e.Title = w.reads.Names.Lookup(e.NoteID).Text
	if len(request.Media) > 0 || len(change.Remove) > 0 {
		e.Dir = newJobDirName()
	}
	s := submission[edit]{caller: caller, request: e, repeatKey: request.RepeatKey, errEvenIfRepeat: errIfProblems(checked.Problems)}
	return EditKind.submit(ctx, w, s)
}

func errIfProblems(problems []xhs.Problem) error {
	if len(problems) == 0 {
		return nil
	}
	return xhs.Invalid(problems...)
}

func checkEditMedia(ctx context.Context, w *Writer, e edit, policy config.Policy) (edit, []messages.Text, error) {
	checked, err := w.content.CheckAndCopyAddedImages(ctx, e.checkedText, e.input, policy, e.Dir)
	e.Add, e.MediaIDs = checked.Files, checked.Identities
	return e, checked.Warnings, cmp.Or(err, errIfProblems(checked.Problems))
}

func previewEdit(ctx context.Context, w *Writer, e edit, userID string) (edit, error) {
	choice, err := w.signInAndChooseNote(ctx, e.NoteID, userID)
	if err != nil {
		return e, err
	}
	seen, err := w.creatorSite.EditableSnapshot(ctx, choice)
	if err != nil {
		return e, err
	}
	e.Title, e.ShownSnapshot = seen.Title, &seen
	_, problems := e.Change.Apply(seen, len(e.Add))
	if err := cmp.Or(checkEditable(seen), errIfProblems(problems)); err != nil {
		return e, err
	}
	w.saveThumbnails(ctx, e.Dir, seen.Files)
	return e, nil
}
