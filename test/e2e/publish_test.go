package e2e

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/gif"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/sandbox"
	"xhs-mcp/internal/testenv"
)

func TestPublishing(t *testing.T) {
	t.Parallel()
	r := newLoggedInRig(t, "XHS_ALLOW_PRIVATE_URLS=true")
	c, site := r.connect(), r.site

	r.step("invalid posts are refused before any browser starts", func(t *testing.T) {
		c.publish("周末在家也能轻松做出的五道低脂高蛋白家常菜", nil).fails("invalid_input", "21", "20").
			is("error", "PublishError", "context.maxWidth", 40, "context.details.exceeded", 2, "context.details.titleLength", 21,
				"context.details.displayWidth", 42, "context.details.maxDisplayWidth", 40).
			has("context.title", "context.width", "context.suggestion")
		c.publish("太长", args{"content": strings.Repeat("字", 1050), "tags": "a,b,c,d,e,f,g,h,i,j,k"}).
			fails("invalid_input", "1050", "11").is("error", "UnknownError")
		for _, none := range []any{nil, []string{}} {
			c.publish("没图", args{"media_paths": none}).fails("invalid_input", "media_paths")
		}
		c.publish("不在", args{"media_paths": "missing.png"}).
			fails("invalid_input", r.path("missing.png")).
			is("context.path", r.path("missing.png"))
		c.publish("假图", args{"media_paths": r.writeFile("secret.png", []byte("a private key"))}).fails("invalid_input", "secret.png")
		c.publish("拼错", args{"visiblity": "private"}).fails("invalid_input", "visiblity")
		c.publish("无窗", args{"mode": "hand_over"}).fails("invalid_input", "window")
		c.publish("私密合集", args{"visibility": "private", "collection": "旅行"}).fails("invalid_input", "collection")

		c.call("xhs_check_post", r.postArgs(strings.Repeat("长", 21), args{"tags": "甲,乙", "media_paths": "one.png,missing.png"})).
			ok("valid", false, "counts.title", 21, "counts.topics", 2, "counts.media", 1, "problems.0.field", "title", "problems.1.field", "media_paths")
		equal(t, "exit code", r.run("publish", "--check", "-t", "image", "--title", "好", "--content", "好", "-m", "one.png").exit, 0)
		equal(t, "exit code", r.run("publish", "--check", "--title", "好").exit, 2)
		equal(t, "requests", len(site.Requests()), 0)
	})

	r.step("an image note arrives exactly, after signing in to the creator site", func(t *testing.T) {
		const title, body = "Pixel 9.5发布，AI修图功能又进化了", "第一行 👨‍👩‍👧\r\n\r\nC# 和 #号 <b>照旧</b>\r\n#咖啡 #探店"
		r.writeFile("图 二.png", testPNG(2))
		// The uplink is slow, and this editor goes back to one paragraph whenever it has no text.
		site.SetFaults(sandbox.Faults{UploadDelay: 300 * time.Millisecond, Rename: map[string]string{" && !$('p', editor)": ""}})
		done := c.publish(title, args{"content": body, "media_paths": `one.png,"图 二.png"`, "tags": "手冲,咖啡豆，器具、#咖啡", "toolCallId": "1", "chatInput": "发"}).
			ok("status", "done", "title", title, "content", body, "imageCount", 2, "tags", "手冲,咖啡豆，器具、#咖啡", "noteUrl", absent).
			has("jobId", "message", "url")
		post := r.onlyPost(title)
		done.is("noteId", post.NoteID, "topics", post.Topics)
		equal(t, "topics", strings.Join(slices.Sorted(slices.Values(post.Topics)), " "), "咖啡 咖啡豆 器具 手冲 探店")
		text, _, _ := strings.Cut(post.Desc, "\n#")
		equal(t, "text", text, "第一行 👨‍👩‍👧\n\t\nC# 和 #号 <b>照旧</b>")
		equal(t, "privacy", post.Privacy, sandbox.Public)
		expectUploads(t, post.Images, testPNG(1), testPNG(2))
		c.call("xhs_auth_status", nil).ok("creatorLoggedIn", true)
	})

	r.step("media keeps its order, whatever its form", func(t *testing.T) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(testPNG(7)) }))
		defer server.Close()
		var animation bytes.Buffer
		check(t, gif.Encode(&animation, image.NewGray(image.Rect(0, 0, 9, 9)), nil))
		r.writeFile("old.gif", animation.Bytes())
		r.run("publish", "-t", "image", "--title", "混合", "--content", `第一步\n第二步`, "-m", server.URL+"/a,b.png,file://"+r.path("one.png"),
			"--media", "data:image/png;base64,"+base64.StdEncoding.EncodeToString(testPNG(8)), "-m", "old.gif", "--tags", "甲").
			ok("imageCount", 4).warns("old.gif", "line")
		post := r.onlyPost("混合")
		expectUploads(t, post.Images[:3], testPNG(7), testPNG(1), testPNG(8))
		contains(t, "text", post.Desc, "第一步\n第二步")

		r.withEnv("XHS_ALLOW_PRIVATE_URLS=").connect().publish("内网", args{"media_paths": server.URL + "/a.png"}).
			fails("invalid_input", "XHS_ALLOW_PRIVATE_URLS").
			is("context.failedCount", 1, "context.successCount", 0).has("context.failedUrls.0", "context.totalCount")
	})

	r.step("a front end's media folders restrict only its own calls", func(t *testing.T) {
		inside := r.writeFile("allowed/in.png", testPNG(3))
		check(t, os.Symlink(r.path("one.png"), r.path("allowed/link.png")))
		bound := r.withEnv("XHS_MEDIA_DIRS=" + filepath.Dir(inside)).connect()
		for path, valid := range map[string]bool{"allowed/in.png": true, "one.png": false, "allowed/link.png": false, "allowed/../one.png": false} {
			bound.call("xhs_check_post", r.postArgs("界", args{"media_paths": path})).ok("valid", valid)
		}
		c.call("xhs_check_post", r.postArgs("界", nil)).ok("valid", true)
	})

	r.step("a dry run fills the form and sends nothing", func(t *testing.T) {
		before := r.createRequests()
		dryRun := c.publish("彩排", args{"mode": "dry_run", "tags": "甲"}).ok("mode", "dry_run", "noteId", absent).has("screenshotPath")
		contains(t, "the message", dryRun.get("message"), "uploaded", "draft")
		equal(t, "screenshots", len(dryRun.images), 1)
		equal(t, "create requests", r.createRequests(), before)
	})

	r.step("a video and its cover arrive without location, camera or owner metadata", func(t *testing.T) {
		testenv.Program(t, "exiftool")
		exiftool := func(arguments ...string) string {
			out, err := exec.CommandContext(t.Context(), "exiftool", arguments...).Output()
			check(t, err)
			return string(out)
		}
		video, cover := r.writeFile("phone.mp4", []byte(sandbox.Clip)), r.writeFile("phone.png", testPNG(4))
		exiftool("-GPSCoordinates=31.2, 121.4", "-GPSLatitude=31.2", "-SerialNumber=A1", "-OwnerName=me", "-City=Shanghai", video, cover)
		personal := func(paths ...string) string {
			return exiftool(append([]string{"-q", "-a", "-ee", "-GPS*", "-SerialNumber", "-OwnerName", "-City"}, paths...)...)
		}
		c.publish("手机", args{"type": "video", "media_paths": video, "cover": cover}).ok()
		post := r.onlyPost("手机")
		gotVideo, gotCover := r.writeFile("got.mp4", site.UploadContent(post.Video)), r.writeFile("got.png", site.UploadContent(post.Cover))
		equal(t, "metadata", personal(gotVideo, gotCover), "")
		contains(t, "the user's own files", personal(video, cover), "Shanghai", "GPS Coordinates", "A1")

		draft := r.writeFile("phone.md", []byte("---\nmedia: phone.png\nkeep_metadata: true\n---\n# 保留\n正文"))
		contains(t, "kept metadata", personal(r.run("prepare", draft).ok().paths()...), "Shanghai")
	})

	r.step("a video with its cover", func(t *testing.T) {
		// The cover's button has its words in a child, and is disabled for a while.
		site.SetFaults(sandbox.Faults{UploadDelay: 400 * time.Millisecond, Rename: map[string]string{
			`class="primary">完成<`: `class="primary" disabled><span>完成</span><`,
			"picked = file;":      "picked = file; setTimeout(() => $('.primary', dialog).disabled = false, 1300);",
		}})
		c.publish("视频", args{"type": "video", "media_paths": r.writeFile("clip.mp4", []byte(sandbox.Clip)), "cover": "one.png"}).
			ok("imageCount", 0)
		post := r.onlyPost("视频")
		expectUploads(t, []sandbox.Upload{post.Video, post.Cover}, []byte(sandbox.Clip), testPNG(1))
	})

	r.step("no job keeps its files", func(t *testing.T) {
		left, _ := os.ReadDir(r.accountFile("media"))
		equal(t, "folders left", len(left), 0)
	})
}
