package ledger

import (
	"context"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// searchDelays are the waits between searches for the result of a job whose outcome is unknown. The site can be slow to list a new note.
var searchDelays = []time.Duration{5 * time.Second, 25 * time.Second, 90 * time.Second, 8 * time.Minute}

const (
	findTimeout = time.Minute
	// After a restart, a write whose outcome is unknown is searched for only if it is newer than maxSearchAge.
	maxSearchAge = time.Hour
	// maxPauseWait is how long a search waits if the account is paused.
	maxPauseWait = 24 * time.Hour
)

// searchSite marks a job as done if the site clearly shows the job's result.
// Otherwise the outcome stays unknown, since the site may show the result later.
func (l *Ledger) searchSite(job *xhs.Job) {
	outcome, found, err := l.find(*job)
	if err != nil {
		l.log.Warn("looking for a write on the site", "job", job.ID, "kind", xhs.AsError(err).Kind)
	} else if found {
		setFinalStatus(job, outcome, nil)
		job.Warnings = append(job.Warnings, messages.New("The site's response was lost; the result was found on the site afterwards."))
	}
}

func (l *Ledger) find(job xhs.Job) (outcome Outcome, found bool, err error) {
	defer RecoverAsError(l.log, &err)
	ctx, cancel := context.WithTimeout(l.lifetime, findTimeout)
	defer cancel()
	return l.performer.Find(ctx, job)
}

// keepSearching repeats the search in the background, but not while the account is paused. The caller holds the lock.
func (l *Ledger) keepSearching(job xhs.Job) {
	l.searchCount++
	l.workers.Go(func() {
		defer func() {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.searchCount--
		}()
		ctx, cancel := context.WithTimeout(l.lifetime, maxPauseWait)
		defer cancel()
		for _, delay := range searchDelays {
			select {
			case <-ctx.Done():
				return
			case <-time.After(delay):
			}
			if l.performer.AwaitReady(ctx) != nil {
				return
			}
			shouldStop := l.searchAgain(job.ID)
			if shouldStop {
				return
			}
		}
	})
}

// searchAgain searches the site once more, and reports whether to stop searching.
// It waits until no write is running, so that another write's result is not mistaken for this job's result.
func (l *Ledger) searchAgain(id string) (shouldStop bool) {
	turn, leave := l.turns.join()
	defer leave()
	select {
	case <-turn:
	case <-l.lifetime.Done():
		return false
	}
	job, err := l.Get(l.lifetime, id)
	if err != nil || job.Status != xhs.StatusUnknown {
		return true // The user has resolved the job, or it cannot be read.
	}
	l.searchSite(&job)
	if job.Status == xhs.StatusUnknown {
		return false
	}
	_, err = l.updateUnknown(l.lifetime, id, func(stored *xhs.Job) {
		job.Request, job.Summary = stored.Request, stored.Summary // Keep any change that Redact has made meanwhile.
		*stored = job
	})
	if err != nil {
		l.log.Warn("recording a write that was found", "job", id, "error", err)
	}
	return true
}

// updateUnknown changes and saves a job whose outcome is unknown. It fails if the job has any other status.
func (l *Ledger) updateUnknown(ctx context.Context, id string, change func(*xhs.Job)) (xhs.Job, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	job, err := l.storedJob(ctx, id)
	if err != nil {
		return job, err
	}
	if job.Status != xhs.StatusUnknown {
		return job, xhs.Invalid(xhs.Problemf("job", "%s is %s; only a job whose outcome is unknown can be resolved", id, job.Status)).
			Then("See it with %v.", messages.Jobs.With("job_id", id))
	}
	change(&job)
	return job, l.store.SaveJob(context.WithoutCancel(ctx), job)
}

// ResolveDone settles an unknown outcome: the user has confirmed that the write happened.
func (l *Ledger) ResolveDone(ctx context.Context, id string, outcome Outcome) (xhs.Job, error) {
	return l.updateUnknown(ctx, id, func(job *xhs.Job) {
		setFinalStatus(job, outcome, nil)
		job.Warnings = append(job.Warnings, messages.New("The site's response was lost; the user confirmed the result."))
	})
}

// ResolveNotSent settles an unknown outcome: the user has confirmed that the write did not happen. It may then be submitted again.
func (l *Ledger) ResolveNotSent(ctx context.Context, id string) (xhs.Job, error) {
	return l.updateUnknown(ctx, id, func(job *xhs.Job) {
		setFinalStatus(job, Outcome{}, xhs.WithDelivery(xhs.NeverSent,
			xhs.Errorf(xhs.Unavailable, "the user confirmed that the change did not reach the site").
				Then("Make the same call again if it is still wanted.")))
	})
}

// recoverJobs resumes the jobs that await approval, and ends the other jobs that the last daemon left unfinished.
// The outcome of such a job is unknown if the job may have been sent. Otherwise the job fails.
func (l *Ledger) recoverJobs(ctx context.Context) error {
	unfinished, err := l.store.JobsWithStatus(ctx,
		xhs.StatusQueued, xhs.StatusAwaitingApproval, xhs.StatusRunning, xhs.StatusAwaitingUser, xhs.StatusUnknown)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	mayHaveLostRecords := !l.store.HistoryGap().IsZero()
	for _, job := range unfinished {
		if job.Status == xhs.StatusAwaitingApproval && !job.Terms.ApproveBy.IsZero() && !mayHaveLostRecords {
			job.Step = awaitingApprovalStep
			l.start(job, Submission{})
			continue
		}
		if job.Status.Pending() {
			setFinalStatus(&job, Outcome{}, errStopping())
			if mayHaveLostRecords {
				// This record may be out of date, so the job may have been sent.
				job.Status, job.Failure = xhs.StatusUnknown, errJobRecordLost(job.ID)
			}
			l.release(&job)
			if err := l.store.SaveJob(ctx, job); err != nil {
				return err
			}
			l.logEnd(job)
		}
		isSearchable := job.Intent != nil // The intent holds the details by which the write is recognised on the site.
		if job.Status == xhs.StatusUnknown && isSearchable && time.Since(job.UpdatedAt) < maxSearchAge {
			l.keepSearching(job)
		}
	}
	return nil
}

func errJobRecordLost(id string) *xhs.Error {
	return xhs.Errorf(xhs.OutcomeUnknown, "the result of this job was lost with the database, so the change may or may not have happened").
		Then("Do not retry. Ask the user to check in the app, and then to run %v with --done or --not-sent.",
			messages.Resolve.WithPositional(id))
}
