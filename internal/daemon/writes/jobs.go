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

// allClients is the client id that selects the jobs of every caller.
const allClients = ""

func (w *Writer) Jobs(ctx context.Context, pageRequest xhs.PageRequest) (xhs.Page[xhs.Job], error) {
	return w.JobsOf(ctx, allClients, pageRequest)
}

// JobsOf lists the jobs of one API client, or of allClients.
func (w *Writer) JobsOf(ctx context.Context, clientID string, pageRequest xhs.PageRequest) (xhs.Page[xhs.Job], error) {
	w.CancelRevoked(ctx)
	if pageRequest.Cursor != "" {
		_, found, err := w.store.Job(ctx, pageRequest.Cursor) // A cursor is a job's id.
		if err == nil && !found {
			return xhs.Page[xhs.Job]{}, site.ErrNotACursor(pageRequest.Cursor)
		}
	}
	return w.store.RecentJobs(ctx, clientID, pageRequest)
}

// JobOfCall returns the job that a call has already created, if any. A call is retried if the daemon died during it.
func (w *Writer) JobOfCall(ctx context.Context, caller protocol.Caller) (xhs.Job, bool, error) {
	return w.store.JobOfCall(ctx, caller.CallID)
}

// joinedKey returns the key of the stored flag that [Writer.JoinJob] sets.
func joinedKey(clientID, jobID string) store.Key[bool] {
	return store.Key[bool]("joined " + clientID + " " + jobID)
}

// JoinJob records that an API client's call repeated another caller's job. The API client may then follow that job, but not cancel it.
func (w *Writer) JoinJob(ctx context.Context, clientID string, job xhs.Job) error {
	if clientID == "" || clientID == job.Terms.ClientID {
		return nil
	}
	return joinedKey(clientID, job.ID).Set(ctx, w.store, true)
}

// CheckJobAccess returns [ledger.ErrNoJob] unless the API client owns the job. The user, whose clientID is empty, may access any job.
// If onlyToFollow is set, it also accepts a job that the API client has joined with [Writer.JoinJob].
func (w *Writer) CheckJobAccess(ctx context.Context, clientID, id string, onlyToFollow bool) error {
	if clientID == "" {
		return nil
	}
	job, err := w.ledger.Get(ctx, normalizeJobID(id))
	if err != nil || job.Terms.ClientID == clientID {
		return err
	}
	hasJoined, err := joinedKey(clientID, job.ID).Get(ctx, w.store)
	if err != nil {
		return err
	}
	if hasJoined && onlyToFollow {
		return nil
	}
	return ledger.ErrNoJob(job.ID)
}

func normalizeJobID(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }

// WatchJob is like [ledger.Ledger.Watch]. If another job has taken over the write, WatchJob follows that other job.
func (w *Writer) WatchJob(ctx context.Context, id string, onState func(xhs.Job) (stop bool)) (xhs.Job, error) {
	w.CancelRevoked(ctx)
	job, err := w.ledger.Watch(ctx, normalizeJobID(id), onState)
	if otherID, ok := ledger.SupersededBy(job); ok && err == nil {
		return w.WatchJob(ctx, otherID, onState)
	}
	return job, err
}

// Cancel stops a job that has not been sent, and returns the job's final state.
func (w *Writer) Cancel(ctx context.Context, id string) (xhs.Job, error) {
	return w.ledger.Cancel(ctx, normalizeJobID(id))
}

// Resolve records what the user found out about a job whose outcome was unknown.
func (w *Writer) Resolve(ctx context.Context, resolution protocol.Resolution) (xhs.Job, error) {
	if !resolution.Done {
		return w.ledger.ResolveNotSent(ctx, normalizeJobID(resolution.JobID))
	}
	job, err := w.ledger.Get(ctx, normalizeJobID(resolution.JobID))
	if err != nil {
		return job, err
	}
	write, err := w.writeOf(job)
	if err != nil {
		return job, err
	}
	subject, err := subjectOf(job, write, resolution)
	if err != nil {
		return job, err
	}
	outcome := write.buildOutcome(ctx, job, subject)
	if subject == "" && job.DraftID != "" {
		// The user may already have linked the draft to its note. The result stays without the id, so that the link can be corrected.
		state, _, err := w.store.Draft(ctx, job.DraftID)
		if err != nil {
			return job, err
		}
		outcome.Subject = state.NoteID
	}
	return w.ledger.ResolveDone(ctx, job.ID, outcome)
}

// subjectOf returns the id of what the job acted on. The user must supply that id only if the write created something.
func subjectOf(job xhs.Job, write write, resolution protocol.Resolution) (string, error) {
	given := resolution.Subject
	intent := cmp.Or(job.Intent, new(xhs.Intent))
	known := cmp.Or(intent.CommentID, intent.NoteID, write.existingSubject()) // An import or database damage may lose the intent.
	if given == "" {
		if traitsOf(job.Action).Effect != Creates {
			return known, nil
		}
		if resolution.MayLackSubject {
			return "", nil
		}
		return "", xhs.Invalid(xhs.Problemf("done", "needs the id of the note or comment that was created"))
	}
	subject, err := reads.ParseNoteID("done", given) // A comment's id has the same form.
	if err == nil && known != "" && known != subject {
		err = xhs.Invalid(xhs.Problemf("done", "the job was about %s, not %s", known, subject))
	}
	return subject, err
}
