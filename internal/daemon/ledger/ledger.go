// Package ledger records and runs jobs. A job is one write to the site, such as a post, and can outlive the call that made it.
// Jobs run one at a time, and each is sent at most once.
package ledger

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"slices"
	"sync"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

type Outcome struct {
	// Subject is the id of the thing that the write created or deleted.
	Subject string
	Result  any
	// ScheduledAt, if set, replaces the job's requested time with the time that the site gave the note. Zero means at once.
	ScheduledAt *time.Time
}

// Performer does the work that depends on a job's kind.
type Performer interface {
	// AwaitReady blocks until writes may be sent to the site, or until ctx ends.
	AwaitReady(context.Context) error
	// Perform must commit the attempt to disk before sending the write to the site.
	// If Perform returns [ErrApprovalWanted] before the commit, it is called again once the user has approved.
	Perform(context.Context, xhs.Job, xhs.Attempt) (Outcome, error)
	// Find searches the site for clear evidence of a write whose response was not seen.
	Find(context.Context, xhs.Job) (outcome Outcome, found bool, err error)
	// BlocksRepeat reports whether an earlier job still prevents an identical write from being sent.
	// For example, it no longer does once its note has been deleted.
	BlocksRepeat(ctx context.Context, earlier xhs.Job) (bool, error)
	// FindReplaced checks a new job against pending and sent jobs. It returns the ids of the unsent jobs that the new job replaces,
	// or an error if the new job is a duplicate or is itself replaced (see [ErrReplaced]). It is called with the ledger locked.
	FindReplaced(ctx context.Context, job xhs.Job, pending []xhs.Job) (replaced []string, err error)
	// Failed is called for a failed job, and returns the error to store with it.
	Failed(xhs.Job) *xhs.Error
	// Release frees whatever a job held for its run.
	Release(xhs.Job)
}

// Submission is a requested write that is not yet a job.
type Submission struct {
	Action                 xhs.Action
	UserID, CallID, Client string
	Content
	// Prepare, if set, does work that is too slow for the call to wait for. Its result replaces Content.
	Prepare       func(context.Context) (Content, error)
	NeedsApproval bool
	// ClientID identifies the API client, if any, and Budgets are that client's budgets.
	ClientID string
	Budgets  []xhs.Budget
	// AskedAt is when the call arrived, which can be long before its job is created.
	AskedAt time.Time
	// Deadline, if set, is when the caller stops waiting.
	// No job is created after it, so a caller that finds no job knows that nothing will be sent.
	Deadline time.Time
	// Refusal, if set, is the error that Submit returns instead of creating a job. A repeat still gets the earlier job.
	Refusal error
}

// Content is what a job writes, and how its repeats are recognised.
type Content struct {
	// Fingerprint is a hash that is equal for identical writes.
	Fingerprint string
	// RepeatKey and RetryKey are as in [xhs.Terms].
	RepeatKey, RetryKey string

	Request  any
	Summary  string
	Warnings []messages.Text
	xhs.JobIndex
}

type Ledger struct {
	store     *store.Store
	performer Performer
	log       *slog.Logger
	// approvalTimeout is how long a job waits for approval, and how long an approval then lasts.
	approvalTimeout time.Duration

	// lifetime is cancelled when the ledger closes, which ends every job's goroutine.
	lifetime    context.Context
	endLifetime context.CancelCauseFunc
	workers     sync.WaitGroup
	turns       turnQueue

	// mu guards the fields below. Submit holds mu throughout, so that two identical calls cannot both create a job.
	mu           sync.Mutex
	pendingRuns  map[string]*run // by job id
	startedCount int
	// searchCount is the number of jobs with an unknown outcome whose results are still being looked for on the site.
	searchCount int
	stopping    bool
}

// Open resumes or ends the jobs that the last daemon left unfinished.
func Open(ctx context.Context, db *store.Store, performer Performer, approvalTimeout time.Duration, log *slog.Logger) (*Ledger, error) {
	l := &Ledger{store: db, performer: performer, approvalTimeout: approvalTimeout, log: log, pendingRuns: map[string]*run{}}
	l.lifetime, l.endLifetime = context.WithCancelCause(context.Background())
	return l, l.recoverJobs(ctx)
}

