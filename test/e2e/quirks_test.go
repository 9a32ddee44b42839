//go:build faults

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/sandbox"
)

func (r *rig) setQuirks(q sandbox.Quirks) { r.site.SetFaults(sandbox.Faults{Quirks: q}) }

func (r *rig) videoArgs(extra args) args {
	extra["type"], extra["media_paths"] = "video", r.writeFile("clip.mp4", []byte(sandbox.Clip))
	return extra
}

// shortTimeouts is a setting that lets the mock site's delays exceed the browser's timeout without taking minutes.
// longerThanTimeout is such a delay.
const shortTimeouts, longerThanTimeout = "XHS_BROWSER_TIMEOUT=6000", 9 * time.Second

func TestFaultCreatorSignIn(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t, shortTimeouts)
	c, site := r.connect(), r.site
	list := func() result { return c.call("xhs_get_user_notes", args{"limit": 1}) }
	signedOut := func(faults sandbox.Faults) {
		site.RevokeCreatorSession()
		site.SetFaults(faults)
	}

	r.step("a slow sign-in at the root, which sets no cookie, is made once", func(t *testing.T) {
		signedOut(sandbox.Faults{Quirks: sandbox.Quirks{SignInOnlyAtRoot: true, SignInDelay: longerThanTimeout, NoCreatorCookie: true}})
		list().ok("count", 1)
		before := r.pageLoads()
		list().ok("count", 1)
		equal(t, "pages loaded for the second call", r.pageLoads()-before, 1)
	})

	r.step("a session that expires in the middle of a list is not taken for a lost login", func(*testing.T) {
		site.SetFaults(sandbox.Faults{})
		for range 30 {
			site.AddOwnNote(sandbox.Note{Title: "旧笔记", Time: time.Now().Add(-time.Hour)})
		}
		cursor := list().ok("hasMore", true).get("nextCursor")
		site.RevokeCreatorSession()
		c.call("xhs_get_user_notes", args{"cursor": cursor, "limit": 30}).ok("count", 30)

		cursor = c.call(analyticsTool, args{"report": "notes", "limit": 1}).ok("hasMore", true).get("nextCursor")
		site.RevokeCreatorSession()
		c.call(analyticsTool, args{"report": "notes", "cursor": cursor, "limit": 30}).fails("invalid_input", "no longer open")
		c.call(analyticsTool, args{"report": "notes", "limit": 30}).ok("count", 30)
	})

	r.step("a slow login page is waited for", func(*testing.T) {
		signedOut(sandbox.Faults{Delay: map[string]time.Duration{"/login": longerThanTimeout}})
		list().ok("count", 1)
	})

	for _, step := range []sandbox.SignInStep{sandbox.SignInTerms, sandbox.SignInQR} {
		r.step(string(step)+" goes to the user", func(t *testing.T) {
			signedOut(sandbox.Faults{SignInAsks: step})
			failure := c.publish("条款", args{"repeat_key": step}).fails("verification_required").is("status", "failed")
			contains(t, "next", failure.get("next"), "console")
			equal(t, "presses in the terms", site.DialogPresses(), 0)

			// The page is still open, so it goes on once the user has done their part.
			homes := site.CountRequests("GET", "/new/home") + site.CountRequests("GET", "/publish/publish")
			site.PassSignIn()
			eventually(
				t,
				"the page has signed in",
				func() bool {
					return site.CountRequests("GET", "/new/home")+site.CountRequests("GET", "/publish/publish") > homes
				},
			)
			list().ok("count", 1)
		})
	}

	r.step("a 401 from another host does not end the session", func(*testing.T) {
		r.setQuirks(sandbox.Quirks{FormerShop: true})
		c.publish("开过店", nil).ok()
	})

	r.step("a form that redirects through the login page is filled again", func(*testing.T) {
		// Sign in first, so that the redirect to the login page is not mistaken for the first sign-in.
		list().ok("count", 1)
		site.SetFaults(sandbox.Faults{ShopBounces: 1, UploadDelay: time.Second})
		c.publish("弹回", nil).ok()
		r.onlyPost("弹回")
	})

	r.step("a form that always redirects to the login page fails", func(t *testing.T) {
		before := r.createRequests()
		site.SetFaults(sandbox.Faults{ShopBounces: 99, UploadDelay: time.Second})
		contains(t, "next", c.publish("总弹回", nil).fails("login_required").get("next"), "shop")
		equal(t, "create requests", r.createRequests(), before)
		c.call("xhs_auth_status", nil).ok("loggedIn", true)
	})

	r.step("a terms dialog on a signed-in page is left to the user", func(t *testing.T) {
		site.SetFaults(sandbox.Faults{TermsOnForm: true})
		c.publish("新条款", nil).fails("verification_required").is("status", "failed", "context.reason", "creator_sign_in")
		polls := func() int { return site.CountRequests("GET", "/api/galaxy/sandbox/terms") }
		before := polls()
		eventually(t, "the page has stayed open", func() bool { return polls() > before+5 })
		equal(t, "presses in the terms", site.DialogPresses(), 0)
		c.call("xhs_auth_status", nil).ok("creatorLoggedIn", true)
		site.PassSignIn()
		c.publish("新条款", nil).ok()
		r.onlyPost("新条款")
	})

	r.step("a dialog that asks for more than consent is reported as a site change", func(*testing.T) {
		site.SetFaults(sandbox.Faults{UnknownDialog: true})
		c.publish("未知", nil).fails("site_changed", "服务协议更新")
	})

	r.step("a refused sign-in is a failure of the login", func(*testing.T) {
		signedOut(sandbox.Faults{RefuseSSO: true})
		list().fails("login_required").is("context.reason", "creator_signed_out")
	})

	r.step("an expired main login is named as the cause", func(*testing.T) {
		c.call("xhs_auth_status", nil).ok("loggedIn", true)
		signedOut(sandbox.Faults{})
		site.ExpireSession()
		list().fails("login_required").is("context.reason", "logged_out")
	})
}

