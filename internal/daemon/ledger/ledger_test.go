package ledger

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

const approvalTime = 30 * time.Minute

// harness is a ledger on a real database. It is also the ledger's performer, whose behaviour each test controls.
type harness struct {
	*Ledger
	t    *testing.T
	path string
	db   *store.Store

	mu sync.Mutex
	// perform, if set, replaces the default write, which commits and succeeds.
	perform func(context.Context, xhs.Job, xhs.Attempt) error
	// findable is whether Find reports that the write is on the site.
	findable bool
	// submissions counts the writes that were sent to the site.
	submissions int
	// searches has the time of each call of Find, measured from startTime.
	searches  []time.Duration
	released  []string
	startTime time.Time
	pauseEnd  time.Time
	// onSearch, if set, runs in each call of Find.
	onSearch func()
}

func runWithHarness(t *testing.T, test func(*harness)) {
	synctest.Test(t, func(t *testing.T) {
		h := &harness{t: t, path: filepath.Join(t.TempDir(), "account.db"), startTime: time.Now()}
		h.open()
		defer h.stop()
		test(h)
	})
}

func (h *harness) check(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h *harness) open() {
	var err error
	log := slog.New(slog.DiscardHandler)
	h.db, err = store.Open(h.t.Context(), h.path, log)
	h.check(err)
	h.Ledger, err = Open(h.t.Context(), h.db, h, approvalTime, log)
	h.check(err)
}

func (h *harness) stop() {
	ctx, cancel := context.WithTimeout(h.t.Context(), time.Minute)
	defer cancel()
	h.Close(ctx)
	h.check(h.db.Close())
}

func (h *harness) approve(id string) {
	h.t.Helper()
	_, err := h.Decide(h.t.Context(), protocol.Decision{JobID: id, Approve: true})
	h.check(err)
}

func (h *harness) restart() {
	h.stop()
	h.open()
}

func (h *harness) addJob(submission Submission) string {
	submission.Action = "comment"
	job, _, err := h.Submit(h.t.Context(), submission)
	h.check(err)
	return job.ID
}

// expectStatus waits until all other goroutines are blocked, and then checks the job's status.
func (h *harness) expectStatus(id string, want xhs.Status) xhs.Job {
	h.t.Helper()
	synctest.Wait()
	job, err := h.Get(h.t.Context(), id)
	h.check(err)
	if job.Status != want {
		h.t.Errorf("the job is %s (%v), want %s", job.Status, job.Failure, want)
	}
	return job
}

func (h *harness) expectSubmissions(want int) {
	h.t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.submissions != want {
		h.t.Errorf("%d submissions, want %d", h.submissions, want)
	}
}

func (h *harness) commitAndSend(ctx context.Context, attempt xhs.Attempt) error {
	if err := attempt.Commit(ctx, xhs.Intent{}); err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.submissions++
	return nil
}

