package drafts

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/daemon/writes"
)

func TestManualPostIsMatchedOnlyIfUnambiguous(t *testing.T) {
	now := time.Now()
	note := func(title string, age time.Duration) xhs.OwnNote {
		id := fmt.Sprintf("%08x%016x", now.Add(-age).Unix(), int64(age))
		return xhs.OwnNote{Ref: xhs.Ref{ID: strings.ReplaceAll(id, "-", "0")[:24]}, Title: title, Time: now.Add(-age), Views: new(7)}
	}
	posted, second, older := note("早餐", -time.Minute), note("早餐", -2*time.Minute), note("早餐", time.Hour)
	for name, test := range map[string]struct {
		notes             []xhs.OwnNote
		sentDrafts        int
		listedFrom        time.Time
		isMatched         bool
		offeredCandidates int
	}{
		"one draft and one new note":    {[]xhs.OwnNote{posted, older, note("午餐", -3*time.Minute)}, 1, time.Time{}, true, 0},
		"only an older note":            {[]xhs.OwnNote{older}, 1, time.Time{}, false, 0},
		"two notes with the title":      {[]xhs.OwnNote{second, posted}, 1, time.Time{}, false, 2},
		"two drafts with the title":     {[]xhs.OwnNote{posted}, 2, time.Time{}, false, 1},
		"a draft that was never sent":   {[]xhs.OwnNote{posted}, 0, time.Time{}, false, 1},
		"a list that may be incomplete": {[]xhs.OwnNote{posted}, 1, posted.Time, false, 1},
	} {
		f := newFixture(t)
		all := []Draft{f.savePhotoDraft("早餐"), f.savePhotoDraft("早餐")}
		for _, d := range all[:test.sentDrafts] {
			mustDo(f.MarkSent(t.Context(), must(f.BuildManualPost(t.Context(), draft.Input{DraftID: d.ID}))))
		}
		mustDo(f.readings().SaveListed(t.Context(), test.notes))
		f.MatchNotes(t.Context(), test.listedFrom)

		d := must(f.Get(t.Context(), "", all[0].ID, 0))
		figures, candidates := must(f.Figures(t.Context(), d.Summary)), must(f.Candidates(t.Context(), d.Summary))
		isMatched := d.IsOnSite() && d.NoteID == posted.ID && figures != nil && *figures.Views == 7
		if isMatched != test.isMatched || !isMatched && d.NoteID != "" || len(candidates) != test.offeredCandidates {
			t.Errorf("%s: got %+v with the candidates %v", name, d.Summary, candidates)
		}
	}
}

func TestUnlinkedNoteIsNotMatchedAgain(t *testing.T) {
	for name, makeMatchable := range map[string]func(f fixture, id string){
		"sent to the phone": func(f fixture, id string) {
			mustDo(f.MarkSent(t.Context(), must(f.BuildManualPost(t.Context(), draft.Input{DraftID: id}))))
		},
		"marked as posted": func(f fixture, id string) { must(f.trySave(Save{Input: draft.Input{DraftID: id}, IsPosted: true})) },
	} {
		f, postedAt := newFixture(t), time.Now().Add(time.Minute)
		note := xhs.OwnNote{Ref: xhs.Ref{ID: fmt.Sprintf("%08x%016x", postedAt.Unix(), 1)}, Title: "早餐", Time: postedAt}
		id := f.savePhotoDraft(note.Title).ID
		mustDo(f.readings().SaveListed(t.Context(), []xhs.OwnNote{note}))
		matchedNoteID := func() string {
			makeMatchable(f, id)
			f.MatchNotes(t.Context(), time.Time{})
			return must(f.Get(t.Context(), "", id, 0)).NoteID
		}
		if got := matchedNoteID(); got != note.ID {
			t.Fatalf("%s: the draft is linked to %q", name, got)
		}
		f.change(id, draft.Change{Clear: []string{"note_id"}})
		if got := matchedNoteID(); got != "" {
			t.Errorf("%s: the draft is linked to %s again", name, got)
		}
	}
}

