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

// bench is a ledger on a real database, with a performer that a test scripts.
type bench struct {
	*Ledger
	t    *testing.T
	path string
	db   *store.Store

	mu sync.Mutex
	// perform replaces a write that commits and succeeds. Findable is whether a look finds a lost one.
	perform  func(context.Context, xhs.Job, xhs.Attempt) error
	findable bool
	presses  int
	looks    []time.Duration
	released []string
	began    time.Time
	pauseEnd time.Time
	// looking, if set, runs at each look.
	looking func()
}

func onBench(t *testing.T, test func(*bench)) {
	synctest.Test(t, func(t *testing.T) {
		b := &bench{t: t, path: filepath.Join(t.TempDir(), "account.db"), began: time.Now()}
		b.open()
		defer b.stop()
		test(b)
	})
}

func (b *bench) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) open() {
	var err error
	quiet := slog.New(slog.DiscardHandler)
	b.db, err = store.Open(b.t.Context(), b.path, quiet)
	b.check(err)
	b.Ledger, err = Open(b.t.Context(), b.db, b, approvalTime, quiet)
	b.check(err)
}

func (b *bench) stop() {
	ctx, cancel := context.WithTimeout(b.t.Context(), time.Minute)
	defer cancel()
	b.Close(ctx)
	b.check(b.db.Close())
}

func (b *bench) restart() {
	b.stop()
	b.open()
}

func (b *bench) submit(draft Submission) string {
	draft.Action = "comment"
	job, _, err := b.Submit(b.t.Context(), draft)
	b.check(err)
	return job.ID
}

// expect checks a job's status once everything that can happen without time passing has.
func (b *bench) expect(id string, want xhs.Status) xhs.Job {
	b.t.Helper()
	synctest.Wait()
	job, err := b.Get(b.t.Context(), id)
	b.check(err)
	if job.Status != want {
		b.t.Errorf("the job is %s (%v), want %s", job.Status, job.Failure, want)
	}
	return job
}

func (b *bench) expectPresses(want int) {
	b.t.Helper()
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.presses != want {
		b.t.Errorf("%d presses, want %d", b.presses, want)
	}
}

func (b *bench) press(ctx context.Context, attempt xhs.Attempt) error {
	if err := attempt.Commit(ctx, xhs.Intent{}); err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.presses++
	return nil
}

