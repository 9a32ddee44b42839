//go:build scenes

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"xhs-mcp/internal/sandbox"
)

func TestSceneACreatorsDay(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, site, place := r.connect(), r.site, sandbox.Places()[40]

	id := c.publish("周未散步", args{"content": "沿河走\n\n喝咖啡", "tags": "散步", "location": place.Name + "，" + place.City}).
		ok("location.name", place.Name, "location.address", place.Address).get("noteId")
	c.callAndWait("xhs_edit_note", args{"note_id": id, "title": "周末散步"}).
		ok("changed", true, "before.title", "周未散步", "after.title", "周末散步", "after.content", "沿河走\n\n喝咖啡", "after.topics", "[散步]")
	c.callAndWait("xhs_edit_note", args{"note_id": id, "add_media": r.writeFile("two.png", testPNG(2))}).
		ok("before.images", 1, "after.images", 2)

	comments := site.AddComments(id, 5)
	inbox := c.call("xhs_get_inbox", args{"limit": 100}).ok().column("items", "id")
	for _, comment := range comments {
		equal(t, comment.Content+" waits", slices.Contains(inbox, comment.ID), true)
	}
	for _, comment := range comments[:2] {
		c.callAndWait("xhs_comment_on_note", args{"feed_id": id, "reply_to": comment.ID, "note": "谢谢"}).ok()
	}
	c.callAndWait("xhs_delete_comment", args{"feed_id": id, "comment_id": comments[2].ID}).ok()
	c.call("xhs_dismiss", args{"before": "now"}).ok()
	r.run("stop").ok()
	c.call("xhs_get_inbox", nil).ok("waiting", 0, "items", "[]")
	c.callAndWait("xhs_set_visibility", args{"note_id": id, "visibility": "private"}).ok("visibility", "private", "changed", true)

	note := r.note(id)
	equal(
		t,
		"the note",
		fmt.Sprint(note.Title, note.Topics, note.Place, note.Privacy),
		fmt.Sprint("周末散步", []string{"散步"}, place, sandbox.Private),
	)
	equal(t, "its text", strings.TrimSpace(note.Desc), "沿河走\n\t\n喝咖啡\n#散步[话题]#")
	expectUploads(t, []sandbox.Upload{site.Upload(note.Images[0]), site.Upload(note.Images[len(note.Images)-1])}, testPNG(1), testPNG(2))
	replies := site.PostedComments(id)
	equal(
		t,
		"the replies' targets",
		len(replies) == 2 && replies[0].TargetID == comments[0].ID && replies[1].TargetID == comments[1].ID,
		true,
	)
	equal(t, "deleted comments", fmt.Sprint(site.RemovedComments()), fmt.Sprint([]string{comments[2].ID}))
	equal(
		t,
		"posts, edits and changes of visibility",
		[3]int{r.createRequests(), len(site.Edits()), len(site.VisibilityChanges())},
		[3]int{1, 2, 1},
	)
	// Two pinned notes come first.
	c.call("xhs_get_user_notes", nil).
		ok("data.2.id", id, "data.2.content", "沿河走\n\n喝咖啡", "data.2.tags", "[#散步]", "data.2.visibility", "private")
}
