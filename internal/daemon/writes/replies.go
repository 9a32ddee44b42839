package writes

import (
	"context"

	"xhs-mcp/internal/base/xhs"
)

// Replies returns two maps. latest maps the id of a comment in the inbox to the latest job that replies to the comment.
// handled holds the ids of the comments and notes that the user has replied to or removed with this program.
// Both maps are for the user who was last logged in. Replies does not contact the site.
func (w *Writer) Replies(ctx context.Context) (latest map[string]xhs.Job, handled map[string]bool, _ error) {
	userID, _ := w.session.LastUser()
	jobs, err := w.store.ReplyJobsOnUnansweredNotes(ctx, userID)
	if err != nil {
		return nil, nil, err
	}
	latest = map[string]xhs.Job{}
	for _, job := range jobs {
		// A failed attempt does not replace a successful or pending attempt.
		earlier, found := latest[job.ReplyTo]
		if found && job.Status.EndedWithoutEffect() && !earlier.Status.EndedWithoutEffect() {
			continue
		}
		latest[job.ReplyTo] = job
	}
	handled, err = w.store.HandledIDs(ctx, userID)
	return latest, handled, err
}
