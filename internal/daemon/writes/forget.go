package writes

import (
	"context"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/names"
)

// forgetPageSize is how many jobs are loaded at a time when searching for quoted text.
const forgetPageSize = 1000

// ForgetQuotes erases other people's titles, comments and nicknames from stored jobs, if shouldForget selects them.
// shouldForget gets the id of a note or comment, and the text that a job has stored for it.
// The changed jobs then show ids instead. The user's own text stays. The result is the number of changed jobs.
func (w *Writer) ForgetQuotes(ctx context.Context, shouldForget func(id string, name names.Name) bool) (count int, err error) {
	for pageRequest := (xhs.PageRequest{Limit: forgetPageSize}); ; {
		page, err := w.store.RecentJobs(ctx, allClients, pageRequest)
		if err != nil {
			return count, err
		}
		for _, job := range page.Items {
			write, err := w.writeOf(job)
			if err != nil {
				continue // A newer release created this job, so its request cannot be read.
			}
			if erased, changed := write.withoutQuotes(shouldForget); changed {
				count++
				if err := w.ledger.Redact(ctx, job.ID, erased.ledgerContent(job.UserID, job.Terms.RepeatKey)); err != nil {
					return count, err
				}
			}
		}
		if !page.HasMore {
			return count, nil
		}
		pageRequest.Cursor = page.NextCursor
	}
}

func (k kindWithRequest[_, _]) withoutQuotes(shouldForget func(string, names.Name) bool) (_ write, changed bool) {
	if k.QuotedText == nil {
		return k, false
	}
	quoted, commentID := k.QuotedText(&k.request)
	before := *quoted
	noteID := k.index().Target
	if shouldForget(noteID, quoted.NoteName) {
		*quoted = targetNames{}
	} else if commentID != "" && shouldForget(commentID, quoted.CommentName) {
		quoted.CommentName = names.Name{}
	}
	return k, *quoted != before
}
