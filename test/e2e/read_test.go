package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/sandbox"
)

func distinct(values []string) int { return len(slices.Compact(slices.Sorted(slices.Values(values)))) }

func allBegin(t *testing.T, titles []string, prefix string) {
	t.Helper()
	if len(titles) == 0 || slices.ContainsFunc(titles, func(title string) bool { return !strings.HasPrefix(title, prefix) }) {
		t.Errorf("titles %q do not all begin with %q", titles, prefix)
	}
}

func TestReading(t *testing.T) {
	t.Parallel()
	r := loggedIn(t)
	c, site, samples := r.connect(), r.site, r.site.Samples()

	r.step("the home feed", func(t *testing.T) {
		feed := c.call("xhs_discover_feeds", nil).
			ok("count", 20, "hasMore", true, "source", "home_page", "url", "https://www.xiaohongshu.com/explore",
				"feeds.0.id", samples.Image.ID, "feeds.0.modelType", "note", "feeds.0.noteCard.displayTitle", samples.Image.Title,
				"feeds.0.noteCard.user.nickname", samples.Image.Author.Nickname).
			has("feeds.0.xsecToken", "feeds.0.noteCard.type", "feeds.0.noteCard.interactInfo.likedCount", "feeds.0.noteCard.cover.urlDefault")
		equal(t, "distinct notes", distinct(feed.column("feeds", "id")), 20)
	})

	r.step("a note, by the id that the feed gave", func(*testing.T) {
		c.call("xhs_get_note_detail", args{"note_id": samples.Image.ID}).ok("feedId", samples.Image.ID,
			"detail.note.desc", samples.Image.Desc, "detail.note.time", samples.Image.Time.UnixMilli(), "detail.comments.hasMore", false,
			"detail.comments.list.0.content", site.Comments(samples.Image.ID)[0].Content).has("url", "detail.note.imageList.2.urlDefault")
	})

	r.step("a note whose text looks like code and like errors", func(*testing.T) {
		c.call("xhs_get_note_detail", args{"feed_id": samples.OddText.ID}).ok("detail.note.desc", samples.OddText.Desc, "warnings", absent)
	})

	r.step("keywords arrive as they were given", func(t *testing.T) {
		for _, keyword := range []string{"手冲 咖啡", "100%棉 & a+b#c", `"><script>`} {
			found := c.call("xhs_search_note", args{"keyword": " " + keyword + " ", "limit": "3"}).
				ok("keyword", keyword, "count", 3).
				has("searchUrl")
			allBegin(t, found.column("feeds", "noteCard.displayTitle"), keyword)
		}
	})

	r.step("no results is an empty success", func(*testing.T) {
		c.call("xhs_search_note", args{"keyword": sandbox.EmptyKeyword}).
			ok("count", 0, "feeds", "[]", "hasMore", false, "nextCursor", absent)
	})

	r.step("a page that never stops changing answers with this query's reply", func(t *testing.T) {
		site.SetFaults(sandbox.Faults{RestlessSearch: true, SearchRedirect: true, SearchV1: true})
		allBegin(t, c.call("xhs_search_note", args{"keyword": "露营"}).ok("count", 20).column("feeds", "noteCard.displayTitle"), "露营")
	})

	r.step("a keyword that the page repeats is not taken for the site's notice", func(*testing.T) {
		site.SetFaults(sandbox.Faults{
			Rename: map[string]string{"加载中</div></div>": "${query.get('keyword')} 私密笔记</div></div>"},
			Delay:  map[string]time.Duration{"/search/notes": 700 * time.Millisecond},
		})
		c.call("xhs_search_note", args{"keyword": "搜索次数已达今日上限"}).ok("count", 20)
	})

	r.step("reading works without the state global", func(*testing.T) {
		site.SetFaults(sandbox.Faults{StateRemoved: true})
		c.call("xhs_auth_status", nil).ok("loggedIn", true)
		c.call("xhs_discover_feeds", nil).ok("count", 20)
		c.call("xhs_search_note", args{"keyword": "咖啡"}).ok("count", 20)
		c.call("xhs_get_note_detail", args{"feed_id": samples.Image.ID}).
			ok("detail.note.title", samples.Image.Title).
			has("detail.comments.list.2")
	})

	r.step("bad arguments never reach the site", func(t *testing.T) {
		before := r.documents()
		c.call("xhs_search_note", args{"keyword": nil, "limit": "many"}).
			fails("invalid_input", "keyword", "limit").
			is("error", "UnknownError").
			has("context.problems.1")
		c.call("xhs_search_note", args{"keyword": "  "}).fails("invalid_input", "blank").is("error", "FeedError")
		c.call("xhs_discover_feeds", args{"limit": 101}).fails("invalid_input", "100")
		c.call("xhs_get_note_detail", args{"feed_id": "../../etc"}).fails("invalid_input", "feed_id")
		c.call("xhs_get_note_detail", args{"feed_id": strings.Repeat("a", 24)}).fails("not_found", "xsec_token")
		c.lacks("xhs_no_such_tool")
		equal(t, "pages loaded", r.documents(), before)
	})

	r.step("unknown arguments are named, and browser_path runs nothing", func(t *testing.T) {
		trap := r.write("trap.sh", []byte("#!/bin/sh\ntouch "+r.path("ran")))
		check(t, os.Chmod(trap, 0o700))
		c.call("xhs_discover_feeds", args{"colour": "red", "browser_path": trap}).ok().warns("colour", "browser_path")
		if _, err := os.Stat(r.path("ran")); err == nil {
			t.Error("browser_path was run")
		}
	})

	r.step("the commands", func(t *testing.T) {
		r.run("feeds", "-l", "2").ok("count", 2)
		r.run("search", "-k", "咖啡", "--raw").ok("keyword", "咖啡").has("feeds.0.noteCard.user.avatar")
		r.run("note-detail", "--feed-id", samples.Video.ID, "--xsec-token", samples.Video.Token).
			ok("detail.note.type", "video").
			has("detail.note.video.url")
		compact := r.run("--compact", "call", "xhs_search_note", `{"keyword":"茶","limit":1}`)
		compact.ok("count", 1)
		equal(t, "lines of compact output", strings.Count(compact.stdout, "\n"), 1)
	})

	r.step("the resources", func(*testing.T) {
		c.resource("xhs://status").is("server.status", "running", "server.name", "xhs-mcp", "authentication.loggedIn", true,
			"cookies.fileExists", true, "capabilities.toolsAvailable", len(c.outputs), "capabilities.resourcesAvailable", 3).
			has("server.version", "server.framework", "cookies.cookieCount", "capabilities.promptsAvailable")
		c.resource("xhs://config").is("paths.appDataDir", r.home, "browser.loginTimeout", 300, "server.defaultPort", 3000).
			has("logging.level", "xhs", "framework", "version", "paths.cookiesFile", "browser.defaultTimeout", "browser.headlessDefault")
	})
}

