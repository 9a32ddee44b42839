//go:build scenes

package e2e

import (
	"testing"
	"time"

	"xhs-mcp/internal/sandbox"
)

func TestSceneResultsAreReadBack(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, site := r.connect(), r.site
	note := site.AddOwnNote(sandbox.Note{Title: "原题", Desc: "正文"})
	c.call("xhs_get_inbox", nil).ok()
	c.call("xhs_dismiss", args{"before": "now"}).ok()
	at := time.Now().Add(-time.Minute).Truncate(time.Second)
	for i := range 45 {
		site.AddComment(note.ID, sandbox.Comment{Content: "同一秒", Time: at.Add(time.Duration(i) * time.Millisecond)})
	}

	r.step("comments with the same timestamp are not all read again", func(t *testing.T) {
		c.call("xhs_get_inbox", nil).ok("waiting", 45)
		before := site.CountRequests("GET", "/you/mentions")
		c.call("xhs_get_inbox", nil).ok("waiting", 45)
		equal(t, "pages of mentions", site.CountRequests("GET", "/you/mentions")-before, 1)
	})
	r.step("comments come back with a note that was closed", func(*testing.T) {
		site.SetFaults(sandbox.Faults{Page: sandbox.PagePrivate, PagePath: "/explore/" + note.ID})
		c.call("xhs_get_inbox", nil).ok("waiting", 0)
		site.SetFaults(sandbox.Faults{})
		c.call("xhs_get_inbox", nil).ok("waiting", 45)
	})
	r.step("a later job names an edited note by its new title", func(t *testing.T) {
		c.callAndWait("xhs_edit_note", args{"note_id": note.ID, "title": "新题"}).ok()
		c.callAndWait("xhs_set_visibility", args{"note_id": note.ID, "visibility": "friends"}).ok("changed", true)
		contains(t, "the summary", c.call("xhs_get_job", nil).ok().get("jobs.0.summary"), "新题")
	})
	r.step("a follow that the site drops is not done", func(t *testing.T) {
		site.SetFaults(sandbox.Faults{ForgetFollow: true})
		c.callAndWait("xhs_follow", args{"user_id": site.Authors()[0].URL()}).fails("outcome_unknown", "still shows the old state")
		equal(t, "follows sent", site.CountRequests("POST", "/user/follow"), 1)
	})
}
