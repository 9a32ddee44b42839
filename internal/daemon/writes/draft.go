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
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/post"
)

// maxNotesSinceHandoff is how many of the newest notes are searched for a draft that the user may have posted by hand.
const maxNotesSinceHandoff = 100

// checkDraftPostable refuses a stored draft that was discarded, or that another job or the user may already have posted.
func checkDraftPostable(ctx context.Context, w *Writer, p publication, job xhs.Job) error {
	if p.draftToPost() == "" {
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
		return ErrDraftPosted(state)
	}
	// The user may have opened a link to the draft on their phone. They can post from there until the link expires,
	// and the site may list the new note late. A repeat key means that the user wants to post anyway.
	surelyListedAt := state.Handoff.OpenedAt.Add(xhs.PhoneLinkLifetime + xhs.MaxListingDelay)
	if p.RepeatKey == "" && time.Now().Before(surelyListedAt) {
		return errMayBePostedByHand(messages.New("it was opened on the phone a short while ago, and the site takes some time to list a " +
			"new note"))
	}
	jobs, err := w.store.JobsOfDraft(ctx, p.DraftID)
	for _, other := range jobs {
		// The status is tested too, because a job that was sent may have lost its intent if the database was damaged.
		isUnsent := other.Intent == nil && other.Status.Pending()
		switch {
		case other.ID == job.ID || isUnsent:
			// Only another job that has been sent can have posted the draft.
		case other.Status == xhs.StatusDone:
			state.JobStatus, state.NoteID = other.Status, other.Subject
			return ErrDraftPosted(state)
		default:
			return ErrDraftMayBePosted(other.ID)
		}
	}
	return err
}

// checkNotPostedByHand refuses a draft that the user may already have posted by hand.
// It searches the user's notes in the database. If the draft was given to the user to post, it first reloads those notes from the site.
func (w *Writer) checkNotPostedByHand(ctx context.Context, p publication, job xhs.Job) error {
	state, isStored, err := w.store.Draft(ctx, p.draftToPost())
	if err != nil || !isStored {
		return err
	}
	if !state.Handoff.FirstAt.IsZero() {
		// RecentNotes saves the notes, and marks the draft as posted if one of them certainly came from it. So check the draft again.
		_, _, listErr := w.reads.RecentNotes(ctx, func(notes []xhs.OwnNote) bool {
			mayHaveMissedNotes := listedFrom(notes).After(state.CreatedAt.Truncate(time.Second))
			return !mayHaveMissedNotes || len(notes) >= maxNotesSinceHandoff
		})
		if err := cmp.Or(checkDraftPostable(ctx, w, p, job), listErr); err != nil {
			return err
		}
	}
	if p.RepeatKey != "" {
		return nil // The user wants to post even if a note has the same title.
	}
	notes, err := w.store.ReadingsOf(job.UserID).UnlinkedNotes(ctx, state.CreatedAt)
	if i := slices.IndexFunc(notes, state.MayMatch); i >= 0 {
		return errMayBePostedByHand(messages.New("the note %s has the same title", notes[i].ID))
	}
	return err
}

// CheckNotPostedWithoutID refuses a stored draft if a job has posted the same content without the draft's id, or is waiting to.
func (w *Writer) CheckNotPostedWithoutID(ctx context.Context, request draft.Request) error {
	checked := w.content.CheckStored(request)
	userID, _ := w.session.LastUser()
	p := postJob{publication: newPublication(request, checked), job: xhs.Job{Action: PostKind.Action, UserID: userID}}
	p.Note.Files, p.Note.Cover, p.MediaIDs = checked.Files, checked.Cover, checked.Identities
	earlierPosts, err := w.earlierPosts(ctx, p, w.ledger.Pending())
	if err != nil {
		return err
	}
	for _, earlier := range slices.DeleteFunc(earlierPosts, p.hasSameDraft) {
		isDuplicate, err := w.isDuplicate(ctx, p, earlier)
		switch {
		case err != nil:
			return err
		case !isDuplicate:
			continue
		case earlier.isUnsent():
			return ErrDraftIsWaiting(earlier.job.ID)
		case earlier.job.Status != xhs.StatusDone:
			return ErrDraftMayBePosted(earlier.job.ID)
		}
		return xhs.Invalid(xhs.Problemf("draft_id", "%s has already posted the same text and pictures", earlier.job.ID)).
			Because(xhs.ReasonAlreadyPosted).Then("Link the draft to that note with %v, or change the draft to make it a new post.",
			messages.SaveDraft.With("draft_id", p.DraftID).With("note_id", cmp.Or(earlier.job.Subject, "ID")))
	}
	return nil
}

