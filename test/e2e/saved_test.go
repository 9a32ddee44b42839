//go:build scenes

package e2e

import (
	"strings"
	"testing"

	"xhs-mcp/internal/sandbox"
)

func TestSceneResearchIsAnsweredAgain(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, author := r.connect(), r.site.Authors()[2]
	search := args{"keyword": "露营", "sort": "latest", "limit": 5, "brief": true, "max_age": 3600}
	profile := args{"user_id": author.RedID, "limit": 1, "max_age": 3600}
	found := c.call("xhs_search_note", search).ok("fromLibrary", absent).has("feeds.0.authorId", "feeds.0.comments", "feeds.0.published")
	read := c.call("xhs_get_user_profile", profile).ok("profile.userId", author.UserID, "count", 1, "summary.notes", 30)
	top := args{"feed_id": read.get("summary.top.0.id"), "brief": true, "max_age": 3600}
	note := c.call("xhs_get_note_detail", top).ok("note.authorId", author.UserID)
	equal(t, "the brief note has an address", strings.Contains(note.text, "http"), false)

	r.step("after a stop, the same calls need no browser", func(t *testing.T) {
		r.run("stop").ok()
		c.call("xhs_search_note", search).ok("fromLibrary", true, "feeds", found.get("feeds")).has("seenAt")
		c.call("xhs_get_user_profile", profile).ok("fromLibrary", true, "summary", read.get("summary"), "feeds", read.get("feeds"))
		c.call("xhs_get_note_detail", top).ok("fromLibrary", true, "note", note.get("note"))
		c.call("xhs_search_library", args{"query": found.get("feeds.0.title"), "author": found.get("feeds.0.author"), "since": "2020-01-01"}).
			ok("results.0.id", found.get("feeds.0.id"), "results.0.opened", false)
		equal(t, "browsers", len(r.launchedBrowserPIDs()), 1)
	})

	r.step("paging continues from the library to the site", func(t *testing.T) {
		saved := columnOfPages(c.allPages("xhs_get_user_profile", args{"user_id": author.UserID, "max_age": 3600}), "feeds", "id")
		fresh := columnOfPages(c.allPages("xhs_get_user_profile", args{"user_id": author.UserID}), "feeds", "id")
		equal(t, "the notes", strings.Join(saved, " "), strings.Join(fresh, " "))
	})
}

func TestSceneTheWeek(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c := r.connect()
	hidden := r.site.AddOwnNote(sandbox.Note{Title: "私密", Views: 200, Likes: 190, Privacy: sandbox.Private})
	c.call(analyticsTool, args{"report": "notes", "limit": 100}).ok()
	findings := c.call(analyticsTool, args{"report": "insights"}).ok().has("insights.best.items.0.id")
	equal(t, "a private note is ranked", strings.Contains(findings.get("insights.best"), hidden.ID), false)

	account := c.call(analyticsTool, nil).ok()
	week := c.call(analyticsTool, args{"report": "week"}).
		ok("week.views", account.get("account.views"), "week.clickRate", account.get("account.clickRate"), "previous.days", 7, "warnings", absent).
		has("change.views", "previous.clickRate", "previous.notes.0.engagementRate")
	ids := week.column("week.notes", "id")
	equal(t, "today's note", ids[len(ids)-1], hidden.ID)
	c.call(analyticsTool, args{"note_id": hidden.ID}).ok("note.engagementRate", 95).has("usual.views", "usual.clickRate")
	equal(t, "the first row", parseCSV(t, r.run("analytics", "week", "--csv"))[0]["views"], account.get("account.views"))
}
