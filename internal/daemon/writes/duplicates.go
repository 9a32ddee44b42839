package writes

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"xhs-mcp/internal/base/database"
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
	noteID := earlier.job.Subject
	changes, err := w.store.JobsOnNote(ctx, noteID)
	if err != nil || slices.ContainsFunc(changes, func(job xhs.Job) bool { return job.Removes && job.Subject == noteID }) {
		return err
	}
	changes = slices.DeleteFunc(changes, func(job xhs.Job) bool { return job.ID == earlier.job.ID })
	isScheduled := earlier.job.ScheduledAt.After(time.Now())
	// Of two posts that are both still to appear, the settings make no difference.
	anySettings := isScheduled || earlier.job.Status.Pending() && !p.Note.ScheduledAt.IsZero()
	versions := w.versionsAfter(append([]xhs.Job{earlier.job}, changes...))
	if !p.hasContentOf(versions) || !anySettings && !p.hasSettingsOf(versions, earlier.publication) {
		return nil
	}
	problem := xhs.Problemf("title", "this very note has already been posted, by %s", earlier.job.ID)
	reason := xhs.ReasonAlreadyPosted
	if isScheduled {
		due := earlier.job.ScheduledAt.In(xhs.Beijing).Format("2006-01-02 15:04")
		problem = xhs.Problemf("schedule_at", "this very note is already scheduled for %s Beijing time, by %s", due, earlier.job.ID)
		reason = xhs.ReasonAlreadyScheduled
	}
	undo := messages.DeleteNote.With("note_id", cmp.Or(earlier.job.Subject, "ID"))
	if earlier.job.Status.Pending() {
		undo = messages.Cancel.With("job_id", earlier.job.ID)
	}
	return xhs.Invalid(problem).Because(reason).
		Then("To move it, first delete that copy with %v. To post it twice, give a new repeat_key. Nothing was sent.", undo)
}

// hasContentOf takes each part from any version, since an edit that waits, or whose outcome is unknown, may or may not apply.
func (p publication) hasContentOf(versions []noteVersion) bool {
	media := identities(p.Note.Files)
	return slices.ContainsFunc(versions, func(v noteVersion) bool { return v.Title == p.Note.Title }) &&
		slices.ContainsFunc(versions, func(v noteVersion) bool { return v.Body == p.Note.Body }) &&
		slices.ContainsFunc(versions, func(v noteVersion) bool { return slices.Equal(v.media, media) })
}

// hasSettingsOf is the same for everything else of a post but its time.
func (p publication) hasSettingsOf(versions []noteVersion, first publication) bool {
	fixed := func(p publication) string {
		note := p.Note.Post
		note.Title, note.Body, note.Topics, note.Visibility, note.ScheduledAt = "", "", nil, "", time.Time{}
		return database.JSON([]any{note, p.Fit, p.coverIdentity()})
	}
	return fixed(p) == fixed(first) &&
		slices.ContainsFunc(versions, func(v noteVersion) bool { return slices.Equal(v.Topics, p.Note.Topics) }) &&
		slices.ContainsFunc(versions, func(v noteVersion) bool { return v.Visibility == p.Note.Visibility })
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
