//go:build scenes

package e2e

import (
	"bytes"
	"image"
	_ "image/jpeg" // for the previews
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestSceneFromDraftToPost(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	example, err := filepath.Abs("../../examples/post.md")
	check(t, err)
	const title = "在家做手冲，记住这三个数"
	var cards [][]byte

	r.step("an assistant gets paths and previews, within its media folders", func(t *testing.T) {
		r.writeFile("图/a.png", testPNG(1))
		draft := args{"markdown": "# 标题\n\n![](图/a.png)", "theme": "Night"}
		deck := r.connect().call("xhs_render_cards", draft).ok("count", 2, "title", "标题", "theme", "night")
		contains(t, "the path", deck.get("paths.1"), filepath.Join(r.home, "cards"), "02.png")
		equal(t, "previews", len(deck.images), 2)
		for size, data := range map[image.Point][]byte{{1080, 1440}: readFiles(t, deck.paths())[0], {480, 640}: deck.images[0]} {
			header, _, err := image.DecodeConfig(bytes.NewReader(data))
			check(t, err)
			equal(t, "size", image.Pt(header.Width, header.Height), size)
		}

		r.run("cards", r.writeFile("图/draft.md", []byte("# 标题\n\n![](a.png)")), "--theme", "night").ok("paths.1", deck.get("paths.1"))

		bound := r.withEnv("XHS_MEDIA_DIRS=none").connect()
		bound.call("xhs_render_cards", draft).fails("not_allowed", "a.png")
		bound.call("xhs_check_post", r.postArgs("标题", args{"media_paths": deck.paths()})).ok("valid", true)
	})

	r.step("all of eighteen cards are attached, within the byte budget", func(t *testing.T) {
		page := "## 小节\n\n" + strings.Repeat("粉水比、水温和研磨度决定一杯咖啡的味道，先固定两个再调整第三个。", 9)
		draft := "# 十八张\n\n" + strings.Join(slices.Repeat([]string{page}, 17), "\n\n---\n\n")
		deck := r.connect().call("xhs_render_cards", args{"markdown": draft}).ok("count", 18).warns("scaled down")
		equal(t, "previews", len(deck.images), 18)
	})

	r.step("prepare writes a folder", func(t *testing.T) {
		prepared := r.run("prepare", example).
			ok("folder", r.path("post-prepared"), "paths.2", r.path("post-prepared/03.png"), "byHand.0", "declaration: ai (has AI-made content)")
		cards = readFiles(t, prepared.paths())
		caption := readFiles(t, []string{prepared.get("captionPath")})[0]
		contains(t, "the caption", string(caption), title+"\n\n不用买", "\n\n#咖啡 #手冲咖啡\n")
	})

	r.step("prepare replaces only its own files", func(t *testing.T) {
		r.writeFile("drafts/a.png", testPNG(2))
		own := r.writeFile("drafts/own.md", []byte("\ufeff---\r\nMedia: a.png\r\n---\r\n# 自己的图\r\n**正文**\r\n"))
		kept := r.writeFile("post-prepared/04.png", testPNG(3))
		sameBytes := readFiles(t, r.run("prepare", own, "--out", "post-prepared").ok().paths())
		equal(t, "the image", string(sameBytes[0]), string(testPNG(2)))
		left, _ := filepath.Glob(r.path("post-prepared/[^.]*"))
		equal(t, "files", strings.Join(left, " "), r.path("post-prepared/01.png")+" "+kept+" "+r.path("post-prepared/caption.txt"))
		four := r.writeFile("drafts/four.md", []byte("---\nmedia: [a.png, a.png, a.png, a.png]\n---\n# 四张\n正文"))
		r.run("prepare", four, "--out", "post-prepared").fails("unavailable", "04.png")
		equal(t, "the user's own image", string(readFiles(t, []string{kept})[0]), string(testPNG(3)))
		r.run("prepare", own, "-o", "drafts").fails("invalid_input", "other files")

		r.run("publish", "--check", "--file", own, "--tags", "甲").ok("valid", true, "counts.media", 1, "topics.0", "甲")
		equal(t, "exit code", r.run("publish", "--check", "--file", own, "--title", strings.Repeat("长", 21)).exit, 2)
		r.run("publish", "--file", r.writeFile("typo.md", []byte("---\nvisiblity: private\n---\n# 甲\n乙"))).
			fails("invalid_input", "visiblity")
	})

	r.step("none of that used the site or the account's browser", func(t *testing.T) {
		equal(t, "requests", len(r.site.Requests()), 0)
		equal(t, "browsers", len(r.launchedBrowserPIDs()), 1)
		r.run("stop").ok()
		eventually(t, "the browser exits", func() bool { return len(r.browserProcesses()) == 0 })
		for _, profile := range []string{"profile", "renderer"} {
			_, err := os.Stat(r.accountFile(profile))
			equal(t, profile+" exists", err == nil, false)
		}
	})

	r.step("a file published twice makes one note, with the cards that another browser rendered", func(t *testing.T) {
		r.saveCookies(r.site.NewSession(r.site.Account()))
		first := r.run("publish", "--file", example, "--visibility", "private").ok("status", "done", "visibility", "private")
		r.run("publish", "--file", example, "--visibility", "private").ok("repeated", true, "jobId", first.get("jobId"))
		post := r.onlyPost(title)
		expectUploads(t, post.Images, cards...)
		equal(t, "topics", strings.Join(post.Topics, " "), "咖啡 手冲咖啡")
	})
}