func TestFailuresAreToldApart(t *testing.T) {
	t.Parallel()
	r := loggedIn(t, "XHS_BROWSER_TIMEOUT=5000")
	c, site, note := r.connect(), r.site, r.site.Samples().Image
	search := func() result { return c.call("xhs_search_note", args{"keyword": "咖啡"}) }
	open := func() result {
		return c.call("xhs_get_note_detail", args{"feed_id": note.ID, "xsec_token": note.Token})
	}
	page := func(fault sandbox.PageFault) sandbox.Faults { return sandbox.Faults{Page: fault} }
	reply := func(fault sandbox.ReplyFault) sandbox.Faults {
		return sandbox.Faults{Reply: fault, ReplyPath: "/search/notes"}
	}

	// The first pause of each kind is tried with every tool, and later pauses with a search only.
	triedEveryTool := map[string]bool{}
	for _, test := range []struct {
		faults       sandbox.Faults
		call         func() result
		kind, reason string
	}{
		{page(sandbox.PageLoginWall), search, "login_required", "logged_out"},
		{page(sandbox.PageUnavailable), open, "not_found", "unopenable"},
		{page(sandbox.PageMalformedLink), open, "not_found", "malformed_link"},
		{page(sandbox.PageRateLimited), open, "rate_limited", "too_frequent"},
		{page(sandbox.PageAddressRefused), search, "refused", "address_blocked"},
		{page(sandbox.PageChallenge), search, "verification_required", "challenge"},
		{page(sandbox.PageAppOnly), open, "not_found", "app_only"},
		{page(sandbox.PageDeleted), open, "not_found", "gone"},
		{page(sandbox.PagePrivate), open, "not_found", "gone"},
		{page(sandbox.PageNotFound), open, "not_found", "gone"},
		{page(sandbox.PageSearchCap), search, "rate_limited", "search_cap"},
		{page(sandbox.PageBanned), search, "refused", "banned"},
		{reply(sandbox.ReplyVerify471), search, "verification_required", "challenge"},
		{reply(sandbox.ReplyVerifyBare), search, "verification_required", "challenge"},
		{reply(sandbox.ReplyLoginExpired), search, "login_required", "expired"},
		{reply(sandbox.ReplyRestricted), search, "refused", "restricted"},
		{reply(sandbox.ReplyAccountAbnormal), search, "refused", "account_risk"},
		{reply(sandbox.ReplyRateLimited), search, "rate_limited", "too_frequent"},
		{reply(sandbox.ReplyBrowserRejected), search, "refused", "browser_rejected"},
		{reply(sandbox.ReplyEmptyData), search, "login_required", "empty_reply"},
		{sandbox.Faults{Delay: map[string]time.Duration{"/search/notes": 8 * time.Second}}, search, "unavailable", "timeout"},
	} {
		r.step(string(test.faults.Page)+string(test.faults.Reply)+" is "+test.reason, func(*testing.T) {
			site.SetFaults(test.faults)
			test.call().fails(test.kind).is("context.reason", test.reason)
			site.SetFaults(sandbox.Faults{})
			if test.kind != "refused" && test.kind != "rate_limited" && test.kind != "verification_required" {
				return
			}
			if !triedEveryTool[test.kind] {
				triedEveryTool[test.kind] = true
				r.expectPause(c)
				return
			}
			search().fails("not_allowed", "paused")
			r.asUser("", "resume").ok()
		})
	}

	r.step("a wrong token", func(*testing.T) {
		c.call("xhs_get_note_detail", args{"feed_id": note.ID, "xsec_token": site.Samples().Video.Token}).
			fails("not_found").is("context.siteCode", 300031, "context.feedId", note.ID, "error", "FeedError")
	})

	r.step("an unexpected page leaves private evidence without tokens", func(t *testing.T) {
		site.SetFaults(page(sandbox.PageBlank))
		failure := open()
		dir := failure.get("context.evidence")
		failure.fails("site_changed", "opening the note", dir).is("context.step", "opening the note")
		for _, name := range []string{"screenshot.jpg", "page.txt"} {
			info, err := os.Stat(filepath.Join(dir, name))
			check(t, err)
			equal(t, "mode of "+name, info.Mode().Perm(), 0o600)
		}
		if outline, _ := os.ReadFile(filepath.Join(dir, "page.txt")); strings.Contains(string(outline), note.Token[:20]) {
			t.Error("the evidence holds the note's token")
		}
	})

	r.step("a guest's page whose scripts never come is still a guest's", func(*testing.T) {
		site.ExpireSession()
		site.SetFaults(sandbox.Faults{Delay: map[string]time.Duration{"/shell.js": time.Minute}})
		search().fails("login_required").is("context.reason", "logged_out")
	})
}
