//go:build scenes

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"xhs-mcp/internal/sandbox"
)

// writeConfig writes a config.toml that lasts until the step ends.
func (r *rig) writeConfig(text string) {
	path := filepath.Join(r.home, "config.toml")
	check(r.t, os.WriteFile(path, []byte(text), 0o600))
	r.t.Cleanup(func() { os.Remove(path) })
}

func TestSceneSafeDefaults(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, careful, site, note := r.connect(), r.withEnv("XHS_APPROVAL=writes").connect(), r.site, r.site.Samples().Image
	comment := func(text string) args { return args{"feed_id": note.URL(), "note": text} }
	sent := func() int { return site.CountRequests("POST", "/comment/post") }
	approve := func(id string) result {
		r.runInTerminal("y\n", "approve", id).ok()
		return c.waitForJob(c.call("xhs_get_job", args{"job_id": id}))
	}

	r.step("every write refuses an unknown argument", func(t *testing.T) {
		c.call("xhs_comment_on_note", args{"feed_id": note.URL(), "note": "回复", "comment_id": note.ID}).fails("invalid_input", "comment_id")
		c.call("xhs_like", args{"feed_id": note.URL(), "unlike": true}).fails("invalid_input", "unlike")
		c.call("xhs_collect_note", args{"feed_id": note.URL(), "comment_id": note.ID}).fails("invalid_input", "comment_id")
		equal(t, "requests", len(site.Requests()), 0)
	})

	r.step("a client's tighter budget applies to its calls, whoever started the daemon", func(t *testing.T) {
		c.call("xhs_auth_status", nil).ok()
		thrifty := r.withEnv("XHS_BUDGETS=comments=1/d").connect()
		thrifty.callAndWait("xhs_comment_on_note", comment("一")).ok()
		thrifty.callAndWait("xhs_comment_on_note", comment("二")).fails("rate_limited")
		equal(t, "comments sent", sent(), 1)
	})

	r.step("an approved delete of the newest note deletes no other", func(t *testing.T) {
		newest := site.AddOwnNote(sandbox.Note{Title: "最新的一篇"})
		id := careful.call("xhs_delete_note", args{"last_published": true}).is("status", "awaiting_approval").get("jobId")
		contains(t, "the question", r.runInTerminal("\n", "approve", id).stderr, newest.ID, newest.Title)
		c.callAndWait("xhs_delete_note", args{"note_id": newest.ID}).ok()
		approve(id).fails("not_found")
		equal(t, "deleted", strings.Join(site.Deleted(), " "), newest.ID)
	})

	r.step("a post that awaits approval outlives the daemon, with its picture", func(t *testing.T) {
		id := careful.call("xhs_publish_content", r.postArgs("等我", nil)).is("status", "awaiting_approval").get("jobId")
		check(t, os.Remove(r.path("one.png")))
		r.run("stop").ok()
		c.call("xhs_get_job", args{"job_id": id}).is("status", "awaiting_approval")
		r.killDaemon()
		c.call("xhs_get_job", args{"job_id": id}).is("status", "awaiting_approval")
		approve(id).ok()
		expectUploads(t, r.onlyPost("等我").Images, testPNG(1))
	})

	// tighten changes config.toml while a post is being uploaded.
	tighten := func(title, text string) (job result) {
		uploading, release := r.blockRequest("PUT", "")
		var call sync.WaitGroup
		call.Go(func() { job = c.call("xhs_publish_content", r.postArgs(title, nil)) })
		waitForSignal(r.t, "the upload", uploading)
		r.writeConfig(text)
		release()
		call.Wait()
		equal(r.t, "posts", len(r.postsTitled(title)), 0)
		return job
	}

	r.step("read_only applies to the next call, and to a write not yet sent", func(*testing.T) {
		tighten("只读", "read_only = true").fails("not_allowed", "read-only")
		c.call("xhs_comment_on_note", comment("只读")).fails("not_allowed", "read-only")
	})

	r.step("approval also applies to a write not yet sent", func(*testing.T) {
		approve(tighten("批准", "approval = 'writes'").is("status", "awaiting_approval").get("jobId")).ok()
		r.onlyPost("批准")
	})

	r.step("a request that cannot be read is stopped if the post is private or scheduled", func(t *testing.T) {
		before := r.createRequests()
		site.SetFaults(sandbox.Faults{Rename: map[string]string{"common: {": "shared: {"}})
		c.publish("看不懂", args{"visibility": "private"}).fails("site_changed", "could not be read")
		c.publish("看不懂", args{"schedule_at": tomorrowEvening().Format(time.RFC3339)}).fails("site_changed", "could not be read")
		equal(t, "create requests", r.createRequests(), before)
	})

	r.step("after an emptied database no write goes out until the user says so", func(t *testing.T) {
		c.callAndWait("xhs_comment_on_note", comment("只发一次")).ok()
		before := sent()
		r.run("stop").ok()
		check(t, os.Truncate(r.accountFile("account.db"), 0))
		c.call("xhs_comment_on_note", comment("只发一次")).ok("repeated", true)
		c.call("xhs_comment_on_note", comment("新的")).fails("not_allowed", "account.db.damaged-")
		c.call("xhs_auth_status", nil).ok("loggedIn", true).warns("xhs-mcp resume")
		equal(t, "comments sent", sent(), before)
		r.runInTerminal("", "resume").ok()
		c.callAndWait("xhs_comment_on_note", comment("新的")).ok()
		equal(
			t,
			"the new comment",
			slices.ContainsFunc(site.PostedComments(note.ID), func(c sandbox.Comment) bool { return c.Content == "新的" }),
			true,
		)
	})
}
