package console

import (
	"encoding/json"
	"fmt"
	"testing"

	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/daemon/drafts"
	"xhs-mcp/internal/site/wire"
)

func TestTheOverviewExplainsALostLoginAndASpentBudget(t *testing.T) {
	_, browse := browsing(t, login(`"displaced": true`), spentBudgets)
	shows(t, browse("", ""), true, "挤下线", "这是你自己的额度")
	shows(t, browse("login", ""), true, "挤下线")
}

func TestASearchHitOpensItsCommentAndLeadsBack(t *testing.T) {
	_, browse := browsing(t, loggedIn, savedComments)
	const link = "kept?note=" + noteID + "&search=q%3d%25E6%25BC%258F%25E6%25B0%25B4"
	shows(t, browse("library?q=漏水", ""), true, link+"#c1")
	shows(t, browse(link, ""), true, "山里的一晚", `id="c1"`, "帐篷漏水吗", `href="library?q=%E6%BC%8F%E6%B0%B4"`)
}

func TestInsightsShowsTheWeekBesideTheLast(t *testing.T) {
	_, browse := browsing(t, loggedIn, savedFigures)
	shows(t, browse("insights", ""), true, `id="week"`, "<b>28</b>", " 77</small>", "本周露营", "未通过")
}

func TestADraftShowsWhyItsLastPublishFailed(t *testing.T) {
	attempts := func(s stored) {
		for i, job := range []xhs.Job{
			{Index: xhs.Index{DraftID: "draft-1"}, Status: xhs.StatusFailed, Failure: wire.ErrOutage(502)},
			{Index: xhs.Index{DraftID: "draft-2"}, Status: xhs.StatusFailed, Failure: wire.ErrOutage(502)},
			{Index: xhs.Index{DraftID: "draft-2"}, Status: xhs.StatusCancelled},
			{Index: xhs.Index{DraftID: "draft-3"}, Status: xhs.StatusFailed, Failure: wire.ErrOutage(502)},
		} {
			job.ID, job.Action = fmt.Sprint("job-", i), "post"
			s.check(s.SaveJob(s.Context(), job))
		}
	}
	_, browse := browsing(t, loggedIn, savedDrafts, attempts)
	for id, want := range map[string]bool{"draft-1": true, "draft-2": false, "draft-3": false} {
		shows(t, browse("draft?id="+id, ""), want, "HTTP 502")
	}
}

func TestAVideoDraftWithoutItsVideoIsShown(t *testing.T) {
	video := func(s stored) {
		document := drafts.Document{Content: draft.Content{Type: "video", Title: "还没有视频", CoverText: "封面"}}
		s.check(s.SaveRevision(s.Context(), store.Revision{
			Document: must(json.Marshal(document)), DraftSummary: store.DraftSummary{ID: "draft-1", Revision: 1}, Files: map[string]int64{},
		}))
	}
	_, browse := browsing(t, loggedIn, video)
	shows(t, browse("draft?id=draft-1", ""), true, "还没有视频")
}
