//go:build scenes

package e2e

import (
	"bytes"
	"fmt"
	"image/jpeg"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/sandbox"
)

const maxResultBytes = 40_000

// expectPageLoads checks how many pages the site is asked for during a part of a test.
func (r *rig) expectPageLoads(want int, part func()) {
	r.t.Helper()
	before := r.pageLoads()
	part()
	equal(r.t, "pages loaded", r.pageLoads()-before, want)
}

// allPages follows a list to its end.
func (c *client) allPages(tool string, arguments args) (all []result) {
	t := c.rig.t
	t.Helper()
	for {
		page := c.call(tool, arguments).ok()
		if len(page.text) > maxResultBytes {
			t.Errorf("a result of %s has %d bytes", tool, len(page.text))
		}
		all = append(all, page)
		if page.get("hasMore") != "true" {
			return all
		}
		arguments["cursor"] = page.get("nextCursor")
	}
}

func columnOfPages(pages []result, list, path string) (column []string) {
	for _, page := range pages {
		column = append(column, page.column(list, path)...)
	}
	return column
}

func expectList(t *testing.T, what string, got, want []string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestSceneResearch(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t)
	c, site, samples := r.connect(), r.site, r.site.Samples()
	links := site.NewShortLinks(samples.Image)
	searches := func() int { return site.CountRequests("POST", "/search/notes") }

	r.step("the whole job", func(t *testing.T) {
		shared := c.call("xhs_get_note_detail", args{"feed_id": "看看这篇 " + links.Note + "，复制本条信息", "images": 2}).
			ok("feedId", samples.Image.ID, "warnings", absent)
		contains(t, "the link", shared.get("url"), "xsec_token=CB", "xsec_source=app_share")
		equal(t, "the sharer is named", strings.Contains(shared.text, "shareRedId") || strings.Contains(shared.text, "share_id"), false)
		equal(t, "images", len(shared.images), 2)
		picture, err := jpeg.DecodeConfig(bytes.NewReader(shared.images[1]))
		equal(t, "a legible picture", err == nil && picture.Height == 960, true)

		found := c.call("xhs_search_note", args{"keyword": "手冲咖啡", "sort": "most_collected", "published": "一周内", "limit": 60}).
			ok("count", 60, "filters", "map[published:week sort:most_collected]")
		ids := found.column("feeds", "id")
		equal(t, "distinct notes", countDistinct(ids), 60)
		for i, id := range ids {
			note, _ := site.Note(id)
			if before, _ := site.Note(
				ids[max(i-1, 0)],
			); note.Collects > before.Collects ||
				time.Since(note.Time) > 7*24*time.Hour+time.Hour {
				t.Fatalf("result %d does not keep to the filters: %+v", i, note)
			}
		}
		for _, id := range ids[:5] {
			r.expectPageLoads(1, func() {
				c.call("xhs_get_note_detail", args{"feed_id": id}).ok("feedId", id)
				c.call("xhs_get_comments", args{"feed_id": id}).ok("feedId", id, "total", len(site.Comments(id)))
			})
		}
		for _, id := range []string{ids[0], ids[3]} {
			c.callAndWait("xhs_collect_note", args{"feed_id": id}).ok("collected", true, "changed", true)
		}
		expectList(t, "collected", site.Collected()[:2], []string{ids[3], ids[0]})
		equal(t, "pages loaded in all", r.pageLoads(), 8)
		t.Logf("60 results take %d bytes", len(found.text))
	})

	r.step("a note's eighteen pictures are all attached", func(t *testing.T) {
		note := site.AddOwnNote(sandbox.Note{Title: "十八张", Images: slices.Repeat(samples.Image.Images, 6)})
		equal(t, "images", len(c.call("xhs_get_note_detail", args{"feed_id": note.URL(), "images": 18}).ok().images), 18)
	})

	r.step("only the filters that differ are pressed, and each reaches the site", func(t *testing.T) {
		site.SetFaults(sandbox.Faults{SearchV1: true, FilterOnClick: true})
		before := searches()
		c.call("xhs_search_note", args{"keyword": "露营", "sort": "最新", "note_type": "不限", "published": "不限", "among": "不限", "distance": "不限", "limit": 5}).
			ok("filters", "map[sort:latest]")
		equal(t, "searches", searches()-before, 2)

		site.SetFaults(sandbox.Faults{SearchV1: true, RestlessSearch: true})
		all := c.call("xhs_search_note", args{"keyword": "露营", "sort": "Most-Liked", "note_type": "video", "published": "half_year", "among": "unseen", "distance": "city", "limit": 5}).
			ok()
		expectPrefix(t, all.column("feeds", "noteCard.displayTitle"), "露营")
		expectPrefix(t, all.column("feeds", "noteCard.type"), "video")
		requests := slices.DeleteFunc(site.Requests(), func(q sandbox.Request) bool { return !strings.Contains(q.Body, "露营") })
		contains(t, "the last search", requests[len(requests)-1].Body, "popularity_descending", "视频笔记", "半年内", "未看过", "同城")
		r.expectPageLoads(0, func() {
			c.call("xhs_search_note", args{"keyword": "露营", "sort": "best", "distance": "far"}).
				fails("invalid_input", "most_liked", "nearby")
			c.call("xhs_search_note", args{"keyword": "露营", "cursor": all.get("nextCursor")}).fails("invalid_input", "another list")
		})
	})

	r.step("pages have no gap or duplicate, cost no load, and stay small", func(t *testing.T) {
		var pages []result
		r.expectPageLoads(1, func() {
			pages = c.allPages("xhs_search_note", args{"keyword": "烘焙", "note_type": "video", "limit": 100})
		})
		pages[0].warns("40 KB")
		ids := columnOfPages(pages, "feeds", "id")
		equal(t, "results and distinct results", [2]int{len(ids), countDistinct(ids)}, [2]int{80, 80})

		trimmed, raw := c.call("xhs_search_note", args{"keyword": "烘焙"}).
			ok(),
			c.call("xhs_search_note", args{"keyword": "烘焙", "raw": true}).
				ok()
		equal(
			t,
			fmt.Sprintf("%d bytes are at most half of %d", len(trimmed.text), len(raw.text)),
			2*len(trimmed.text) <= len(raw.text),
			true,
		)
		t.Logf("a page takes %d bytes, and %d raw", len(trimmed.text), len(raw.text))
		c.call("xhs_search_note", args{"keyword": "烘焙", "cursor": trimmed.get("nextCursor")}).
			fails("invalid_input").
			is("context.reason", "cursor_expired")

		var want []string
		for _, note := range site.Notes() {
			if note.Channel == "homefeed.food_v3" {
				want = append(want, note.ID)
			}
		}
		r.expectPageLoads(1, func() {
			expectList(t, "the channel", columnOfPages(c.allPages("xhs_discover_feeds", args{"channel": "美食"}), "feeds", "id"), want)
		})
	})

	r.step("ten searches at once each get their own results", func(t *testing.T) {
		var calls sync.WaitGroup
		for i := range 10 {
			calls.Go(func() {
				keyword := "词" + strconv.Itoa(i)
				expectPrefix(
					t,
					c.call("xhs_search_note", args{"keyword": keyword}).is("count", 20).column("feeds", "noteCard.displayTitle"),
					keyword,
				)
			})
		}
		calls.Wait()
	})

	r.step("short links of every kind", func(*testing.T) {
		r.expectPageLoads(1, func() {
			c.call("xhs_get_comments", args{"feed_id": links.Dead}).fails("not_found").is("context.reason", "dead_link")
		})
		c.call("xhs_get_comments", args{"feed_id": links.Foreign}).fails("invalid_input", "foreign.invalid", "not followed")
		c.call("xhs_get_comments", args{"feed_id": "标题… " + links.NoteCN + " 跳转【小红书】看看笔记详情~"}).ok("feedId", samples.Image.ID)
		c.call("xhs_get_comments", args{"feed_id": links.ViaLogin}).ok("feedId", samples.Image.ID)
		c.call("xhs_get_comments", args{"feed_id": links.Profile}).fails("invalid_input", "profile")
		r.expectPageLoads(1, func() {
			c.call("xhs_get_user_profile", args{"user_id": links.Profile}).ok("profile.nickname", samples.Image.Author.Nickname)
			c.call("xhs_get_comments", args{"feed_id": "https://foreign.invalid/?to=" + samples.Image.URL()}).
				fails("invalid_input", "no link")
			c.call("xhs_get_user_profile", args{"user_id": samples.Image.URL()}).fails("invalid_input", "link to a note")
		})
	})

	r.step("a video's subtitles, and its files", func(t *testing.T) {
		var saved result
		r.expectPageLoads(1, func() {
			c.call("xhs_get_note_detail", args{"feed_id": samples.Video.URL()}).
				ok("subtitles", "这是示例字幕\n内容均为虚构").
				has("detail.note.video.url")
			saved = c.call("xhs_download_note", args{"feed_id": samples.Video.ID}).
				ok("folder", filepath.Join(r.home, "downloads", samples.Video.ID))
		})
		live := c.call("xhs_download_note", args{"feed_id": samples.LivePhoto.URL()}).ok()
		for path, want := range map[string]string{
			saved.get("paths.0"): samples.Video.Desc, saved.get("paths.1"): string(sandbox.Picture(samples.Video.Images[0])),
			saved.get("paths.2"): sandbox.Clip, saved.get("paths.3"): sandbox.Subtitles, filepath.Join(live.get("folder"), "01-live.mp4"): sandbox.Clip,
		} {
			content, err := os.ReadFile(path)
			check(t, err)
			equal(t, path+" has its content", strings.Contains(string(content), want), true)
		}
	})

	r.step("the prompts", func(t *testing.T) {
		for name, tool := range map[string]string{"research_topic": "xhs_search_note", "clear_inbox": "xhs_get_inbox"} {
			prompt, err := c.session.GetPrompt(
				t.Context(),
				&mcp.GetPromptParams{Name: name, Arguments: map[string]string{"topic": "{{茶}}", "tone": "{{茶}}"}},
			)
			check(t, err)
			contains(t, name, prompt.Messages[0].Content.(*mcp.TextContent).Text, "{{茶}}", tool)
		}
		review, err := c.session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "weekly_review"})
		check(t, err)
		contains(t, "weekly_review", review.Messages[0].Content.(*mcp.TextContent).Text, "xhs_get_analytics")
		_, err = c.session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "research_topic"})
		contains(t, "the error", fmt.Sprint(err), `argument "topic"`)
	})

	r.step("an id is enough after a restart", func(*testing.T) {
		r.run("stop")
		r.expectPageLoads(1, func() { r.run("comments", samples.Image.ID).ok("count", 3) })
	})
}