// ErrDraftIsWaiting refuses to give the user a draft to post by hand, while a job is waiting to post it.
func ErrDraftIsWaiting(jobID string) error {
	return xhs.Invalid(xhs.Problemf("draft_id", "%s is waiting to publish this draft, which would then be posted twice", jobID)).
		Because(xhs.ReasonAlreadyPosted).
		Then("To post it by hand instead, first stop that job with %v.", messages.Cancel.With("job_id", jobID))
}

// listedFrom returns a time such that a partial list of the user's notes holds every note posted since then.
func listedFrom(notes []xhs.OwnNote) time.Time { return xhs.FirstPageCoversFrom(notes, false) }

func errMayBePostedByHand(why messages.Text) error {
	return xhs.Invalid(xhs.Problemf("draft_id", "the user may have posted this draft by hand: %v", why)).Because(xhs.ReasonMayBePosted).
		Then("Ask the user. If they have not posted it, repeat the call with a repeat_key. Nothing was sent.")
}

// ErrDraftMayBePosted refuses a draft that an earlier job has sent, while that job's outcome is unknown.
func ErrDraftMayBePosted(jobID string) error {
	return xhs.Invalid(xhs.Problemf("draft_id", "%s may already have posted this draft", jobID)).Because(xhs.ReasonAlreadyPosted).
		Then("Get its outcome with %v. Nothing was sent.", messages.WaitForJob(jobID))
}

func ErrDraftDiscarded(id string) error {
	return xhs.Errorf(xhs.NotAllowed, "%s is in the bin; nothing was sent", id).Because(xhs.ReasonDraftDiscarded).
		Then("If the user wants it posted, first restore it with %v.", messages.SaveDraft.With("draft_id", id).With("discard", "false"))
}

func DraftPostedProblem(id string) xhs.Problem {
	return xhs.Problemf("draft_id", "%s has already been posted or scheduled", id)
}

// ErrDraftPosted refuses a draft that is already a note.
func ErrDraftPosted(d store.DraftState) error {
	e := xhs.Invalid(DraftPostedProblem(d.ID)).Because(xhs.ReasonAlreadyPosted)
	save := messages.SaveDraft.With("draft_id", d.ID)
	switch {
	case d.NoteID != "":
		return e.Then("To correct it, edit that note. To post the draft again, first delete that note with %v. Nothing was sent.",
			messages.DeleteNote.With("note_id", d.NoteID))
	case d.JobStatus == xhs.StatusDone:
		return e.Then("Its note is not known. Find the note with %v, and link it with %v. "+
			"If there is no such note, save the post as a new draft. Nothing was sent.", messages.OwnNotes, save.With("note_id", "ID"))
	}
	return e.Then("If the user marked it as posted by mistake, undo that with %v. Nothing was sent.", save.With("clear", "posted"))
}

// checkNoOptionDropped refuses p if it leaves out an option of the waiting job that it would replace.
// For example, the earlier call made the draft private, and the new call does not mention visibility.
func (p postJob) checkNoOptionDropped(earlier postJob) error {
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

// hasOutdatedDraft reports whether a job awaits approval to post a draft that has changed since the job was created.
func (w *Writer) hasOutdatedDraft(ctx context.Context, job xhs.Job) bool {
	var p publication
	if job.DraftID == "" || job.Status != xhs.StatusAwaitingApproval || json.Unmarshal(job.Request, &p) != nil {
		return false
	}
	versions := w.contentsSince(ctx, job.DraftID, p.Revision)
	if len(versions) < 2 {
		return false
	}
	latest := versions[len(versions)-1]
	if job.Terms.Corrections == 0 {
		return database.JSON(latest) != database.JSON(versions[0])
	}
	// Each correction that the user makes during approval is also saved in the draft, unless the save fails.
	changeCount := len(versions) - 1
	hasOtherChanges := changeCount > job.Terms.Corrections
	saved := post.Check(latest.Request().Draft, time.Now()).Post
	return hasOtherChanges || saved.Title != p.Note.Title || saved.Body != p.Note.Body
}

// contentsSince returns a draft's content at a revision, and after each later revision that changed the content.
// It ignores errors, since it serves only a warning.
func (w *Writer) contentsSince(ctx context.Context, draftID string, revision int) (versions []draft.Content) {
	for ; ; revision++ {
		var document struct{ Content draft.Content }
		if found, _ := w.store.ReadRevision(ctx, draftID, revision, &document); !found {
			return versions
		}
		if len(versions) == 0 || database.JSON(document.Content) != database.JSON(versions[len(versions)-1]) {
			versions = append(versions, document.Content)
		}
	}
}

// CancelJobsOfDraft ends a draft's unsent jobs with the given error. That includes a job that waits for the user to press publish.
func (w *Writer) CancelJobsOfDraft(ctx context.Context, draftID string, cause error) {
	for _, job := range w.ledger.Pending() {
		if job.DraftID == draftID {
			_, _ = w.ledger.CancelBecause(ctx, job.ID, cause) // The ledger decides whether it is too late to cancel.
		}
	}
}
