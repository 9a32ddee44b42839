package ledger

import (
	"context"

	"xhs-mcp/internal/base/xhs"
)

// isCancellation reports whether a job that stops for this reason ends as cancelled, not as failed.
func isCancellation(reason xhs.Reason) bool {
	switch reason {
	case xhs.ReasonJobCancelled, xhs.ReasonRejected, xhs.ReasonApprovalExpired, xhs.ReasonReplaced, xhs.ReasonClientRevoked,
		xhs.ReasonDraftDiscarded:
		return true
	}
	return false
}

// Cancel stops an unsent job, and returns the job's final state.
func (l *Ledger) Cancel(ctx context.Context, id string) (xhs.Job, error) {
	return l.CancelBecause(ctx, id, xhs.Errorf(xhs.NotAllowed, "the job was cancelled; nothing was sent").Because(xhs.ReasonJobCancelled).
		Then("Make the call again only if the user wants it after all."))
}

// CancelBecause is like [Ledger.Cancel], but the job ends with the given error.
func (l *Ledger) CancelBecause(ctx context.Context, id string, cause error) (xhs.Job, error) {
	l.mu.Lock()
	r := l.pendingRuns[id]
	// A job can be cancelled until its Intent is set, just before it is sent, and also while it waits for the user to press publish.
	canCancel := r != nil && (r.job.Intent == nil || r.job.Status == xhs.StatusAwaitingUser)
	if canCancel {
		r.cancel(cause)
	}
	l.mu.Unlock()
	// Wait for a cancelled job to end. If it was too late to cancel, return the job as it is.
	shouldReturnNow := func(xhs.Job) bool { return !canCancel }
	return l.Watch(ctx, id, shouldReturnNow)
}

// Pending returns the jobs that have not ended or been cancelled, oldest first.
func (l *Ledger) Pending() []xhs.Job {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.pendingJobs()
}
