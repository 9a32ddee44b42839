package inbox

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/reads"
	"xhs-mcp/internal/site/www"
)

const userID = "00000000000000000000aaaa"

type fakeSession struct{ reads.Session }

func (fakeSession) LastUser() (string, bool) { return userID, true }

// fakeSite lists comments, newest first. A cursor is an index into that list.
type fakeSite struct {
	Site
	comments []xhs.Notification
	// budget is the number of requests that will still succeed. sentCount counts the comments returned so far.
	budget, sentCount int
}

func (*fakeSite) InboxTabNamed(name string) (www.InboxTab, error) {
	return www.InboxTab{Name: name}, nil
}

func (f *fakeSite) Notifications(_ context.Context, _ www.InboxTab, _ func(xhs.Notification) bool, w xhs.PageRequest) (www.Inbox, error) {
	if f.budget == 0 {
		return www.Inbox{}, xhs.Errorf(xhs.NotAllowed, "the budget is used up").Because(xhs.ReasonBudget)
	}
	start, _ := strconv.Atoi(w.Cursor)
	page := xhs.FirstPage(f.comments[start:], w)
	page.NextCursor = strconv.Itoa(start + len(page.Items))
	f.budget--
	f.sentCount += len(page.Items)
	return www.Inbox{Page: page}, nil
}

// addComments adds comments that are newer than all earlier ones.
func (f *fakeSite) addComments(count int) {
	firstTime := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for range count {
		number := len(f.comments) + 1
		id := fmt.Sprintf("%024x", number)
		at := firstTime.Add(time.Duration(number) * time.Second)
		f.comments = append([]xhs.Notification{{ID: id, CommentID: id, FeedID: userID, Time: at.UnixMilli()}}, f.comments...)
	}
}

func newService(t *testing.T, site Site) *Service {
	log := slog.New(slog.DiscardHandler)
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "account.db"), log)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return &Service{Store: db, Session: fakeSession{}, Site: site, Reads: reads.New(reads.Parts{Store: db, Log: log})}
}

func TestReadStoppedByBudgetResumesWhereItStopped(t *testing.T) {
	site := &fakeSite{budget: 3}
	site.addComments(50)
	s := newService(t, site)

	before, staleErr, err := s.readNew(t.Context(), userID)
	if before == 0 || xhs.ReasonOf(staleErr) != xhs.ReasonBudget || err != nil {
		t.Fatalf("the first read added %d comments: %v, %v", before, staleErr, err)
	}
	if _, _, err := s.readNew(t.Context(), userID); xhs.ReasonOf(err) != xhs.ReasonBudget {
		t.Fatalf("a read without a budget gave %v", err)
	}
	site.budget = 100
	after, staleErr, err := s.readNew(t.Context(), userID)
	if before+after != 50 || site.sentCount != 50 || staleErr != nil || err != nil {
		t.Errorf("the site sent %d comments, and %d were added: %v, %v", site.sentCount, before+after, staleErr, err)
	}
}

func TestReadWarnsOnceIfItSkipsOlderNotifications(t *testing.T) {
	site := &fakeSite{budget: 100}
	site.addComments(maxNotificationsToRead + 2*maxBatchSize)
	s := newService(t, site)
	for _, want := range []int{1, 0} {
		var warnings []messages.Text
		ctx := xhs.WithWarnings(t.Context(), func(added ...messages.Text) { warnings = append(warnings, added...) })
		if _, _, err := s.readNew(ctx, userID); err != nil || len(warnings) != want {
			t.Errorf("got %v and the warnings %v, want %d", err, warnings, want)
		}
	}
}

func TestDismissingCountsOnlyListedComments(t *testing.T) {
	site := &fakeSite{budget: 100}
	site.addComments(3)
	s := newService(t, site)
	reply := xhs.Job{ID: "job-1", Action: "comment", UserID: userID, Status: xhs.StatusDone, Subject: "reply", Request: []byte("{}")}
	reply.Target, reply.ReplyTo = site.comments[0].FeedID, site.comments[0].CommentID
	if err := s.Store.SaveJob(t.Context(), reply); err != nil {
		t.Fatal(err)
	}
	if _, _, err := s.readNew(t.Context(), userID); err != nil {
		t.Fatal(err)
	}
	for _, undo := range []bool{false, true} {
		if count, err := s.DismissBefore(t.Context(), time.Now(), undo); count != 2 || err != nil {
			t.Errorf("with undo %v, got %d, %v", undo, count, err)
		}
	}
}

func TestLaterReadStopsAtKnownComments(t *testing.T) {
	site := &fakeSite{budget: 100}
	s := newService(t, site)
	for _, test := range []struct{ newCount, wantSent int }{{50, 50}, {0, 1}, {2, 3}} {
		site.addComments(test.newCount)
		site.sentCount = 0
		added, _, err := s.readNew(t.Context(), userID)
		if added != test.newCount || site.sentCount != test.wantSent || err != nil {
			t.Errorf("with %d new comments, the site sent %d and %d were added: %v", test.newCount, site.sentCount, added, err)
		}
	}
}
