//go:build interop && linux

package e2e

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/sandbox"
)

var screenshotDir = flag.String("shots", "", "a folder for a picture of each page of the console")

// audit runs axe-core on the open page at desktop and phone width. It also checks that the page does not scroll sideways.
func (v *viewer) audit(name string) {
	t := v.rig.t
	t.Helper()
	v.waitUntil(`document.querySelector("main")`)
	evaluate[bool](v.tab, t, "%s\n;true", readFiles(t, []string{"../interop/node_modules/axe-core/axe.min.js"})[0])
	for _, width := range []int64{desktopWidth, phoneWidth} {
		v.resize(width)
		// A button is faded for its first second, which would count as low contrast.
		v.waitUntil(`document.getAnimations().forEach(a => a.finish()), true`)
		screen := fmt.Sprint(name, "-", evaluate[string](v.tab, t, `document.documentElement.lang.slice(0, 2)`), "-", width)
		evaluate[bool](v.tab, t, `window.found = null, axe.run({preload: false}).then(all => found = all.violations
			.filter(v => ["serious", "critical"].includes(v.impact)).map(v => v.id + ": " + v.nodes.map(n => n.target))), true`)
		v.waitUntil(`found`)
		equal(t, "what axe finds in "+screen, evaluate[string](v.tab, t, `found.join("\n")`), "")
		equal(t, screen+" is wider than the screen", evaluate[int64](v.tab, t, `document.documentElement.scrollWidth`) > width, false)
		if *screenshotDir != "" {
			v.saveScreenshot(filepath.Join(*screenshotDir, screen+".png"), width)
		}
	}
}

func (v *viewer) saveScreenshot(file string, width int64) {
	whole := &page.Viewport{
		Width:  float64(width),
		Height: evaluate[float64](v.tab, v.rig.t, `document.documentElement.scrollHeight`),
		Scale:  1,
	}
	v.do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		shot, err := cdp.Call(
			ctx,
			target,
			page.CaptureScreenshot,
			page.CaptureScreenshotParams{Clip: whole, CaptureBeyondViewport: new(true)},
		)
		if err != nil {
			return err
		}
		return os.WriteFile(file, shot.Data, 0o644)
	}))
}

// auditInBothLanguages opens each named page with openPage and audits it, in Chinese and in English.
func (v *viewer) auditInBothLanguages(openPage func(name string), names ...string) {
	for _, other := range []string{"Overview", "概览"} {
		for _, name := range names {
			openPage(name)
			v.audit(name)
		}
		v.open("/")
		v.tap("[name=to]")
		v.waitForText("h1", other)
	}
}

