package store

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"xhs-mcp/internal/base/xhs"
)

func listedItem(id, title string, likes xhs.DisplayedCount) xhs.LibraryItem {
	e := noteItem(id, title, "", likes)
	e.Opened = new(false)
	return e
}

func TestListUpdatesOpenedNoteAndKeepsItsText(t *testing.T) {
	ctx, library := t.Context(), openReleasedLibrary(t)
	check(t, library.SaveListedNotes(ctx, listedItem(releasedNote, "截断", "9万"), listedItem("b", "旧题", "1")))
	check(t, library.SaveListedNotes(ctx, listedItem("b", "咖啡示例", "")))
	notes := func() (shown string) {
		for _, e := range must(library.Search(ctx, xhs.LibraryQuery{Text: "咖啡示例", Kind: xhs.NoteItem, Sort: "likes"}, 0, 9)) {
			shown += fmt.Sprint(e.Likes, " ", *e.Opened, e.Snippet != "", ";")
		}
		return shown
	}
	if got, stats := notes(), must(library.Stats(ctx)); got != "9万 true true;1 false false;" || stats.Notes != 2 || stats.ListedNotes != 1 {
		t.Errorf("got %s of %+v", got, stats)
	}
	saveItems(t, library, noteItem("b", "咖啡示例", "正文", "2"))
	if got := notes(); got != "9万 true true;2 true true;" || must(library.SavedCopy(ctx, releasedNote)) == nil {
		t.Errorf("once both are opened, got %s", got)
	}
}

func TestListDoesNotChangeWhenTextWasRead(t *testing.T) {
	ctx, library, opened := t.Context(), openLibraries(t).Of("me"), noteItem("a", "", "正文", "1")
	opened.SeenAt = time.Unix(1, 0)
	saveItems(t, library, opened)
	for range 2 {
		check(t, library.SaveListedNotes(ctx, listedItem("a", "", "2")))
	}
	if got := must(library.Search(ctx, xhs.LibraryQuery{}, 0, 1))[0]; !got.ReadAt().Equal(opened.SeenAt) ||
		!got.SeenAt.After(opened.SeenAt) {
		t.Errorf("got %+v", got)
	}
}

func TestForgetCountsAListWhoseNotesWereEvicted(t *testing.T) {
	ctx, library := t.Context(), openLibraries(t).Of("me")
	check(t, library.SaveList(ctx, "search", xhs.CardList{Cards: []xhs.FeedCard{{ID: "a"}}}, false))
	if count := must(Forget(ctx, library, openTempStore(t).InboxOf("me"), "a")); count != 1 || must(library.List(ctx, "search")) != nil {
		t.Errorf("forgot %d items", count)
	}
}

func TestSearchByAuthorAndTime(t *testing.T) {
	library, old, comment := openLibraries(t).Of("me"), noteItem("old", "", "", "2"), commentItem("c", "new", "")
	old.Author, old.SeenAt, comment.AuthorID = "Tea 茶", time.Now().AddDate(0, 0, -3), old.AuthorID
	saveItems(t, library, old, comment, noteItem("new", "", "", "1"),
		xhs.LibraryItem{ID: old.AuthorID, Kind: xhs.AuthorItem, AuthorID: old.AuthorID, RedID: "Red1"})
	yesterday := time.Now().AddDate(0, 0, -1)
	for q, want := range map[xhs.LibraryQuery]string{
		{Author: "by old"}: "old c", {Author: "tea 茶"}: "old c", {Author: "red1"}: "old c", {Author: "茶"}: "",
		{Since: yesterday}: "new c", {Author: "by old", Since: yesterday}: "c",
	} {
		if got := searchIDs(t, library, q); got != want {
			t.Errorf("%+v found %q, want %q", q, got, want)
		}
	}
}

func TestFullLibraryEvictsListsWithTheirNotes(t *testing.T) {
	ctx, libraries := t.Context(), openLibraries(t)
	library := libraries.Of("me")
	for i := range evictionBatch + 1 {
		e := listedItem(fmt.Sprint(i), "", "")
		e.SeenAt = time.Unix(int64(i), 0)
		check(t, library.SaveListedNotes(ctx, e))
	}
	for key, second := range map[string]int64{"old": 1, "own": 1, "new": evictionBatch} {
		check(t, library.SaveList(ctx, key, xhs.CardList{SeenAt: time.Unix(second, 0)}, key == "own"))
	}
	libraries.maxBytes = 1
	saveItems(t, library)
	for key, want := range map[string]bool{"old": false, "own": true, "new": true} {
		if kept := must(library.List(ctx, key)) != nil; kept != want {
			t.Errorf("the %s list was kept: %v", key, kept)
		}
	}
}

func saveDoneJob(t *testing.T, s *Store, job xhs.Job) {
	job.ID, job.UserID, job.Status, job.UpdatedAt = string(job.Action), "me", xhs.StatusDone, time.Now().Add(time.Second)
	check(t, s.SaveJob(t.Context(), job))
}

func TestWritesInvalidateAffectedLists(t *testing.T) {
	lists := []xhs.CardList{
		{Cards: []xhs.FeedCard{{ID: "note"}}}, {Profile: &xhs.Profile{UserID: "rival"}}, {Profile: &xhs.Profile{UserID: "me"}},
		{Profile: &xhs.Profile{UserID: "me"}, SeenAt: time.Now().Add(time.Hour)},
	}
	// Each key says, for each of the lists in order, whether the job changes that list.
	for want, job := range map[string]xhs.Job{
		"[true false true false]":  {Action: "like", JobIndex: xhs.JobIndex{Target: "note"}},
		"[false true true false]":  {Action: "follow", Request: json.RawMessage(`{"user":{"id":"rival"}}`)},
		"[false false true false]": {Action: "post"},
	} {
		s := openTempStore(t)
		saveDoneJob(t, s, job)
		var changed []bool
		for _, list := range lists {
			changed = append(changed, must(s.ListChanged(t.Context(), list, false)))
		}
		if got := fmt.Sprint(changed); got != want {
			t.Errorf("a %s changed the lists %s, want %s", job.Action, got, want)
		}
	}
}
