//go:build scenes

package e2e

import (
	"sync"
	"testing"

	"xhs-mcp/internal/sandbox"
)

func TestSceneBudgets(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t, "XHS_BUDGETS=reads=6/h, reads=1/s, comments=1/d")
	c, note := r.connect(), r.site.Samples().Image
	comment := func(text string) result {
		return c.callAndWait("xhs_comment_on_note", args{"feed_id": note.ID, "xsec_token": note.Token, "note": text})
	}

	r.step("a short budget wait is accepted, and a write over budget never starts", func(t *testing.T) {
		comment("第一条").ok()
		before := r.toolRequests()
		comment("第二条").fails("rate_limited", "1 comments per day").is("status", "failed").has("context.retryAt")
		comment("第一条").ok("repeated", true)
		equal(t, "requests", r.toolRequests(), before)
	})

	r.step("five hundred searches from three clients and across a restart keep to the budget", func(t *testing.T) {
		clients := []*client{c, r.connect(), r.connect()}
		for range 2 {
			var loops sync.WaitGroup
			for _, looper := range clients {
				loops.Go(func() {
					for range 84 {
						if found := looper.call("xhs_search_note", args{"keyword": "咖啡", "limit": 5}); found.get("success") != "true" {
							found.fails("rate_limited").has("context.retryAt")
						}
					}
				})
			}
			loops.Wait()
			r.run("stop").ok()
		}
		equal(t, "pages loaded", r.pageLoads(), 6)
		c.call("xhs_auth_status", nil).
			ok("loggedIn", true, "paused", false, "budgets.8.per", "hour", "budgets.8.remaining", 0).
			warns("not contacted")
		equal(t, "exit code", r.run("feeds").exit, 5)
	})
}

func TestScenePause(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, site := r.connect(), r.site
	feed := c.call("xhs_discover_feeds", nil).ok().column("feeds", "id")

	r.step("three notes that fail to open pause the account, if their tokens came from the site", func(*testing.T) {
		for _, id := range feed[:3] {
			c.call("xhs_get_note_detail", args{"feed_id": id, "xsec_token": site.Notes()[99].Token}).fails("not_found")
		}
		site.SetFaults(sandbox.Faults{Page: sandbox.PageUnavailable})
		for _, id := range []string{feed[0], feed[0], feed[1]} {
			c.call("xhs_get_note_detail", args{"feed_id": id}).fails("not_found")
		}
		site.SetFaults(sandbox.Faults{Page: sandbox.PageMalformedLink})
		c.call("xhs_get_note_detail", args{"feed_id": feed[2]}).fails("not_found")
		r.run("stop").ok()
		r.run("resume").fails("not_allowed", "terminal")
		c.call("xhs_auth_login", nil).ok("step", "done")
		r.run("import-cookies", r.writeFile("other.txt", []byte("web_session=other"))).fails("not_allowed", "paused")
		r.expectPause(c)
	})

	r.step("a warning that reaches a page after its call has answered pauses too", func(t *testing.T) {
		site.SetFaults(sandbox.Faults{Response: sandbox.ResponseVerify461, ResponsePath: "/unread_count"})
		_, release := r.blockRequest("GET", "/unread_count")
		loaded := args{"limit": 1, "cursor": c.call("xhs_discover_feeds", args{"limit": 1}).ok().get("nextCursor")}
		release()
		eventually(
			t,
			"the account is paused",
			func() bool { return c.call("xhs_discover_feeds", loaded).get("context.reason") == "paused" },
		)
		site.SetFaults(sandbox.Faults{})
		r.expectPause(c)
		c.call("xhs_discover_feeds", args{"limit": 1}).ok()
	})

	r.step("a write that is already queued waits on such a warning", func(t *testing.T) {
		r.run("stop").ok() // Otherwise a request from an earlier page could be the one that is blocked.
		site.SetFaults(sandbox.Faults{Response: sandbox.ResponseVerify461, ResponsePath: "/unread_count"})
		asking, warn := r.blockRequest("GET", "/unread_count")
		c.call("xhs_discover_feeds", args{"limit": 1}).ok()
		waitForSignal(t, "the page's own request", asking)
		posting, release := r.blockRequest("POST", "/web_api/sns/v2/note")
		var calls sync.WaitGroup
		calls.Go(func() { c.publish("警告之前", nil).ok() })
		waitForSignal(t, "the create request", posting)
		queued := make(chan result, 1)
		go func() {
			queued <- c.callAndWait("xhs_comment_on_note", args{"feed_id": feed[0], "note": "警告之后"})
		}()
		eventually(t, "the comment is queued", func() bool { return c.call("xhs_get_job", nil).get("jobs.0.status") == "queued" })

		challenges := site.CountRequests("GET", "/captcha")
		warn()
		eventually(t, "the page has gone to the challenge", func() bool { return site.CountRequests("GET", "/captcha") > challenges })
		release()
		calls.Wait()
		site.SetFaults(sandbox.Faults{})
		r.expectPause(c)
		(<-queued).ok()
	})

	r.step("a page that is navigating to a challenge does not break the first call after resuming", func(*testing.T) {
		for range 3 {
			site.SetFaults(sandbox.Faults{Response: sandbox.ResponseVerify471, ResponsePath: "/search/notes"})
			c.call("xhs_search_note", args{"keyword": "咖啡"}).fails("verification_required")
			site.SetFaults(sandbox.Faults{})
			r.runInTerminal("", "resume").ok()
			c.call("xhs_search_note", args{"keyword": "咖啡"}).ok()
		}
	})

	r.step("a posting ban pauses, and a queued write waits for the user", func(t *testing.T) {
		site.SetFaults(sandbox.Faults{Write: sandbox.WriteBanned})
		uploading, release := r.blockRequest("PUT", "")
		var calls sync.WaitGroup
		calls.Go(func() { c.publish("被禁", nil).fails("refused", "banned") })
		waitForSignal(t, "the upload", uploading)
		queued := make(chan result, 1)
		go func() { queued <- c.callAndWait("xhs_comment_on_note", args{"feed_id": feed[0], "note": "等一等"}) }()
		eventually(t, "the comment is queued", func() bool { return c.call("xhs_get_job", nil).get("jobs.0.status") == "queued" })
		release()
		calls.Wait()

		site.SetFaults(sandbox.Faults{})
		c.call("xhs_get_job", nil).ok("jobs.0.status", "queued")
		r.expectPause(c)
		(<-queued).ok()
	})
}
