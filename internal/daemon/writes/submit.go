package writes

import (
	"cmp"
	"context"
	"slices"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/guard"
	"xhs-mcp/internal/daemon/ledger"
)

// Ticket is the job that a write call returns.
type Ticket struct {
	xhs.Job
	// IsRepeat is set if an earlier call made the job.
	IsRepeat bool
}

// submission is a requested write, as it is passed to [Kind.submit].
type submission[Request any] struct {
	caller    protocol.Caller
	request   Request
	repeatKey string
	// errEvenIfRepeat, if set, holds problems in the request, and refuses the call even if it is a repeat.
	// CheckMedia still runs, to report all problems together.
	errEvenIfRepeat error
	// errUnlessRepeat, if set, refuses a new write. A repeat still gets the earlier job.
	errUnlessRepeat error
}

// submit is the one path from a call to a job. In order:
//
//  1. A read-only or revoked caller is refused.
//  2. If the write can be recognised as a repeat before its media is fetched, the earlier job is returned.
//  3. The kind's CheckMedia fetches and checks the media.
//  4. If approval is required, the kind's Preview loads the details to show the user.
//  5. If the write is a repeat, the earlier job is returned. Otherwise a new job is queued.
//
// If checking the media takes longer than the call can wait, the job is created first, and does steps 3 to 5 itself.
func (k *Kind[Request, Result]) submit(ctx context.Context, w *Writer, s submission[Request]) (ticket Ticket, err error) {
	p := permittedSubmission[Request, Result]{Kind: k, submission: s, writer: w, askedAt: time.Now()}
	p.needsApproval, err = w.checkPolicy(ctx, s.caller.Policy)
	if err != nil {
		return Ticket{}, err
	}
	userID, loggedIn := w.session.LastUser()
	previewCanGoStale := k.Refresh != nil
	if loggedIn && previewCanGoStale {
		w.cancelStalePreview(ctx, p.forLedger(s.request, userID))
	}
	if loggedIn && k.CheckMedia != nil && s.errEvenIfRepeat == nil {
		earlier, repeated, err := w.ledger.FindRepeatedJob(ctx, p.forLedger(s.request, userID))
		if repeated || err != nil {
			return Ticket{Job: earlier, IsRepeat: repeated}, err
		}
	}

	check := p.startCheck(ctx)
	defer func() {
		// A new job takes over the check and its files. If no job was created, stop the check and remove the files.
		if err != nil || ticket.IsRepeat {
			check.stop()
			w.content.RemoveJobMedia(k.withRequest(w, s.request).mediaFolder())
		}
	}()
	isSlow, err := check.awaitBriefly(ctx)
	if err := cmp.Or(err, s.errEvenIfRepeat); err != nil {
		return Ticket{}, err
	}
	if !loggedIn && s.errUnlessRepeat != nil { // Only a known user's write can be a repeat.
		return Ticket{}, s.errUnlessRepeat
	}
	userID, err = w.session.User(ctx)
	if err != nil {
		return Ticket{}, err
	}

	ledgerSubmission := p.forLedger(s.request, userID)
	prepare := func(ctx context.Context) (ledger.Content, error) { return p.prepare(ctx, check, userID) }
	if isSlow {
		ledgerSubmission.Prepare = prepare
	} else {
		ledgerSubmission.Content, err = prepare(ctx)
		if err != nil {
			return Ticket{}, err
		}
	}
	ledgerSubmission.Refusal = cmp.Or(w.historyGapError(), s.errUnlessRepeat, w.guard.CurrentPause().Refusal())
	job, repeated, err := w.ledger.Submit(ctx, ledgerSubmission)
	return Ticket{Job: job, IsRepeat: repeated}, err
}

// cancelStalePreview cancels an identical job that awaits approval, if the note changed after that job's preview.
// The job would fail once approved, so the new call must not reuse it.
func (w *Writer) cancelStalePreview(ctx context.Context, s ledger.Submission) {
	jobs, _ := w.store.JobsOnNote(ctx, s.Target) // If this fails, the next ledger call reports the error.
	for _, waiting := range jobs {
		hash := cmp.Or(s.Fingerprint, s.RetryKey)
		// If the user has corrected the waiting job's text, its RetryKey still holds the hash of the original request.
		sameBeforeCorrection := waiting.Terms.Corrections > 0 && waiting.Terms.RetryKey == hash
		sameContent := waiting.Fingerprint == hash || sameBeforeCorrection
		sameRequest := hash != "" && sameContent && waiting.Terms.ClientID == s.ClientID
		changedNoteSince := func(other xhs.Job) bool {
			wasSent := other.Status == xhs.StatusDone && other.Intent != nil // A job that had nothing to change has no Intent.
			return wasSent && traitsOf(other.Action).OnOwnNote && other.UpdatedAt.After(waiting.UpdatedAt)
		}
		if sameRequest && waiting.Status == xhs.StatusAwaitingApproval && slices.ContainsFunc(jobs, changedNoteSince) {
			_, _ = w.ledger.CancelBecause(ctx, waiting.ID, errNoteChanged())
		}
	}
}

// permittedSubmission is a submission that the caller's policy allows.
type permittedSubmission[Request, Result any] struct {
	*Kind[Request, Result]
	submission[Request]
	writer        *Writer
	askedAt       time.Time
	needsApproval bool
}

func (p permittedSubmission[Request, _]) forLedger(request Request, userID string) ledger.Submission {
	return ledger.Submission{
		Action: p.Action, UserID: userID, Content: p.withRequest(p.writer, request).ledgerContent(userID, p.repeatKey),
		CallID: p.caller.CallID, Client: p.caller.Client, AskedAt: p.askedAt, Deadline: p.caller.Deadline,
		NeedsApproval: p.needsApproval, ClientID: p.caller.Policy.ClientID, Budgets: p.caller.Policy.Budgets,
	}
}

// prepare waits for the media, and adds the details for an approval.
func (p permittedSubmission[Request, _]) prepare(ctx context.Context, c *mediaCheck[Request], userID string) (ledger.Content, error) {
	request, warnings, err := c.awaitResult(ctx)
	if err == nil && p.needsApproval && p.Preview != nil {
		request, err = p.preview(ctx, request, userID)
	}
	content := p.forLedger(request, userID).Content
	content.Warnings = warnings
	return content, err
}

// preview loads the details for an approval. It loads nothing for a repeat, since the earlier job may have changed or deleted the target.
func (p permittedSubmission[Request, _]) preview(ctx context.Context, request Request, userID string) (Request, error) {
	w := p.writer
	if s := p.forLedger(request, userID); s.Fingerprint != "" {
		if _, repeated, err := w.ledger.FindRepeatedJob(ctx, s); repeated || err != nil {
			return request, err
		}
	}
	// Finding an old note can load more pages than the per-minute budget allows.
	// So treat the loads as one operation, which a budget cannot stop once it has begun.
	ctx = w.guard.AsOneOperation(guard.WithBudgets(ctx, p.caller.Policy.Budgets))
	return p.Preview(ctx, w, request, userID)
}

func (p permittedSubmission[Request, _]) startCheck(ctx context.Context) *mediaCheck[Request] {
	return startCheck(ctx, p.writer.log, func(ctx context.Context) (Request, []messages.Text, error) {
		if p.CheckMedia == nil {
			return p.request, nil, nil
		}
		return p.CheckMedia(ctx, p.writer, p.request, p.caller.Policy)
	})
}
