//go:build scenes

package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/sandbox"
)

func TestSceneOwnNotes(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, site := r.connect(), r.site

	r.step("the list pages through every note with its real statistics", func(t *testing.T) {
		want := site.OwnNotes()
		top := want[0]
		first := c.call("xhs_get_user_notes", args{"limit": 15}).
			ok("count", 15, "total", len(want), "hasMore", true, "operation", "getUserNotes",
				"nextCursor", want[14].ID, "data.0.title", top.Title, "data.0.content", absent, "data.0.tags", absent, "data.0.viewCount", top.Views, "data.0.likeCount", top.Likes,
				"data.0.collectCount", top.Collects, "data.0.shareCount", top.Shares, "data.0.publishTime", top.Time.Truncate(time.Minute).UnixMilli(),
				"data.0.visibility", "public", "data.0.visibilityText", "公开", "data.0.reviewStatus", "published").
			has("data.0.images.0", "data.0.updateTime", "data.0.commentCount", "data.0.url", "data.0.xsecToken")
		before := r.pageLoads()
		second := r.run("usernote", "list", "-l", "0", "-c", first.get("nextCursor")).ok("hasMore", false)
		equal(t, "pages loaded", r.pageLoads(), before)
		for i, id := range slices.Concat(first.column("data", "id"), second.column("data", "id")) {
			equal(t, "note", id, want[i].ID)
		}
		second.is("count", len(want)-15)

		rejected := slices.DeleteFunc(want, func(n sandbox.Note) bool { return n.Status != sandbox.Rejected })
		c.call("xhs_get_user_notes", args{"status": "rejected"}).
			ok("count", len(rejected), "data.0.id", rejected[0].ID).
			has("data.0.rejectReason")
		c.call("xhs_get_user_notes", args{"limit": 101}).
			fails("invalid_input").
			is("error", "NoteError", "context.limit", 101, "data", "[]", "total", 0, "hasMore", false)
	})

	r.step("a delete needs exactly one target", func(t *testing.T) {
		id := site.OwnNotes()[1].ID
		c.call("xhs_delete_note", nil).fails("invalid_input", "note_id").is("error", "UnknownError")
		c.call("xhs_delete_note", args{"note_id": "  "}).
			fails("invalid_input").
			is("error", "DeleteError", "data", nil).
			has("context.noteId", "operation")
		c.call("xhs_delete_note", args{"note_id": id, "last_published": true}).fails("invalid_input", "only one")
		c.call("xhs_delete_note", args{"note_id": id, "dry_run": true}).fails("invalid_input", "dry_run")
		c.callAndWait("xhs_delete_note", args{"note_id": strings.Repeat("a", 24)}).fails("not_found").is("status", "failed")
		equal(t, "exit code", r.run("usernote", "delete").exit, 2)
		equal(t, "notes deleted", len(site.Deleted()), 0)
	})

	r.step("deleting by id works among equal titles, far down a list that loads only on wheel events", func(t *testing.T) {
		notes := site.OwnNotes()
		note := notes[len(notes)-2]
		site.AddOwnNote(sandbox.Note{Title: note.Title})
		site.SetFaults(sandbox.Faults{NoImpression: true, Rename: map[string]string{"scroller.addEventListener('scroll', check);": ""}})
		c.callAndWait("xhs_delete_note", args{"note_id": note.ID, "last_published": "false"}).
			ok("noteId", note.ID, "title", note.Title, "data", nil, "operation", "deleteNote").has("deletedAt", "message")
		equal(t, "deleted", strings.Join(site.Deleted(), " "), note.ID)
	})

	r.step("a card whose tracking data has no id", func(*testing.T) {
		note := site.OwnNotes()[3]
		site.SetFaults(sandbox.Faults{Rename: map[string]string{"{ noteId: note.id }": "{}"}})
		c.callAndWait("xhs_delete_note", args{"note_id": note.ID}).ok("noteId", note.ID)
	})

	r.step("a dialog about another note is not confirmed", func(t *testing.T) {
		before := len(site.Deleted())
		site.SetFaults(sandbox.Faults{WrongDeleteDialog: true})
		c.callAndWait("xhs_delete_note", args{"note_id": site.OwnNotes()[0].ID}).fails("site_changed").is("status", "failed")
		equal(t, "notes deleted", len(site.Deleted()), before)
	})

	r.step("a rejection before the dialog is reported as a refusal", func(*testing.T) {
		site.SetFaults(sandbox.Faults{Response: sandbox.ResponseUnsigned, ResponsePath: "/permission/validate"})
		c.callAndWait("xhs_delete_note", args{"note_id": site.OwnNotes()[0].ID}).fails("refused").is("status", "refused")
	})

	r.step("a title that the dialog cuts inside an emoji", func(*testing.T) {
		site.AddOwnNote(sandbox.Note{Title: "一二三四五六七八九😀十"})
		notes := site.OwnNotes()
		note := notes[slices.IndexFunc(notes, func(n sandbox.Note) bool { return strings.Contains(n.Title, "😀十") })]
		r.run("usernote", "delete", "--note-id", note.ID).ok("noteId", note.ID)
	})

	r.step("the newest is not the pinned one, and a repeat deletes no second note", func(t *testing.T) {
		before := len(site.Deleted())
		id := c.publish("最新", nil).ok().get("noteId")
		first := r.run("usernote", "delete", "--last-published").ok("noteId", id, "operation", "deleteLastPublishedNote")
		c.call("xhs_delete_note", args{"last_published": true}).ok("repeated", true, "jobId", first.get("jobId"))
		equal(t, "notes deleted", len(site.Deleted()), before+1)

		again := c.publish("最新", nil).ok("repeated", absent).get("noteId")
		c.callAndWait("xhs_delete_note", args{"last_published": true}).ok("noteId", again, "repeated", absent)
	})

	r.step("the newest is not a scheduled note that is still in review", func(*testing.T) {
		id := c.publish("已发布", nil).ok().get("noteId")
		scheduled := site.AddOwnNote(sandbox.Note{Title: "定时审核中", Status: sandbox.InReview, PostTime: tomorrowEvening()})
		c.call("xhs_get_user_notes", args{"status": "scheduled"}).ok("data.0.id", scheduled.ID)
		c.callAndWait("xhs_delete_note", args{"last_published": true}).ok("noteId", id)
	})

	r.step("another user's login does not inherit the creator session", func(t *testing.T) {
		site.ExpireSession()
		c.call("xhs_auth_login", nil).ok("step", "scan")
		site.ConfirmQRAs(site.OtherAccount())
		eventually(t, "the login is done", func() bool { return c.call("xhs_auth_login", args{"wait": 5}).get("step") == "done" })
		c.publish("最新", nil).ok("repeated", absent)
		equal(t, "author", r.postsTitled("最新")[2].Author, site.OtherAccount())
	})
}
