package notices

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"xhs-mcp/internal/base/notify"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

// world is an account and the user's one service.
type world struct {
	mu      sync.Mutex
	matters []Event
	down    bool
	heard   []string
}

func (w *world) Send(_ context.Context, m notify.Message) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.heard = append(w.heard, m.Link)
	if w.down {
		return errors.New("down")
	}
	return nil
}

func (w *world) now(context.Context) ([]Event, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.matters, nil
}

// after lets time pass with these matters, and returns the links of the notices that were sent meanwhile.
func (w *world) after(d time.Duration, events ...Event) string {
	w.mu.Lock()
	w.matters, w.heard = events, nil
	w.mu.Unlock()
	time.Sleep(d)
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.Join(w.heard, " ")
}

func TestEachMatterIsToldOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := slog.New(slog.DiscardHandler)
		db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "account.db"), log)
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		w := new(world)
		start := func() (stop func()) {
			ctx, cancel := context.WithCancel(t.Context())
			var running sync.WaitGroup
			word := func(events []Event) notify.Message { return Format(events, "xhs-mcp", "c") }
			running.Go(func() { Watcher{w.now, word, []Sender{w}, db, log}.Run(ctx) })
			return func() { cancel(); running.Wait() }
		}
		expect := func(what, got, want string) {
			t.Helper()
			if got != want {
				t.Errorf("%s: sent %q, want %q", what, got, want)
			}
		}
		a, b, c, login := Event{Approval, "a"}, Event{Approval, "b"}, Event{Approval, "c"}, Event{Kind: LoggedOut}

		stop := start()
		expect("a matter that settles itself", w.after(time.Second, login)+w.after(time.Minute), "")
		expect("one write", w.after(5*time.Second, a), "c/approvals?job=a")
		expect("soon after it", w.after(10*time.Second, a, b), "")
		expect("the burst", w.after(time.Hour, a, b, c), "c/approvals")
		stop()
		defer start()()
		expect("a restart", w.after(time.Hour, a, b, c), "")
		expect("two kinds", w.after(time.Minute, login, Event{Paused, "1"}), "c/")
		expect("the same trouble again", w.after(time.Minute)+w.after(time.Minute, login), "c/login")
		expect(
			"a write that is decided while its notice is held back",
			w.after(5*time.Second, a)+w.after(10*time.Second, a, b)+w.after(time.Minute),
			"c/approvals?job=a",
		)
		w.down = true
		expect("a service that is down", w.after(time.Hour, Event{UnknownOutcome, "d"}), "c/history c/history c/history")
		expect("a write that is decided before the next try", w.after(5*time.Second, c)+w.after(time.Hour), "c/approvals?job=c")
	})
}

func TestAWriteIsNewsOnlyWhileItNeedsThePerson(t *testing.T) {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "account.db"), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for _, c := range []struct {
		status xhs.Status
		age    time.Duration
		link   string
	}{
		{xhs.StatusAwaitingApproval, 0, "c/approvals?job=a"},
		{xhs.StatusQueued, 0, ""},
		{xhs.StatusAwaitingUser, 0, "c/live"},
		{xhs.StatusUnknown, maxEventAge - time.Hour, "c/history"},
		{xhs.StatusUnknown, maxEventAge + time.Hour, ""},
		{xhs.StatusDone, 0, ""},
	} {
		at := time.Now().Add(-c.age)
		if err := db.SaveJob(t.Context(), xhs.Job{ID: "a", Status: c.status, CreatedAt: at, UpdatedAt: at}); err != nil {
			t.Fatal(err)
		}
		events, err := EventsForWrites(t.Context(), db)
		var link string
		if len(events) > 0 {
			link = Format(events, "xhs-mcp", "c").Link
		}
		if link != c.link || err != nil {
			t.Errorf("%s for %v: the link is %q, want %q (%v)", c.status, c.age, link, c.link, err)
		}
	}
}

func TestWithoutAConsoleANoticeHasNoLink(t *testing.T) {
	m := Format([]Event{{Approval, "a"}, {Approval, "b"}}, "xhs-mcp", "")
	if m.Link != "" || !strings.Contains(m.Text, "approval (×2)") || !strings.HasSuffix(m.Text, "on your computer") {
		t.Errorf("got %+v", m)
	}
}
