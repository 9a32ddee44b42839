package ledger

import (
	"cmp"
	"context"
	"slices"

	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

// correctedJobKey returns the key under which a corrected job's id is stored. A correction changes a job's content,
// so this is how a retry of the original call finds the job.
func correctedJobKey(retryKey string) store.Key[string] {
	return store.Key[string]("corrected " + retryKey)
}

func retryKeyOf(job xhs.Job) string { return cmp.Or(job.Terms.RetryKey, job.Fingerprint) }

// Correct replaces the content of a job that awaits approval. The job keeps its id and continues to wait.
// newContent is called with the ledger locked. The job is unchanged if Correct fails.
func (l *Ledger) Correct(ctx context.Context, id string, newContent func(xhs.Job) (Content, error)) (xhs.Job, error) {
	ctx = context.WithoutCancel(ctx)
	l.mu.Lock()
	r := l.awaitingRun(id)
	if r == nil {
		l.mu.Unlock()
		return l.explainNotAwaiting(ctx, id)
	}
	defer l.mu.Unlock()

	job := r.job
	content, err := newContent(job)
	if err == nil {
		err = content.copyTo(&job)
	}
	if err == nil {
		err = l.checkNoConflict(ctx, job)
	}
	if err != nil {
		return r.job, err
	}
	job.Terms.RetryKey = retryKeyOf(r.job)
	job.Terms.Corrections++
	// The key is saved first, so that a crash cannot leave a corrected job that a retry does not find.
	if job.Terms.RetryKey != "" {
		err = correctedJobKey(job.Terms.RetryKey).Set(ctx, l.store, id)
	}
	if err == nil {
		err = l.store.SaveJob(ctx, job)
	}
	if err == nil {
		r.setJob(job)
	}
	return r.job, err
}

// checkNoConflict refuses a corrected job that repeats another job, or that is another version of a waiting job.
// Unlike a new call, a correction never cancels another job. The caller holds the lock.
func (l *Ledger) checkNoConflict(ctx context.Context, job xhs.Job) error {
	if job.Fingerprint != "" {
		const needsApproval = true // So an identical job that awaits approval counts as a repeat, and is not superseded.
		earlier, _, err := l.findByFingerprint(ctx, job, needsApproval)
		if err != nil {
			return err
		}
		if earlier != nil {
			return xhs.Errorf(xhs.InvalidInput, "%s already has exactly this text, so the correction would post it twice", earlier.ID).
				Then("Change the text, or reject this job.")
		}
	}
	others := slices.DeleteFunc(l.pendingJobs(), func(other xhs.Job) bool { return other.ID == job.ID })
	replaced, err := l.performer.FindReplaced(ctx, job, others)
	if len(replaced) > 0 || xhs.ReasonOf(err) == xhs.ReasonReplaced {
		return xhs.Errorf(xhs.InvalidInput, "another post with this title is waiting to be sent").
			Then("Change the title, or reject one of the two posts.")
	}
	return err
}

// findCorrected returns the corrected job that a new job retries, if any. The caller holds the lock.
func (l *Ledger) findCorrected(ctx context.Context, job xhs.Job) (*xhs.Job, error) {
	if retryKeyOf(job) == "" {
		return nil, nil
	}
	id, err := correctedJobKey(retryKeyOf(job)).Get(ctx, l.store)
	if id == "" || err != nil {
		return nil, err
	}
	earlier, found, err := l.store.Job(ctx, id)
	if !found || earlier.Status.EndedWithoutEffect() {
		return nil, err
	}
	if job.Fingerprint != "" {
		return &earlier, nil
	}
	// A write without a fingerprint, such as a text edit, counts as a retry only until the note gets a newer job with that action.
	jobsOnTarget, err := l.store.JobsOnNote(ctx, job.Target)
	isNewerWithSameAction := func(other xhs.Job) bool {
		return other.Action == job.Action && other.ID != id && other.ID != job.ID && !other.CreatedAt.Before(earlier.CreatedAt)
	}
	if err != nil || slices.ContainsFunc(jobsOnTarget, isNewerWithSameAction) {
		return nil, err
	}
	return &earlier, nil
}
