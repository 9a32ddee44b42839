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
	"xhs-mcp/internal/site"
)

func (w *Writer) Jobs(ctx context.Context, window xhs.Window) (xhs.Page[xhs.Job], error) {
	return w.JobsOf(ctx, "", window)
}

// JobsOf lists the writes of one API client, or all if clientID is empty.
func (w *Writer) JobsOf(ctx context.Context, clientID string, window xhs.Window) (xhs.Page[xhs.Job], error) {
	w.CancelRevoked(ctx)
	if window.Cursor != "" {
		if _, found, err := w.store.Job(ctx, window.Cursor); err == nil && !found {
			return xhs.Page[xhs.Job]{}, site.ErrNotACursor(window.Cursor)
		}
	}
	return w.store.RecentJobs(ctx, clientID, window)
}

// JobOfCall returns the job that this same call created before the previous daemon died.
func (w *Writer) JobOfCall(ctx context.Context, caller protocol.Caller) (xhs.Job, bool, error) {
	return w.store.JobOfCall(ctx, caller.CallID)
}

// repeatedByClient is set if an API client's call repeated another caller's job.
func repeatedByClient(clientID, id string) store.Fact[bool] {
	return store.Fact[bool]("joined " + clientID + " " + id)
}

// Join lets an API client follow the job that its call repeated.
func (w *Writer) Join(ctx context.Context, clientID string, job xhs.Job) error {
	if clientID == "" || clientID == job.Terms.ClientID {
		return nil
	}
	return repeatedByClient(clientID, job.ID).Set(ctx, w.store, true)
}

// CheckJobAccess returns [ledger.ErrNoJob] unless the API client owns the job or, if toFollow is set, has joined it.
func (w *Writer) CheckJobAccess(ctx context.Context, clientID, id string, toFollow bool) error {
	if clientID == "" {
		return nil
	}
	job, err := w.ledger.Get(ctx, jobID(id))
	if err != nil || job.Terms.ClientID == clientID {
		return err
	}
	hasJoined, err := repeatedByClient(clientID, job.ID).Get(ctx, w.store)
	if err != nil {
		return err
	}
	if hasJoined && toFollow {
		return nil
	}
	return ledger.ErrNoJob(job.ID)
}

func jobID(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }

// Follow is [ledger.Ledger.Poll], but switches to the earlier job if this one turns out to repeat it.
func (w *Writer) Follow(ctx context.Context, id string, see func(xhs.Job) (enough bool)) (xhs.Job, error) {
	w.CancelRevoked(ctx)
	job, err := w.ledger.Follow(ctx, jobID(id), see)
	if other, ok := ledger.SupersededBy(job); ok && err == nil {
		return w.Follow(ctx, other, see)
	}
	return job, err
}

// Cancel stops a job that has not been submitted, and returns its final state.
func (w *Writer) Cancel(ctx context.Context, id string) (xhs.Job, error) {
	return w.ledger.Cancel(ctx, jobID(id))
}

func (w *Writer) Resolve(ctx context.Context, v protocol.Resolution) (xhs.Job, error) {
	if !v.Done {
		return w.ledger.ResolveNotSent(ctx, jobID(v.JobID))
	}
	job, err := w.ledger.Get(ctx, jobID(v.JobID))
	if err != nil {
		return job, err
	}
	write, err := w.writeOf(job)
	if err != nil {
		return job, err
	}
	subject, err := subjectOf(job, v)
	if err != nil {
		return job, err
	}
	return w.ledger.ResolveDone(ctx, job.ID, write.done(ctx, job, subject))
}

// subjectOf returns the id of what the job acted on. The user must supply it only if the write created something.
func subjectOf(job xhs.Job, resolution protocol.Resolution) (string, error) {
	given := resolution.Subject
	intent := cmp.Or(job.Intent, new(xhs.Intent))
	known := cmp.Or(intent.CommentID, intent.NoteID)
	if given == "" && traitsOf(job.Action).Effect != Creates {
		return known, nil
	}
	if given == "" && resolution.MayLackSubject {
		return "", nil
	}
	if given == "" {
		return "", xhs.Invalid(xhs.Problemf("done", "needs the id of the note or comment that was made"))
	}
	subject, err := reads.ParseNoteID("done", given)
	if err == nil && known != "" && known != subject {
		err = xhs.Invalid(xhs.Problemf("done", "the job was about %s, not %s", known, subject))
	}
	return subject, err
}