// With the default timeout, a sign-in may take longer than a read's time limit.
func TestFaultSignInSurvivesARead(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c := r.connect()
	r.setQuirks(sandbox.Quirks{SignInOnlyAtRoot: true, SignInDelay: time.Minute})
	failure := c.call("xhs_get_user_notes", nil).fails("unavailable").is("context.reason", "timeout")
	contains(t, "next", failure.get("next"), "same call again")
	c.call("xhs_auth_status", nil).ok("loggedIn", true, "creatorLoggedIn", absent)
	r.setQuirks(sandbox.Quirks{})
	c.call("xhs_get_user_notes", args{"limit": 1}).ok("count", 1)
}

func TestFaultRefusedSignInIsNotATimeout(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c := r.connect()
	for _, path := range []string{"/service-ticket", "/galaxy/user/info"} {
		r.step(path, func(*testing.T) {
			r.site.SetFaults(
				sandbox.Faults{Quirks: sandbox.Quirks{SignInOnlyAtRoot: true}, Response: sandbox.ResponseNotLoggedIn, ResponsePath: path},
			)
			c.call(analyticsTool, nil).fails("login_required").is("context.reason", "creator_signed_out")
		})
	}
}

func TestFaultPublishForm(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t, shortTimeouts)
	c, site := r.connect(), r.site
	sendsNothing := func(name string, faults sandbox.Faults, extra args, kind string, words ...string) {
		r.step(name, func(t *testing.T) {
			before := r.createRequests()
			site.SetFaults(faults)
			c.publish("不发", extra).fails(kind, words...).is("status", "failed")
			equal(t, "create requests", r.createRequests(), before)
		})
	}

	r.step("a video's guide is dismissed", func(*testing.T) {
		c.publish("引导", r.videoArgs(args{})).ok()
		r.onlyPost("引导")
	})

	r.step("a video is waited for while the site processes it", func(*testing.T) {
		r.setQuirks(sandbox.Quirks{VideoProcessing: longerThanTimeout})
		c.publish("处理", r.videoArgs(args{})).ok()
		r.onlyPost("处理")
	})
	r.step("a video is waited for before its upload begins", func(*testing.T) {
		r.setQuirks(sandbox.Quirks{VideoPreparation: longerThanTimeout})
		c.publish("准备", r.videoArgs(args{})).ok()
		r.onlyPost("准备")
	})
	sendsNothing("a video that the site fails", sandbox.Faults{FailVideo: true}, r.videoArgs(args{}), "unavailable", "视频上传失败")

	r.step("a cover that loads slowly is the one posted", func(t *testing.T) {
		r.setQuirks(sandbox.Quirks{SlowCover: 3 * time.Second})
		c.publish("封面", r.videoArgs(args{"cover": "one.png"})).ok()
		expectUploads(t, []sandbox.Upload{r.onlyPost("封面").Cover}, testPNG(1))
	})
	for name, faults := range map[string]sandbox.Faults{"by POST": {CoverByPost: true}, "shown late": {StaleThumbnail: true}} {
		r.step("a cover "+name+" is known by its thumbnail", func(t *testing.T) {
			site.SetFaults(faults)
			c.publish(name, r.videoArgs(args{"cover": "one.png"})).ok("warnings", absent)
			expectUploads(t, []sandbox.Upload{r.onlyPost(name).Cover}, testPNG(1))
		})
	}
	r.step("a cover that cannot be read back comes with a warning", func(*testing.T) {
		site.SetFaults(sandbox.Faults{CoverOnCanvas: true})
		c.publish("画布", r.videoArgs(args{"cover": "one.png"})).ok().warns("thumbnail")
	})
	sendsNothing(
		"a cover with neither sign",
		sandbox.Faults{CoverOnCanvas: true, CoverByPost: true},
		r.videoArgs(args{"cover": "one.png"}),
		"site_changed",
		"cover",
	)
	sendsNothing(
		"a cover that does not take",
		sandbox.Faults{StuckCover: true},
		r.videoArgs(args{"cover": "one.png"}),
		"site_changed",
		"cover",
	)

	r.step("topics are added despite a failed search and stale suggestions", func(t *testing.T) {
		r.setQuirks(sandbox.Quirks{TopicHiccup: true, StaleTopics: true})
		topics := []string{"咖啡", "咖啡日常", "茶"}
		c.publish("话题", args{"tags": topics}).ok()
		equal(t, "topics", fmt.Sprint(r.onlyPost("话题").Topics), fmt.Sprint(topics))
	})
	sendsNothing("an outage is not a missing topic", sandbox.Faults{TopicOutage: true}, args{"tags": "甲"}, "unavailable", "500")

	r.step("an empty postTime hides no other option from the last check", func(t *testing.T) {
		r.setQuirks(sandbox.Quirks{EmptyPostTime: true})
		c.publish("旧页面", args{"declaration": "ai", "original": true}).ok()
		equal(t, "declaration", r.onlyPost("旧页面").Declaration, sandbox.DeclaredAI)
	})

	r.step("a telemetry request does not make a refusal uncertain", func(*testing.T) {
		site.SetFaults(sandbox.Faults{Quirks: sandbox.Quirks{Metrics: true}, SubmitToast: "请绑定手机号"})
		c.publish("上报", nil).fails("refused", "请绑定手机号")
	})
}

