package store

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/xhs"
)

// These ids appear in the database dumps in testdata.
const (
	releasedUser = "6000000100000000bf0ff8be"
	releasedNote = "6b36ba180000000084e0ae0e"
)

// restoreDump makes a database from a dump in testdata, and returns its [contentsOf].
func restoreDump(path, dump string) map[string][]string {
	db := must(database.Connect(path, database.SyncEachCommit))
	defer db.Close()
	must(db.Exec(string(must(os.ReadFile(filepath.Join("testdata", dump))))))
	must(db.Exec(`PRAGMA writable_schema = RESET`))
	return contentsOf(db)
}

func TestReleasedAccountDatabaseOpensWithAllData(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "account.db")
	want := restoreDump(path, "released-account-7.sql")
	s := must(Open(ctx, path, discardLog))
	defer s.Close()
	expectContents(t, s.db, want)

	jobs := must(s.RecentJobs(ctx, "", xhs.PageRequest{Limit: 100})).Items
	states, actions := map[xhs.Status]int{}, map[xhs.Action]bool{}
	for _, job := range jobs {
		states[job.Status]++
		actions[job.Action] = true
		if job.Status == xhs.StatusDone && job.Intent == nil || job.Status.EndedWithoutEffect() && job.Failure.Message.String() == "" ||
			job.Status == xhs.StatusAwaitingApproval && job.Terms.ApproveBy.IsZero() {
			t.Errorf("a job is missing a field: %+v", job)
		}
	}
	wantStates := map[xhs.Status]int{
		"done": 11, "failed": 1, "queued": 1, "running": 1, "unknown": 2, "refused": 1, "awaiting_person": 1, "awaiting_approval": 4,
		"cancelled": 1,
	}
	if diff := cmp.Diff(wantStates, states); diff != "" {
		t.Errorf("jobs by state (-want +got):\n%s", diff)
	}
	wantActions := []xhs.Action{"collect", "comment", "delete", "delete_comment", "edit", "follow", "like", "post", "visibility"}
	if got := slices.Sorted(maps.Keys(actions)); !slices.Equal(got, wantActions) {
		t.Errorf("the kinds of job are %v", got)
	}
	if due := must(s.JobsSentSince(ctx, "post", releasedUser, time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC))); len(due) != 1 {
		t.Errorf("%d posts are scheduled", len(due))
	}
	for _, job := range jobs {
		onNote := job.Action != "post" && job.Action != "follow"
		if onNote != (job.Target != "") || job.Removes != strings.HasPrefix(string(job.Action), "delete") ||
			(job.ReplyTo != "") != strings.Contains(string(job.Request), "replyTo") {
			t.Errorf("%s is indexed as %+v", job.Request, job.JobIndex)
		}
	}
	if waiting := must(s.InboxOf(releasedUser).Waiting(ctx)); len(waiting) != 4 || waiting[0].Text == "" {
		t.Errorf("the inbox holds %+v", waiting)
	}
	readings := s.ReadingsOf(releasedUser)
	account, notes := must(readings.AccountSince(ctx, time.Time{})), must(readings.LatestNotes(ctx))
	if *account[0].Followers != 1280 || len(notes) != 3 || must(s.SavedToken(ctx, releasedNote)).Token == "" {
		t.Errorf("the readings are %+v and %+v, or the note's token is lost", account, notes)
	}
	for _, f := range []xhs.Figures{notes[0].Figures, account[0].Periods[7].Figures, account[0].Periods[30].Daily[0].Figures} {
		if f.ClickRate == nil || *f.ClickRate != xhs.RoundToMillionths(100**f.CoverClickRate) {
			t.Errorf("the click rate is not a percentage in %s", database.JSON(f))
		}
	}
}

func openReleasedLibrary(t *testing.T) Library {
	library := openLibraries(t).Of(releasedUser)
	want := restoreDump(library.path, "released-library-1.sql")
	must(library.Stats(t.Context()))
	expectContents(t, library.libraries.db, want)
	return library
}

func TestReleasedLibraryOpensWithAllData(t *testing.T) {
	library := openReleasedLibrary(t)
	if stats := must(library.Stats(t.Context())); stats.Notes != 2 || stats.OwnNotes != 1 || stats.Comments == 0 || stats.Authors != 1 {
		t.Errorf("the library holds %+v", stats)
	}
	if got := searchIDs(t, library, xhs.LibraryQuery{Text: "咖啡示例", Kind: xhs.NoteItem}); got != releasedNote {
		t.Errorf("a search found %q", got)
	}
	if saved := must(library.SavedCopy(t.Context(), releasedNote)); saved.Note.Title != "咖啡示例笔记1" || len(saved.Comments) == 0 {
		t.Errorf("the note is %+v", saved)
	}
}
