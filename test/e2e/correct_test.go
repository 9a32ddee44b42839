//go:build scenes

package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"xhs-mcp/internal/sandbox"
)

func TestSceneCorrectingOnAPhone(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t, "XHS_APPROVAL=writes")
	c, site, note := r.connect(), r.site, r.site.Samples().Image
	v := r.openConsole()
	v.resize(phoneWidth)
	fill := func(selector, text string) {
		v.waitUntil(`document.querySelector(%q)`, selector)
		evaluate[string](v.tab, t, `document.querySelector(%q).value = %q`, selector, text)
	}
	doubleTap := func(selector string) {
		v.waitUntil(`(e => e?.checkVisibility() && !e.getAnimations().length)(document.querySelector(%q))`, selector)
		x, y := v.centerOf(selector)
		v.tapAt(x, y)
		v.tapAt(x, y)
	}
	var noteID string

	r.step("a typo is corrected, and the assistant is told", func(t *testing.T) {
		original := r.postArgs("周未咖啡", args{"content": "今天的手充，加我微信", "tags": "咖啡"})
		post := c.call("xhs_publish_content", original).is("status", "awaiting_approval")
		v.open("/approvals")
		v.tap(".correct")
		fill("[name=title]", strings.Repeat("长", 21))
		fill("[name=text]", "今天的手冲")
		v.tap("#correction button")
		v.waitForText(".notice", "标题")
		fill("[name=title]", "周末咖啡")
		doubleTap("#correction button")
		v.waitForText(".phone p", "今天的手冲")

		evaluate[bool](v.tab, t, `history.back(), true`)
		v.waitUntil(`document.querySelector("#correction")`)
		v.open("/approvals")
		doubleTap(".approve")
		v.waitForText("#latest", "已完成")
		noteID = r.onlyPost("周末咖啡").NoteID
		done := c.waitForJob(post).ok("noteId", noteID, "title", "周末咖啡", "content", "今天的手冲")
		contains(t, "the warning", done.get("warnings.0"), "今天的手冲")
		c.call("xhs_publish_content", original).ok("repeated", true, "noteId", noteID)
		equal(t, "posts", r.createRequests(), 1)
	})

	r.step("an edit shows its images, and is sent back", func(t *testing.T) {
		added := r.postArgs("", nil)["media_paths"]
		edit := c.call("xhs_edit_note", args{"note_id": noteID, "title": "新标题", "remove_images": []int{1}, "add_media": added})
		requests := len(site.Requests())
		v.open("/approvals")
		v.waitUntil(`document.querySelector(".images .removed img").naturalWidth`)
		v.waitForText(".images", "新封面")
		equal(t, "requests for viewing", len(site.Requests()), requests)
		v.tap(".send-back summary")
		v.tap("[name=reason]")
		v.waitUntil(`document.activeElement.name === "reason"`)
		v.do(chromedp.KeyEvent("封面别换"))
		doubleTap(".send-back button")
		v.waitForText(".notice", "已退回")
		c.waitForJob(edit).fails("not_allowed", "封面别换").is("context.feedback", "封面别换")
		v.open("/history")
	})

	r.step("a caption is corrected, and its draft keeps its cards", func(*testing.T) {
		draft := args{"draft_id": c.call("xhs_save_draft", args{"title": "露营清单", "content": "带上帐篷和睡袋"}).ok().get("draftId")}
		post := c.call("xhs_publish_content", draft)
		v.open("/correct?job=" + post.get("jobId"))
		v.waitForText(".notice a", "到草稿里修改")
		fill("[name=text]", "清单在图里")
		v.tap("#correction button")
		v.waitForText(".phone p", "清单在图里")
		c.call("xhs_get_drafts", draft).ok("revision", 2, "post.content", "清单在图里", "markdown", "带上帐篷和睡袋")
		c.call("xhs_publish_content", draft).is("repeated", true, "jobId", post.get("jobId"))
		v.tap(".approve")
		c.waitForJob(post).ok("noteId", r.onlyPost("露营清单").NoteID)
	})

	r.step("a draft that changes while it waits can replace its job", func(t *testing.T) {
		id := c.call("xhs_save_draft", args{"title": "旧标题", "media_paths": r.writeFile("old.png", testPNG(7))}).ok().get("draftId")
		first := c.call("xhs_publish_content", args{"draft_id": id, "content": "正文"})
		c.call("xhs_save_draft", args{"draft_id": id, "title": "新标题", "content": "正文"}).ok()
		v.open("/approvals")
		v.tap(".outdated")
		v.tap(`[action$="/publish"] button`)
		v.waitForText(".phone", "新标题")
		c.waitForJob(first).is("status", "cancelled")
		v.tap(".approve")
		eventually(t, "the new version is posted", func() bool { return len(r.postsTitled("新标题")) == 1 })
	})

	r.step("the terminal steps through the waiting jobs", func(t *testing.T) {
		var waiting []result
		for _, text := range []string{"通过", "退回", "跳过", "没看", "命令退回"} {
			waiting = append(waiting, c.call("xhs_comment_on_note", args{"feed_id": note.ID, "xsec_token": note.Token, "note": text}))
		}
		reviewed := r.runInTerminal("y\nwhat\nr\n太生硬\n\nq\n", "approve")
		reviewed.ok("approved.0", waiting[0].get("jobId"), "rejected.0", waiting[1].get("jobId"))
		contains(t, "the questions", reviewed.stderr, site.Account().Nickname, "[4/5]")
		c.waitForJob(waiting[0]).ok()
		c.waitForJob(waiting[1]).fails("not_allowed", "太生硬")
		for _, job := range waiting[2:] {
			c.call("xhs_get_job", args{"job_id": job.get("jobId")}).is("status", "awaiting_approval")
		}
		r.runInTerminal("", "reject", waiting[4].get("jobId"), "--reason", "不用回").ok()
		c.waitForJob(waiting[4]).fails("not_allowed", "不用回")
	})
}

