//go:build scenes

package e2e

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/remote"
)

// withWindow makes the product treat its browser as visible, and lets the test control that browser as the user would.
func (r *rig) withWindow() *rig {
	script, err := os.ReadFile(r.path("browser.sh"))
	check(r.t, err)
	check(
		r.t,
		os.WriteFile(
			r.path("browser.sh"),
			[]byte(strings.Replace(string(script), `"$@"`, `--headless --remote-debugging-port=0 "$@"`, 1)),
			0o700,
		),
	)
	r.env = append(r.env, "XHS_HEADLESS=false")
	return r
}

// attachToTab attaches to the tab of the product's browser whose URL contains the path.
func (r *rig) attachToTab(path string) context.Context {
	t := r.t
	port, err := os.ReadFile(r.accountFile("profile/DevToolsActivePort"))
	check(t, err)
	allocator, release := remote.NewAllocator(context.Background(), "ws://127.0.0.1:"+strings.Join(strings.Fields(string(port)), ""))
	t.Cleanup(release)
	browser, _ := chromedp.NewContext(allocator)
	var tab context.Context
	eventually(t, "a tab shows "+path, func() bool {
		targets, err := chromedp.Targets(browser)
		check(t, err)
		for _, target := range targets {
			if strings.Contains(target.URL, path) {
				tab, _ = chromedp.NewContext(browser, chromedp.WithTargetID(target.TargetID))
				return true
			}
		}
		return false
	})
	return tab
}

// pressPublish clicks the right-hand button of the publish form's bar.
func (r *rig) pressPublish() {
	form := r.attachToTab("/publish/publish")
	at, err := chromedp.Run(form, chromedp.Evaluate[[2]float64](
		`(box => [box.left + 0.61 * box.width, box.top + box.height / 2])(document.querySelector("xhs-publish-btn").getBoundingClientRect())`,
	))
	check(r.t, err)
	check(r.t, chromedp.Do(form, chromedp.MouseClickXY(at[0], at[1])))
}

func TestSceneHandOver(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t).withWindow()
	c, note := r.connect(), r.site.Samples().Image
	handOver := func(title string) result {
		return c.call("xhs_publish_content", r.postArgs(title, args{"mode": "hand_over"})).is("pending", true, "status", "awaiting_person")
	}

	abandoned := handOver("算了")
	c.callAndWait("xhs_comment_on_note", args{"feed_id": note.ID, "xsec_token": note.Token, "note": "不必等"}).ok()
	c.call("xhs_cancel_job", args{"job_id": abandoned.get("jobId")}).ok("status", "cancelled")

	// The form of a draft that the user has posted from the app must not stay open.
	draftID := c.call(saveDraft, r.postArgs("手机上发了", nil)).ok().get("draftId")
	ofDraft := c.call("xhs_publish_content", args{"draft_id": draftID, "mode": "hand_over"}).is("status", "awaiting_person")
	c.call(saveDraft, args{"draft_id": draftID, "posted": true}).ok()
	c.call("xhs_get_job", args{"job_id": ofDraft.get("jobId")}).fails("invalid_input", "already been posted")

	waiting := handOver("你来按")
	equal(t, "create requests", r.createRequests(), 0)
	r.pressPublish()
	c.waitForJob(waiting).ok().is("noteId", r.onlyPost("你来按").NoteID, "mode", "hand_over")
}
