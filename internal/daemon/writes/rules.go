package writes

import (
	"context"
	"slices"
	"time"

	"xhs-mcp/internal/base/xhs"
)

// repeatWindow is how long an identical write counts as a repeat. A scheduled post also counts until its scheduled time.
const repeatWindow = 24 * time.Hour

// BlocksRepeat reports whether a write that is identical to the earlier job still counts as a repeat, and so is not sent.
func (p performer) BlocksRepeat(ctx context.Context, earlier xhs.Job) (bool, error) {
	endedLongAgo := !earlier.Status.Pending() && time.Since(earlier.UpdatedAt) > repeatWindow
	if endedLongAgo && !earlier.ScheduledAt.After(time.Now()) {
		return false, nil
	}
	// A deletion of "the newest note" chooses its note before approval. So even while it waits, the same call may mean a newer note.
	isWaitingDeletion := earlier.Status == xhs.StatusAwaitingApproval && earlier.Removes
	if earlier.Status != xhs.StatusDone && !isWaitingDeletion {
		return true, nil
	}
	write, err := p.writeOf(earlier)
	if err != nil {
		return true, err
	}
	if write.traits().Effect == Creates {
		if removed, err := p.store.IsSurelyDeleted(ctx, earlier.Subject); removed || err != nil {
			return false, err
		}
	}
	isNew, err := write.isNewDespite(ctx, earlier)
	return !isNew, err
}

// claimedIDChecker returns a function that reports whether any job created a given note or comment. On an error, it reports true.
func (w *Writer) claimedIDChecker(ctx context.Context) func(id string) bool {
	return func(id string) bool {
		if id == "" {
			return false
		}
		jobs, err := w.store.DoneJobsWithSubject(ctx, id)
		return err != nil || slices.ContainsFunc(jobs, func(job xhs.Job) bool { return traitsOf(job.Action).Effect == Creates })
	}
}

// HandledIDs returns the ids of the comments and notes that the logged-in user has replied to or removed with this program.
func (w *Writer) HandledIDs(ctx context.Context) (map[string]bool, error) {
	userID, err := w.session.User(ctx)
	if err != nil {
		return nil, err
	}
	return w.store.HandledIDs(ctx, userID)
}
