package ledger

import (
	"bytes"
	"context"
	"slices"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// FindRepeatedJob returns the earlier job that a submission repeats, if any.
func (l *Ledger) FindRepeatedJob(ctx context.Context, s Submission) (xhs.Job, bool, error) {
	job, err := s.newJob()
	if err != nil {
		return job, false, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	earlier, _, err := l.findRepeated(ctx, job, s.NeedsApproval)
	if earlier == nil {
		return xhs.Job{}, false, err
	}
	return *earlier, true, nil
}

// findRepeated returns the earlier job that a new job repeats. The caller holds the lock.
// If the new job needs no approval, it supersedes the identical jobs that await approval: it performs the write in their place.
func (l *Ledger) findRepeated(ctx context.Context, job xhs.Job, needsApproval bool) (repeated *xhs.Job, superseded []*run, err error) {
	corrected, err := l.findCorrected(ctx, job)
	if err != nil {
		return nil, nil, err
	}
	if corrected != nil {
		// The user corrected an earlier job that had this job's content. A retry by the same client must not supersede that correction,
		// even if approval has been turned off since, so the retry is treated as needing approval.
		isRetry := corrected.Client == job.Client && corrected.Terms.ClientID == job.Terms.ClientID
		repeated, superseded, err = l.findRepeatedAmong(ctx, job, needsApproval || isRetry, *corrected)
		if repeated != nil || err != nil {
			return repeated, nil, err
		}
	}
	if job.Fingerprint == "" {
		return l.findSameAwaitingApproval(job, needsApproval), superseded, nil
	}
	repeated, alsoSuperseded, err := l.findByFingerprint(ctx, job, needsApproval)
	return repeated, append(superseded, alsoSuperseded...), err
}

// findByFingerprint is [Ledger.findRepeated] among the jobs that have the same fingerprint.
func (l *Ledger) findByFingerprint(ctx context.Context, job xhs.Job, needsApproval bool) (repeated *xhs.Job, superseded []*run, _ error) {
	matches, err := l.store.JobsWithFingerprint(ctx, job.Fingerprint)
	if err != nil {
		return nil, nil, err
	}
	return l.findRepeatedAmong(ctx, job, needsApproval, matches...)
}

func (l *Ledger) findRepeatedAmong(
	ctx context.Context, job xhs.Job, needsApproval bool, candidates ...xhs.Job,
) (repeated *xhs.Job, superseded []*run, _ error) {
	for _, earlier := range candidates {
		r := l.pendingRuns[earlier.ID]
		if earlier.ID == job.ID || (r != nil && r.isCancelled()) {
			continue
		}
		isRepeat, err := l.performer.BlocksRepeat(ctx, earlier)
		switch {
		case err != nil:
			return nil, nil, err
		case isRepeat && r != nil && r.lacksApproval() && !needsApproval:
			superseded = append(superseded, r)
		case isRepeat:
			return &earlier, nil, nil
		}
	}
	return nil, superseded, nil
}

// findSameAwaitingApproval finds the repeat of a write without a fingerprint, such as a like, so that the user is not asked twice.
// Only the newest pending job with the same action and target counts, so that "like, unlike, like" still ends as liked.
func (l *Ledger) findSameAwaitingApproval(job xhs.Job, needsApproval bool) *xhs.Job {
	for _, earlier := range slices.Backward(l.pendingJobs()) {
		if earlier.ID == job.ID || earlier.Action != job.Action || earlier.Target != job.Target {
			continue
		}
		isSameCaller := earlier.UserID == job.UserID && earlier.Terms.ClientID == job.Terms.ClientID
		isIdentical := isSameCaller && bytes.Equal(earlier.Request, job.Request)
		if isIdentical && needsApproval && earlier.Status == xhs.StatusAwaitingApproval {
			return &earlier
		}
		break
	}
	return nil
}

// pendingJobs returns the jobs that have not ended or been cancelled, oldest first. The caller holds the lock.
func (l *Ledger) pendingJobs() []xhs.Job {
	var runs []*run
	for _, r := range l.pendingRuns {
		if !r.isCancelled() {
			runs = append(runs, r)
		}
	}
	slices.SortFunc(runs, func(a, b *run) int { return a.startOrder - b.startOrder })
	jobs := make([]xhs.Job, len(runs))
	for i, r := range runs {
		jobs[i] = r.job
	}
	return jobs
}

// saveNew saves a job that is not a repeat. The caller holds the lock.
// The same transaction cancels the superseded jobs and any older versions of the job, so that a crash cannot leave them pending.
// Older versions are searched for only if the job is prepared, which means that its content is complete.
func (l *Ledger) saveNew(ctx context.Context, job *xhs.Job, superseded []*run, isPrepared bool) error {
	cancelCauses := map[*run]error{}
	for _, r := range superseded {
		cancelCauses[r] = errRepeats(job.ID)
	}
	if isPrepared {
		others := slices.DeleteFunc(l.pendingJobs(), func(other xhs.Job) bool {
			return other.ID == job.ID || cancelCauses[l.pendingRuns[other.ID]] != nil
		})
		replaced, err := l.performer.FindReplaced(ctx, *job, others)
		if err != nil {
			return err
		}
		for _, id := range replaced {
			cancelCauses[l.pendingRuns[id]] = ErrReplaced(job.ID)
			job.Warnings = append(job.Warnings, messages.New("This replaces %s, which had not been sent and is now cancelled.", id))
		}
	}

	toSave := []xhs.Job{*job}
	for r, cause := range cancelCauses {
		ended := r.job
		if slices.Contains(superseded, r) {
			ended.Subject = job.ID // [SupersededBy] reads this.
		}
		setFinalStatus(&ended, Outcome{}, cause)
		toSave = append(toSave, ended)
	}
	if err := l.store.SaveJob(ctx, toSave...); err != nil {
		return err
	}
	for _, r := range superseded {
		r.job.Subject = job.ID
	}
	for r, cause := range cancelCauses {
		r.cancel(cause)
	}
	return nil
}

func errRepeats(id string) error {
	return xhs.Errorf(xhs.NotAllowed, "this repeats %s, so nothing was sent", id).Because(xhs.ReasonJobCancelled).
		Then("Get its outcome with %v.", messages.WaitForJob(id))
}

func ErrReplaced(newerID string) error {
	return xhs.Errorf(xhs.NotAllowed, "a newer version, %s, replaced this job; nothing was sent", newerID).Because(xhs.ReasonReplaced).
		Then("Get its outcome with %v.", messages.WaitForJob(newerID))
}

// SupersededBy returns the id of the job that performs the same write instead of the given job.
func SupersededBy(job xhs.Job) (id string, ok bool) {
	return job.Subject, job.Status == xhs.StatusCancelled && job.Subject != ""
}
