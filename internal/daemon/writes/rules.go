package writes

import (
	"context"
	"slices"
	"time"

	"xhs-mcp/internal/base/xhs"
)

// repeatWindow is how long an identical write counts as a repeat. A scheduled post also counts until its scheduled time.
const repeatWindow = 24 * time.Hour

func (p performer) BlocksRepeat(ctx context.Context, earlier xhs.Job) (bool, error) {
	if !earlier.Status.Pending() && time.Since(earlier.UpdatedAt) > repeatWindow && !earlier.ScheduledAt.After(time.Now()) {
		return false, nil
	}
	// A deletion of "the newest note" that awaits approval has already chosen its note, so it can become outdated as a finished one can.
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

// claimedIDChecker returns a test of whether any job created a given note or comment. On an error, the test reports true.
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
