package writes

import (
	"context"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// permit says whether a write is allowed and whether it needs approval. It checks the given
// policy, the current config.toml, and whether the API client still exists.
func (w *Writer) permit(ctx context.Context, policy config.Policy) (needsApproval bool, err error) {
	file, err := config.FilePolicy(w.config.Paths)
	if err != nil {
		return false, err
	}
	policy = policy.Intersect(file)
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

// CancelRevoked cancels the unsent jobs of API clients that have been revoked. Another process can
// revoke one, so the daemon calls this regularly. Each job is also checked just before it is sent.
func (w *Writer) CancelRevoked(ctx context.Context) {
	checked := map[string]error{}
	for _, job := range w.ledger.Pending() {
		client := job.Terms.ClientID
		if _, known := checked[client]; !known {
			checked[client] = w.checkClient(ctx, client)
		}
		if xhs.ReasonOf(checked[client]) == xhs.ReasonClientRevoked {
			_, _ = w.ledger.CancelBecause(ctx, job.ID, checked[client]) // The job's own state tells how it ended.
		}
	}
}

// HistoryGap returns an error that explains why the ledger may have lost the record of a write, or nil if there is no such gap.
// Without that record, a retry would send the write a second time.
func (w *Writer) HistoryGap() *xhs.Error {
	why := w.store.HistoryGap()
	if why.IsZero() {
		return nil
	}
	return xhs.Errorf(xhs.NotAllowed, "%s, so the record of a write from the last day may be "+
		"missing", why).Because(xhs.ReasonHistoryGap).
		Then("Stop and tell the user. They check in the app what has been posted, and then run %v in their own terminal.", messages.Resume)
}

func (w *Writer) historyGapError() error {
	if gap := w.HistoryGap(); gap != nil {
		return gap
	}
	return nil
}

// ClearHistoryGap lets writes go on, once the user has checked what was posted.
func (w *Writer) ClearHistoryGap() error { return w.store.ClearHistoryGap() }
