//go:build faults && unix

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"xhs-mcp/internal/sandbox"
)

// expectNote compares the site's copy of a note with want. It ignores the token and the review status.
func (r *rig) expectNote(want sandbox.Note) {
	r.t.Helper()
	got := r.note(want.ID)
	got.Desc, want.Desc = strings.TrimSpace(got.Desc), strings.TrimSpace(want.Desc)
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(want, "Token", "Status", "ReviewedAt"), cmpopts.EquateEmpty()); diff != "" {
		r.t.Errorf("the note (-want +got):\n%s", diff)
	}
}

func topicMarkup(topics []string) string {
	return "#" + strings.Join(topics, "[话题]# #") + "[话题]#"
}

func (r *rig) updateRequests() int { return r.site.CountRequests("PUT", "/note/update") }

func TestFaultEditChangesOnlyWhatWasAsked(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t, "TZ=America/Los_Angeles")
	c, site := r.connect(), r.site
	note := sandbox.Note{
		Title: "全都有", Topics: strings.Split("甲乙丙丁戊己庚辛壬癸", ""), Place: sandbox.Places()[9], Collection: sandbox.Collections()[1],
		Declaration: sandbox.DeclaredAI, Original: true, Goods: sandbox.Goods()[:1], Privacy: sandbox.Mutual,
		Status: sandbox.Scheduled, PostTime: tomorrowEvening(),
	}
	note.Desc = strings.Repeat("字", 400) + "\n\t\n👨‍👩‍👧 结尾\n" + topicMarkup(note.Topics)
	for i := range 18 {
		note.Images = append(note.Images, fmt.Sprint("spectrum/old", i+1))
	}
	note = site.AddOwnNote(note)
	edit := func(arguments args) result {
		arguments["note_id"] = note.ID
		return c.callAndWait("xhs_edit_note", arguments)
	}

	r.step("the title, on a page that stays after saving", func(t *testing.T) {
		site.SetFaults(sandbox.Faults{Quirks: sandbox.Quirks{QuietSave: true}})
		edit(args{"title": "试试", "mode": "dry_run"}).ok("changed", false, "after.title", "试试").has("screenshotPath")
		note.Title = "新标题"
		edit(args{"title": note.Title}).ok("changed", true, "after.images", 18, "after.visibility", "friends")
		edit(args{"title": note.Title}).ok("changed", false, "repeated", absent)
		r.expectNote(note)
		equal(t, "saves", r.updateRequests(), 1)
	})
	r.step("the text, which keeps its topics", func(*testing.T) {
		edit(args{"content": "新的\n\n正文"}).ok("after.topics", note.Topics)
		note.Desc = "新的\n\t\n正文\n" + topicMarkup(note.Topics)
		r.expectNote(note)
	})
	r.step("images that are hidden in the collapsed list, with a retry", func(t *testing.T) {
		change := args{"remove_images": []int{14, 1}, "add_media": r.writeFile("new.png", testPNG(7))}
		edit(change).ok("after.images", 17)
		edit(change).ok("repeated", true)
		added := r.note(note.ID).Images[16]
		expectUploads(t, []sandbox.Upload{site.Upload(added)}, testPNG(7))
		note.Images = slices.Concat(note.Images[1:13], note.Images[14:], []string{added})
		r.expectNote(note)
	})
	r.step("the topics", func(*testing.T) {
		edit(args{"clear_tags": true}).ok("after.topics", "[]")
		note.Desc, note.Topics = "新的\n\t\n正文", nil
		r.expectNote(note)
	})
	for lost, faults := range map[string]sandbox.Faults{
		"another visibility": {LoseVisibility: true},
		"visibility code 0":  {WrongVisibility: true},
		"the place":          {Rename: map[string]string{"place: note.post_loc.poi_id && note.post_loc,": ""}},
	} {
		r.step("nothing is saved, for "+lost, func(t *testing.T) {
			before := r.updateRequests()
			site.SetFaults(faults)
			edit(args{"title": "不该保存"}).fails("site_changed", lost).is("status", "failed")
			equal(t, "saves", r.updateRequests(), before)
		})
	}
}

