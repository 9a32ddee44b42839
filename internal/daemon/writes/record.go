package writes

import (
	"context"
	"slices"
	"time"

	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

// DoneAndDeleted is the outcome that the console's history shows for a note or comment that has since been deleted.
const DoneAndDeleted Completion = "deleted"

// Record is a job as the console's history shows it, with what happened to its note or comment afterwards, such as a deletion.
type Record struct {
	DescribedJob
	// Candidates are the user's notes that a post with an unknown outcome may have made.
	Candidates []store.DatedNote
}

// RecordOf describes a job, and adds what earlier reads have revealed about its note or comment. It does not contact the site.
func (w *Writer) RecordOf(ctx context.Context, job xhs.Job) (Record, error) {
	record := Record{DescribedJob: w.Describe(job)}
	traits := traitsOf(job.Action)
	// An edit that needed no approval has no copy of the note, so use the copy that the job saved just before sending.
	if write, err := w.writeOf(job); err == nil && job.Action == actionEdit && hasRevision(job) {
		record.Proposal = write.describeAt(*job.Intent)
	}
	if record.Outcome == Scheduled && job.ScheduledAt.Before(time.Now()) {
		record.Outcome = "" // The scheduled time has passed, so the job is simply done.
	}
	readings := w.store.ReadingsOf(job.UserID)
	switch {
	case job.Status == xhs.StatusDone && traits.Effect == Creates && job.Subject != "":
		isDeleted, err := readings.IsDeleted(ctx, job.Subject)
		if isDeleted {
			record.Outcome = DoneAndDeleted
		}
		return record, err
	case job.Status == xhs.StatusUnknown && traits.makesNote():
		unlinked, err := readings.UnlinkedNotes(ctx, job.CreatedAt)
		record.Candidates = slices.DeleteFunc(unlinked, func(note store.DatedNote) bool { return note.Title != record.Proposal.Title })
		return record, err
	}
	return record, nil
}
