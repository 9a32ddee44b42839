package store

import (
	"errors"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"xhs-mcp/internal/base/xhs"
)

func openTempStore(t *testing.T) *Store {
	s := must(Open(t.Context(), filepath.Join(t.TempDir(), "test.db"), discardLog))
	t.Cleanup(func() { s.Close() })
	return s
}

func TestReadings(t *testing.T) {
	const day = 24 * time.Hour
	ctx, s := t.Context(), openTempStore(t)
	mine, theirs := s.ReadingsOf("me"), s.ReadingsOf("other")
	now := time.Date(2026, 1, 30, 9, 0, 0, 0, xhs.Beijing)
	note := func(id string, postedAgo, readAgo time.Duration, views int) xhs.NoteReading {
		return xhs.NoteReading{ID: id, PostedAt: now.Add(-postedAgo), ReadAt: now.Add(-readAgo), Figures: xhs.Figures{Views: &views}}
	}
	old := []xhs.NoteReading{note("a", 20*day, 14*day, 1), note("a", 20*day, 7*day-time.Hour, 2), note("a", 20*day, time.Minute, 3)}
	latest := []xhs.NoteReading{note("b", day, 0, 0), note("a", 20*day, 0, 4)}
	for _, notes := range [][]xhs.NoteReading{latest, old, latest, nil} {
		if err := mine.SaveNotes(ctx, notes); err != nil {
			t.Fatal(err)
		}
	}
	account := xhs.AccountReading{ReadAt: now, Periods: map[int]xhs.Period{7: {Daily: []xhs.DailyStats{{Date: "2026-01-29"}}}}}
	if err := mine.SaveAccount(ctx, account); err != nil {
		t.Fatal(err)
	}

	for name, test := range map[string]struct{ got, want any }{
		"the last reading":        {must(mine.NoteBefore(ctx, latest[1], 0)), &old[2]},
		"nearly a week before":    {must(mine.NoteBefore(ctx, latest[1], 7*day)), &old[1]},
		"before the first":        {must(mine.NoteBefore(ctx, latest[1], 90*day)), &old[0]},
		"a note read once":        {must(mine.NoteBefore(ctx, latest[0], 0)) == nil, true},
		"the latest of each note": {must(mine.LatestNotes(ctx)), latest},
		"the account":             {must(mine.AccountSince(ctx, now)), []xhs.AccountReading{account}},
		"the account, later":      {len(must(mine.AccountSince(ctx, now.Add(day)))), 0},
		"another user's reading":  {must(theirs.NoteBefore(ctx, latest[1], 0)) == nil, true},
		"another user's notes":    {len(must(theirs.LatestNotes(ctx))), 0},
		"another user's account":  {len(must(theirs.AccountSince(ctx, time.Time{}))), 0},
	} {
		if diff := cmp.Diff(test.want, test.got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestMostRecentVisibilityWins(t *testing.T) {
	ctx, s := t.Context(), openTempStore(t)
	readings := s.ReadingsOf("me")
	check(t, readings.SaveTraits(ctx, map[string]xhs.NoteTraits{"a": {Visibility: "public"}, "b": {Visibility: "friends"}}))
	check(t, readings.SaveTraits(ctx, map[string]xhs.NoteTraits{"b": {Type: "video"}}))
	saveDoneJob(t, s, xhs.Job{Action: "visibility", Subject: "a", Result: []byte(`{"visibility":"private"}`)})
	if traits := must(readings.Traits(ctx)); traits["a"].Visibility != "private" || traits["b"].Visibility != "friends" {
		t.Errorf("got %+v", traits)
	}
	must(s.db.Exec(`UPDATE jobs SET updated_at = 1`))
	if traits := must(readings.Traits(ctx)); traits["a"].Visibility != "public" {
		t.Errorf("a job older than the listing changed the traits to %+v", traits["a"])
	}
}

func TestNoteIsDeletedOnlyIfMissingFromListThatCoversIt(t *testing.T) {
	ctx, now := t.Context(), time.Now()
	note := func(createdAgo, publicAgo time.Duration) xhs.OwnNote {
		id := fmt.Sprintf("%08x%016x", now.Add(-createdAgo).Unix(), 0)
		return xhs.OwnNote{Ref: xhs.Ref{ID: id}, Time: now.Add(-publicAgo), Review: xhs.Published}
	}
	listed, newer, older := []xhs.OwnNote{note(5*time.Hour, 5*time.Hour)}, note(time.Hour, time.Hour), note(9*time.Hour, 9*time.Hour)
	wasScheduled, justPosted := note(9*time.Hour, time.Hour), note(0, 0)
	justPosted.Review = ""
	firstPage := func(r Readings) error { return r.SaveFirstPage(ctx, listed, false) }
	wholeList := func(r Readings) error { return r.SaveWholeList(ctx, listed, now) }
	statistics := func(r Readings) error { return r.SaveTraits(ctx, map[string]xhs.NoteTraits{newer.ID: {Gone: true}}) }
	listedAgain := func(r Readings) error { return errors.Join(wholeList(r), r.SaveListed(ctx, []xhs.OwnNote{newer})) }
	for name, test := range map[string]struct {
		note xhs.OwnNote
		read func(Readings) error
		want bool
	}{
		"within the first page":         {newer, firstPage, true},
		"past the first page":           {older, firstPage, false},
		"created before the first page": {wasScheduled, firstPage, false},
		"not in the whole list":         {older, wholeList, true},
		"too new to be listed":          {justPosted, wholeList, false},
		"not in the statistics":         {newer, statistics, false},
		"listed again":                  {newer, listedAgain, false},
	} {
		s := openTempStore(t)
		check(t, s.ReadingsOf("me").SaveListed(ctx, []xhs.OwnNote{test.note}))
		check(t, test.read(s.ReadingsOf("me")))
		if got := must(s.IsSurelyDeleted(ctx, test.note.ID)); got != test.want {
			t.Errorf("%s: deleted is %t", name, got)
		}
	}
}

func TestOnlyNoteListMovesScheduledTimeEarlier(t *testing.T) {
	ctx, r, now := t.Context(), openTempStore(t).ReadingsOf("me"), time.Now().Truncate(time.Minute)
	tomorrow, ref := now.Add(24*time.Hour), xhs.Ref{ID: "a"}
	for _, step := range []struct {
		seen xhs.OwnNote
		want time.Time
	}{
		{xhs.OwnNote{Ref: ref, Time: now, ScheduledAt: tomorrow, Review: xhs.Scheduled}, tomorrow},
		{xhs.OwnNote{Ref: ref, Time: now}, tomorrow}, // The note's own page gives no scheduled time.
		{xhs.OwnNote{Ref: ref, Time: now, Review: xhs.Published}, now},
	} {
		check(t, r.SaveListed(ctx, []xhs.OwnNote{step.seen}))
		if got := must(r.NotesBetween(ctx, now, tomorrow.Add(time.Hour))); len(got) != 1 || !got[0].At.Equal(step.want) {
			t.Errorf("after %+v, the calendar has %+v", step.seen, got)
		}
	}
}
