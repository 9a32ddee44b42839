package e2e

import (
	"bytes"
	"image/png"
	"os"
	"testing"
	"time"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"

	"xhs-mcp/internal/sandbox"
)

func decodeQRCode(t *testing.T, r result) string {
	t.Helper()
	if len(r.images) != 1 {
		t.Fatalf("the result has %d images: %s", len(r.images), r.text)
	}
	picture, err := png.Decode(bytes.NewReader(r.images[0]))
	check(t, err)
	bitmap, err := gozxing.NewBinaryBitmapFromImage(picture)
	check(t, err)
	read, err := qrcode.NewQRCodeReader().Decode(bitmap, map[gozxing.DecodeHintType]any{gozxing.DecodeHintType_PURE_BARCODE: true})
	check(t, err)
	return read.GetText()
}

func (c *client) waitForLoginStep(step string) (last result) {
	c.rig.t.Helper()
	eventually(c.rig.t, "the login reaches "+step, func() bool {
		last = c.call("xhs_auth_login", args{"wait": 1})
		return last.get("step") == step
	})
	return last
}

func TestLogin(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c, site := r.connect(), r.site

	r.step("being logged out is an answer, and a failure for lists", func(*testing.T) {
		c.call("xhs_auth_status", nil).
			ok("loggedIn", false, "status", "logged_out", "profile", absent, "urlChecked", "https://www.xiaohongshu.com/explore")
		c.call("xhs_discover_feeds", nil).fails("login_required").is("error", "AuthenticationError", "context.operation", "get_feed_list")
		c.call("xhs_search_note", args{"keyword": "咖啡"}).fails("login_required")
		note := site.Samples().Image
		c.call("xhs_comment_on_note", args{"feed_id": note.ID, "xsec_token": note.Token, "note": "好"}).
			fails("login_required").is("error", "AuthenticationError", "context.operation", "comment_on_feed", "context.feedId", note.ID)
		c.call("xhs_auth_login", args{"code": "123456"}).fails("invalid_input", "not asking")
	})

	r.step("a guest can still read a note", func(*testing.T) {
		note := site.Samples().Image
		c.call("xhs_get_note_detail", args{"feed_id": note.ID, "xsec_token": note.Token}).ok("detail.note.title", note.Title)
	})

	r.step("an expired code is replaced, and a second one is shown on the same page", func(t *testing.T) {
		site.SetFaults(sandbox.Faults{LoginCheck: sandbox.CheckSecondQR})
		first := c.call("xhs_auth_login", nil).
			ok("step", "scan", "status", "login_started", "action", "qr_shown").
			has("instructions.3", "note", "message")
		contains(t, "the notice", first.get("notice"), "no rate of use is known to be safe")
		equal(t, "the code", decodeQRCode(t, first), site.QRText())
		if saved, _ := os.ReadFile(first.get("qrPath")); !bytes.Equal(saved, first.images[0]) {
			t.Error("qrPath does not hold the code")
		}

		site.ExpireQR()
		eventually(
			t,
			"a fresh code is shown",
			func() bool {
				return decodeQRCode(t, c.call("xhs_auth_login", args{"wait": 1})) != decodeQRCode(t, first)
			},
		)
		pages := r.pageLoads()
		site.ScanQR()
		c.waitForLoginStep("confirm")
		c.call("xhs_auth_status", nil).ok("loggedIn", false, "loginStep", "confirm")
		site.ConfirmQR()
		equal(t, "the second code", decodeQRCode(t, c.waitForLoginStep("second_scan")), site.QRText())
		equal(t, "page loads since the scan", r.pageLoads(), pages)

		site.ConfirmSecondQR()
		c.waitForLoginStep("done").
			is("action", "logged_in", "status", "logged_in", "profile.nickname", site.Account().Nickname, "profile.xhsNumber", site.Account().RedID)
		c.call("xhs_auth_login", nil).ok("step", "done", "action", "none")
	})

	r.step("logout ends the session here and on the site", func(t *testing.T) {
		c.call("xhs_auth_logout", nil).ok("status", "logged_out", "action", "logged_out", "warnings", absent)
		equal(t, "logged in on the site", site.LoggedIn(site.Account()), false)
		c.resource("xhs://cookies").is("fileExists", false, "cookieCount", 0)
		c.call("xhs_auth_logout", nil).ok()
	})

	r.step("an SMS code is entered, in a page without its state global", func(*testing.T) {
		site.SetFaults(sandbox.Faults{LoginCheck: sandbox.CheckSMS, StateRemoved: true})
		c.call("xhs_auth_login", nil).ok("step", "scan")
		site.ConfirmQR()
		c.waitForLoginStep("sms")
		c.call("xhs_auth_login", args{"code": "000000"}).fails("refused", "SMS code")
		c.call("xhs_auth_login", args{"code": 246810}).ok()
		c.waitForLoginStep("done")
		c.call("xhs_auth_status", nil).
			ok("loggedIn", true, "profile.userId", site.Account().UserID, "site", "xiaohongshu").
			has("profile.profileUrl")
	})

	r.step("a login elsewhere is distinguished from an expired one, even with slow scripts", func(*testing.T) {
		site.NewSession(site.Account())
		site.SetFaults(sandbox.Faults{Delay: map[string]time.Duration{"/shell.js": 2 * time.Second}})
		c.call("xhs_discover_feeds", nil).fails("login_required", "登录超限").is("context.reason", "displaced")
	})

	r.step("the command draws the code and gives up in time", func(t *testing.T) {
		out := r.run("login", "-t", "1")
		out.fails("login_required", "not finished").is("status", "error")
		equal(t, "exit code", out.exit, 3)
		contains(t, "stderr", out.stderr, "no rate of use is known to be safe", "█▀", "login-qr.png")
	})
}
