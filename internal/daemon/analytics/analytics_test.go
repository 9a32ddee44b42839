package analytics

import (
	"encoding/json"
	"errors"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/session"
	"xhs-mcp/internal/site/creator"
)

func TestSavedReadingsBelongToLoggedInUser(t *testing.T) {
	ctx := t.Context()
	db, err := store.Open(ctx, filepath.Join(t.TempDir(), "test.db"), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	day := func(date string, views int) xhs.DailyStats {
		return xhs.DailyStats{Date: date, Figures: xhs.Figures{Views: &views}}
	}
	reading := func(at int64, days ...xhs.DailyStats) xhs.AccountReading {
		return xhs.AccountReading{ReadAt: time.Unix(at, 0), Periods: map[int]xhs.Period{30: {Daily: days}}}
	}
	want := History{
		Readings: []xhs.AccountReading{
			reading(1, day("2026-01-01", 1), day("2026-01-02", 2)),
			reading(2, day("2026-01-02", 5), day("2026-01-03", 3)),
		},
		Days: []xhs.DailyStats{day("2026-01-01", 1), day("2026-01-02", 5), day("2026-01-03", 3)},
	}
	mine, theirs := db.ReadingsOf("me"), db.ReadingsOf("other")
	err = errors.Join(
		mine.SaveAccount(ctx, want.Readings[1]),
		mine.SaveAccount(ctx, want.Readings[0]),
		mine.SaveNotes(ctx, []xhs.NoteReading{{ID: "mine"}}),
		theirs.SaveAccount(ctx, reading(3, day("2026-01-03", 9))),
		theirs.SaveNotes(ctx, []xhs.NoteReading{{ID: "theirs"}}),
	)
	if err != nil {
		t.Fatal(err)
	}

	newService := func(sessionJSON string) *Service {
		err := store.Key[json.RawMessage]("session").Set(ctx, db, json.RawMessage(sessionJSON))
		s, openErr := session.Open(ctx, &config.Config{Paths: config.Paths{Home: t.TempDir()}}, db, nil, nil, slog.Default())
		if err := errors.Join(err, openErr); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(s.Close)
		// The session has no guard, so any request to the site would panic.
		return &Service{Store: db, Session: s, Site: s.Creator, Log: slog.Default()}
	}
	service := newService(`{"loggedIn":true,"identity":{"userId":"me"}}`)
	history, err := service.AccountHistory(ctx, time.Time{})
	if diff := cmp.Diff(want, history); diff != "" || err != nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	if notes, err := service.SavedNotes(ctx); len(notes) != 1 || notes[0].ID != "mine" {
		t.Errorf("got %v, %v", notes, err)
	}
	if notes, err := newService(`{"identity":{"userId":"me"}}`).SavedNotes(ctx); len(notes) != 1 {
		t.Errorf("after the login expired, got %v, %v", notes, err)
	}
	service = newService(`{}`)
	if _, err := service.AccountHistory(ctx, time.Time{}); !xhs.IsKind(err, xhs.LoginRequired) {
		t.Errorf("logged out, got %v", err)
	}
}

// fakeSession implements only LastUser.
type fakeSession struct {
	Session
	userID string
}

func (s fakeSession) LastUser() (string, bool) { return s.userID, true }

func TestSavedNoteHasItsEditedTitle(t *testing.T) {
	ctx, postedAt := t.Context(), time.Now().Add(-time.Hour)
	db, err := store.Open(ctx, filepath.Join(t.TempDir(), "test.db"), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	s := &Service{Store: db, Session: fakeSession{userID: "me"}, Log: slog.Default()}
	saveErr := db.ReadingsOf("me").SaveNotes(ctx, []xhs.NoteReading{{ID: "a", Title: "旧", PostedAt: postedAt, ReadAt: time.Now()}})
	s.SaveListed(ctx, xhs.OwnNote{Ref: xhs.Ref{ID: "a"}, Title: "旧", Time: postedAt})
	s.SaveTitle(ctx, "a", "新")
	if notes, err := s.SavedNotes(ctx); len(notes) != 1 || notes[0].Title != "新" {
		t.Errorf("got %+v, %v, %v", notes, saveErr, err)
	}
}

func TestNoteInReviewIsNotDeletedWhenMissingFromTable(t *testing.T) {
	ctx, now := t.Context(), time.Now()
	db, err := store.Open(ctx, filepath.Join(t.TempDir(), "test.db"), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	s, saved := &Service{Store: db, Session: fakeSession{userID: "me"}, Log: slog.Default()}, db.ReadingsOf("me")
	for id, review := range map[string]xhs.ReviewStatus{"deleted": xhs.Published, "edited": xhs.Published, "rejected": xhs.Rejected} {
		err = errors.Join(err,
			saved.SaveNotes(ctx, []xhs.NoteReading{{ID: id, PostedAt: now.Add(-time.Hour), ReadAt: now.Add(-time.Minute)}}),
			saved.SaveListed(ctx, []xhs.OwnNote{{Ref: xhs.Ref{ID: id}, Review: review}}))
	}
	edit := xhs.Job{ID: "job-1", Action: "edit", Status: xhs.StatusDone, Request: []byte("{}"), UpdatedAt: now}
	reply := edit
	edit.Target, reply.ID, reply.Action, reply.Target = "edited", "job-2", "comment", "deleted"
	if err := errors.Join(err, db.SaveJob(ctx, edit), db.SaveJob(ctx, reply)); err != nil {
		t.Fatal(err)
	}
	var table creator.NoteTable
	table.Items = []xhs.NoteReading{{ID: "older", PostedAt: now.Add(-2 * time.Hour)}}
	s.markMissingFromTable(ctx, table)
	for id, want := range map[string]bool{"deleted": true, "edited": false, "rejected": false} {
		if isDeleted, err := saved.IsDeleted(ctx, id); isDeleted != want || err != nil {
			t.Errorf("the %s note counts as deleted: %v, %v", id, isDeleted, err)
		}
	}
}