func TestSceneChallengesAndLoginsOnAPhone(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t).withWindow()
	c, site := r.connect(), r.site
	v := r.openConsole()
	v.resize(phoneWidth)
	restart := func() {
		r.run("stop").ok()
		link, base := r.consoleLink()
		v.do(chromedp.Navigate(link))
		v.base, v.home = base, evaluate[string](v.tab, t, `location.href.slice(0, -1)`)
	}

	r.step("a challenge is reopened on the page where it appeared", func(t *testing.T) {
		c.call("xhs_auth_status", nil).ok("loggedIn", true)
		site.SetFaults(sandbox.Faults{Page: sandbox.PageChallenge})
		c.call("xhs_search_note", args{"keyword": "咖啡"}).fails("verification_required")
		evaluate[string](r.attachToTab("/website-login/captcha"), t, `location.href = "/404"`)
		restart()
		searches := site.CountRequests("GET", "/search_result")
		v.tap(".reopen")
		v.waitForText("#address", "/website-login/captcha")
		equal(t, "loads of the search page", site.CountRequests("GET", "/search_result"), searches+1)
	})

	r.step("a login is cancelled, and a challenge that is passed during one lifts the pause", func(t *testing.T) {
		v.open("/login")
		v.tap("#logout summary")
		v.tap("#logout button")
		v.waitForText(".notice", "登录")
		site.SetFaults(sandbox.Faults{Page: sandbox.PageChallenge})
		v.tap("#login button")
		v.waitForText("#address", "/website-login/captcha")
		v.waitUntil(`frame.naturalWidth && frame.getBoundingClientRect().top < innerHeight / 2`)
		v.open("/login")
		v.tap(".cancel")
		v.waitForText(".notice", "已取消登录")

		v.resize(desktopWidth)
		v.open("/login")
		v.click("#login button")
		v.waitForText("#address", "/website-login/captcha")
		challenge := r.attachToTab("/website-login/captcha")
		v.do(chromedp.MouseClickXY(v.centerInLiveView(challenge, ".challenge-start")), chromedp.KeyEvent(sandbox.ChallengeWord+"\t\r"))
		eventually(t, "the code is shown", func() bool { return c.call("xhs_auth_status", nil).get("loginStep") == "scan" })
		site.ConfirmQR()
		v.waitForText("#nothing", "已登录")
		c.call("xhs_auth_status", nil).ok("paused", false)
	})

	r.step("a login that another login replaced is reported", func(*testing.T) {
		site.NewSession(site.Account())
		c.call("xhs_auth_status", nil).ok("loggedIn", false)
		v.resize(phoneWidth)
		v.open("/")
		v.waitForText("#ended", "挤下线")
		v.open("/clients")
		evaluate[string](v.tab, t, `document.querySelector("#add [name=name]").value = "n8n"`)
		v.tap("#add button")
		v.tap("[data-copy]")
		v.waitForText("[data-copy]", "已复制")
	})
}