// Submit creates a job for a write. If the write repeats an earlier job, Submit returns that job instead.
func (l *Ledger) Submit(ctx context.Context, s Submission) (job xhs.Job, repeated bool, err error) {
	// A caller that disconnects must not leave a job half recorded.
	ctx = context.WithoutCancel(ctx)
	l.mu.Lock()
	defer l.mu.Unlock()
	// If the daemon dies during a call, the same call is sent again. That call may already have a job.
	if job, exists, err := l.store.JobOfCall(ctx, s.CallID); exists || err != nil {
		return job, false, err
	}
	job, err = s.newJob()
	if err != nil {
		return job, false, err
	}
	earlier, superseded, err := l.findRepeated(ctx, job, s.NeedsApproval)
	switch {
	case err != nil:
		return job, false, err
	case earlier != nil:
		return *earlier, true, nil
	case l.stopping:
		return job, false, errStopping()
	case s.Refusal != nil:
		return job, false, s.Refusal
	case !s.Deadline.IsZero() && time.Now().After(s.Deadline):
		return job, false, xhs.Errorf(xhs.Unavailable, "the call ran out of time; nothing was sent").
			Because(xhs.ReasonTimeout).Then("Make the same call again.")
	}

	isPrepared := s.Prepare == nil
	if s.NeedsApproval && isPrepared {
		l.requestApproval(&job)
	}
	if err := l.saveNew(ctx, &job, superseded, isPrepared); err != nil {
		return job, false, err
	}
	l.log.Info("job made", "job", job.ID, "action", job.Action)
	l.start(job, s)
	return job, false, nil
}

func (s Submission) newJob() (xhs.Job, error) {
	now := time.Now()
	job := xhs.Job{
		ID: xhs.JobID(cmp.Or(s.CallID, rand.Text())), Action: s.Action, UserID: s.UserID, CallID: s.CallID,
		Client: s.Client, Terms: xhs.Terms{ClientID: s.ClientID, Budgets: s.Budgets},
		Status: xhs.StatusQueued, CreatedAt: cmp.Or(s.AskedAt, now), UpdatedAt: now,
	}
	err := s.copyTo(&job)
	return job, err
}

func (c Content) copyTo(job *xhs.Job) (err error) {
	job.Fingerprint, job.Summary, job.JobIndex = c.Fingerprint, c.Summary, c.JobIndex
	job.Terms.RepeatKey, job.Terms.RetryKey = c.RepeatKey, c.RetryKey
	job.Warnings = slices.Clone(c.Warnings)
	job.Request, err = xhs.EncodeJSON(c.Request)
	return err
}

func errStopping() error {
	return xhs.Errorf(xhs.Unavailable, "the daemon stopped; nothing was sent").
		Because(xhs.ReasonDaemonStopped).Then("Make the same call again.")
}

func (l *Ledger) Get(ctx context.Context, id string) (xhs.Job, error) {
	job, _, err := l.watch(ctx, id)
	return job, err
}

// watch returns a job and, while it is pending, a channel that closes at its next change.
func (l *Ledger) watch(ctx context.Context, id string) (xhs.Job, <-chan struct{}, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if r := l.pendingRuns[id]; r != nil {
		return r.job, r.changed, nil
	}
	job, err := l.storedJob(ctx, id)
	return job, nil, err
}

func (l *Ledger) storedJob(ctx context.Context, id string) (xhs.Job, error) {
	job, found, err := l.store.Job(context.WithoutCancel(ctx), id)
	if err == nil && !found {
		err = ErrNoJob(id)
	}
	return job, err
}

// ErrNoJob is the error for a job that does not exist, or that the caller may not see.
func ErrNoJob(id string) error {
	return xhs.Errorf(xhs.NotFound, "this account has no job %.40q", id).Then("List the recent ones with %v.", messages.Jobs)
}

// Watch calls onState with each state of a job until onState returns true, the job ends or ctx ends. It returns the last state.
// The end of ctx is not an error: the job continues.
func (l *Ledger) Watch(ctx context.Context, id string, onState func(xhs.Job) (stop bool)) (xhs.Job, error) {
	for {
		job, changed, err := l.watch(ctx, id)
		if changed == nil || onState(job) {
			return job, err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return job, nil
		}
	}
}

func (l *Ledger) isStopping() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.stopping
}

// HasPendingJobs reports whether any job is pending.
func (l *Ledger) HasPendingJobs() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.pendingRuns) > 0
}

// Idle reports whether nothing is in progress, including searches for unknown outcomes.
func (l *Ledger) Idle() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.pendingRuns) == 0 && l.searchCount == 0
}

// Close lets the running job finish until ctx ends, and fails the jobs that have not started.
// Jobs that await approval are left for the next daemon.
func (l *Ledger) Close(ctx context.Context) {
	l.mu.Lock()
	l.stopping = true
	var running []string
	for id, r := range l.pendingRuns {
		if r.job.Status == xhs.StatusRunning {
			running = append(running, id)
		} else {
			r.cancel(errStopping())
		}
	}
	l.mu.Unlock()
	for _, id := range running {
		_, _ = l.Watch(ctx, id, func(job xhs.Job) bool { return job.Status != xhs.StatusRunning })
	}
	l.endLifetime(errStopping())
	l.workers.Wait()
}
