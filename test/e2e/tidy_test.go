//go:build scenes

package e2e

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"xhs-mcp/internal/sandbox"
)

func TestSceneAnInboxThatEmpties(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, site := r.connect(), r.site
	me, note := site.Account(), site.AddOwnNote(sandbox.Note{Title: "两百条"})
	comments := site.AddComments(note.ID, 200)
	answerInTheApp := func(to sandbox.Comment) sandbox.Comment {
		return site.AddComment(note.ID, sandbox.Comment{Author: me, RootID: to.ID, Content: "在手机上回的"})
	}
	site.AddComment(note.ID, sandbox.Comment{RootID: comments[0].ID, Content: "别人先回"})
	mine := answerInTheApp(comments[0])
	followUp := site.AddComment(note.ID, sandbox.Comment{RootID: comments[0].ID, TargetID: mine.ID, Content: "追问"})
	waiting := func() (ids []string) {
		for page := c.call("xhs_get_inbox", args{"limit": 100}).ok(); ; page = c.call("xhs_get_inbox", args{"limit": 100, "cursor": page.get("nextCursor")}).ok() {
			ids = append(ids, page.column("items", "id")...)
			if page.get("hasMore") != "true" {
				return ids
			}
		}
	}

	r.step("a comment comes with its note and what it replies to", func(*testing.T) {
		c.call("xhs_get_inbox", args{"limit": 3}).ok("items.0.new", true)
		page := c.call("xhs_get_inbox", args{"limit": 100}).ok("items.0.new", false)
		eventually(t, "the reply is listed", func() bool {
			if i := slices.Index(page.column("items", "id"), followUp.ID); i >= 0 {
				item := "items." + strconv.Itoa(i)
				page.is(item+".noteTitle", "两百条", item+".replyTo.text", "在手机上回的")
				return true
			}
			page = c.call("xhs_get_inbox", args{"limit": 100, "cursor": page.get("nextCursor")}).ok()
			return false
		})
	})

	r.step("with nothing new it loads two pages", func(t *testing.T) {
		waiting()
		before := r.pageLoads()
		waiting()
		if loads := r.pageLoads() - before; loads > 2 {
			t.Errorf("%d pages were loaded", loads)
		}
	})

	r.step("what is answered or removed, here or in the app, is gone", func(t *testing.T) {
		c.callAndWait("xhs_comment_on_note", args{"feed_id": note.ID, "reply_to": comments[1].ID, "note": "谢谢"}).ok()
		c.callAndWait("xhs_delete_comment", args{"feed_id": note.ID, "comment_id": comments[2].ID}).ok("commentId", comments[2].ID)
		equal(t, "the comment that was deleted", site.RemovedComments()[0], comments[2].ID)
		answerInTheApp(comments[3])
		site.RemoveComment(comments[4].ID)
		site.AddComments(note.ID, 1)
		ids := waiting()
		for i, comment := range comments[:6] {
			equal(t, comment.Content+" waits", slices.Contains(ids, comment.ID), i == 5)
		}
		equal(t, "presses on report", site.DialogPresses(), 0)
	})

	r.step("a dismissed comment stays dismissed after a restart", func(*testing.T) {
		r.run("dismiss", comments[5].ID, comments[6].ID).ok("dismissed", 2)
		c.call("xhs_dismiss", args{"comment_ids": comments[5].ID, "undo": true}).ok("dismissed", 1)
		c.call("xhs_dismiss", args{"before": "now"}).ok()
		c.call("xhs_get_notifications", args{"tab": "mentions", "skip_replied": true}).ok("count", 0)
		r.run("stop").ok()
		c.call("xhs_get_inbox", nil).ok("waiting", 0, "items", "[]")
	})

	r.step("notes that stay unopenable pause the account only once", func(*testing.T) {
		for range 3 {
			site.AddComments(site.AddOwnNote(sandbox.Note{Title: "打不开"}).ID, 1)
		}
		site.SetFaults(sandbox.Faults{Page: sandbox.PageUnavailable})
		c.call("xhs_get_inbox", nil)
		c.call("xhs_auth_status", nil).ok("paused", true)
		r.runInTerminal("", "resume").ok()
		for range 4 {
			c.call("xhs_get_inbox", nil).ok("waiting", 3)
		}
	})

	r.step("a stranger's comment under a stranger's note is not deleted, and nobody is asked", func(*testing.T) {
		theirs := site.Samples().Image
		other := site.AddComment(theirs.ID, sandbox.Comment{Content: "别人的", Posted: true})
		for _, client := range []*client{c, r.withEnv("XHS_APPROVAL=writes").connect()} {
			client.callAndWait("xhs_delete_comment", args{"feed_id": theirs.URL(), "comment_id": other.ID}).
				fails("not_allowed", "another person's")
		}
	})
}

func TestScenePeople(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c := r.connect()
	found := c.call("xhs_search_users", args{"keyword": "咖啡"}).ok("count", 20, "hasMore", true, "users.0.fans", "1.2万", "users.0.notes", 3)
	c.call("xhs_search_users", args{"keyword": "咖啡", "cursor": found.get("nextCursor")}).ok("count", 12, "hasMore", false)
	c.call("xhs_search_users", args{"keyword": sandbox.EmptyKeyword}).ok("users", "[]")

	user := args{"user_id": found.get("users.1.id")}
	careful := r.withEnv("XHS_APPROVAL=writes").connect()
	waits := careful.call("xhs_follow", user).is("status", "awaiting_approval").has("expiresAt")
	careful.call("xhs_follow", user).is("jobId", waits.get("jobId"), "repeated", true)
	c.call("xhs_get_job", nil).ok("count", 1, "jobs.0.summary", "user “"+found.get("users.1.nickname")+"”")
	c.call("xhs_cancel_job", args{"job_id": waits.get("jobId")}).ok()

	c.callAndWait("xhs_follow", user).ok("following", true, "changed", true)
	c.callAndWait("xhs_follow", user).ok("following", true, "changed", false)
	c.call("xhs_get_job", nil).ok("jobs.0.outcome", "unchanged")
	equal(t, "follows", r.site.CountRequests("POST", "/user/follow"), 1)
	equal(t, "the user", r.site.Following()[0], found.get("users.1.id"))
}

func TestSceneJustAfterPosting(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c := r.connect()
	r.step("the new note can be read by its id", func(*testing.T) {
		id := c.publish("刚发的", nil).ok().get("noteId")
		c.call("xhs_get_note_detail", args{"feed_id": id}).ok("detail.note.title", "刚发的")
	})
	r.step("a scheduled note is not scheduled twice", func(t *testing.T) {
		due := tomorrowEvening()
		first := c.publish("定时", args{"schedule_at": due.Format(time.RFC3339)}).ok()
		again := c.publish("定时", args{"schedule_at": due.Add(time.Hour).Format(time.RFC3339)}).fails("invalid_input", "already scheduled")
		late := c.call("xhs_cancel_job", args{"job_id": first.get("jobId")}).fails("not_allowed")
		contains(t, "the advice", again.get("next"), "xhs_delete_note with note_id: "+first.get("noteId"))
		contains(t, "the advice", late.get("next"), "xhs_delete_note with note_id: "+first.get("noteId"))
		r.onlyPost("定时")
	})
}
