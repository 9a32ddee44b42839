package ledger

import (
	"context"

	"xhs-mcp/internal/base/xhs"
)

// Redact replaces a job's request and summary, to erase text from them.
func (l *Ledger) Redact(ctx context.Context, id string, redacted Content) error {
	request, err := xhs.EncodeJSON(redacted.Request)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if r := l.pendingRuns[id]; r != nil {
		r.job.Request, r.job.Summary = request, redacted.Summary
	}
	job, err := l.storedJob(ctx, id)
	if err != nil {
		return err
	}
	job.Request, job.Summary = request, redacted.Summary
	return l.store.SaveJob(ctx, job)
}
