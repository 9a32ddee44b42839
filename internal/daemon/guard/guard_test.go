package guard

import (
	"context"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

// runWithGuard runs a test in fake time. Each call of open returns a new guard on the same database, as after a restart.
func runWithGuard(t *testing.T, budgets []xhs.Budget, test func(t *testing.T, open func() *Guard)) {
	synctest.Test(t, func(t *testing.T) {
		log := slog.New(slog.DiscardHandler)
		db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "account.db"), log)
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		test(t, func() *Guard {
			g, err := Open(t.Context(), db, budgets, log)
			if err != nil {
				t.Fatal(err)
			}
			return g
		})
	})
}

// expectReason checks the reason of err. An empty reason means that err must be nil.
func expectReason(t *testing.T, what string, err error, reason xhs.Reason) {
	t.Helper()
	if xhs.ReasonOf(err) != reason || (err == nil) != (reason == "") {
		t.Errorf("%s: got %v, want the reason %q", what, err, reason)
	}
}

func warning(reason xhs.Reason) error {
	return xhs.Errorf(xhs.RateLimited, "a warning").Because(reason)
}

func TestBudgetUsesSlidingWindow(t *testing.T) {
	runWithGuard(t, []xhs.Budget{{Activity: xhs.Posts, Limit: 2, Period: 24 * time.Hour}}, func(t *testing.T, open func() *Guard) {
		post, start := func() error { return open().Admit(t.Context(), xhs.Posts) }, time.Now()
		expectReason(t, "the first post", post(), "")
		time.Sleep(20 * time.Hour)
		expectReason(t, "the second post", post(), "")
		err := post()
		expectReason(t, "the third post", err, xhs.ReasonBudget)
		if wait := xhs.AsError(err).Context.RetryAt.Sub(start); wait != 24*time.Hour+time.Second {
			t.Errorf("RetryAt is %v after the first post", wait)
		}
		time.Sleep(4*time.Hour + time.Second)
		expectReason(t, "a day after the first", post(), "")
		expectReason(t, "one more", post(), xhs.ReasonBudget)
	})
}

func TestRefusalSaysWhetherToWait(t *testing.T) {
	budgets := []xhs.Budget{{Activity: xhs.Reads, Limit: 1, Period: time.Minute}, {Activity: xhs.Reads, Limit: 2, Period: 24 * time.Hour}}
	runWithGuard(t, budgets, func(t *testing.T, open func() *Guard) {
		g := open()
		for _, want := range []string{"waiting is right. Repeat the call in 41 seconds", "Work with what you have"} {
			expectReason(t, "a read", g.Admit(t.Context(), xhs.Reads), "")
			time.Sleep(20 * time.Second)
			if next := xhs.AsError(g.Admit(t.Context(), xhs.Reads)).Next.String(); !strings.Contains(next, want) {
				t.Errorf("got %q, want %q", next, want)
			}
			time.Sleep(41 * time.Second)
		}
	})
}

func TestAdmitWaitsBrieflyIfDeadlineAllows(t *testing.T) {
	runWithGuard(t, []xhs.Budget{{Activity: xhs.Reads, Limit: 1, Period: 10 * time.Second}}, func(t *testing.T, open func() *Guard) {
		g, start := open(), time.Now()
		expectReason(t, "the first read", g.Admit(t.Context(), xhs.Reads), "")
		shortCtx, cancel := context.WithTimeout(t.Context(), 12*time.Second)
		defer cancel()
		expectReason(t, "a call with a short deadline", g.Admit(shortCtx, xhs.Reads), xhs.ReasonBudget)
		expectReason(t, "a call with no deadline", g.Admit(t.Context(), xhs.Reads), "")
		if waited := time.Since(start).Truncate(time.Second); waited != 10*time.Second {
			t.Errorf("the call waited %v", waited)
		}
	})
}

