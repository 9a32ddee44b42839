package console

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/daemon/drafts"
	"xhs-mcp/internal/site/wire"
)

func TestOverviewExplainsLostLoginAndSpentBudget(t *testing.T) {
	_, browse := signInToConsole(t, withSession(`"displaced": true`), withSpentBudgets)
	expectText(t, browse("", ""), "挤下线", "这是你自己的额度")
	expectText(t, browse("login", ""), "挤下线")
}

func TestSearchResultLinksToCommentAndBack(t *testing.T) {
	_, browse := signInToConsole(t, withLogin, withSavedComments)
	const link = "kept?note=" + noteID + "&search=q%3d%25E6%25BC%258F%25E6%25B0%25B4"
	expectText(t, browse("library?q=漏水", ""), link+"#c1")
	expectText(t, browse(link, ""), "山里的一晚", `id="c1"`, "帐篷漏水吗", `href="library?q=%E6%BC%8F%E6%B0%B4"`)
}

func TestInsightsComparesWeekWithPreviousWeek(t *testing.T) {
	_, browse := signInToConsole(t, withLogin, withSavedFigures)
	expectText(t, browse("insights", ""), `id="week"`, "<b>28</b>", " 77</small>", "本周露营", "未通过")
}

func TestDraftShowsWhyLastPublishFailed(t *testing.T) {
	attempts := func(s accountData) {
		for i, job := range []xhs.Job{
			{JobIndex: xhs.JobIndex{DraftID: "draft-1"}, Status: xhs.StatusFailed, Failure: wire.ErrOutage(502)},
			{JobIndex: xhs.JobIndex{DraftID: "draft-2"}, Status: xhs.StatusFailed, Failure: wire.ErrOutage(502)},
			{JobIndex: xhs.JobIndex{DraftID: "draft-2"}, Status: xhs.StatusCancelled},
			{JobIndex: xhs.JobIndex{DraftID: "draft-3"}, Status: xhs.StatusFailed, Failure: wire.ErrOutage(502)},
		} {
			job.ID, job.Action = fmt.Sprint("job-", i), "post"
			s.check(s.SaveJob(s.Context(), job))
		}
	}
	_, browse := signInToConsole(t, withLogin, withSavedDrafts, attempts)
	for id, want := range map[string]bool{"draft-1": true, "draft-2": false, "draft-3": false} {
		expectTextIf(t, browse("draft?id="+id, ""), want, "HTTP 502")
	}
}

func TestVideoDraftWithoutVideoIsShown(t *testing.T) {
	video := func(s accountData) {
		document := drafts.Document{Content: draft.Content{Type: "video", Title: "还没有视频", CoverText: "封面"}}
		s.check(s.SaveRevision(s.Context(), store.Revision{
			Document: must(json.Marshal(document)), DraftSummary: store.DraftSummary{ID: "draft-1", Revision: 1}, Files: map[string]int64{},
		}))
	}
	_, browse := signInToConsole(t, withLogin, video)
	expectText(t, browse("draft?id=draft-1", ""), "还没有视频")
}

func TestDraftWithCandidateNoteCanBeConfirmedAsNotPosted(t *testing.T) {
	postedAt := time.Now().Add(time.Minute)
	sameTitle := func(s accountData) {
		note := xhs.OwnNote{Ref: xhs.Ref{ID: fmt.Sprintf("%08x%016x", postedAt.Unix(), 1)}, Title: "早餐", Time: postedAt}
		s.check(s.ReadingsOf(me).SaveListed(s.Context(), []xhs.OwnNote{note}))
	}
	c, browse := signInToConsole(t, withLogin, sameTitle)
	for i, title := range []string{"早餐", "午餐"} {
		article := draft.Change{Set: draft.Content{Type: "article", Title: title, Text: "简介", Markdown: "正文"}}
		d, _, err := c.account.Drafts.Save(t.Context(), drafts.Save{CallID: fmt.Sprint(i), Input: draft.Input{Change: article}})
		if err != nil {
			t.Fatal(err)
		}
		expectTextIf(t, browse("draft?id="+d.ID, ""), title == "早餐", `name="not_posted"`)
	}
}
