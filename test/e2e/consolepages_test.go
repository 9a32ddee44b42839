//go:build scenes

package e2e

import (
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"xhs-mcp/internal/sandbox"
)

func TestSceneConsolePagesOnAPhone(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, site, note := r.connect(), r.site, r.site.Samples().Image
	site.AddComment(note.ID, sandbox.Comment{Content: "帐篷<b>漏水</b>吗"})
	best := site.AddOwnNote(sandbox.Note{Title: "看的人多", Views: 1000, Likes: 900})
	c.call("xhs_get_comments", args{"feed_id": note.ID, "xsec_token": note.Token, "limit": 100}).ok()
	c.call("xhs_get_note_detail", args{"feed_id": note.ID}).ok()
	v := r.openConsole()
	v.resize(phoneWidth)

	r.step("the library is searched and read", func(*testing.T) {
		v.open("/library")
		v.waitForText("#found", note.Title)
		v.tap("[name=q]")
		v.waitUntil(`document.activeElement.name === "q"`)
		v.do(chromedp.KeyEvent("漏水" + kb.Enter))
		v.waitForText("#found li:only-child", "帐篷<b>漏水</b>吗")
		v.tap("#found a")
		v.waitForText("article", note.Author.Nickname)
	})

	r.step("statistics are fetched with a button, and saved", func(t *testing.T) {
		v.open("/insights?days=7")
		v.tap("#update button")
		v.waitForText("#views", "7 天合计")
		v.waitForText("#findings li", "看的人多")
		v.tap("#views svg")
		v.waitForText("#views output", " · ")
		v.tap("#audience button")
		v.waitForText("#audience", "71.5%")
		v.tap("[name=to]")
		v.waitForText(".spans [aria-current]", "7 days")
		v.tap("#findings li a")
		v.tap("#report button")
		v.waitForText("#report", "61.4%")

		r.run("stop").ok()
		requests := len(site.Requests())
		link, base := r.consoleLink()
		v.do(chromedp.Navigate(link))
		v.base, v.home = base, evaluate[string](v.tab, t, `location.href.slice(0, -1)`)
		for _, path := range append(consolePages, "/kept?note="+note.ID, "/analysis?note="+best.ID) {
			v.open(path)
			v.waitForText("nav", "概览")
		}
		v.waitForText("#report", "61.4%")
		equal(t, "requests for viewing", len(site.Requests()), requests)

		v.open("/insights")
		c.callAndWait("xhs_delete_note", args{"note_id": best.ID}).ok()
		v.waitUntil(`!notes.innerText.includes("看的人多")`)
	})

	r.step("logging out, and starting a login", func(t *testing.T) {
		v.open("/login")
		v.tap("#logout summary")
		v.tap("#logout button")
		v.waitForText(".notice", "已退出登录")
		equal(t, "logged in on the site", site.LoggedIn(site.Account()), false)
		v.tap("#login button")
		v.waitUntil(`document.querySelector(".qr").getBoundingClientRect().bottom < innerHeight`)
		v.open("/live")
		v.waitForText("#address", "xiaohongshu")
		v.tap("[data-key=Tab]")
	})

	r.step("a login waits while the user works, and then times out", func(t *testing.T) {
		const loginTime = 4 * time.Second
		r.run("stop").ok()
		hurried := r.withEnv("XHS_LOGIN_TIMEOUT=" + loginTime.String())
		link, base := hurried.consoleLink()
		v.do(chromedp.Navigate(link))
		v.base, v.home = base, evaluate[string](v.tab, t, `location.href.slice(0, -1)`)
		user := hurried.connect()
		user.call("xhs_auth_login", nil).ok("step", "scan")
		started := time.Now()
		v.open("/live")

		lastInput, longestGap := started, time.Duration(0)
		for time.Since(started) < loginTime*3/2 {
			time.Sleep(loginTime / 16)
			evaluate[bool](v.tab, t, `document.querySelector("[data-key=Tab]")?.click() ?? true`)
			lastInput, longestGap = time.Now(), max(longestGap, time.Since(lastInput))
		}
		status := user.call("xhs_auth_status", nil).ok()
		// On a busy machine the test itself can be so slow that the login is right to time out.
		if longestGap = max(longestGap, time.Since(lastInput)); longestGap < loginTime/2 {
			status.is("loginStep", "scan")
		} else {
			t.Logf("not checked that input keeps the login alive: %v passed without any", longestGap)
		}
		v.waitForText("#nothing", "超时")
	})
}
