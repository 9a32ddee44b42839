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
	const loginTime = 4 * time.Second
	r := loggedIn(t, "XHS_LOGIN_TIMEOUT="+loginTime.String())
	c, site, note := r.connect(), r.site, r.site.Samples().Image
	site.AddComment(note.ID, sandbox.Comment{Content: "帐篷<b>漏水</b>吗"})
	best := site.AddOwnNote(sandbox.Note{Title: "看的人多", Views: 1000, Likes: 900})
	c.call("xhs_get_comments", args{"feed_id": note.ID, "xsec_token": note.Token, "limit": 100}).ok()
	c.call("xhs_get_note_detail", args{"feed_id": note.ID}).ok()
	v := r.openConsole()
	v.resize(phoneWidth)

	r.step("the library is searched and read", func(*testing.T) {
		v.open("/library")
		v.sees("#found", note.Title)
		v.tap("[name=q]")
		v.until(`document.activeElement.name === "q"`)
		v.do(chromedp.KeyEvent("漏水" + kb.Enter))
		v.sees("#found li:only-child", "帐篷<b>漏水</b>吗")
		v.tap("#found a")
		v.sees("article", note.Author.Nickname)
	})

	r.step("figures come at a button's press, and are kept", func(t *testing.T) {
		v.open("/insights?days=7")
		v.tap("#update button")
		v.sees("#views", "7 天合计")
		v.sees("#findings li", "看的人多")
		v.tap("#views svg")
		v.sees("#views output", " · ")
		v.tap("#audience button")
		v.sees("#audience", "71.5%")
		v.tap("[name=to]")
		v.sees(".spans [aria-current]", "7 days")
		v.tap("#findings li a")
		v.tap("#report button")
		v.sees("#report", "61.4%")

		r.run("stop").ok()
		requests := len(site.Requests())
		link, base := r.consoleLink()
		v.do(chromedp.Navigate(link))
		v.base, v.home = base, evaluate[string](v.tab, t, `location.href.slice(0, -1)`)
		for _, path := range append(consolePages, "/kept?note="+note.ID, "/analysis?note="+best.ID) {
			v.open(path)
			v.sees("nav", "概览")
		}
		v.sees("#report", "61.4%")
		equal(t, "requests for viewing", len(site.Requests()), requests)

		v.open("/insights")
		c.finish("xhs_delete_note", args{"note_id": best.ID}).ok()
		v.until(`!notes.innerText.includes("看的人多")`)
	})

	r.step("logging out, and a login that waits while the user works", func(t *testing.T) {
		v.open("/login")
		v.tap("#logout summary")
		v.tap("#logout button")
		v.sees(".notice", "已退出登录")
		equal(t, "logged in on the site", site.LoggedIn(site.Account()), false)
		v.tap("#login button")
		v.until(`document.querySelector(".qr").getBoundingClientRect().bottom < innerHeight`)
		v.open("/live")
		v.sees("#address", "xiaohongshu")
		for end := time.Now().Add(loginTime * 3 / 2); time.Now().Before(end); time.Sleep(loginTime / 8) {
			v.touch(v.middleOf("[data-key=Tab]"))
		}
		v.sees("#address", "xiaohongshu")
		v.sees("#nothing", "超时")
	})
}