func TestAPIClientCannotLinkDraftToSomeoneElsesPost(t *testing.T) {
	now := time.Now()
	note := xhs.OwnNote{Ref: xhs.Ref{ID: fmt.Sprintf("%08x%016x", now.Unix()+60, 1)}, Title: "早餐", Time: now.Add(time.Minute)}
	postedBy := func(clientID string) func(fixture) {
		return func(f fixture) {
			job := xhs.Job{ID: "job", CallID: "job", Action: "post", UserID: userID, Status: xhs.StatusDone, Subject: note.ID}
			job.Terms.ClientID = clientID
			mustDo(f.Store.SaveJob(t.Context(), job))
		}
	}
	for name, test := range map[string]struct {
		arrange   func(fixture)
		isAllowed bool
	}{
		"a note that nobody claims":      {func(fixture) {}, true},
		"a note of the client's job":     {postedBy("client"), true},
		"a note of the user's job":       {postedBy(""), false},
		"a note of another client's job": {postedBy("another"), false},
		"the note of the user's draft": {func(f fixture) {
			must(f.trySave(Save{Input: draft.Input{DraftID: f.savePhotoDraft("题").ID}, NoteID: note.ID}))
		}, false},
		"a note that the user may have posted from a draft": {func(f fixture) {
			mustDo(f.MarkSent(t.Context(), must(f.BuildManualPost(t.Context(), draft.Input{DraftID: f.savePhotoDraft("早餐").ID}))))
		}, false},
		"a note that may be the user's draft, marked as posted": {func(f fixture) {
			must(f.trySave(Save{Input: draft.Input{DraftID: f.savePhotoDraft("早餐").ID}, IsPosted: true}))
		}, false},
	} {
		f := newFixture(t)
		test.arrange(f)
		mustDo(f.readings().SaveListed(t.Context(), []xhs.OwnNote{note}))
		input := draft.Input{Policy: config.Policy{ClientID: "client"}, Change: draft.Change{Set: draft.Content{Title: "客户端的"}}}
		_, err := f.trySave(Save{Input: input, NoteID: note.ID})
		if (err == nil) != test.isAllowed || strings.Contains(fmt.Sprint(err), "draft-") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAPIClientCannotLinkUnlistedNoteThatUserMayHavePosted(t *testing.T) {
	f := newFixture(t)
	// The user hands the draft off only after the note was posted.
	mustDo(f.Store.ChangeHandoff(t.Context(), f.savePhotoDraft("早餐").ID, func(h *store.Handoff) { h.FirstAt = time.Now().Add(time.Hour) }))
	idAt := func(at time.Time) string { return fmt.Sprintf("%08x%016d", at.Unix(), 1) }
	note := xhs.OwnNote{Ref: xhs.Ref{ID: idAt(time.Now())}, Title: "客户端的", Time: time.Now()}
	input := draft.Input{Policy: config.Policy{ClientID: "client"}, Change: draft.Change{Set: draft.Content{Title: note.Title}}}
	if _, err := f.trySave(Save{Input: input, NoteID: note.ID}); !xhs.IsKind(err, xhs.InvalidInput) {
		t.Errorf("before a list showed the note: %v", err)
	}
	if _, err := f.trySave(Save{Input: input, NoteID: idAt(time.Now().AddDate(-1, 0, 0))}); err != nil {
		t.Errorf("a note that is older than the user's draft: %v", err)
	}
	mustDo(f.readings().SaveListed(t.Context(), []xhs.OwnNote{note}))
	if _, err := f.trySave(Save{Input: input, NoteID: note.ID}); err != nil {
		t.Errorf("after a list showed its title: %v", err)
	}
}

func TestSaveWarnsAboutWaitingJobEvenIfDraftWasSentToPhone(t *testing.T) {
	f := newFixture(t)
	d := f.savePhotoDraft("早餐")
	mustDo(f.MarkSent(t.Context(), must(f.BuildManualPost(t.Context(), draft.Input{DraftID: d.ID}))))
	job := xhs.Job{ID: "job", CallID: "job", Action: "post", UserID: userID, Status: xhs.StatusQueued, Fingerprint: "f"}
	job.DraftID = d.ID
	mustDo(f.Store.SaveJob(t.Context(), job))
	change := Save{CallID: "change", Input: draft.Input{DraftID: d.ID, Change: draft.Change{Set: draft.Content{Title: "午餐"}}}}
	_, warnings, err := f.Save(t.Context(), change)
	if err != nil || !strings.Contains(fmt.Sprint(warnings), "still waiting to publish the earlier revision") {
		t.Errorf("got the warnings %v and the error %v", warnings, err)
	}
}

// savePostJob saves the job that posts a draft. noteID is empty if the job has not learned its note.
func (f fixture) savePostJob(status xhs.Status, noteID string, index xhs.JobIndex) {
	mustDo(f.Store.SaveJob(f.t.Context(), xhs.Job{
		ID: "job-post", Action: "post", Fingerprint: "f", UserID: userID, Status: status, Subject: noteID, JobIndex: index,
		Request: []byte("{}"), Result: must(xhs.EncodeJSON(writes.Published{NoteID: noteID})), UpdatedAt: time.Now(),
		Summary: "早餐", Intent: new(xhs.Intent),
	}))
}

func (f fixture) saveDeletion(noteID string) {
	job := xhs.Job{ID: "job-delete", UserID: userID, Status: xhs.StatusDone, Subject: noteID, Request: []byte("{}")}
	job.Removes = true
	mustDo(f.Store.SaveJob(f.t.Context(), job))
}

func TestWrongLinkCanBeCorrectedIfJobWasConfirmedWithoutNote(t *testing.T) {
	f, wrong, right := newFixture(t), strings.Repeat("a", 24), strings.Repeat("b", 24)
	id := f.savePhotoDraft("早餐").ID
	f.savePostJob(xhs.StatusDone, "", xhs.JobIndex{DraftID: id})
	link := func(noteID string) Save { return Save{Input: draft.Input{DraftID: id}, NoteID: noteID} }
	unlink := Save{Input: draft.Input{DraftID: id, Change: draft.Change{Clear: []string{"note_id"}}}}
	for _, save := range []Save{link(wrong), link(right), unlink} {
		d := must(f.trySave(save))
		job, _, _ := f.Store.LastJobOfDraft(t.Context(), id)
		if d.NoteID != save.NoteID || job.Subject != save.NoteID || d.Status != Posted {
			t.Errorf("after linking %q, the job has %q and the draft is %+v", save.NoteID, job.Subject, d.Summary)
		}
	}
	if _, err := f.trySave(unlink); err == nil || !strings.Contains(xhs.AsError(err).Next.String(), "note is not known") {
		t.Errorf("clearing the job's own post gave %v", err)
	}
}

func TestNoteOfJobConfirmedWithoutIDIsNotLinkedAutomatically(t *testing.T) {
	f, postedAt := newFixture(t), time.Now().Add(time.Minute)
	sent, published := f.savePhotoDraft("早餐").ID, f.savePhotoDraft("早餐").ID
	mustDo(f.MarkSent(t.Context(), must(f.BuildManualPost(t.Context(), draft.Input{DraftID: sent}))))
	f.savePostJob(xhs.StatusDone, "", xhs.JobIndex{DraftID: published})
	note := xhs.OwnNote{Ref: xhs.Ref{ID: fmt.Sprintf("%08x%016x", postedAt.Unix(), 1)}, Title: "早餐", Time: postedAt}
	mustDo(f.readings().SaveListed(t.Context(), []xhs.OwnNote{note}))
	f.MatchNotes(t.Context(), time.Time{})
	for _, id := range []string{sent, published} {
		d := must(f.Get(t.Context(), "", id, 0))
		if candidates := must(f.Candidates(t.Context(), d.Summary)); d.NoteID != "" || len(candidates) != 1 {
			t.Errorf("the %s draft is linked to %q, with the candidates %v", d.Status, d.NoteID, candidates)
		}
	}
}

func TestDraftMarkedAsPostedGetsNoteThatItsJobFindsLater(t *testing.T) {
	f, noteID := newFixture(t), strings.Repeat("a", 24)
	id := f.savePhotoDraft("早餐").ID
	f.savePostJob(xhs.StatusUnknown, "", xhs.JobIndex{DraftID: id})
	must(f.trySave(Save{Input: draft.Input{DraftID: id}, IsPosted: true}))
	f.savePostJob(xhs.StatusDone, noteID, xhs.JobIndex{DraftID: id})
	change := draft.Change{Set: draft.Content{Title: "午餐"}}
	d, warnings, err := f.Save(t.Context(), Save{CallID: "change", Input: draft.Input{DraftID: id, Change: change}})
	if err != nil || d.NoteID != noteID || !strings.Contains(fmt.Sprint(warnings), "already been posted") {
		t.Errorf("the draft has the note %q, with the warnings %v and the error %v", d.NoteID, warnings, err)
	}
	f.saveDeletion(noteID)
	if d := must(f.Get(t.Context(), "", id, 0)); d.Status != Unposted {
		t.Errorf("after the deletion, the draft is %s", d.Status)
	}
}

func TestDraftCanBePostedAgainAfterLinkedNoteIsDeleted(t *testing.T) {
	f, noteID := newFixture(t), strings.Repeat("a", 24)
	id := f.savePhotoDraft("早餐").ID
	f.savePostJob(xhs.StatusDone, "", xhs.JobIndex{DraftID: id})
	if d := must(f.trySave(Save{Input: draft.Input{DraftID: id}, NoteID: noteID})); d.Status != Posted {
		t.Fatalf("after linking, the draft is %s", d.Status)
	}
	f.saveDeletion(noteID)
	if d := f.set(id, draft.Content{Title: "午餐"}); d.Status != Unposted {
		t.Errorf("after the deletion, the draft is %s", d.Status)
	}
}
