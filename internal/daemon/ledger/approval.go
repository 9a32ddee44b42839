package ledger

import (
	"context"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

var awaitingApprovalStep = messages.New("waiting for the user's approval")

// ApprovalWanted returns the error that a performer reports if the user turned approval on after the job was created.
func ApprovalWanted() error {
	return xhs.Errorf(xhs.NotAllowed, "writes now need the user's approval; nothing was sent").
		Because(xhs.ReasonApprovalWanted).Then("Make the call again.")
}

func (l *Ledger) awaitingApproval(job *xhs.Job) {
	job.Status, job.Step, job.Progress = xhs.StatusAwaitingApproval, awaitingApprovalStep, 0
	job.Terms.ApproveBy = time.Now().Add(l.approvalTime)
}

func (r *run) awaitApproval(ctx context.Context) error {
	if r.snapshot().Status != xhs.StatusAwaitingApproval {
		return nil
	}
	limit := r.ledger.approvalTime
	expiry := time.AfterFunc(time.Until(r.snapshot().Terms.ApproveBy), func() {
		r.ledger.decide(r.snapshot().ID, xhs.Errorf(xhs.NotAllowed, "the user did not approve within %v; nothing was sent", limit).
			Because(xhs.ReasonApprovalExpired).
			Then("Make the call again when the user is there."))
	})
	defer expiry.Stop()
	_, err := r.ledger.Follow(ctx, r.snapshot().ID, func(job xhs.Job) bool { return job.Status != xhs.StatusAwaitingApproval })
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// Decide approves or rejects a job that awaits approval, and returns the job.
// The job's content cannot change, and a job is decided only once.
func (l *Ledger) Decide(ctx context.Context, id string, approve bool) (xhs.Job, error) {
	var refusal error
	if !approve {
		refusal = xhs.Errorf(xhs.NotAllowed, "the user rejected this write; nothing was sent").Because(xhs.ReasonRejected).
			Then("Do not try it again. Ask the user what they want instead.")
	}
	if l.decide(id, refusal) {
		return l.Follow(ctx, id, func(xhs.Job) bool { return approve })
	}
	// If the job has just been cancelled, wait for its status to show that.
	job, err := l.Follow(ctx, id, func(job xhs.Job) bool { return job.Status != xhs.StatusAwaitingApproval || l.isStopping() })
	if err == nil && job.Status == xhs.StatusAwaitingApproval {
		err = errStopping()
	} else if err == nil {
		err = NotAwaiting(job)
	}
	return job, err
}

// NotAwaiting returns the error for a decision on a job that is not awaiting approval.
func NotAwaiting(job xhs.Job) error {
	return xhs.Errorf(xhs.NotAllowed, "%s is %s, not waiting for approval", job.ID, job.Status).Because(xhs.ReasonNotAwaiting).
		Then("See what is waiting with %v.", messages.Jobs)
}

// decide approves a waiting job, or ends it if refusal is not nil. It reports whether the job was waiting.
func (l *Ledger) decide(id string, refusal error) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	r := l.live[id]
	if r == nil || r.job.Status != xhs.StatusAwaitingApproval || r.isCancelled() || l.stopping {
		return false
	}
	if refusal != nil {
		r.cancel(refusal)
	}
	job := r.job
	job.Status, job.Step, job.Terms.Approved = xhs.StatusQueued, messages.Text{}, refusal == nil
	if err := l.store.SaveJob(context.Background(), job); err != nil {
		// This only leaves the job list out of date: a write is never sent unless it was recorded first.
		l.log.Error("saving a decision", "job", id, "error", err)
	}
	r.publish(job)
	return true
}
