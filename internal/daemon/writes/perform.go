package writes

import (
	"cmp"
	"context"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/guard"
	"xhs-mcp/internal/daemon/ledger"
	"xhs-mcp/internal/site"
)

// approvedBudgetWait is how long an approved write waits for a budget to have room.
// It is more than a minute, because loading the write's preview may have used up the per-minute budget.
const approvedBudgetWait = 90 * time.Second

// performer adapts the writer to [ledger.Performer].
type performer struct{ *Writer }

// writeIfSameUser returns a job's [write]. It fails if another user has logged in since the job was created.
func (p performer) writeIfSameUser(job xhs.Job) (write, error) {
	if userID, _ := p.session.LastUser(); userID != job.UserID {
		return nil, site.ErrOtherUser()
	}
	return p.writeOf(job)
}

func (p performer) AwaitReady(ctx context.Context) error { return p.session.AwaitResume(ctx) }

func (p performer) Perform(ctx context.Context, job xhs.Job, attempt xhs.Attempt) (ledger.Outcome, error) {
	write, err := p.writeIfSameUser(job)
	if err != nil {
		return ledger.Outcome{}, err
	}
	if err := p.permitJob(ctx, job, write); err != nil {
		return ledger.Outcome{}, err
	}
	maxWait := guard.ShortWait
	if job.Terms.Approved {
		maxWait = approvedBudgetWait
	}
	cost := write.cost()
	ownActivity := cost[0]
	ctx, reservation, err := p.guard.Reserve(guard.WithBudgets(ctx, job.Terms.Budgets), maxWait, cost...)
	defer reservation.Close()
	if err != nil {
		return ledger.Outcome{}, err
	}
	run := Run{Job: job, checkApproval: func(intent xhs.Intent) error { return checkApproval(job, write, intent) }}
	run.Attempt = checkedAttempt{Attempt: attempt, check: func(intent xhs.Intent) error {
		if err := cmp.Or(p.permitJob(ctx, job, write), run.checkApproval(intent)); err != nil {
			return err
		}
		// Use the budget that was reserved for the write itself. This also fails if the account has been paused meanwhile.
		return p.guard.Admit(ctx, ownActivity)
	}}
	outcome, err := write.perform(ctx, run)
	if err != nil && xhs.AsError(err).Delivery == xhs.NeverSent { // For example, the user never pressed publish.
		reservation.MarkUnused(ownActivity)
	}
	return outcome, err
}

// permitJob fails if the job may not be sent. It runs when the job starts, and again just before sending.
func (p performer) permitJob(ctx context.Context, job xhs.Job, write write) error {
	needsApproval, err := p.checkPolicy(ctx, config.Policy{ClientID: job.Terms.ClientID})
	err = cmp.Or(err, p.historyGapError(), write.checkAllowed(ctx, job))
	switch {
	case err != nil:
		return err
	case (needsApproval || job.Terms.Approved) && write.describe().NeedsNoteLoaded:
		return xhs.Errorf(xhs.NotAllowed, "this change needs approval, but it was queued without the details of the note that the user "+
			"must see; nothing was sent").
			Then("Make the call again.")
	case needsApproval && !job.Terms.Approved:
		return ledger.ErrApprovalWanted()
	}
	return nil
}

// checkApproval fails if the write's description has changed since the user approved it.
func checkApproval(job xhs.Job, write write, intent xhs.Intent) error {
	if !job.Terms.Approved || write.describe().looksSameAs(write.describeAt(intent)) {
		return nil
	}
	return errNoteChanged()
}

func errNoteChanged() *xhs.Error {
	return xhs.Errorf(xhs.NotAllowed, "the note has changed since the user was asked to approve this change; nothing was sent").
		Because(xhs.ReasonNoteChanged).Then("Make the call again, so that the user sees the note as it is now.")
}

// checkedAttempt runs one more check just before sending.
type checkedAttempt struct {
	xhs.Attempt
	check func(xhs.Intent) error
}

func (a checkedAttempt) Commit(ctx context.Context, intent xhs.Intent) error {
	if err := a.check(intent); err != nil {
		return err
	}
	return a.Attempt.Commit(ctx, intent)
}

func (a checkedAttempt) HandOver(ctx context.Context, intent xhs.Intent) error {
	if err := a.check(intent); err != nil {
		return err
	}
	return a.Attempt.HandOver(ctx, intent)
}

func (p performer) FindReplaced(ctx context.Context, job xhs.Job, pending []xhs.Job) ([]string, error) {
	write, err := p.writeOf(job)
	if err != nil {
		return nil, err
	}
	return write.findReplaced(ctx, job, pending)
}

func (p performer) Find(ctx context.Context, job xhs.Job) (ledger.Outcome, bool, error) {
	write, err := p.writeIfSameUser(job)
	if err != nil {
		return ledger.Outcome{}, false, err
	}
	// The search is part of the write, so no budget may refuse it. Budgets refuse nothing under a reservation, even an empty one.
	const noWait = 0
	ctx, _, err = p.guard.Reserve(ctx, noWait)
	if err != nil {
		return ledger.Outcome{}, false, err
	}
	subject, found, err := write.find(ctx, job)
	if !found {
		return ledger.Outcome{}, false, err
	}
	return write.buildOutcome(ctx, job, subject), true, nil
}

func (p performer) Failed(job xhs.Job) *xhs.Error { return p.failures.RecordJob(job) }

func (p performer) Release(job xhs.Job) {
	if write, err := p.writeOf(job); err == nil {
		p.content.RemoveJobMedia(write.mediaFolder())
	}
}
