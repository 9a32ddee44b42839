package drafts

import (
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
)

// calendarAroundNow returns the status and title of each item from yesterday to tomorrow.
func (f fixture) calendarAroundNow(viewer Viewer) string {
	var items []string
	for _, item := range must(f.Calendar(f.t.Context(), viewer, time.Now().AddDate(0, 0, -1), time.Now().AddDate(0, 0, 1))).Items {
		items = append(items, item.Status+" "+item.Title)
	}
	return strings.Join(items, ", ")
}

func TestCalendarHidesUsersNotesFromClientThatCannotListThem(t *testing.T) {
	f := newFixture(t)
	users := xhs.OwnNote{Ref: xhs.Ref{ID: "n1"}, Title: "私密", Time: time.Now().Add(-2 * time.Hour)}
	clients := xhs.OwnNote{Ref: xhs.Ref{ID: "n2"}, Title: "客户端的", Time: time.Now().Add(-time.Hour)}
	mustDo(f.readings().SaveListed(t.Context(), []xhs.OwnNote{users, clients}))
	job := xhs.Job{ID: "job", Action: "post", UserID: userID, Status: xhs.StatusDone, Subject: clients.ID}
	job.Terms.ClientID = "client"
	mustDo(f.Store.SaveJob(t.Context(), job))
	for viewer, want := range map[Viewer]string{
		{}:                                       "posted 私密, posted 客户端的",
		{ClientID: "client", CanListNotes: true}: "posted 私密, posted 客户端的",
		{ClientID: "client"}:                     "posted 客户端的",
		{ClientID: "another"}:                    "",
	} {
		if got := f.calendarAroundNow(viewer); got != want {
			t.Errorf("%+v sees %q, want %q", viewer, got, want)
		}
	}
}

func TestLinkingDraftDoesNotRevealNotesTitleToClient(t *testing.T) {
	f, note := newFixture(t), xhs.OwnNote{Ref: xhs.Ref{ID: strings.Repeat("a", 24)}, Title: "私密", Time: time.Now()}
	mustDo(f.readings().SaveListed(t.Context(), []xhs.OwnNote{note}))
	input := draft.Input{Policy: config.Policy{ClientID: "client"}, Change: draft.Change{Set: draft.Content{Title: "客户端的"}}}
	must(f.trySave(Save{Input: input, NoteID: note.ID}))
	if got := f.calendarAroundNow(Viewer{ClientID: "client"}); got != "posted 客户端的" {
		t.Errorf("the client sees %q", got)
	}
}

type loggedOut struct{}

func (loggedOut) LastUser() (string, bool) { return "", false }

func TestCalendarShowsScheduledDraftWithoutItsNote(t *testing.T) {
	for noteID, session := range map[string]Session{"": fixture{}, "n1": loggedOut{}} {
		f := newFixture(t)
		f.Session = session
		f.savePostJob(xhs.StatusDone, noteID, xhs.JobIndex{DraftID: f.savePhotoDraft("早餐").ID, ScheduledAt: time.Now().Add(time.Hour)})
		if got := f.calendarAroundNow(Viewer{}); got != "scheduled 早餐" {
			t.Errorf("with the note %q, the calendar has %q", noteID, got)
		}
	}
}

func TestCalendarShowsLinkedDraftOnceThoughItsJobIsUnknown(t *testing.T) {
	f, note := newFixture(t), xhs.OwnNote{Ref: xhs.Ref{ID: strings.Repeat("a", 24)}, Title: "早餐", Time: time.Now()}
	id := f.savePhotoDraft(note.Title).ID
	f.savePostJob(xhs.StatusUnknown, "", xhs.JobIndex{DraftID: id})
	mustDo(f.readings().SaveListed(t.Context(), []xhs.OwnNote{note}))
	must(f.trySave(Save{Input: draft.Input{DraftID: id}, NoteID: note.ID}))
	if got := f.calendarAroundNow(Viewer{}); got != "posted 早餐" {
		t.Errorf("the calendar has %q", got)
	}
}