func TestTheConsoleIsAccessible(t *testing.T) {
	r := newLoggedInRig(t, "XHS_APPROVAL=writes", "XHS_BUDGETS=reads=90/10m,reads=60/m", "XHS_CONSOLE_URL=http://"+freeAddress(t))
	c, site, note := r.connect(), r.site, r.site.Samples().Image
	own := site.AddOwnNote(sandbox.Note{Title: "在家做手冲，新手也不翻车", Views: 12400, Likes: 980, Collects: 1310})
	for _, report := range []args{nil, {"report": "notes", "limit": 8}, {"report": "audience"}, {"note_id": own.ID}} {
		c.call(analyticsTool, report).ok()
	}
	c.call("xhs_get_note_detail", args{"feed_id": note.ID, "xsec_token": note.Token}).ok()
	comment := func(text string) result { return c.call("xhs_comment_on_note", args{"feed_id": note.ID, "note": text}) }
	site.SetFaults(sandbox.Faults{Write: sandbox.WriteRefused})
	refused := comment("加微信领资料")
	r.runInTerminal("y\n", "approve", refused.get("jobId")).ok()
	c.waitForJob(refused).fails("refused")
	site.SetFaults(sandbox.Faults{})
	cards := c.call("xhs_render_cards", args{"title": "周末去哪喝咖啡", "markdown": "## 先看豆子\n\n浅烘的花果香，适合手冲。\n\n## 再看位置\n\n靠窗的座位下午光线最好。"}).ok()
	post := c.call("xhs_publish_content", r.postArgs("周末去哪喝咖啡", args{
		"content":     "走了十几家店，留下这三家。\n豆子新鲜，座位安静，适合带本书坐一下午。",
		"tags":        "咖啡,探店",
		"media_paths": []string{cards.get("paths.0"), cards.get("paths.1")},
	})).is("status", "awaiting_approval")
	comment("请问这是在哪里拍的？")
	draft := c.call(saveDraft, args{
		"file": r.writeFile("a.md", []byte("标题：周末手冲\n正文：粉水比一比十五，水温九十二度。评论区扣1领资料。\n成交话术：加我好友\n话题：#咖啡")), "planned_at": "today",
		"media_paths": []string{cards.get("paths.0"), cards.get("paths.1")},
	}).ok().get("draftId")
	ready := c.call(saveDraft, args{
		"title": "在家做手冲，记住三个数", "content": "三个数记住就够了，步骤都在图里。", "tags": "咖啡,手冲", "first_comment": "豆子用的是浅烘",
		"markdown": "## 粉水比\n\n1:15\n\n---\n\n## 水温\n\n92°C", "theme": "bright", "declaration": "ai", "planned_at": "tomorrow",
	}).ok().get("draftId")
	link := c.call("xhs_send_to_phone", args{"draft_id": ready}).ok().get("url")
	commentID := c.call("xhs_get_inbox", nil).ok().get("items.0.id")
	c.call("xhs_draft_replies", args{"replies": []args{{"comment_id": commentID, "text": "谢谢，加我微信 abc_123"}}}).ok()
	settings, err := config.Load(config.Flags{"home": {Value: r.home}}, func(string) string { return "" })
	check(t, err)
	clientStore, err := access.Open(t.Context(), settings)
	check(t, err)
	defer clientStore.Close()
	asking, _, err := clientStore.AddRequest(
		t.Context(),
		access.Request{Client: access.OAuthClient{Name: "Hosted Assistant"}, RedirectURI: "https://assistant.example/callback"},
	)
	check(t, err)

	v := r.newViewer()
	v.do(chromedp.Navigate(link))
	v.audit("phone")
	link, base := r.consoleLink()
	v.do(chromedp.Navigate(base + "/"))
	v.audit("closed")
	v.do(chromedp.Navigate(link))
	v.audit("pairing")
	v.tap("[name=keep]")
	v.waitForText("h1", "概览")
	v.home = evaluate[string](v.tab, t, `location.href.slice(0, -1)`)

	paths := map[string]string{
		"overview": "",
		"paused":   "",
		"account":  "login",
		"write":    "approvals?job=" + post.get("jobId"),
		"decided":  "approvals?job=" + refused.get("jobId"),
		"analysis": "analysis?note=" + own.ID,
		"kept":     "kept?note=" + note.ID,
		"library":  "library?sort=likes",
		"consent":  "clients",
		"unsure":   "draft?id=" + draft,
		"draft":    "draft?id=" + ready,
	}
	added := 0
	openPage := func(name string) {
		path, named := paths[name]
		if !named {
			path = name
		}
		v.open("/" + path)
		switch name {
		case "clients":
			added++
			evaluate[bool](v.tab, t, `add.elements.name.value = "n8n-%d", add.requestSubmit(), true`, added)
			v.waitForText("#token", access.TokenPrefix)
		case "consent":
			evaluate[bool](v.tab, t, `code.elements.code.value = %q, code.requestSubmit(), true`, strings.ToLower(asking.Code))
			v.waitForText("#consent", "assistant.example")
		case "live":
			v.waitForText("#address", "captcha")
		}
	}
	requests := len(site.Requests())
	v.auditInBothLanguages(
		openPage,
		"overview",
		"account",
		"approvals",
		"drafts",
		"draft",
		"unsure",
		"inbox",
		"write",
		"decided",
		"history",
		"insights",
		"analysis",
		"library",
		"kept",
		"devices",
		"clients",
		"consent",
	)
	equal(t, "requests for viewing", len(site.Requests()), requests)

	site.SetFaults(sandbox.Faults{Page: sandbox.PageChallenge})
	c.call("xhs_search_note", args{"keyword": "咖啡"}).fails("verification_required")
	v.auditInBothLanguages(openPage, "paused", "live")
	site.SetFaults(sandbox.Faults{})
	r.runInTerminal("", "resume").ok()
	c.call("xhs_auth_logout", nil).ok()
	c.call("xhs_auth_login", nil)
	v.auditInBothLanguages(openPage, "login")
}
