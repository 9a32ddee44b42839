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

// harness is both the source of an account's events and a fake notification service.
type harness struct {
	mu        sync.Mutex
	events    []Event
	isDown    bool
	sentLinks []string
}

func (h *harness) Send(_ context.Context, m notify.Message) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.sentLinks = append(h.sentLinks, m.Link)
	if h.isDown {
		return errors.New("down")
	}
	return nil
}

func (h *harness) currentEvents(context.Context) ([]Event, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.events, nil
}

// advance sets the current events and sleeps for d. It returns the links of the notifications sent during that time.
func (h *harness) advance(d time.Duration, events ...Event) string {
	h.mu.Lock()
	h.events, h.sentLinks = events, nil
	h.mu.Unlock()
	time.Sleep(d)
	synctest.Wait()
	h.mu.Lock()
	defer h.mu.Unlock()
	return strings.Join(h.sentLinks, " ")
}

func TestNotifiesOncePerEvent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := slog.New(slog.DiscardHandler)
		db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "account.db"), log)
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		h := new(harness)
		start := func() (stop func()) {
			ctx, cancel := context.WithCancel(t.Context())
			var running sync.WaitGroup
			format := func(events []Event) notify.Message { return Format(events, "xhs-mcp", "c") }
			running.Go(func() { Watcher{h.currentEvents, format, []Sender{h}, db, log}.Run(ctx) })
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
		expect("an event that ends before it is sent", h.advance(time.Second, login)+h.advance(time.Minute), "")
		expect("one write", h.advance(5*time.Second, a), "c/approvals?job=a")
		expect("a second write soon after the first", h.advance(10*time.Second, a, b), "")
		expect("several writes in one notification", h.advance(time.Hour, a, b, c), "c/approvals")
		stop()
		defer start()()
		expect("a restart", h.advance(time.Hour, a, b, c), "")
		expect("two kinds", h.advance(time.Minute, login, Event{Paused, "1"}), "c/")
		expect("the same event again", h.advance(time.Minute)+h.advance(time.Minute, login), "c/login")
		expect(
			"a write that is decided while its notification is delayed",
			h.advance(5*time.Second, a)+h.advance(10*time.Second, a, b)+h.advance(time.Minute),
			"c/approvals?job=a",
		)
		h.isDown = true
		expect("a service that is down", h.advance(time.Hour, Event{UnknownOutcome, "d"}), "c/history c/history c/history")
		expect("a write that is decided before the next try", h.advance(5*time.Second, c)+h.advance(time.Hour), "c/approvals?job=c")
	})
}

func TestNotifiesOnlyWhileWriteNeedsUser(t *testing.T) {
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

func TestNotificationHasNoLinkWithoutConsole(t *testing.T) {
	m := Format([]Event{{Approval, "a"}, {Approval, "b"}}, "xhs-mcp", "")
	if m.Link != "" || !strings.Contains(m.Text, "approval (×2)") || !strings.HasSuffix(m.Text, "on your computer") {
		t.Errorf("got %+v", m)
	}
}