func TestReservedWriteCanFinishAndIsChargedOnlyForWhatItUses(t *testing.T) {
	budgets := []xhs.Budget{{Activity: xhs.Posts, Limit: 1, Period: time.Hour}, {Activity: xhs.Reads, Limit: 1, Period: time.Hour}}
	runWithGuard(t, budgets, func(t *testing.T, open func() *Guard) {
		g := open()
		ctx, reserved, err := g.Reserve(t.Context(), ShortWait, xhs.Posts, xhs.Reads)
		expectReason(t, "reserving", err, "")
		for range 3 {
			expectReason(t, "a read during the write", g.Admit(ctx, xhs.Reads), "")
		}
		reserved.Close()
		expectReason(t, "a later read and post", g.Admit(t.Context(), xhs.Posts, xhs.Reads), xhs.ReasonBudget)
		expectReason(t, "a post after the unused reservation", g.Admit(t.Context(), xhs.Posts), "")
	})
}

func TestAdmittedButUnsentWriteIsRefunded(t *testing.T) {
	runWithGuard(t, []xhs.Budget{{Activity: xhs.Posts, Limit: 1, Period: time.Hour}}, func(t *testing.T, open func() *Guard) {
		g := open()
		ctx, reserved, err := g.Reserve(t.Context(), ShortWait, xhs.Posts)
		expectReason(t, "reserving", err, "")
		expectReason(t, "admitting the post", g.Admit(ctx, xhs.Posts), "")
		reserved.MarkUnused(xhs.Posts)
		reserved.Close()
		expectReason(t, "the next post", g.Admit(t.Context(), xhs.Posts), "")
	})
}

func TestClientBudgetCountsWritesOfAllClients(t *testing.T) {
	runWithGuard(t, nil, func(t *testing.T, open func() *Guard) {
		g := open()
		limitedCtx := WithBudgets(t.Context(), []xhs.Budget{{Activity: xhs.Comments, Limit: 1, Period: time.Hour}})
		expectReason(t, "another client", g.Admit(t.Context(), xhs.Comments), "")
		expectReason(t, "the client with its own budget", g.Admit(limitedCtx, xhs.Comments), xhs.ReasonBudget)
		expectReason(t, "another client again", g.Admit(t.Context(), xhs.Comments), "")
	})
}

func TestPauseLastsUntilUserResumes(t *testing.T) {
	runWithGuard(t, nil, func(t *testing.T, open func() *Guard) {
		_ = open().PauseIfWarning(Exempt(t.Context()), warning(xhs.ReasonChallenge))
		expectReason(t, "after a challenge during login", open().Admit(t.Context()), "")
		_ = open().PauseIfWarning(t.Context(), warning(xhs.ReasonChallenge))
		_ = open().PauseIfWarning(t.Context(), warning(xhs.ReasonBanned))
		time.Sleep(30 * 24 * time.Hour)

		g := open()
		if g.Resume(xhs.ReasonChallenge) {
			t.Error("passing a challenge lifted a ban's pause")
		}
		expectReason(t, "a read", g.Admit(t.Context(), xhs.Reads), "paused")
		expectReason(t, "a login", g.Admit(Exempt(t.Context())), "")
		time.AfterFunc(time.Hour, func() { g.Resume("") })
		expectReason(t, "waiting", g.AwaitResume(t.Context()), "")
		expectReason(t, "after resuming", open().Admit(t.Context(), xhs.Reads), "")
	})
}

func TestPausesAfterThreeUnopenableNotesInARow(t *testing.T) {
	runWithGuard(t, nil, func(t *testing.T, open func() *Guard) {
		fail := func(ids ...string) {
			for _, id := range ids {
				_ = open().RecordNoteFailed(id, warning(xhs.ReasonUnopenable))
			}
		}
		fail("a", "b")
		open().RecordNoteOpened()
		fail("c", "c", "d")
		expectReason(t, "after two notes", open().Admit(t.Context()), "")
		fail("e")
		expectReason(t, "after three notes", open().Admit(t.Context()), "paused")
	})
}