func TestFaultControlsAndLists(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t, shortTimeouts)
	c, site, note := r.connect(), r.site, r.site.Samples().Image
	search := func(t *testing.T) {
		found := c.call("xhs_search_note", args{"keyword": "露营", "sort": "latest", "note_type": "video"}).ok("filters.sort", "latest")
		equal(t, "kinds of note", fmt.Sprint(slices.Compact(found.column("feeds", "noteCard.type"))), "[video]")
	}

	r.step("controls that move away or are covered are each pressed once", func(t *testing.T) {
		r.setQuirks(sandbox.Quirks{Ambush: true})
		search(t)
		c.callAndWait("xhs_comment_on_note", args{"feed_id": note.URL(), "note": "躲开"}).ok()
		equal(t, "comments", len(site.PostedComments(note.ID)), 1)
		id := c.publish("躲开", nil).ok().get("noteId")
		r.onlyPost("躲开")
		c.callAndWait("xhs_delete_note", args{"note_id": id}).ok()
		equal(t, "deleted", strings.Join(site.Deleted(), " "), id)
	})

	r.step("the filter panel is opened again after an AI summary", func(t *testing.T) {
		r.setQuirks(sandbox.Quirks{AISummary: true})
		search(t)
	})

	r.step("distance needs a location", func(*testing.T) {
		c.call("xhs_search_note", args{"keyword": "露营", "distance": "city"}).ok().warns("location")
		site.SetFaults(sandbox.Faults{NoLocation: true})
		c.call("xhs_search_note", args{"keyword": "露营", "distance": "city"}).fails("refused", "location")
	})

	r.step("a delete with its id in the query", func(t *testing.T) {
		r.setQuirks(sandbox.Quirks{DeleteByQuery: true})
		id := site.OwnNotes()[4].ID
		c.callAndWait("xhs_delete_note", args{"note_id": id}).ok()
		equal(t, "deleted", slices.Contains(site.Deleted(), id), true)
	})

	r.step("the newest note is the one just posted, though it is listed late", func(t *testing.T) {
		site.SetFaults(sandbox.Faults{ListingDelay: 4 * time.Second})
		before := len(site.Deleted())
		id := c.publish("晚到", nil).ok().get("noteId")
		c.callAndWait("xhs_delete_note", args{"last_published": true}).ok("noteId", id)
		equal(t, "deleted", strings.Join(site.Deleted()[before:], " "), id)
	})

	r.step("a home feed that comes by its own first request", func(*testing.T) {
		r.setQuirks(sandbox.Quirks{FeedByRequest: true})
		c.call("xhs_discover_feeds", args{"limit": 30}).ok("count", 30, "feeds.0.id", note.ID)
	})

	r.step("the table of notes says which days it covers", func(t *testing.T) {
		today := time.Now().In(xhs.Beijing)
		figures := c.call(analyticsTool, args{"report": "notes"}).ok("window.days", 30).warns("xhs_get_user_notes")
		contains(t, "the window's end", figures.get("window.to"), today.Format("2006-01"))
	})

	r.step("missing access to statistics is detected from the status alone", func(*testing.T) {
		site.SetFaults(sandbox.Faults{NoDataAccess: true, SilentNoAccess: true})
		c.call(analyticsTool, nil).fails("refused").is("context.reason", "no_data_access")
	})

	r.step("error 300012 names the headless browser as the likely cause", func(*testing.T) {
		site.SetFaults(sandbox.Faults{RefuseHeadless: true})
		c.call("xhs_discover_feeds", nil).fails("refused", "no window", "XHS_CDP_URL").is("context.siteCode", 300012)
		site.ExpireSession()
		r.run("logout")
		c.call("xhs_auth_login", nil).fails("refused", "no window", "XHS_CDP_URL")
	})
}

func TestFaultCreatorSignInBySMS(t *testing.T) {
	t.Parallel()
	r := newRig(t, shortTimeouts)
	c, site := r.connect(), r.site
	site.SetFaults(sandbox.Faults{Overseas: true})
	c.call("xhs_auth_login", nil).ok("step", "scan")
	site.ConfirmQR()
	c.waitForLoginStep("done")

	site.SetFaults(sandbox.Faults{SignInAsks: sandbox.SignInSMS, Quirks: sandbox.Quirks{SignInOnlyAtRoot: true}})
	failure := c.call("xhs_get_user_notes", args{"limit": 1}).fails("verification_required", "SMS")
	contains(t, "next", failure.get("next"), "console")
	site.PassSignIn()
	eventually(t, "the page has signed in", func() bool { return site.CountRequests("GET", "/new/home") > 0 })
	c.call("xhs_get_user_notes", args{"limit": 1}).ok("count", 1)
}
