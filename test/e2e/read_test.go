package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/sandbox"
)

func countDistinct(values []string) int {
	return len(slices.Compact(slices.Sorted(slices.Values(values))))
}

func expectPrefix(t *testing.T, titles []string, prefix string) {
	t.Helper()
	if len(titles) == 0 || slices.ContainsFunc(titles, func(title string) bool { return !strings.HasPrefix(title, prefix) }) {
		t.Errorf("titles %q do not all begin with %q", titles, prefix)
	}
}

func TestReading(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, site, samples := r.connect(), r.site, r.site.Samples()

	r.step("the home feed", func(t *testing.T) {
		feed := c.call("xhs_discover_feeds", nil).
			ok("count", 20, "hasMore", true, "source", "home_page", "url", "https://www.xiaohongshu.com/explore",
				"feeds.0.id", samples.Image.ID, "feeds.0.modelType", "note", "feeds.0.noteCard.displayTitle", samples.Image.Title,
				"feeds.0.noteCard.user.nickname", samples.Image.Author.Nickname).
			has("feeds.0.xsecToken", "feeds.0.noteCard.type", "feeds.0.noteCard.interactInfo.likedCount", "feeds.0.noteCard.cover.urlDefault")
		equal(t, "distinct notes", countDistinct(feed.column("feeds", "id")), 20)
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
			expectPrefix(t, found.column("feeds", "noteCard.displayTitle"), keyword)
		}
	})

	r.step("no results is an empty success", func(*testing.T) {
		c.call("xhs_search_note", args{"keyword": sandbox.EmptyKeyword}).
			ok("count", 0, "feeds", "[]", "hasMore", false, "nextCursor", absent)
	})

	r.step("a page that never stops changing answers with this query's reply", func(t *testing.T) {
		site.SetFaults(sandbox.Faults{RestlessSearch: true, SearchRedirect: true, SearchV1: true})
		expectPrefix(t, c.call("xhs_search_note", args{"keyword": "露营"}).ok("count", 20).column("feeds", "noteCard.displayTitle"), "露营")
	})

	r.step("a keyword that the page repeats is not mistaken for the site's notice", func(*testing.T) {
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
		before := r.pageLoads()
		c.call("xhs_search_note", args{"keyword": nil, "limit": "many"}).
			fails("invalid_input", "keyword", "limit").
			is("error", "UnknownError").
			has("context.problems.1")
		c.call("xhs_search_note", args{"keyword": "  "}).fails("invalid_input", "blank").is("error", "FeedError")
		c.call("xhs_discover_feeds", args{"limit": 101}).fails("invalid_input", "100")
		c.call("xhs_get_note_detail", args{"feed_id": "../../etc"}).fails("invalid_input", "feed_id")
		c.call("xhs_get_note_detail", args{"feed_id": strings.Repeat("a", 24)}).fails("not_found", "xsec_token")
		c.expectUnknownTool("xhs_no_such_tool")
		equal(t, "pages loaded", r.pageLoads(), before)
	})

	r.step("unknown arguments are named, and browser_path runs nothing", func(t *testing.T) {
		trap := r.writeFile("trap.sh", []byte("#!/bin/sh\ntouch "+r.path("ran")))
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
			"cookies.fileExists", true, "capabilities.toolsAvailable", len(c.outputSchemas), "capabilities.resourcesAvailable", 3).
			has("server.version", "server.framework", "cookies.cookieCount", "capabilities.promptsAvailable")
		c.resource("xhs://config").is("paths.appDataDir", r.home, "browser.loginTimeout", 300, "server.defaultPort", 3000).
			has("logging.level", "xhs", "framework", "version", "paths.cookiesFile", "browser.defaultTimeout", "browser.headlessDefault")
	})
}
