package writes

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/daemon/ledger"
)

// earlierPost is another job's post.
type earlierPost struct {
	publication
	job xhs.Job
}

// comparePost finds the unsent posts that a new one corrects, and refuses it if it would be on the site twice.
func comparePost(ctx context.Context, w *Writer, p publication, job xhs.Job, pending []xhs.Job) (replaced []string, err error) {
	if p.Mode == draft.DryRun {
		return nil, nil
	}
	sent, err := w.store.JobsSentSince(ctx, job.Action, job.UserID, time.Now().Add(-repeatWindow))
	if err != nil {
		return nil, err
	}
	for _, other := range slices.Concat(pending, sent) {
		earlier := earlierPost{job: other}
		if json.Unmarshal(other.Request, &earlier.publication) != nil || earlier.Mode == draft.DryRun {
			continue
		}
		isUnsent := other.Status.Pending() && other.Intent == nil
		switch {
		case isUnsent && p.corrects(job, earlier) && other.CreatedAt.After(job.CreatedAt):
			// This call came first, and its media took longer.
			return nil, ledger.ErrReplaced(other.ID)
		case isUnsent && p.corrects(job, earlier):
			replaced = append(replaced, other.ID)
		case p.RepeatKey == "" || p.RepeatKey == earlier.RepeatKey:
			if err := w.checkNotDuplicate(ctx, p, earlier); err != nil {
				return nil, err
			}
		}
	}
	return replaced, nil
}

// corrects reports whether two posts are versions of one: from the same file, or with the same title from the same client.
func (p publication) corrects(job xhs.Job, earlier earlierPost) bool {
	sameOwner := job.Terms.Access == earlier.job.Terms.Access
	switch a, b := p.Note, earlier.Note; {
	case p.RepeatKey != earlier.RepeatKey:
		return false
	case p.File != "" && p.File == earlier.File:
		// An API client cancels no job but its own.
		return sameOwner || job.Terms.Access == ""
	case !sameOwner || job.Client != earlier.job.Client || a.Title != b.Title || a.Title == "":
		return false
	default:
		// A series can share its title. Its posts differ in their times, texts and pictures all at once.
		isSeries := !a.ScheduledAt.Equal(b.ScheduledAt) && a.Body != b.Body && !slices.Equal(identities(a.Files), identities(b.Files))
		return !isSeries
	}
}

// checkNotDuplicate fails if the post is the earlier one at another time, or is what edits have made of that.
func (w *Writer) checkNotDuplicate(ctx context.Context, p publication, earlier earlierPost) error {
	changes, err := w.store.JobsOnNote(ctx, earlier.job.Subject)
	if err != nil || slices.ContainsFunc(changes, func(job xhs.Job) bool { return job.Removes && job.Status == xhs.StatusDone }) {
		return err
	}
	changes = slices.DeleteFunc(changes, func(job xhs.Job) bool { return job.ID == earlier.job.ID })
	isScheduled, media := earlier.job.ScheduledAt.After(time.Now()), identities(p.Note.Files)
	isDuplicate := func(v noteVersion) bool {
		sameContent := v.Title == p.Note.Title && v.Body == p.Note.Body && slices.Equal(v.media, media)
		return sameContent && (isScheduled || p.hasSettingsOf(v, earlier.publication))
	}
	if !slices.ContainsFunc(w.versionsAfter(append([]xhs.Job{earlier.job}, changes...)), isDuplicate) {
		return nil
	}
	problem := xhs.Problemf("title", "this very note has already been posted, by %s", earlier.job.ID)
	reason := "already_posted"
	if isScheduled {
		due := earlier.job.ScheduledAt.In(xhs.Beijing).Format("2006-01-02 15:04")
		problem = xhs.Problemf("schedule_at", "this very note is already scheduled for %s Beijing time, by %s", due, earlier.job.ID)
		reason = "already_scheduled"
	}
	undo := messages.DeleteNote.With("note_id", cmp.Or(earlier.job.Subject, "ID"))
	if earlier.job.Status.Pending() {
		undo = messages.Cancel.With("job_id", earlier.job.ID)
	}
	return xhs.Invalid(problem).Because(reason).
		Then("To move it, first delete that copy with %v. To post it twice, give a new repeat_key. Nothing was sent.", undo)
}

// hasSettingsOf reports whether the post differs from a version of another in nothing but its time.
func (p publication) hasSettingsOf(v noteVersion, other publication) bool {
	v.ScheduledAt = p.Note.ScheduledAt
	ours, _ := json.Marshal(p.Note.Post) // Posts are plain values.
	theirs, _ := json.Marshal(v.Post)
	return bytes.Equal(ours, theirs) && p.Fit == other.Fit && p.coverIdentity() == other.coverIdentity()
}

// drawnBefore returns the fingerprint of a job of the last day with the same words, whose cards are of no draft on record.
// Database format 4 knew cards only by their bytes, which no later release draws again.
func drawnBefore(ctx context.Context, w *Writer, p publication, userID string) string {
	if areCards, _ := w.drafts.AreCards(p.Note.Files); !areCards {
		return ""
	}
	recent, _ := w.store.RecentJobs(ctx, "", xhs.Window{Limit: recentJobs}) // The ledger meets the same failure next.
	words, _ := json.Marshal(p.Note.Post)
	for _, job := range recent.Items {
		var earlier publication
		if !traitsOf(job.Action).makesNote() || job.UserID != userID || job.Status.Void() || time.Since(job.UpdatedAt) > repeatWindow ||
			job.Fingerprint == "" || json.Unmarshal(job.Request, &earlier) != nil {
			continue
		}
		itsWords, _ := json.Marshal(earlier.Note.Post)
		if areCards, onRecord := w.drafts.AreCards(earlier.Note.Files); areCards && !onRecord && bytes.Equal(words, itsWords) {
			return job.Fingerprint
		}
	}
	return ""
}
