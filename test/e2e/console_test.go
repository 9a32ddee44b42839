//go:build scenes

package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"xhs-mcp/internal/sandbox"
)

var consolePages = []string{"/", "/login", "/approvals", "/history", "/insights", "/library", "/devices", "/clients", "/live"}

// statusOf returns the HTTP status of a request that has no console session, at most an MCP token. It returns 0 if nothing answers.
func statusOf(t *testing.T, method, url string) int {
	request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	check(t, err)
	request.Header.Set("Authorization", "Bearer mcp-token-0123456789")
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestSceneConsole(t *testing.T) {
	t.Parallel()
	r := newRig(t, "XHS_APPROVAL=writes", "XHS_BUDGETS=reads=500/m", "XHS_TOKEN=mcp-token-0123456789", "XHS_LOG_LEVEL=debug").withWindow()
	c, site, note := r.connect(), r.site, r.site.Samples().Image
	v := r.openConsole()
	comment := func(text string) result {
		return c.call("xhs_comment_on_note", args{"feed_id": note.ID, "xsec_token": note.Token, "note": text}).
			is("status", "awaiting_approval")
	}
	const title, markup = "<i>咖啡</i>", `<script>document.title="x"</script><img src=x onerror=alert(1)>`

	r.step("viewing sends nothing to the site", func(t *testing.T) {
		for _, path := range consolePages {
			v.open(path)
			v.waitForText("nav", "概览")
		}
		v.waitForText("#nothing", "没有需要你操作")
		v.waitForText("#risk", "封号")
		equal(t, "requests and browsers", len(site.Requests())+len(r.launchedBrowserPIDs()), 0)
	})

	r.step("logging in with an SMS code, after the risk warning", func(t *testing.T) {
		site.SetFaults(sandbox.Faults{LoginCheck: sandbox.CheckSMS})
		v.open("/login")
		v.waitForText("#risk", "封号")
		v.click("#login button")
		v.waitUntil(`document.querySelector(".qr").naturalWidth`)
		code, err := base64.StdEncoding.DecodeString(evaluate[string](v.tab, t, `document.querySelector(".qr").src.split(",")[1]`))
		check(t, err)
		equal(t, "the code", decodeQRCode(t, result{images: [][]byte{code}}), site.QRText())
		site.ConfirmQR()
		v.click("#code")
		v.do(chromedp.KeyEvent(sandbox.SMSCode + kb.Enter))
		v.waitForText("main", site.Account().Nickname)
		equal(t, "logged in on the site", site.LoggedIn(site.Account()), true)
	})

	r.step("without sign-in every route refuses", func(t *testing.T) {
		r.run("console").fails("not_allowed", "terminal")
		id := c.call("xhs_publish_content", r.postArgs("取消", nil)).get("jobId")
		job := "/jobs/" + id
		for _, path := range append(consolePages, "/static/base.css", "/live/frame", "/live/input", "/resume", "/language", "/signout", "/signin", "/mcp",
			"/login/cancel", "/logout", "/challenge", "/read/figures", "/clients/add", "/clients/answer",
			job+"/media/0", job+"/approve", job+"/reject", job+"/correct", job+"/cancel", job+"/resolve") {
			equal(t, path, [2]int{statusOf(t, "GET", v.home+path), statusOf(t, "POST", v.home+path)}, [2]int{403, 403})
		}
		link, base := r.consoleLink()
		equal(t, "the address of a second link", base, v.base)
		equal(t, "two uses of it", [2]int{statusOf(t, "GET", link), statusOf(t, "GET", link)}, [2]int{303, 403})
		log, _ := os.ReadFile(r.accountFile("daemon.log"))
		equal(t, "its secret is in the log", strings.Contains(string(log), strings.Split(link, "=")[1]), false)

		v.open("/history")
		v.click("#" + id + " .cancel")
		v.waitForText("#"+id, "已取消")
	})

	r.step("approving and rejecting, with markup shown as text", func(t *testing.T) {
		v.open("/approvals")
		post := c.call("xhs_publish_content", r.postArgs(title, args{"content": markup, "visibility": "private"}))
		v.waitForText(".phone h3", title)
		v.waitForText(".phone p", markup)
		v.waitForText("dl", "仅自己可见")
		v.waitUntil(`document.querySelector(".phone img").naturalWidth === 31`)

		parent := site.Comments(note.ID)[0]
		remark := c.call("xhs_comment_on_note", args{"feed_id": note.ID, "xsec_token": note.Token, "note": markup, "reply_to": parent.ID})
		v.waitForText("#changed", "有更新")
		equal(t, "writes shown before a reload", evaluate[int](v.tab, t, `document.querySelectorAll("article").length`), 1)
		v.open("/approvals")
		v.waitForText("blockquote", markup)
		v.waitForText("dd", parent.Author.Nickname)
		v.click("#" + remark.get("jobId") + " .reject")
		v.waitForText(".notice", "已拒绝")
		c.waitForJob(remark).fails("not_allowed", "rejected")
		equal(t, "writes sent", r.createRequests()+site.CountRequests("POST", "/comment/post"), 0)

		v.click(".approve")
		v.waitForText(".notice", "已通过")
		c.waitForJob(post).ok().is("noteId", r.onlyPost(title).NoteID)

		v.open("/history")
		v.click("[name=to]")
		for _, text := range []string{title, "Done", "e2e"} {
			v.waitForText("#"+post.get("jobId"), text)
		}
		v.waitForText("#"+remark.get("jobId"), markup)
	})

	r.step("a double tap does not approve the next write", func(*testing.T) {
		first, second := comment("第一条"), comment("第二条")
		v.open("/approvals")
		// The page's clock stands still from here on, so the second tap always comes too soon.
		v.waitUntil(`!document.getAnimations().length`)
		v.setAnimationRate(0)
		defer v.setAnimationRate(1)
		v.click(".reject")
		v.waitUntil(`document.querySelectorAll("article").length === 1`)
		for _, button := range []string{".reject", ".approve"} {
			v.do(chromedp.MouseClickXY(v.centerOf(button)))
		}
		v.open("/history")
		v.do(chromedp.MouseClickXY(v.centerOf(".cancel")))
		v.open("/")
		c.waitForJob(first).fails("not_allowed", "rejected")
		c.call("xhs_cancel_job", args{"job_id": second.get("jobId")}).ok("status", "cancelled")
		c.waitForJob(second).fails("not_allowed", "cancelled")
	})
	r.step("another local server gets no cookie, and the bare address leads back", func(t *testing.T) {
		other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, "[%s%s]", r.Header.Get("Cookie"), r.Referer())
		}))
		defer other.Close()
		evaluate[string](v.tab, t, `location.href = %q`, other.URL+"/approvals")
		v.waitForText("body", "[]")
		v.do(chromedp.Navigate(v.base + "/history"))
		v.waitUntil(`location.href === %q`, v.home+"/history")
	})
	r.step("the history is paged", func(*testing.T) {
		for i := range 16 {
			c.call("xhs_cancel_job", args{"job_id": comment(strings.Repeat("好", i+1)).get("jobId")}).ok()
		}
		v.open("/history")
		v.click("[rel=next]")
		v.waitUntil(`[...document.querySelectorAll(".summary")].map(e => e.innerText).join() === "取消"`)
	})

	r.step("resolving an unknown outcome", func(*testing.T) {
		site.SetFaults(sandbox.Faults{Write: sandbox.WriteDropRequest})
		id := comment("石沉大海").get("jobId")
		v.open("/approvals")
		v.click(".approve")
		v.waitForText(".notice", "Approved")
		v.open("/history")
		v.click("#" + id + " [value=not_sent]")
		v.waitForText("#"+id, "Failed, not sent")
	})

	r.step("charts and a sortable table are built from saved snapshots", func(t *testing.T) {
		site.AddOwnNote(sandbox.Note{Title: title, Views: 1234567})
		site.AddOwnNote(sandbox.Note{Title: "最新", Views: 1})
		c.call(analyticsTool, nil).ok()
		c.call(analyticsTool, args{"report": "notes", "limit": 5}).ok()
		v.open("/insights?days=90")
		v.waitForText("#followers", "1,280")
		equal(
			t,
			"days with a figure",
			strings.Count(evaluate[string](v.tab, t, `document.querySelector("#views .dots").getAttribute("d")`), "M"),
			30,
		)
		v.click(`th a[href*="sort=views"]`)
		v.waitForText("tbody tr:first-child", title+"\t1,234,567")
		v.click(`th a[href*="sort=views&order=asc"]`)
		v.waitForText("tbody tr:last-child", title)
	})

	r.step("resuming", func(*testing.T) {
		site.SetFaults(sandbox.Faults{Page: sandbox.PageRateLimited})
		c.call("xhs_discover_feeds", nil).fails("rate_limited")
		v.open("/")
		v.waitForText(".budgets", "of 500 left")
		v.click("#pause button")
		v.waitForText(".notice", "lifted")
		site.SetFaults(sandbox.Faults{})
		c.call("xhs_auth_status", nil).ok("paused", false)
	})

	r.step("passing a challenge through the live view", func(t *testing.T) {
		site.SetFaults(sandbox.Faults{Page: sandbox.PageChallenge})
		c.call("xhs_search_note", args{"keyword": "咖啡"}).fails("verification_required")
		v.open("/")
		challenge := r.attachToTab("/website-login/captcha")
		evaluate[bool](challenge, t, `window.felt = [], ["mousedown", "mousemove", "mouseup", "wheel"].every(type =>
			!addEventListener(type, e => felt.at(-1) === type + e.buttons || felt.push(type + e.buttons)))`)
		covering, _ := chromedp.NewContext(challenge, chromedp.WithNewWindow(false))
		check(t, chromedp.Do(covering))
		v.click("#pause a")
		v.waitForText("#address", "/website-login/captcha")
		feels := func(events string) {
			eventually(
				t,
				"the page has felt "+events,
				func() bool { return strings.Contains(evaluate[string](challenge, t, `felt.join(" ")`), events) },
			)
		}

		x, y := v.centerInLiveView(challenge, "h1")
		v.do(
			touchEvent("touchStart", x, y),
			touchEvent("touchMove", x+40, y),
			touchEvent("touchMove", x+80, y),
			touchEvent("touchEnd", x+80, y),
		)
		feels("mousedown1 mousemove1 mouseup0")
		v.do(
			chromedp.MouseEvent(
				input.DispatchMouseEventTypeMouseWheel,
				x,
				y,
				func(p *input.DispatchMouseEventParams) { p.DeltaX, p.DeltaY = 1, 40 },
			),
		)
		feels("wheel0")

		v.do(chromedp.MouseClickXY(v.centerInLiveView(challenge, ".challenge-start")), chromedp.KeyEvent(sandbox.ChallengeWord+"错"))
		eventually(t, "the text has arrived", func() bool {
			return evaluate[string](challenge, t, `document.querySelector("input").value`) == sandbox.ChallengeWord+"错"
		})
		v.do(chromedp.KeyEvent(kb.Backspace + kb.Tab + kb.Enter))
		v.waitForText("#nothing", "You passed the check")
		c.call("xhs_auth_status", nil).ok("paused", false)
	})

	r.step("signing out of the console", func(*testing.T) {
		v.click(`[action="signout"] button`)
		v.waitForText("body", "left the console")
		v.open("/")
		v.waitForText("body", "还没有登录控制台")
	})
}

func TestSceneAnUnusedConsoleLetsTheDaemonExit(t *testing.T) {
	t.Parallel()
	r := newRig(t, "XHS_IDLE_TIMEOUT=3")
	_, base := r.consoleLink()
	eventually(t, "the console has closed, however often strangers knock", func() bool { return statusOf(t, "GET", base) == 0 })
}
