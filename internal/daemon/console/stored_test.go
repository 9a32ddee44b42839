package console

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

// stored is an account's data, which a test fills in before the account opens.
type stored struct {
	*testing.T
	*store.Store
	config *config.Config
}

const (
	me     = "me"
	noteID = "6b344db60000000084e0ae0e"
)

func (s stored) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s stored) setFact(name string, value any) {
	s.check(store.Fact[any](name).Set(s.Context(), s.Store, value))
}

func login(state string) func(stored) {
	return func(s stored) {
		s.setFact("session", json.RawMessage(`{"identity": {"userId": "me", "nickname": "小红"}, `+state+`}`))
	}
}

var loggedIn = login(`"loggedIn": true`)

// The ids of some of the jobs in testdata/jobs.json.
const postJob, cardsJob, commentJob, editJob, likeJob = "job-0", "job-1", "job-3", "job-5", "job-10"

// jobs stores a job of each kind that awaits approval, after change has changed it.
func jobs(change func(*xhs.Job)) func(stored) {
	return func(s stored) {
		var all []xhs.Job
		s.check(json.Unmarshal(must(os.ReadFile("testdata/jobs.json")), &all))
		for i, job := range all {
			job.ID, job.UserID, job.Client, job.Status = fmt.Sprint("job-", i), me, "command line", xhs.StatusAwaitingApproval
			job.CreatedAt, job.UpdatedAt, job.Terms.ApproveBy = time.Now(), time.Now(), time.Now().Add(time.Hour)
			change(&job)
			s.check(s.SaveJob(s.Context(), job))
		}
	}
}

var waitingJobs = jobs(func(*xhs.Job) {})

func endedJobs(status xhs.Status, failure *xhs.Error) func(stored) {
	return jobs(func(job *xhs.Job) { job.Status, job.Failure, job.Terms.Approved = status, failure, true })
}

func spentBudgets(s stored) {
	for _, budget := range s.config.Daemon.Budgets {
		for i := 0; i < budget.Limit && (budget.Activity == xhs.Posts || budget.Activity == xhs.Comments); i++ {
			must(s.Spend(s.Context(), budget.Activity, time.Now()))
		}
	}
}

// savedComments stores a note that was read only through its comments.
func savedComments(s stored) {
	libraries := store.NewLibraries(s.config.Libraries())
	defer libraries.Close()
	s.check(libraries.Of(me).Save(s.Context(),
		xhs.LibraryItem{ID: noteID, Kind: xhs.NoteItem, NoteID: noteID, Title: "露营", Author: "甲", Text: "山里的一晚"},
		xhs.LibraryItem{ID: "c1", Kind: xhs.CommentItem, NoteID: noteID, Title: "露营", Author: "乙", Text: "帐篷漏水吗"}))
}

func savedFigures(s stored) {
	figures := xhs.Figures{Views: new(1000), Likes: new(90), Collects: new(9), Comments: new(1)}
	s.check(s.ReadingsOf(me).SaveNotes(s.Context(), []xhs.NoteReading{{ID: noteID, Title: "露营", Figures: figures, ReadAt: time.Now()}}))
}
