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

// onGuard runs a test in fake time. Each call of open gives the guard that a new daemon would have.
func onGuard(t *testing.T, budgets []xhs.Budget, test func(t *testing.T, open func() *Guard)) {
	synctest.Test(t, func(t *testing.T) {
		quiet := slog.New(slog.DiscardHandler)
		db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "account.db"), quiet)
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		test(t, func() *Guard {
			g, err := Open(t.Context(), db, budgets, quiet)
			if err != nil {
				t.Fatal(err)
			}
			return g
		})
	})
}

func expect(t *testing.T, what string, err error, reason xhs.Reason) {
	t.Helper()
	if xhs.ReasonOf(err) != reason || (err == nil) != (reason == "") {
		t.Errorf("%s: got %v, want the reason %q", what, err, reason)
	}
}

func warning(reason xhs.Reason) error {
	return xhs.Errorf(xhs.RateLimited, "a warning").Because(reason)
}

func TestABudgetHoldsOverAnyStretchOfItsPeriod(t *testing.T) {
	onGuard(t, []xhs.Budget{{Activity: xhs.Posts, Limit: 2, Period: 24 * time.Hour}}, func(t *testing.T, open func() *Guard) {
		post, began := func() error { return open().Admit(t.Context(), xhs.Posts) }, time.Now()
		expect(t, "the first", post(), "")
		time.Sleep(20 * time.Hour)
		expect(t, "the second", post(), "")
		err := post()
		expect(t, "the third", err, xhs.ReasonBudget)
		if wait := xhs.AsError(err).Context.RetryAt.Sub(began); wait != 24*time.Hour+time.Second {
			t.Errorf("there is said to be room %v after the first", wait)
		}
		time.Sleep(4*time.Hour + time.Second)
		expect(t, "a day after the first", post(), "")
		expect(t, "one more", post(), xhs.ReasonBudget)
	})
}

func TestARefusalSaysWhetherToWait(t *testing.T) {
	budgets := []xhs.Budget{{Activity: xhs.Reads, Limit: 1, Period: time.Minute}, {Activity: xhs.Reads, Limit: 2, Period: 24 * time.Hour}}
	onGuard(t, budgets, func(t *testing.T, open func() *Guard) {
		g := open()
		for _, want := range []string{"waiting is right. Repeat the call in 41 seconds", "Work with what you have"} {
			expect(t, "a read", g.Admit(t.Context(), xhs.Reads), "")
			time.Sleep(20 * time.Second)
			if next := xhs.AsError(g.Admit(t.Context(), xhs.Reads)).Next.String(); !strings.Contains(next, want) {
				t.Errorf("got %q, want %q", next, want)
			}
			time.Sleep(41 * time.Second)
		}
	})
}

func TestAShortWaitIsWaitedOutIfTheCallHasTime(t *testing.T) {
	onGuard(t, []xhs.Budget{{Activity: xhs.Reads, Limit: 1, Period: 10 * time.Second}}, func(t *testing.T, open func() *Guard) {
		g, began := open(), time.Now()
		expect(t, "the first", g.Admit(t.Context(), xhs.Reads), "")
		hurried, cancel := context.WithTimeout(t.Context(), 12*time.Second)
		defer cancel()
		expect(t, "a hurried call", g.Admit(hurried, xhs.Reads), xhs.ReasonBudget)
		expect(t, "a patient call", g.Admit(t.Context(), xhs.Reads), "")
		if waited := time.Since(began).Truncate(time.Second); waited != 10*time.Second {
			t.Errorf("it waited %v", waited)
		}
	})
}

func TestAWriteIsNeverStrandedAndPaysOnlyForWhatItUses(t *testing.T) {
	budgets := []xhs.Budget{{Activity: xhs.Posts, Limit: 1, Period: time.Hour}, {Activity: xhs.Reads, Limit: 1, Period: time.Hour}}
	onGuard(t, budgets, func(t *testing.T, open func() *Guard) {
		g := open()
		ctx, reserved, err := g.Reserve(t.Context(), ShortWait, xhs.Posts, xhs.Reads)
		expect(t, "reserving", err, "")
		for range 3 {
			expect(t, "a read of the write's", g.Admit(ctx, xhs.Reads), "")
		}
		reserved.Close()
		expect(t, "a later read and post", g.Admit(t.Context(), xhs.Posts, xhs.Reads), xhs.ReasonBudget)
		expect(t, "the post that was never pressed", g.Admit(t.Context(), xhs.Posts), "")
	})
}

func TestAWriteThatWasAdmittedButNeverSentIsRefunded(t *testing.T) {
	onGuard(t, []xhs.Budget{{Activity: xhs.Posts, Limit: 1, Period: time.Hour}}, func(t *testing.T, open func() *Guard) {
		g := open()
		ctx, reserved, err := g.Reserve(t.Context(), ShortWait, xhs.Posts)
		expect(t, "reserving", err, "")
		expect(t, "handing the form over", g.Admit(ctx, xhs.Posts), "")
		reserved.MarkUnused(xhs.Posts)
		reserved.Close()
		expect(t, "the next post", g.Admit(t.Context(), xhs.Posts), "")
	})
}

func TestAClientsOwnBudgetCountsEveryClientsWrites(t *testing.T) {
	onGuard(t, nil, func(t *testing.T, open func() *Guard) {
		g := open()
		tight := WithBudgets(t.Context(), []xhs.Budget{{Activity: xhs.Comments, Limit: 1, Period: time.Hour}})
		expect(t, "another client", g.Admit(t.Context(), xhs.Comments), "")
		expect(t, "the careful client", g.Admit(tight, xhs.Comments), xhs.ReasonBudget)
		expect(t, "another client again", g.Admit(t.Context(), xhs.Comments), "")
	})
}

func TestAPauseLastsUntilThePersonEndsIt(t *testing.T) {
	onGuard(t, nil, func(t *testing.T, open func() *Guard) {
		_ = open().PauseIfWarning(Exempt(t.Context()), warning(xhs.ReasonChallenge))
		expect(t, "after a login's own challenge", open().Admit(t.Context()), "")
		_ = open().PauseIfWarning(t.Context(), warning(xhs.ReasonChallenge))
		_ = open().PauseIfWarning(t.Context(), warning(xhs.ReasonBanned))
		time.Sleep(30 * 24 * time.Hour)

		g := open()
		if g.Resume(xhs.ReasonChallenge) {
			t.Error("passing a challenge lifted a ban's pause")
		}
		expect(t, "a read", g.Admit(t.Context(), xhs.Reads), "paused")
		expect(t, "a login", g.Admit(Exempt(t.Context())), "")
		time.AfterFunc(time.Hour, func() { g.Resume("") })
		expect(t, "waiting", g.AwaitResume(t.Context()), "")
		expect(t, "after resuming", open().Admit(t.Context(), xhs.Reads), "")
	})
}

func TestThreeUnopenableNotesInARowPause(t *testing.T) {
	onGuard(t, nil, func(t *testing.T, open func() *Guard) {
		fail := func(ids ...string) {
			for _, id := range ids {
				_ = open().RecordNoteFailed(id, warning(xhs.ReasonUnopenable))
			}
		}
		fail("a", "b")
		open().RecordNoteOpened()
		fail("c", "c", "d")
		expect(t, "after two", open().Admit(t.Context()), "")
		fail("e")
		expect(t, "after three", open().Admit(t.Context()), "paused")
	})
}
