package writes

import (
	"context"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// checkPolicy fails if the given policy or the current config.toml forbids writes, or if the API client has been revoked.
func (w *Writer) checkPolicy(ctx context.Context, policy config.Policy) (needsApproval bool, err error) {
	filePolicy, err := config.FilePolicy(w.config.Paths)
	if err != nil {
		return false, err
	}
	policy = policy.Intersect(filePolicy)
	if policy.ReadOnly {
		return false, config.ErrReadOnly()
	}
	return policy.Approval, w.checkClient(ctx, policy.ClientID)
}

// checkClient fails if the API client has been revoked. The user's own calls have no client id.
func (w *Writer) checkClient(ctx context.Context, id string) error {
	if id == "" {
		return nil
	}
	if exists, err := w.clients.Exists(ctx, id); exists || err != nil {
		return err
	}
	return xhs.Errorf(xhs.NotAllowed, "the user has revoked this API client; nothing was sent").Because(xhs.ReasonClientRevoked).
		Then("Do not try it again.")
}

// CancelRevoked cancels the unsent jobs of API clients that have been revoked.
// The daemon calls this regularly, because another process can revoke an API client.
func (w *Writer) CancelRevoked(ctx context.Context) {
	errByClient := map[string]error{}
	for _, job := range w.ledger.Pending() {
		client := job.Terms.ClientID
		if _, known := errByClient[client]; !known {
			errByClient[client] = w.checkClient(ctx, client)
		}
		if xhs.ReasonOf(errByClient[client]) == xhs.ReasonClientRevoked {
			_, _ = w.ledger.CancelBecause(ctx, job.ID, errByClient[client]) // The job records how it ended.
		}
	}
}

// HistoryGapError returns an error if damage to the database may have lost the record of a write, and otherwise nil.
// Without that record, a retry would send the write a second time, so nothing is sent until the user clears the gap.
func (w *Writer) HistoryGapError() *xhs.Error {
	why := w.store.HistoryGap()
	if why.IsZero() {
		return nil
	}
	return xhs.Errorf(xhs.NotAllowed, "%s, so the record of a post, comment or other change from the last day may be "+
		"missing", why).Because(xhs.ReasonHistoryGap).
		Then("Stop and tell the user. Ask them to check in the app what has been posted, and then to run %v in their own "+
			"terminal.", messages.Resume)
}

// historyGapError is [Writer.HistoryGapError] as a plain error. Converting a nil *xhs.Error directly would give a non-nil error.
func (w *Writer) historyGapError() error {
	if gap := w.HistoryGapError(); gap != nil {
		return gap
	}
	return nil
}

// ClearHistoryGap allows writes again, after the user has checked what was posted.
func (w *Writer) ClearHistoryGap() error { return w.store.ClearHistoryGap() }
