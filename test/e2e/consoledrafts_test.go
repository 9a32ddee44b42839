//go:build scenes && linux

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"xhs-mcp/internal/sandbox"
)

// fill replaces a field's value by typing.
func (v *viewer) fill(selector, text string) {
	v.waitUntil(`document.querySelector(%q)`, selector)
	evaluate[bool](
		v.tab,
		v.rig.t,
		`(field => (field.value = %q, field.dispatchEvent(new Event("input"))))(document.querySelector(%q))`,
		text,
		selector,
	)
}

func (v *viewer) waitForValue(selector, text string) {
	v.rig.t.Helper()
	v.waitUntil(`document.querySelector(%q)?.value === %q`, selector, text)
}

// openOnPhone pairs a phone-sized viewer with a console that has a fixed address, which survives a restart.
func (r *rig) openOnPhone() *viewer {
	v := r.newViewer()
	v.resize(phoneWidth)
	link, _ := r.consoleLink()
	v.do(chromedp.Navigate(link))
	v.tap("[name=keep]")
	v.waitForText("h1", "概览")
	v.home = evaluate[string](v.tab, r.t, `location.href.slice(0, -1)`)
	return v
}

func TestSceneCorrectingADraftOnAPhone(t *testing.T) {
	t.Parallel()
	r := newRig(t, "XHS_CONSOLE_URL=http://"+freeAddress(t))
	c := r.connect()
	id := c.call(saveDraft, args{
		"file": r.writeFile("a.md", []byte("标题：<b>早餐</b>\n正文：一碗面。\n成交话术：加我好友\n")), "planned_at": "tomorrow",
		"media_paths": []string{r.writeFile("1.png", testPNG(1)), r.writeFile("2.png", testPNG(2))},
	}).ok().get("draftId")
	draft := func() result { return c.call(getDrafts, args{"draft_id": id}).ok() }
	v := r.openOnPhone()

	r.step("the week view links to the draft, where an unsure section is resolved", func(*testing.T) {
		v.open("/drafts")
		v.tap(".week a")
		v.waitForText(".unsure", "加我好友")
		v.tap("[name=omit]")
		v.waitForText("#posting", "手动发布")
		draft().is("valid", true, "post.content", "一碗面。")
	})

	r.step("an edit keeps what the assistant changed in another field", func(*testing.T) {
		v.fill("[name=title]", "<i>早饭</i>")
		c.call(saveDraft, args{"draft_id": id, "tags": "面"}).ok()
		v.tap("#edit .primary")
		v.waitForText(".phone h2", "<i>早饭</i>")
		draft().is("post.title", "<i>早饭</i>", "post.topics.0", "面")
	})

	r.step("in the same field, neither text is lost", func(*testing.T) {
		v.fill("[name=content]", "我写的")
		c.call(saveDraft, args{"draft_id": id, "content": "助手写的"}).ok()
		v.tap("#edit .primary")
		v.waitForText("#edit .notice", "助手写的")
		v.waitForValue("[name=content]", "我写的")
		draft().is("post.content", "助手写的")
	})

	r.step("typed text survives a lost connection", func(*testing.T) {
		r.run("stop").ok()
		v.tap("#edit .primary")
		v.waitForText("#offline", "")
		draft()
		v.open("/draft?id=" + id)
		v.waitForValue("[name=content]", "我写的")
		v.tap("#edit .primary")
		v.waitForText(".phone", "我写的")
	})

	r.step("pictures are moved and added", func(t *testing.T) {
		v.tap(`[value="later 1"]`)
		v.waitForText("#state", "第 7 版")
		for _, file := range [][2]string{{"notes.jpg", "不是图片"}, {"IMG_9.png", string(testPNG(9))}} {
			evaluate[bool](v.tab, t, `(files => {
				files.items.add(new File([Uint8Array.fromHex("%x")], %q));
				photos.files = files.files;
				return photos.dispatchEvent(new Event("change"));
			})(new DataTransfer())`, file[1], file[0])
			v.waitUntil(`upload.innerText.includes("notes.jpg") || document.querySelectorAll(".arrange li").length === 3`)
		}
		v.waitUntil(`document.querySelectorAll(".arrange li").length === 3 && document.querySelector(".cover img").naturalWidth === 32`)
		draft().is("post.media.0", "2.png", "post.media.1", "1.png", "post.media.2", "IMG_9.png", "valid", true)
	})

	r.step("feedback reaches the assistant", func(*testing.T) {
		v.fill("[name=feedback]", "再短一点")
		v.tap("#feedback button")
		v.waitForText(".said", "助手")
		c.call(getDrafts, nil).ok("drafts.0.feedback", "再短一点")
	})

	r.step("it is posted by hand with no login, and marked", func(t *testing.T) {
		v.tap(".ways .primary")
		v.waitForText("h2", "保存图片（3 张）")
		v.open("/draft?id=" + id)
		v.tap("#posting details button")
		v.waitForText("#posting h2", "已发布")
		draft().is("status", "posted")
		equal(t, "requests to the site", len(r.site.Requests()), 0)
	})

	r.step("a draft is published after a final review", func(t *testing.T) {
		r.saveCookies(r.site.NewSession(r.site.Account()))
		v.tap("#posting [name=undo]")
		v.tap("[name=not_posted]")
		v.tap("[formaction$=publish]")
		v.tap(".approve")
		eventually(t, "the draft is posted", func() bool { return draft().get("noteId") != "" && draft().get("status") == "posted" })
		equal(t, "pictures", len(r.onlyPost("<i>早饭</i>").Images), 3)
	})
}

func TestSceneTwentyCommentsAreAnswered(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t, "XHS_CONSOLE_URL=http://"+freeAddress(t), "XHS_BUDGETS=comments=20/d")
	note := r.site.AddOwnNote(sandbox.Note{Title: "问答"})
	r.site.AddComments(note.ID, 22)
	c, v := r.connect(), r.openOnPhone()

	inbox := c.call("xhs_get_inbox", args{"limit": 50, "brief": true}).ok()
	var ids []string
	var replies []args
	for i, id := range inbox.column("items", "id") {
		if inbox.get(fmt.Sprint("items.", i, ".noteId")) == note.ID {
			ids, replies = append(ids, id), append(replies, args{"comment_id": id, "text": fmt.Sprint("谢谢", len(ids))})
		}
	}
	c.call("xhs_draft_replies", args{"replies": replies}).ok("saved", 22)
	equal(t, "replies before any tap", len(r.site.PostedComments(note.ID)), 0)

	v.open("/inbox")
	v.fill("#comment-"+ids[0]+" textarea", "改过的回复")
	for _, id := range ids[:21] {
		v.tap("#comment-" + id + " .send")
		v.tapAt(v.centerOf("#comment-" + id + " .send")) // A double tap.
		v.waitUntil(`document.querySelector("#comment-%s .state .tag")`, id)
	}
	for _, id := range ids[:20] {
		v.waitUntil(`document.querySelector("#comment-%s .state .done")`, id)
	}
	v.waitForText("#comment-"+ids[20]+" .state", "额度")
	v.tap("#comment-" + ids[21] + " .dismiss")
	v.waitForText("#comment-"+ids[21]+" .undo", "撤销")

	var texts []string
	for _, reply := range r.site.PostedComments(note.ID) {
		texts = append(texts, reply.Content)
	}
	equal(t, "replies", len(texts), 20)
	contains(t, "the replies", strings.Join(texts, " "), "改过的回复", "谢谢19")
}