func TestFaultEditAwaitsApproval(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t, "XHS_APPROVAL=writes")
	c, site := r.connect(), r.site
	note := site.AddOwnNote(sandbox.Note{Title: "私密", Desc: "留着\n错字", Privacy: sandbox.Private})
	approve := func(job result) output { return r.runInTerminal("y\n", "approve", job.get("jobId")) }

	r.step("no approval is requested for another user's note", func(*testing.T) {
		theirs := site.Samples().Image.ID
		c.call("xhs_edit_note", args{"note_id": theirs, "title": "x"}).fails("not_found").is("jobId", absent)
		c.call("xhs_set_visibility", args{"note_id": theirs, "visibility": "private"}).fails("not_found").is("jobId", absent)
	})
	r.step("the difference is shown, and the only image is replaced after a restart", func(t *testing.T) {
		job := c.call("xhs_edit_note", args{
			"note_id": note.ID, "content": "留着\n对字", "remove_images": "1", "add_media": r.writeFile("new.png", testPNG(3)),
		}).
			is("status", "awaiting_approval")
		r.writeFile("new.png", nil)
		r.run("stop").ok()
		prompt := approve(job)
		contains(
			t,
			"the question",
			prompt.stdout+prompt.stderr,
			"edit note “私密”",
			"Old text:    错字",
			"New text:    对字",
			"image 1, the cover",
			"stays private",
		)
		c.waitForJob(job).ok("before.content", "留着\n错字")
		note.Desc, note.Images = "留着\n对字", r.note(note.ID).Images[:1]
		r.expectNote(note)
		expectUploads(t, []sandbox.Upload{site.Upload(note.Images[0])}, testPNG(3))
	})
	r.step("an approval does not apply to a note that has changed since", func(t *testing.T) {
		video := site.AddOwnNote(sandbox.Note{Title: "视频", Kind: sandbox.VideoNote})
		stale := c.call("xhs_edit_note", args{"note_id": video.ID, "title": "一"})
		fresh := c.call("xhs_edit_note", args{"note_id": video.ID, "title": "二"})
		approve(fresh)
		c.waitForJob(fresh).ok()
		approve(stale)
		c.waitForJob(stale).fails("not_allowed", "has changed since")
		equal(t, "title", r.note(video.ID).Title, "二")
	})
}

func TestFaultVisibility(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, site := r.connect(), r.site
	note := site.AddOwnNote(sandbox.Note{Title: "来回"})
	set := func(visibility string) result {
		return c.callAndWait("xhs_set_visibility", args{"note_id": note.ID, "visibility": visibility})
	}
	sent := func() int { return site.CountRequests("POST", "/note/privacy") }

	r.step("the visibility is changed, restored and changed again", func(t *testing.T) {
		for _, visibility := range []string{"private", "public", "private"} {
			set(visibility).ok("visibility", visibility, "changed", true, "warnings", absent)
		}
		set("private").ok("changed", false)
		equal(t, "requests", sent(), 3)
		equal(t, "privacy", r.note(note.ID).Privacy, sandbox.Private)
	})
	r.step("a request for another visibility is stopped", func(t *testing.T) {
		site.SetFaults(sandbox.Faults{WrongVisibility: true})
		set("friends").fails("site_changed", "was stopped").is("status", "failed")
		equal(t, "requests", sent(), 3)
	})
	r.step("reordered buttons do not cause the note to be pinned", func(t *testing.T) {
		set("friends").ok()
		site.SetFaults(sandbox.Faults{PinFirst: true, Quirks: sandbox.Quirks{FiveButtons: true}})
		set("public").ok("changed", true)
		equal(t, "pins", site.CountRequests("POST", "/note/top"), 0)
	})
	r.step("a success that the note list does not confirm is not reported as done", func(*testing.T) {
		site.SetFaults(sandbox.Faults{ForgetVisibility: true})
		set("private").fails("outcome_unknown", "still lists the note as public")
	})
}

func TestFaultPlaces(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c := r.connect()
	c.publish("太多", args{"location": sandbox.CommonPlace}).fails("invalid_input", "matches 47 places", sandbox.Places()[3].Address)
	c.publish("没有", args{"location": "不存在, 某市"}).fails("invalid_input", "no place", sandbox.UniquePlace)
	r.site.SetFaults(
		sandbox.Faults{Rename: map[string]string{"poi_type } = rows[i]": "poi_type } = { ...rows[i], poi_id: rows[0].poi_id }"}},
	)
	c.publish("错的", args{"location": sandbox.UniquePlace}).fails("site_changed", "place")
	equal(t, "create requests", r.createRequests(), 0)

	r.site.SetFaults(sandbox.Faults{})
	c.publish("文件", args{"title": nil, "content": "---\ntitle: 文件\n地点: " + sandbox.UniquePlace + "\n---\n正文", "schedule_at": tomorrowEvening().Format(time.RFC3339)}).
		ok()
	equal(t, "place", r.onlyPost("文件").Place, sandbox.Places()[2])
}
