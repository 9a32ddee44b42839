package writes

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/post"
)

// maxNotesSinceHandoff is how many of the user's newest notes are searched for a draft that they may have posted by hand.
const maxNotesSinceHandoff = 100

// permitDraft makes sure that a stored draft becomes at most one note, whether a job sends it or the user posts it by hand.
func permitDraft(ctx context.Context, w *Writer, p publication, job xhs.Job) error {
	if p.index().DraftID == "" {
		return nil
	}
	state, _, err := w.store.Draft(ctx, p.DraftID)
	switch {
	case err != nil:
		return err
	case state.ID == "":
		return xhs.Errorf(xhs.NotAllowed, "%s has been erased; nothing was sent", p.DraftID).Because(xhs.ReasonDraftDiscarded).
			Then("If the user wants it posted, save it as a new draft.")
	case state.IsDiscarded:
		return ErrDraftDiscarded(p.DraftID)
	case !state.PostedAt.IsZero():
		return ErrDraftPosted(p.DraftID, state.NoteID)
	}
	// The user can post from an opened phone link until it expires, and the site may list that note late.
	// Until the link has expired and the listing delay has passed, the draft may have a note that cannot be found.
	surelyListedAt := state.Handoff.OpenedAt.Add(xhs.PhoneLinkLifetime + xhs.MaxListingDelay)
	if p.RepeatKey == "" && time.Now().Before(surelyListedAt) {
		return errMayBePostedByHand(messages.New("it was opened on the phone a short while ago, and the site takes some time to list a " +
			"new note"))
	}
	jobs, err := w.store.JobsOfDraft(ctx, p.DraftID)
	for _, other := range jobs {
		switch {
		case other.ID == job.ID || other.Intent == nil:
			// Only another job that has been sent can have posted the draft.
		case other.Status == xhs.StatusDone:
			return ErrDraftPosted(p.DraftID, other.Subject)
		default:
			return ErrDraftMayBePosted(other.ID)
		}
	}
	return err
}

// checkNotPostedByHand refuses a draft that the user may already have posted by hand.
// It searches the site only if the draft was given to the user to post, in a folder or through a phone link.
func (w *Writer) checkNotPostedByHand(ctx context.Context, p publication, job xhs.Job) error {
	state, _, err := w.store.Draft(ctx, p.index().DraftID)
	if err != nil || state.Handoff.FirstAt.IsZero() {
		return err
	}
	// Reading the note list also matches the draft to its note, if the match is certain. permitDraft then refuses the draft.
	_, _, err = w.reads.RecentNotes(ctx, func(notes []xhs.OwnNote) bool {
		return !xhs.ListedFrom(notes, false).After(state.PostableFrom()) || len(notes) >= maxNotesSinceHandoff
	})
	if err := cmp.Or(permitDraft(ctx, w, p, job), err); err != nil || p.RepeatKey != "" {
		return err
	}
	notes, err := w.store.ReadingsOf(job.UserID).UnlinkedNotes(ctx, state.PostableFrom())
	if i := slices.IndexFunc(notes, state.MayMatch); i >= 0 {
		return errMayBePostedByHand(messages.New("the note %s has the same title", notes[i].ID))
	}
	return err
}

func errMayBePostedByHand(why messages.Text) error {
	return xhs.Invalid(xhs.Problemf("draft_id", "the user may have posted this draft by hand: %v", why)).Because(xhs.ReasonMayBePosted).
		Then("Ask the user. If they have not posted it, repeat the call with a repeat_key. Nothing was sent.")
}

// ErrDraftMayBePosted returns the error for posting a draft that a job has sent with no certain outcome.
func ErrDraftMayBePosted(jobID string) error {
	return xhs.Invalid(xhs.Problemf("draft_id", "%s may already have posted this draft", jobID)).Because(xhs.ReasonAlreadyPosted).
		Then("Get its outcome with %v. Nothing was sent.", messages.FollowJob(jobID))
}

func ErrDraftDiscarded(id string) error {
	return xhs.Errorf(xhs.NotAllowed, "%s is in the bin; nothing was sent", id).Because(xhs.ReasonDraftDiscarded).
		Then("If the user wants it posted, first restore it with %v.", messages.SaveDraft.With("draft_id", id).With("discard", "false"))
}

// ErrDraftPosted returns the error for publishing a draft that is already a note. noteID is empty if the note is not known.
func ErrDraftPosted(id, noteID string) error {
	e := xhs.Invalid(xhs.Problemf("draft_id", "%s has already been posted or scheduled", id)).Because(xhs.ReasonAlreadyPosted)
	if noteID == "" {
		return e.Then("If the user marked it as posted by mistake, undo that with %v. Nothing was sent.",
			messages.SaveDraft.With("draft_id", id).With("clear", "posted"))
	}
	return e.Then("To correct it, edit that note. To post the draft again, first delete that note with %v. Nothing was sent.",
		messages.DeleteNote.With("note_id", noteID))
}

// checkKeepsOverrides refuses to replace a draft's waiting job if the new post silently drops an option, such as visibility, that the
// earlier call gave in addition to the draft.
func (p postJob) checkKeepsOverrides(earlier postJob) error {
	var dropped []string
	for _, option := range post.Options {
		isLeftOut := slices.Contains(earlier.Overrides, option.Name) && !slices.Contains(p.Overrides, option.Name)
		if isLeftOut && !slices.EqualFunc(option.Values(earlier.Note.Post), option.Values(p.Note.Post), messages.Text.Equal) {
			dropped = append(dropped, option.Name)
		}
	}
	if len(dropped) == 0 || !p.hasSameDraft(earlier) {
		return nil
	}
	problem := xhs.Problemf(dropped[0], "%s is waiting to publish this draft with options that this call leaves out: %s",
		earlier.job.ID, strings.Join(dropped, ", "))
	return xhs.Invalid(problem).Then("Include the missing options in this call, or first stop the job with %v. Nothing was sent.",
		messages.Cancel.With("job_id", earlier.job.ID))
}

// isDraftNewer reports whether a job awaits approval, and its content differs from its draft's latest revision.
func (w *Writer) isDraftNewer(ctx context.Context, job xhs.Job) bool {
	var p publication
	if job.DraftID == "" || job.Status != xhs.StatusAwaitingApproval || json.Unmarshal(job.Request, &p) != nil {
		return false
	}
	// Each correction of the job also adds one revision to its draft.
	var ofJob, latest struct{ Content draft.Content }
	state, _, _ := w.store.Draft(ctx, job.DraftID) // Ignore errors, since the user can decide without this warning.
	revisionExists, _ := w.store.ReadRevision(ctx, job.DraftID, p.Revision+job.Terms.Corrections, &ofJob)
	_, _ = w.store.ReadRevision(ctx, job.DraftID, state.Revision, &latest)
	if !revisionExists {
		return false
	}
	// If a correction was not saved in the draft, the revision in ofJob came from another change, and its text differs from the job's.
	saved := post.Check(ofJob.Content.Request().Draft, time.Now()).Post
	isCorrectionLost := job.Terms.Corrections > 0 && (saved.Title != p.Note.Title || saved.Body != p.Note.Body)
	return isCorrectionLost || database.JSON(ofJob) != database.JSON(latest)
}

// CancelDraft stops a draft's jobs that have not been sent yet. They end with the given error.
func (w *Writer) CancelDraft(ctx context.Context, draftID string, cause error) {
	for _, job := range w.ledger.Pending() {
		if job.DraftID == draftID && job.Intent == nil {
			_, _ = w.ledger.CancelBecause(ctx, job.ID, cause) // The result is not needed, since the job records how it ended.
		}
	}
}