func (b *bench) Ready(ctx context.Context) error {
	select {
	case <-time.After(time.Until(b.pausedUntil())):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (b *bench) pausedUntil() time.Time {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.pauseEnd
}

func (b *bench) pauseFor(d time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.pauseEnd = time.Now().Add(d)
}

func (b *bench) Perform(ctx context.Context, job xhs.Job, attempt xhs.Attempt) (Outcome, error) {
	if b.perform != nil {
		return Outcome{}, b.perform(ctx, job, attempt)
	}
	return Outcome{}, b.press(ctx, attempt)
}

func (b *bench) Find(context.Context, xhs.Job) (Outcome, bool, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.looks = append(b.looks, time.Since(b.began))
	if b.looking != nil {
		b.looking()
	}
	return Outcome{}, b.findable, nil
}

func (*bench) BlocksRepeat(context.Context, xhs.Job) (bool, error) { return true, nil }
func (*bench) Failed(job xhs.Job) *xhs.Error                       { return job.Failure }

func (*bench) FindReplaced(context.Context, xhs.Job, []xhs.Job) ([]string, error) { return nil, nil }

func (b *bench) Release(job xhs.Job) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.released = append(b.released, job.ID)
}

func TestAWriteThatAwaitsApprovalOutlivesTheDaemon(t *testing.T) {
	onBench(t, func(b *bench) {
		budgets := []xhs.Budget{{Activity: xhs.Comments, Limit: 1, Period: time.Hour}}
		id := b.submit(Submission{NeedsApproval: true, Budgets: budgets})
		b.restart()
		if job := b.expect(id, xhs.StatusAwaitingApproval); len(job.Terms.Budgets) != 1 || len(b.released) > 0 {
			t.Errorf("it has the budgets %v, and %v were released", job.Terms.Budgets, b.released)
		}
		_, err := b.Decide(b.t.Context(), protocol.Decision{JobID: id, Approve: true})
		b.check(err)
		b.expect(id, xhs.StatusDone)
		b.expectPresses(1)
	})
}

func TestARestartDoesNotLengthenTheWaitForApproval(t *testing.T) {
	onBench(t, func(b *bench) {
		id := b.submit(Submission{NeedsApproval: true})
		time.Sleep(approvalTime - time.Minute)
		b.restart()
		b.expect(id, xhs.StatusAwaitingApproval)
		time.Sleep(time.Minute)
		b.expect(id, xhs.StatusCancelled)
		b.expectPresses(0)
	})
}

func TestApprovalThatIsTurnedOnHoldsAWriteUnderWay(t *testing.T) {
	onBench(t, func(b *bench) {
		b.perform = func(ctx context.Context, job xhs.Job, attempt xhs.Attempt) error {
			if job.Summary == "held" && !job.Terms.Approved {
				return ErrApprovalWanted()
			}
			return b.press(ctx, attempt)
		}
		held, next := b.submit(Submission{Content: Content{Summary: "held"}}), b.submit(Submission{})
		b.expect(held, xhs.StatusAwaitingApproval)
		b.expect(next, xhs.StatusDone)
		_, err := b.Decide(b.t.Context(), protocol.Decision{JobID: held, Approve: true})
		b.check(err)
		b.expect(held, xhs.StatusDone)
		b.expectPresses(2)
	})
}

func TestAJobFromTheCopyIsNotSentAgain(t *testing.T) {
	onBench(t, func(b *bench) {
		id := b.submit(Submission{NeedsApproval: true})
		b.stop()
		b.check(os.Truncate(b.path, 0))
		b.open()
		b.expect(id, xhs.StatusUnknown)
		if _, err := b.Decide(b.t.Context(), protocol.Decision{JobID: id, Approve: true}); err == nil {
			t.Error("it could be approved")
		}
	})
}

func TestALostReplyIsLookedForOnTheSchedule(t *testing.T) {
	onBench(t, func(b *bench) {
		b.loseReplies()
		id := b.submit(Submission{Content: Content{Fingerprint: "same"}})
		time.Sleep(time.Hour)
		b.expect(id, xhs.StatusUnknown)
		if len(b.looks) != 5 || b.looks[4] != 10*time.Minute {
			t.Errorf("it was looked for at %v", b.looks)
		}
		if again := b.submit(Submission{Content: Content{Fingerprint: "same"}}); again != id {
			t.Error("the same write made a second job")
		}
		b.expectPresses(1)
	})
}

func TestACallMakesOneJobAndNoneOnceItsCallerHasGone(t *testing.T) {
	onBench(t, func(b *bench) {
		id := b.submit(Submission{CallID: "FIRSTCALLSIDENTITY"})
		if again := b.submit(Submission{CallID: "FIRSTCALLSIDENTITY"}); id != xhs.JobID("FIRSTCALLSIDENTITY") || again != id {
			t.Errorf("the call made %s and %s", id, again)
		}
		late := Submission{Deadline: time.Now().Add(-time.Second)}
		if job, _, err := b.Submit(b.t.Context(), late); xhs.ReasonOf(err) != xhs.ReasonTimeout {
			t.Errorf("a late call made %q (%v)", job.ID, err)
		}
		b.expect(id, xhs.StatusDone)
		b.expectPresses(1)
	})
}

func (b *bench) loseReplies() {
	b.perform = func(ctx context.Context, _ xhs.Job, attempt xhs.Attempt) error {
		return errors.Join(b.press(ctx, attempt), errors.New("no reply"))
	}
}

func TestAPauseUsesUpNoLooks(t *testing.T) {
	onBench(t, func(b *bench) {
		b.loseReplies()
		id := b.submit(Submission{})
		b.expect(id, xhs.StatusUnknown)
		b.pauseFor(3 * time.Hour)
		b.findable = true
		time.Sleep(2 * time.Hour)
		b.expect(id, xhs.StatusUnknown)
		time.Sleep(time.Hour)
		b.expect(id, xhs.StatusDone)
	})
}

func TestAPanicEndsOnlyItsOwnWork(t *testing.T) {
	onBench(t, func(b *bench) {
		b.perform = func(context.Context, xhs.Job, xhs.Attempt) error { panic("in the driver") }
		b.expect(b.submit(Submission{}), xhs.StatusFailed)
		b.loseReplies()
		b.looking = func() { panic("in the look") }
		id := b.submit(Submission{})
		time.Sleep(time.Hour)
		b.expect(id, xhs.StatusUnknown)
	})
}

func TestWhatANewDaemonMakesOfEachJobThatACrashLeft(t *testing.T) {
	pressed := &xhs.Intent{}
	for _, left := range []struct {
		status xhs.Status
		intent *xhs.Intent
		want   xhs.Status
	}{
		{xhs.StatusQueued, nil, xhs.StatusFailed},
		{xhs.StatusRunning, nil, xhs.StatusFailed},
		{xhs.StatusRunning, pressed, xhs.StatusUnknown},
		{xhs.StatusAwaitingUser, pressed, xhs.StatusUnknown},
		{xhs.StatusDone, pressed, xhs.StatusDone},
	} {
		onBench(t, func(b *bench) {
			b.check(b.db.SaveJob(b.t.Context(), xhs.Job{ID: "job-1", Status: left.status, Intent: left.intent, UpdatedAt: time.Now()}))
			b.restart()
			b.expect("job-1", left.want)
			b.expectPresses(0)
		})
	}
}

func TestAQueuedWriteExpiresAfterAnHour(t *testing.T) {
	onBench(t, func(b *bench) {
		b.pauseFor(2 * time.Hour)
		id := b.submit(Submission{})
		time.Sleep(time.Hour - time.Second)
		b.expect(id, xhs.StatusQueued)
		time.Sleep(2 * time.Hour)
		b.expect(id, xhs.StatusFailed)
		b.expectPresses(0)
	})
}

func TestAnAcceptedCancellationBeatsThePress(t *testing.T) {
	onBench(t, func(b *bench) {
		b.perform = func(ctx context.Context, _ xhs.Job, attempt xhs.Attempt) error {
			time.Sleep(time.Second) // This driver does not notice its context's end.
			return b.press(ctx, attempt)
		}
		id := b.submit(Submission{})
		b.expect(id, xhs.StatusRunning)
		_, err := b.Cancel(b.t.Context(), id)
		b.check(err)
		b.expect(id, xhs.StatusCancelled)
		b.expectPresses(0)
	})
}
