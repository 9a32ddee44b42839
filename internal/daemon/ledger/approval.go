package ledger

import (
	"context"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
)

var awaitingApprovalStep = messages.New("waiting for the user's approval")

// ErrApprovalWanted means that a job needs approval after all: the user began to require approval after the job was created.
func ErrApprovalWanted() error {
	return xhs.Errorf(xhs.NotAllowed, "posts, comments and other changes now need the user's approval; nothing was sent").
		Because(xhs.ReasonApprovalWanted).Then("Make the call again.")
}

func (l *Ledger) requestApproval(job *xhs.Job) {
	job.Status, job.Step, job.Progress = xhs.StatusAwaitingApproval, awaitingApprovalStep, 0
	job.Terms.ApproveBy = time.Now().Add(l.approvalTimeout)
}

func (r *run) awaitApproval(ctx context.Context) error {
	if r.snapshot().Status != xhs.StatusAwaitingApproval {
		return nil
	}
	timeout := r.ledger.approvalTimeout
	expiry := time.AfterFunc(time.Until(r.snapshot().Terms.ApproveBy), func() {
		errExpired := xhs.Errorf(xhs.NotAllowed, "the user did not approve within %v; nothing was sent", timeout).
			Because(xhs.ReasonApprovalExpired).Then("Make the call again when the user is there.")
		_, _ = r.ledger.decide(r.snapshot().ID, nil, errExpired) // decide never fails when it is given a refusal.
	})
	defer expiry.Stop()
	_, err := r.ledger.Watch(ctx, r.snapshot().ID, func(job xhs.Job) bool { return job.Status != xhs.StatusAwaitingApproval })
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// Decide approves or rejects a waiting job. A job is decided only once.
func (l *Ledger) Decide(ctx context.Context, d protocol.Decision) (xhs.Job, error) {
	var refusal error
	if !d.Approve {
		refusal = errRejected(d.Reason)
	}
	wasWaiting, err := l.decide(d.JobID, d.SeenCorrectionCount, refusal)
	switch {
	case err != nil:
		return xhs.Job{}, err
	case wasWaiting:
		// Return an approved job at once. For a rejected job the condition is never true, so Watch returns when the job ends.
		return l.Watch(ctx, d.JobID, func(xhs.Job) bool { return d.Approve })
	}
	return l.explainNotAwaiting(ctx, d.JobID)
}

func errRejected(reason string) error {
	if reason == "" {
		return xhs.Errorf(xhs.NotAllowed, "the user rejected this change; nothing was sent").Because(xhs.ReasonRejected).
			Then("Do not try it again. Ask the user what they want instead.")
	}
	e := xhs.Errorf(xhs.NotAllowed, "the user sent this back for revision, and nothing was sent to the site. Their reason: %s", reason)
	e.Context.Feedback = reason
	return e.Because(xhs.ReasonRejected).Then("Do not repeat it unchanged. If the user asks for changes, make them and call again.")
}

// ErrCorrectedMeanwhile means that the job's text was corrected after the user last saw the text.
func ErrCorrectedMeanwhile() error {
	return xhs.Errorf(xhs.NotAllowed, "the text has been corrected since it was shown, so the job still needs approval; "+
		"read the new text first").
		Then("See what is waiting with %v.", messages.Approve)
}

// explainNotAwaiting returns a job that no longer awaits approval, with an error that says so.
func (l *Ledger) explainNotAwaiting(ctx context.Context, id string) (xhs.Job, error) {
	// If the job has just been cancelled, wait for its status to show that.
	job, err := l.Watch(ctx, id, func(job xhs.Job) bool { return job.Status != xhs.StatusAwaitingApproval || l.isStopping() })
	if err == nil && job.Status == xhs.StatusAwaitingApproval {
		err = errStopping()
	} else if err == nil {
		err = ErrNotAwaiting(job)
	}
	return job, err
}

func ErrNotAwaiting(job xhs.Job) error {
	return xhs.Errorf(xhs.NotAllowed, "%s is %s, not waiting for approval", job.ID, job.Status).Because(xhs.ReasonNotAwaiting).
		Then("See what is waiting with %v.", messages.Jobs)
}

// awaitingRun returns a job's run if the job still awaits approval, and otherwise nil. The caller holds the lock.
func (l *Ledger) awaitingRun(id string) *run {
	r := l.pendingRuns[id]
	if r == nil || l.stopping || r.isCancelled() || r.job.Status != xhs.StatusAwaitingApproval {
		return nil
	}
	return r
}

// decide approves a waiting job if refusal is nil. Otherwise the job ends with that error.
// seenCorrections, if set, is how many corrections the job had when the user saw it. An approval fails if that number has changed.
func (l *Ledger) decide(id string, seenCorrections *int, refusal error) (wasWaiting bool, _ error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	r := l.awaitingRun(id)
	switch {
	case r == nil:
		return false, nil
	case refusal != nil:
		r.cancel(refusal)
	case seenCorrections != nil && *seenCorrections != r.job.Terms.Corrections:
		return true, ErrCorrectedMeanwhile()
	}
	// A refused job also becomes queued, but it is never sent: its goroutine sees the cancellation, and ends the job.
	job := r.job
	job.Status, job.Step = xhs.StatusQueued, messages.Text{}
	job.Terms.Approved = refusal == nil
	if err := l.store.SaveJob(context.Background(), job); err != nil {
		// It is safe to continue: the job cannot be sent until a later save succeeds. Until then, the job list shows the old status.
		l.log.Error("saving a decision", "job", id, "error", err)
	}
	r.setJob(job)
	return true, nil
}
