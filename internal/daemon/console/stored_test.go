package console

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/daemon/drafts"
)

// accountData is an account's data, which a test fills in before the account opens.
type accountData struct {
	*testing.T
	*store.Store
	config *config.Config
}

const (
	me     = "me"
	noteID = "6b344db60000000084e0ae0e"
)

func (s accountData) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s accountData) setFact(name string, value any) {
	s.check(store.Key[any](name).Set(s.Context(), s.Store, value))
}

func withSession(state string) func(accountData) {
	return func(s accountData) {
		s.setFact("session", json.RawMessage(`{"identity": {"userId": "me", "nickname": "小红"}, `+state+`}`))
	}
}

var withLogin = withSession(`"loggedIn": true`)

// The ids of some of the jobs in testdata/jobs.json.
const postJob, cardsJob, commentJob, editJob, likeJob = "job-0", "job-1", "job-3", "job-5", "job-10"

// withJobs stores one job of each kind. Each job awaits approval, unless change modifies it.
func withJobs(change func(*xhs.Job)) func(accountData) {
	return func(s accountData) {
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

var withWaitingJobs = withJobs(func(*xhs.Job) {})

func withEndedJobs(status xhs.Status, failure *xhs.Error) func(accountData) {
	return withJobs(func(job *xhs.Job) { job.Status, job.Failure, job.Terms.Approved = status, failure, true })
}

func withSpentBudgets(s accountData) {
	for _, budget := range s.config.Daemon.Budgets {
		for i := 0; i < budget.Limit && (budget.Activity == xhs.Posts || budget.Activity == xhs.Comments); i++ {
			must(s.RecordUse(s.Context(), budget.Activity, time.Now()))
		}
	}
}

// withSavedComments stores a note that was read only through its comments.
func withSavedComments(s accountData) {
	libraries := store.NewLibraries(s.config.LibrariesDir())
	defer libraries.Close()
	s.check(libraries.Of(me).Save(s.Context(),
		xhs.LibraryItem{ID: noteID, Kind: xhs.NoteItem, NoteID: noteID, Title: "露营", Author: "甲", Text: "山里的一晚"},
		xhs.LibraryItem{ID: "c1", Kind: xhs.CommentItem, NoteID: noteID, Title: "露营", Author: "乙", Text: "帐篷漏水吗"}))
}

func withSavedFigures(s accountData) {
	var days []xhs.DailyStats
	for ago := 14; ago > 0; ago-- {
		days = append(days, xhs.DailyStats{Date: dateOf(time.Now().AddDate(0, 0, -ago)), Figures: xhs.Figures{Views: &ago}})
	}
	saved := s.ReadingsOf(me)
	s.check(saved.SaveAccount(s.Context(), xhs.AccountReading{ReadAt: time.Now(), Periods: map[int]xhs.Period{30: {Daily: days}}}))
	s.check(saved.SaveListed(s.Context(), []xhs.OwnNote{
		{Ref: xhs.Ref{ID: noteID}, Title: "本周露营", Time: time.Now().Add(-time.Hour), Review: xhs.Rejected},
	}))
	figures := xhs.Figures{Views: new(1000), Likes: new(90), Collects: new(9), Comments: new(1)}
	s.check(s.ReadingsOf(me).SaveNotes(s.Context(), []xhs.NoteReading{{ID: noteID, Title: "露营", Figures: figures, ReadAt: time.Now()}}))
}

// withSavedDrafts stores four drafts: incomplete, invalid, posted and discarded. None of them needs a browser.
func withSavedDrafts(s accountData) {
	photo := draft.Content{Title: "露营", Text: "全网最低", Media: []string{"a"}, Copies: map[string]media.File{
		"a": {Kind: media.Image, Source: "照片", Path: "a.png", SHA256: xhs.SHA256("a"), Width: 30, Height: 40},
	}}
	tooLong := photo
	tooLong.Title, tooLong.Text, tooLong.FirstComment = strings.Repeat("长", 21), strings.Repeat("长", 1001), "第一条评论"
	for i, document := range []drafts.Document{
		{Content: draft.Content{Title: "只有标题"}, PlannedAt: time.Now()}, {Content: tooLong, Feedback: "再短一点"},
		{Content: photo, PostedAt: time.Now(), NoteID: noteID}, {Content: photo, IsDiscarded: true},
	} {
		s.check(s.SaveRevision(s.Context(), store.Revision{Document: must(json.Marshal(document)), DraftSummary: store.DraftSummary{
			ID: fmt.Sprint("draft-", i+1), Revision: 1, Title: document.Content.Title, UpdatedAt: time.Now(), PlannedAt: document.PlannedAt,
			PostedAt: document.PostedAt, NoteID: document.NoteID, IsDiscarded: document.IsDiscarded, Feedback: document.Feedback,
		}, Files: map[string]int64{}}))
	}
}

// withWaitingComment stores a comment with a suggested reply whose wording triggers advice.
func withWaitingComment(s accountData) {
	comment := xhs.InboxComment{ID: "6b34290c0000000081ca4e58", NoteID: noteID, NoteTitle: "露营", Author: "乙", Text: "帐篷漏水吗"}
	must(s.InboxOf(me).Receive(s.Context(), []xhs.InboxComment{comment}))
	s.check(s.InboxOf(me).SaveSuggestions(s.Context(), map[string]string{comment.ID: "不漏，全网最低价"}))
}