func (h *harness) AwaitReady(ctx context.Context) error {
	select {
	case <-time.After(time.Until(h.pausedUntil())):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (h *harness) pausedUntil() time.Time {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.pauseEnd
}

func (h *harness) pauseFor(d time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.pauseEnd = time.Now().Add(d)
}

func (h *harness) Perform(ctx context.Context, job xhs.Job, attempt xhs.Attempt) (Outcome, error) {
	if h.perform != nil {
		return Outcome{}, h.perform(ctx, job, attempt)
	}
	return Outcome{}, h.commitAndSend(ctx, attempt)
}

func (h *harness) Find(context.Context, xhs.Job) (Outcome, bool, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.searches = append(h.searches, time.Since(h.startTime))
	if h.onSearch != nil {
		h.onSearch()
	}
	return Outcome{}, h.findable, nil
}

func (*harness) BlocksRepeat(context.Context, xhs.Job) (bool, error) { return true, nil }
func (*harness) Failed(job xhs.Job) *xhs.Error                       { return job.Failure }

func (*harness) FindReplaced(context.Context, xhs.Job, []xhs.Job) ([]string, error) { return nil, nil }

func (h *harness) Release(job xhs.Job) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.released = append(h.released, job.ID)
}

func TestWriteAwaitingApprovalSurvivesRestart(t *testing.T) {
	runWithHarness(t, func(h *harness) {
		budgets := []xhs.Budget{{Activity: xhs.Comments, Limit: 1, Period: time.Hour}}
		id := h.addJob(Submission{NeedsApproval: true, Budgets: budgets})
		h.restart()
		if job := h.expectStatus(id, xhs.StatusAwaitingApproval); len(job.Terms.Budgets) != 1 || len(h.released) > 0 {
			t.Errorf("the job has the budgets %v, and %v were released", job.Terms.Budgets, h.released)
		}
		h.approve(id)
		h.expectStatus(id, xhs.StatusDone)
		h.expectSubmissions(1)
	})
}

func TestRestartDoesNotExtendApprovalDeadline(t *testing.T) {
	runWithHarness(t, func(h *harness) {
		id := h.addJob(Submission{NeedsApproval: true})
		time.Sleep(approvalTime - time.Minute)
		h.restart()
		h.expectStatus(id, xhs.StatusAwaitingApproval)
		time.Sleep(time.Minute)
		h.expectStatus(id, xhs.StatusCancelled)
		h.expectSubmissions(0)
	})
}

func TestTurningApprovalOnHoldsRunningWrite(t *testing.T) {
	runWithHarness(t, func(h *harness) {
		h.perform = func(ctx context.Context, job xhs.Job, attempt xhs.Attempt) error {
			if job.Summary == "held" && !job.Terms.Approved {
				return ErrApprovalWanted()
			}
			return h.commitAndSend(ctx, attempt)
		}
		held, next := h.addJob(Submission{Content: Content{Summary: "held"}}), h.addJob(Submission{})
		h.expectStatus(held, xhs.StatusAwaitingApproval)
		h.expectStatus(next, xhs.StatusDone)
		h.approve(held)
		h.expectStatus(held, xhs.StatusDone)
		h.expectSubmissions(2)
	})
}

func TestJobRestoredFromBackupIsNotSentAgain(t *testing.T) {
	runWithHarness(t, func(h *harness) {
		id := h.addJob(Submission{NeedsApproval: true})
		h.stop()
		h.check(os.Truncate(h.path, 0))
		h.open()
		h.expectStatus(id, xhs.StatusUnknown)
		if _, err := h.Decide(h.t.Context(), protocol.Decision{JobID: id, Approve: true}); err == nil {
			t.Error("the restored job could be approved")
		}
	})
}

func TestWriteWithLostResponseIsSearchedForOnSchedule(t *testing.T) {
	runWithHarness(t, func(h *harness) {
		h.loseResponses()
		id := h.addJob(Submission{Content: Content{Fingerprint: "same"}})
		time.Sleep(time.Hour)
		h.expectStatus(id, xhs.StatusUnknown)
		if len(h.searches) != 5 || h.searches[4] != 10*time.Minute {
			t.Errorf("Find was called at %v", h.searches)
		}
		if again := h.addJob(Submission{Content: Content{Fingerprint: "same"}}); again != id {
			t.Error("the same write made a second job")
		}
		h.expectSubmissions(1)
	})
}

func TestCallCreatesOneJobAndNoneAfterItsDeadline(t *testing.T) {
	runWithHarness(t, func(h *harness) {
		id := h.addJob(Submission{CallID: "FIRSTCALLSIDENTITY"})
		if again := h.addJob(Submission{CallID: "FIRSTCALLSIDENTITY"}); id != xhs.JobID("FIRSTCALLSIDENTITY") || again != id {
			t.Errorf("the call made %s and %s", id, again)
		}
		late := Submission{Deadline: time.Now().Add(-time.Second)}
		if job, _, err := h.Submit(h.t.Context(), late); xhs.ReasonOf(err) != xhs.ReasonTimeout {
			t.Errorf("a late call made %q (%v)", job.ID, err)
		}
		h.expectStatus(id, xhs.StatusDone)
		h.expectSubmissions(1)
	})
}

func (h *harness) loseResponses() {
	h.perform = func(ctx context.Context, _ xhs.Job, attempt xhs.Attempt) error {
		return errors.Join(h.commitAndSend(ctx, attempt), errors.New("no reply"))
	}
}

func TestPausePostponesSearches(t *testing.T) {
	runWithHarness(t, func(h *harness) {
		h.loseResponses()
		id := h.addJob(Submission{})
		h.expectStatus(id, xhs.StatusUnknown)
		h.pauseFor(3 * time.Hour)
		h.findable = true
		time.Sleep(2 * time.Hour)
		h.expectStatus(id, xhs.StatusUnknown)
		time.Sleep(time.Hour)
		h.expectStatus(id, xhs.StatusDone)
	})
}

func TestPanicAffectsOnlyItsOwnJob(t *testing.T) {
	runWithHarness(t, func(h *harness) {
		h.perform = func(context.Context, xhs.Job, xhs.Attempt) error { panic("in the driver") }
		h.expectStatus(h.addJob(Submission{}), xhs.StatusFailed)
		h.loseResponses()
		h.onSearch = func() { panic("in Find") }
		id := h.addJob(Submission{})
		time.Sleep(time.Hour)
		h.expectStatus(id, xhs.StatusUnknown)
	})
}

func TestJobStatusAfterCrash(t *testing.T) {
	intent := &xhs.Intent{}
	for _, test := range []struct {
		status xhs.Status
		intent *xhs.Intent
		want   xhs.Status
	}{
		{xhs.StatusQueued, nil, xhs.StatusFailed},
		{xhs.StatusRunning, nil, xhs.StatusFailed},
		{xhs.StatusRunning, intent, xhs.StatusUnknown},
		{xhs.StatusAwaitingUser, intent, xhs.StatusUnknown},
		{xhs.StatusDone, intent, xhs.StatusDone},
	} {
		runWithHarness(t, func(h *harness) {
			h.check(h.db.SaveJob(h.t.Context(), xhs.Job{ID: "job-1", Status: test.status, Intent: test.intent, UpdatedAt: time.Now()}))
			h.restart()
			h.expectStatus("job-1", test.want)
			h.expectSubmissions(0)
		})
	}
}

func TestQueuedWriteExpiresAfterAnHour(t *testing.T) {
	runWithHarness(t, func(h *harness) {
		h.pauseFor(2 * time.Hour)
		id := h.addJob(Submission{})
		time.Sleep(time.Hour - time.Second)
		h.expectStatus(id, xhs.StatusQueued)
		time.Sleep(2 * time.Hour)
		h.expectStatus(id, xhs.StatusFailed)
		h.expectSubmissions(0)
	})
}

func TestAcceptedCancellationPreventsSubmission(t *testing.T) {
	runWithHarness(t, func(h *harness) {
		h.perform = func(ctx context.Context, _ xhs.Job, attempt xhs.Attempt) error {
			time.Sleep(time.Second) // This driver ignores the cancellation of its context.
			return h.commitAndSend(ctx, attempt)
		}
		id := h.addJob(Submission{})
		h.expectStatus(id, xhs.StatusRunning)
		_, err := h.Cancel(h.t.Context(), id)
		h.check(err)
		h.expectStatus(id, xhs.StatusCancelled)
		h.expectSubmissions(0)
	})
}
