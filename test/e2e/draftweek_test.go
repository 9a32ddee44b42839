//go:build scenes

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"xhs-mcp/internal/sandbox"
)

func TestSceneAWeekOfStoredDrafts(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.connect()
	tomorrow := tomorrowEvening().Format("2006-01-02 15:04")
	var essay, photos, video, labelled, cards string

	r.step("five posts are saved with no login", func(t *testing.T) {
		check(t, os.Mkdir(r.path("source"), 0o700))
		write := func(name string, content []byte) string { return r.writeFile(filepath.Join("source", name), content) }
		save := func(arguments args, pairs ...any) string {
			arguments["planned_at"] = tomorrow
			return c.call(saveDraft, arguments).ok("revision", 1, "status", "draft").is(pairs...).get("draftId")
		}
		var heics []string
		for _, letter := range "abcdefghi" {
			heics = append(heics, write(string(letter)+".HEIC", phonePhoto(t, "tagged.heic")))
		}
		write("chart.png", testPNG(3))
		text := "那天是周六。\n\n" + strings.Repeat(strings.Repeat("风从河面上吹过来。", 11)+"\n\n", 30)
		essay = save(args{"title": "河边", "content": text + "#散文"}, "valid", true, "post.media.0", "card 1", "post.topics.0", "散文")
		photos = save(args{"title": "相册", "content": "九张", "media_paths": heics, "subtitle": "秋天"},
			"valid", true, "post.media.0", "card 1", "post.media.9", "i.HEIC")
		video = save(args{"title": "片段", "content": "一段", "media_paths": write("clip.mp4", []byte(sandbox.Clip))}, "post.type", "video")
		labelled = save(args{"file": write("a.md", []byte("标题：早餐\n正文：一碗面。\n成交话术：加我\n")), "media_paths": heics[0]},
			"valid", false, "post.content", "一碗面。", "sections.2.role", "unsure")
		cards = save(args{"file": write("b.md", []byte("# 图表\n\n看这张。\n\n![](chart.png)\n"))}, "valid", true, "counts.media", 2)
		check(t, os.RemoveAll(r.path("source")))
		r.killDaemon()
	})

	r.step("they are revised after a restart, without their files", func(t *testing.T) {
		c.call(saveDraft, args{"draft_id": essay, "replace": []args{{"old": "周六", "new": "周日"}}}).ok("revision", 2, "valid", true)
		contains(t, "the essay", c.call(getDrafts, args{"draft_id": essay}).ok().get("markdown"), "那天是周日")
		c.call(saveDraft, args{"draft_id": cards, "theme": "night"}).ok("valid", true)
		equal(t, "previews", len(c.call(getDrafts, args{"draft_id": cards, "previews": 5}).ok().images), 2)
		listed := c.call("xhs_get_calendar", nil).ok().column("items", "draftId")
		slices.Sort(listed)
		equal(
			t,
			"the week",
			strings.Join(listed, " "),
			strings.Join(slices.Sorted(slices.Values([]string{essay, photos, video, labelled, cards})), " "),
		)
		equal(t, "requests to the site", len(r.site.Requests()), 0)
	})

	r.step("prepare refuses an unsure section until it is resolved", func(*testing.T) {
		r.run("prepare", "--draft-id", labelled, "--out", r.path("out")).fails("invalid_input", "成交话术", "omit_sections")
		r.run("prepare", "--draft-id", labelled, "--out", r.path("out"), "--omit-sections", "3").ok("post.content", "一碗面。")
	})

	r.step("a draft becomes one note", func(t *testing.T) {
		r.saveCookies(r.site.NewSession(r.site.Account()))
		noteID := c.callAndWait("xhs_publish_content", args{"draft_id": photos}).ok("draftId", photos).get("noteId")
		equal(t, "pictures", len(r.onlyPost("相册").Images), 10)
		c.call("xhs_publish_content", args{"draft_id": photos}).ok("repeated", true)
		c.call(saveDraft, args{"draft_id": photos, "content": "改过"}).ok("status", "posted", "noteId", noteID).warns("already been posted")
		c.call("xhs_publish_content", args{"draft_id": photos, "repeat_key": "again"}).fails("invalid_input", "already been posted")
		c.call("xhs_get_calendar", nil).ok("items.0.status", "posted", "items.0.draftId", photos, "items.0.noteId", noteID)
		c.callAndWait("xhs_publish_content", args{"draft_id": video}).ok()
		equal(t, "create requests", r.createRequests(), 2)
	})
}

func phonePhoto(t testing.TB, name string) []byte {
	data, err := os.ReadFile(filepath.Join("..", "..", "internal", "content", "media", "heif", "testdata", name))
	check(t, err)
	return data
}
