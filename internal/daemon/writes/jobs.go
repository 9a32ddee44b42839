package writes

import (
	"cmp"
	"context"
	"strings"

	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/ledger"
	"xhs-mcp/internal/daemon/reads"
)

// Jobs lists all writes, newest first.
func (w *Writer) Jobs(ctx context.Context, window xhs.Window) (xhs.Page[xhs.Job], error) {
	return w.JobsOf(ctx, "", window)
}

// JobsOf lists the writes of one access or, without one, all.
func (w *Writer) JobsOf(ctx context.Context, access string, window xhs.Window) (xhs.Page[xhs.Job], error) {
	w.CancelRevoked(ctx)
	if window.Cursor != "" {
		if _, found, err := w.store.Job(ctx, window.Cursor); err == nil && !found {
			return xhs.Page[xhs.Job]{}, xhs.Invalid(xhs.Problemf("cursor", "%.40q is not a nextCursor from an earlier result", window.Cursor))
		}
	}
	return w.store.RecentJobs(ctx, access, window)
}

// JobOfCall returns the job that this very call made before, under a daemon that has since died.
func (w *Writer) JobOfCall(ctx context.Context, caller protocol.Caller) (xhs.Job, bool, error) {
	return w.store.JobOfCall(ctx, caller.CallID)
}

// joined records that a job of another's answered one of this access's calls.
func joined(access, id string) store.Fact[bool] {
	return store.Fact[bool]("joined " + access + " " + id)
}

// Join lets an access follow a job that has answered its call as a repeat.
func (w *Writer) Join(ctx context.Context, access string, job xhs.Job) error {
	if access == "" || access == job.Terms.ClientID {
		return nil
	}
	return joined(access, job.ID).Set(ctx, w.store, true)
}

// CheckJobAccess fails, as for a job that does not exist, unless the job is this access's. One that it has joined counts only for following.
func (w *Writer) CheckJobAccess(ctx context.Context, access, id string, toFollow bool) error {
	if access == "" {
		return nil
	}
	job, err := w.ledger.Get(ctx, jobID(id))
	if err != nil || job.Terms.ClientID == access {
		return err
	}
	if has, err := joined(access, job.ID).Get(ctx, w.store); has && toFollow || err != nil {
		return err
	}
	return ledger.ErrNoJob(job.ID)
}

func jobID(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }

// Follow shows each state of a job to see until see has enough, the job ends or ctx does, and returns the last.
// A job that turns out to repeat an earlier one gives way to that one.
func (w *Writer) Follow(ctx context.Context, id string, see func(xhs.Job) (enough bool)) (xhs.Job, error) {
	w.CancelRevoked(ctx)
	job, err := w.ledger.Follow(ctx, jobID(id), see)
	if other, ok := ledger.SupersededBy(job); ok && err == nil {
		return w.Follow(ctx, other, see)
	}
	return job, err
}

// Cancel stops a job that has not been pressed, and returns it as it then stands.
func (w *Writer) Cancel(ctx context.Context, id string) (xhs.Job, error) {
	return w.ledger.Cancel(ctx, jobID(id))
}

// Resolve records the user's verdict.
func (w *Writer) Resolve(ctx context.Context, v protocol.Resolution) (xhs.Job, error) {
	if !v.Done {
		return w.ledger.ResolveNotSent(ctx, jobID(v.JobID))
	}
	job, err := w.ledger.Get(ctx, jobID(v.JobID))
	if err != nil {
		return job, err
	}
	write, err := w.open(job)
	if err != nil {
		return job, err
	}
	subject, err := subjectOf(job, v.Subject)
	if err != nil {
		return job, err
	}
	return w.ledger.ResolveDone(ctx, job.ID, write.done(ctx, job, subject))
}

// subjectOf needs the user's word for it only where the write made something.
func subjectOf(job xhs.Job, given string) (string, error) {
	intent := cmp.Or(job.Intent, new(xhs.Intent))
	known := cmp.Or(intent.CommentID, intent.NoteID)
	if given == "" && traitsOf(job.Action).Effect != Creates {
		return known, nil
	}
	if given == "" {
		return "", xhs.Invalid(xhs.Problemf("done", "needs the id of the note or comment that was made"))
	}
	subject, err := reads.OwnID("done", given)
	if err == nil && known != "" && known != subject {
		err = xhs.Invalid(xhs.Problemf("done", "the job was about %s, not %s", known, subject))
	}
	return subject, err
}
