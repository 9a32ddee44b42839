package writes

import (
	"context"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// permitDraft makes sure that a stored draft becomes at most one note, whether a job sends it or the user posts it by hand.
func permitDraft(ctx context.Context, w *Writer, p publication, job xhs.Job) error {
	if p.index().DraftID == "" {
		return nil
	}
	state, _, err := w.store.Draft(ctx, p.DraftID)
	switch {
	case err != nil:
		return err
	case state.ID == "" || state.IsDiscarded:
		return ErrDraftDiscarded(p.DraftID)
	case !state.PostedAt.IsZero():
		return ErrDraftPosted(p.DraftID)
	}
	jobs, err := w.store.JobsOfDraft(ctx, p.DraftID)
	for _, other := range jobs {
		switch {
		case other.ID == job.ID || other.Intent == nil:
		case other.Status == xhs.StatusDone:
			return ErrDraftPosted(p.DraftID)
		default:
			problem := xhs.Problemf("draft_id", "%s may already have posted this draft", other.ID)
			return xhs.Invalid(problem).Because(xhs.ReasonAlreadyPosted).
				Then("Get its outcome with %v. Nothing was sent.", messages.Follow(other.ID))
		}
	}
	return err
}

// ErrDraftDiscarded returns the error for publishing a draft that is in the bin.
func ErrDraftDiscarded(id string) error {
	return xhs.Errorf(xhs.NotAllowed, "%s is in the bin; nothing was sent", id).Because(xhs.ReasonDraftDiscarded).
		Then("If the user wants it posted, first restore it with %v.", messages.SaveDraft.With("draft_id", id).With("discard", "false"))
}

// ErrDraftPosted returns the error for publishing a draft that is already a note.
func ErrDraftPosted(id string) error {
	return xhs.Invalid(xhs.Problemf("draft_id", "%s has already been posted or scheduled", id)).Because(xhs.ReasonAlreadyPosted).
		Then("To correct it, edit that note. To post the draft again, first delete that note with %v. Nothing was sent.", messages.DeleteNote)
}

// CancelDraft stops the jobs that have not yet sent a draft. They end with the given error.
func (w *Writer) CancelDraft(ctx context.Context, draftID string, cause error) {
	for _, job := range w.ledger.Pending() {
		if job.DraftID == draftID && job.Intent == nil {
			_, _ = w.ledger.CancelBecause(ctx, job.ID, cause) // The job's own state tells how it ended.
		}
	}
}
