package ledger

import (
	"cmp"
	"context"
	"log/slog"
	"runtime/debug"
	"slices"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// queueTimeout is how long a write may wait in the queue before it expires.
const queueTimeout = time.Hour

const saveRetryDelay = 5 * time.Second

// submittedProgress is a job's progress while it waits for the site's response.
const submittedProgress = 0.95

// run is a pending job, and implements [xhs.Attempt]. The ledger's lock guards the fields job and changed.
type run struct {
	ledger *Ledger
	job    xhs.Job
	// changed closes at the job's next change. It is nil once the job has ended.
	changed chan struct{}
	cancel  context.CancelCauseFunc
	// cancelled closes when the job's context ends.
	cancelled <-chan struct{}
	// startOrder is higher for a run that started later.
	startOrder int
	// needsApproval is set if the job was created under a policy that requires approval.
	// The wait for approval begins only once the job's content is complete.
	needsApproval bool

	// turn closes when the job may run. It is nil while the job is not in the queue.
	turn       <-chan struct{}
	leaveQueue func()
}

// start runs a job that has been saved. The caller holds the lock.
func (l *Ledger) start(job xhs.Job, s Submission) {
	ctx, cancel := context.WithCancelCause(l.lifetime)
	l.startedCount++
	r := &run{
		ledger: l, job: job, changed: make(chan struct{}), cancel: cancel, cancelled: ctx.Done(),
		startOrder: l.startedCount, needsApproval: s.NeedsApproval, leaveQueue: func() {},
	}
	l.pendingRuns[job.ID] = r
	if s.Prepare == nil && job.Status == xhs.StatusQueued {
		r.turn, r.leaveQueue = l.turns.join()
	}
	l.workers.Go(func() {
		defer cancel(nil)
		outcome, err := r.execute(ctx, s)
		r.finish(ctx, outcome, err)
	})
}

// isCancelled reports whether the job will surely end unsent. The caller holds the lock.
func (r *run) isCancelled() bool {
	select {
	case <-r.cancelled:
		return r.job.Intent == nil
	default:
		return false
	}
}

// lacksApproval reports whether the job cannot be sent until the user approves it. The caller holds the lock.
func (r *run) lacksApproval() bool {
	willAwaitApproval := r.needsApproval && !r.job.Terms.Approved && r.job.Status.Pending()
	return r.job.Status == xhs.StatusAwaitingApproval || willAwaitApproval
}

func (r *run) execute(ctx context.Context, s Submission) (outcome Outcome, err error) {
	defer RecoverAsError(r.ledger.log, &err)
	if s.Prepare != nil {
		err = r.prepare(ctx, s)
	}
	for err == nil {
		outcome, err = r.attempt(ctx)
		if xhs.ReasonOf(err) != xhs.ReasonApprovalWanted || r.snapshot().Intent != nil {
			break
		}
		// The user has turned approval on. Leave the queue, and try again after the job is approved.
		r.leaveQueue()
		r.turn = nil
		err = r.saveChange(ctx, r.ledger.requestApproval)
	}
	return outcome, err
}

func (r *run) attempt(ctx context.Context) (outcome Outcome, err error) {
	if err := r.awaitApproval(ctx); err != nil {
		return outcome, err
	}
	timeout := queueTimeout
	if r.snapshot().Terms.Approved {
		timeout = min(timeout, r.ledger.approvalTimeout)
	}
	if err := r.awaitTurn(ctx, timeout); err != nil {
		return outcome, err
	}
	if err := r.saveChange(ctx, func(job *xhs.Job) { job.Status = xhs.StatusRunning }); err != nil {
		return outcome, err
	}
	return r.ledger.performer.Perform(ctx, r.snapshot(), r)
}

// awaitTurn waits for the job's turn and, if the account is paused, for the pause to end.
// A job that first had to wait for its media or for approval joins the queue here.
func (r *run) awaitTurn(ctx context.Context, timeout time.Duration) error {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout,
		xhs.Errorf(xhs.Unavailable, "the job waited %v for its turn and expired; nothing was sent", timeout).
			Because(xhs.ReasonExpired).Then("Make the call again."))
	defer cancel()
	if r.turn == nil {
		r.turn, r.leaveQueue = r.ledger.turns.join()
	}
	select {
	case <-r.turn:
		return r.ledger.performer.AwaitReady(ctx)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// prepare completes the job's content. Only then can the job be compared with earlier jobs.
func (r *run) prepare(ctx context.Context, s Submission) error {
	r.Step(messages.New("fetching and checking the media"), 0)
	content, err := s.Prepare(xhs.WithProgress(ctx, r.Step))
	if err != nil {
		return err
	}
	l := r.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	job := r.job
	if err := content.copyTo(&job); err != nil {
		return err
	}
	earlier, superseded, err := l.findRepeated(ctx, job, s.NeedsApproval)
	if err != nil {
		return err
	}
	if earlier != nil {
		r.job.Subject = earlier.ID // [SupersededBy] reads this.
		r.cancel(errRepeats(earlier.ID))
		return context.Cause(ctx)
	}
	if s.NeedsApproval {
		l.requestApproval(&job)
	}
	const isPrepared = true
	if err := l.saveNew(context.WithoutCancel(ctx), &job, superseded, isPrepared); err != nil {
		return err
	}
	r.setJob(job)
	return nil
}

func (r *run) snapshot() xhs.Job {
	r.ledger.mu.Lock()
	defer r.ledger.mu.Unlock()
	return r.job
}

// setJob replaces the job in memory, and wakes the callers of [Ledger.Watch]. The caller holds the lock.
func (r *run) setJob(job xhs.Job) {
	r.job = job
	close(r.changed)
	r.changed = make(chan struct{})
}

func (r *run) updateInMemory(change func(*xhs.Job)) {
	r.ledger.mu.Lock()
	defer r.ledger.mu.Unlock()
	job := r.job
	change(&job)
	r.setJob(job)
}

// saveChange saves a change and then makes the change visible. It fails if the job has been cancelled.
// Commit uses saveChange, so a cancelled job is never sent.
func (r *run) saveChange(ctx context.Context, change func(*xhs.Job)) error {
	r.ledger.mu.Lock()
	defer r.ledger.mu.Unlock()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	job := r.job
	change(&job)
	job.UpdatedAt = time.Now()
	if err := r.ledger.store.SaveJob(context.WithoutCancel(ctx), job); err != nil {
		return err
	}
	r.setJob(job)
	return nil
}

func (r *run) Step(step messages.Text, progress float64) {
	r.updateInMemory(func(job *xhs.Job) { job.Step, job.Progress = step, max(job.Progress, progress) })
}

func (r *run) Warn(warning messages.Text) {
	r.updateInMemory(func(job *xhs.Job) {
		if !slices.ContainsFunc(job.Warnings, warning.Equal) {
			job.Warnings = append(slices.Clip(job.Warnings), warning)
		}
	})
}

func (r *run) Commit(ctx context.Context, intent xhs.Intent) error {
	return r.commit(ctx, intent, xhs.StatusRunning, messages.New("waiting for the site's response"))
}

func (r *run) HandOver(ctx context.Context, intent xhs.Intent) error {
	defer r.leaveQueue()
	return r.commit(ctx, intent, xhs.StatusAwaitingUser, messages.New("waiting for the user to press publish in the browser window"))
}

func (r *run) commit(ctx context.Context, intent xhs.Intent, status xhs.Status, step messages.Text) error {
	if r.snapshot().Intent != nil {
		return messages.Errorf("the job has already been submitted once")
	}
	return r.saveChange(ctx, func(job *xhs.Job) {
		job.Intent, job.Status = &intent, status
		job.Step, job.Progress = step, submittedProgress
	})
}

func (r *run) finish(ctx context.Context, outcome Outcome, err error) {
	l := r.ledger
	job := r.snapshot()
	if job.Status == xhs.StatusAwaitingApproval && xhs.ReasonOf(context.Cause(ctx)) == xhs.ReasonDaemonStopped {
		// The job is already saved in this state, and the next daemon resumes it.
		return
	}
	if err != nil && ctx.Err() != nil {
		// Report the interruption as the cause, not the error that it led to.
		err = xhs.WithDelivery(xhs.AsError(err).Delivery, context.Cause(ctx))
	}
	lastStep := job.Step // setFinalStatus clears job.Step.
	setFinalStatus(&job, outcome, err)
	if job.Failure != nil {
		job.Failure.Context.Step = cmp.Or(job.Failure.Context.Step, lastStep.Shareable())
	}
	if job.Status == xhs.StatusUnknown {
		// A search of the site usually resolves the outcome. The change below only shows that the search is on, so its error is ignored.
		_ = r.saveChange(l.lifetime, func(live *xhs.Job) {
			live.Status, live.Step = xhs.StatusRunning, messages.New("looking for the result on the site")
		})
		l.searchSite(&job)
	}
	l.release(&job)

	for !r.saveOutcome(job) {
		select {
		case <-time.After(saveRetryDelay):
		case <-l.lifetime.Done():
			r.saveOutcome(job)
			return
		}
	}
}

// saveOutcome makes the job's outcome visible, tries to save it, and reports whether it was saved.
// The job stays in memory until a save succeeds, which can take long if the disk is full.
func (r *run) saveOutcome(job xhs.Job) (saved bool) {
	l := r.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	defer r.leaveQueue()
	job.Request, job.Summary = r.job.Request, r.job.Summary // Keep any change that Redact has made meanwhile.
	err := l.store.SaveJob(context.Background(), job)
	// Make the outcome visible only on the first try.
	if r.changed != nil {
		close(r.changed)
		r.job, r.changed = job, nil
		if err != nil {
			l.log.Error("saving a job's outcome", "job", job.ID, "error", err)
		}
	}
	if err != nil {
		return false
	}
	delete(l.pendingRuns, job.ID)
	l.logEnd(job)
	if job.Status == xhs.StatusUnknown {
		l.keepSearching(job)
	}
	return true
}

// release records an ended job's failure, if any, and frees the job's files.
func (l *Ledger) release(job *xhs.Job) {
	if job.Failure != nil {
		job.Failure = l.performer.Failed(*job)
	}
	l.performer.Release(*job)
}

// logEnd omits the error message, which may quote the user's text.
func (l *Ledger) logEnd(job xhs.Job) {
	attrs := []any{"job", job.ID, "action", job.Action, "status", job.Status}
	if job.Failure != nil {
		attrs = append(attrs, job.Failure.LogAttrs()...)
	}
	l.log.Info("job ended", attrs...)
}

// setFinalStatus ends a job. If the write may have reached the site, an error makes the status unknown instead of failed.
func setFinalStatus(job *xhs.Job, outcome Outcome, err error) {
	job.Step, job.UpdatedAt = messages.Text{}, time.Now()
	if err == nil {
		job.Status, job.Subject, job.Failure = xhs.StatusDone, outcome.Subject, nil
		if outcome.ScheduledAt != nil {
			job.ScheduledAt = *outcome.ScheduledAt
		}
		// Results are plain structs, which always encode.
		job.Result, _ = xhs.EncodeJSON(outcome.Result)
		return
	}
	job.Failure = xhs.AsError(err)
	switch delivery := job.Failure.Delivery; {
	case delivery == xhs.RefusedBySite:
		job.Status = xhs.StatusRefused
	case job.Intent != nil && delivery == xhs.MaybeSent:
		job.Status, job.Failure = xhs.StatusUnknown, errOutcomeUnknown(job.ID, job.Failure)
	case isCancellation(job.Failure.Context.Reason):
		job.Status = xhs.StatusCancelled
	default:
		job.Status = xhs.StatusFailed
	}
}

func errOutcomeUnknown(id string, cause *xhs.Error) *xhs.Error {
	// Replace the messages for a stopped daemon and a cancellation. They say that nothing was sent, which is not known here.
	why := cause.Message
	if cause.Context.Reason == xhs.ReasonDaemonStopped {
		why = messages.New("the daemon stopped")
	} else if isCancellation(cause.Context.Reason) {
		why = messages.New("the job was cancelled")
	}
	e := xhs.Errorf(xhs.OutcomeUnknown, "the change was submitted but no response arrived (%v), so it may or may not have happened", why)
	e.Context = cause.Context
	return e.Then("Do not retry. The server looks for the result on the site for about ten minutes, so check later with %v. "+
		"If it stays unknown, the user should check in the app and run %v with --done or --not-sent.",
		messages.WaitForJob(id), messages.Resolve.WithPositional(id))
}

// RecoverAsError, when deferred, turns a panic into an error, so that one job's bug does not end the daemon.
func RecoverAsError(log *slog.Logger, err *error) {
	if cause := recover(); cause != nil {
		log.Error("a job panicked", "stack", string(debug.Stack()))
		*err = messages.Errorf("internal error: %v", cause)
	}
}
