//go:build scenes

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"xhs-mcp/internal/sandbox"
)

// compatClient calls a server that was started with --compat, as a script written for xpzouying/xiaohongshu-mcp does.
type compatClient struct {
	r   *rig
	url string
}

func (r *rig) startCompat(flags ...string) compatClient {
	server := r.serveHTTP(r.command(append([]string{"--compat", "xpzouying", "-port", ":0", "-headless=true"}, flags...)...))
	return compatClient{r, "http://" + server.address}
}

func (s compatClient) send(ctx context.Context, method, path string, body any) (result, error) {
	encoded, _ := json.Marshal(body)
	request, _ := http.NewRequestWithContext(ctx, method, s.url+path, strings.NewReader(string(encoded)))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return result{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return parseResult(s.r.t, string(text)), err
}

func (s compatClient) route(method, path string, body args) result {
	s.r.t.Helper()
	answer, err := s.send(s.r.t.Context(), method, "/api/v1"+path, body)
	check(s.r.t, err)
	return answer
}

// tool returns the first text of a tool's result.
func (s compatClient) tool(name string, arguments args) string {
	s.r.t.Helper()
	call := args{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": args{"name": name, "arguments": arguments}}
	answer, err := s.send(s.r.t.Context(), "POST", "/mcp", call)
	check(s.r.t, err)
	return answer.get("result.content.0.text")
}

func (s compatClient) json(name string, arguments args) result {
	return parseResult(s.r.t, s.tool(name, arguments))
}

func TestSceneCompatScripts(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	s, site := r.startCompat(), r.site
	post := func(title string) args {
		return args{"title": title, "content": "正文", "images": []string{r.writeFile("a.png", testPNG(1))}}
	}

	r.step("log in by QR code, and by replacing the cookie file", func(t *testing.T) {
		contains(t, "the status", s.tool("check_login_status", nil), "❌ 未登录")
		contains(t, "the code", s.route("GET", "/login/qrcode", nil).ok("data.timeout", "4m0s").get("data.img"), "data:image/png;base64,")
		file := r.writeFile(
			"cookies.json",
			fmt.Appendf(nil, `{"version":2,"seed":1,"cookies":%s}`, cookieFile(site.NewSession(site.Account()))),
		)
		s.route("GET", "/login/status", nil).ok("data.is_logged_in", true, "data.username", site.Account().Nickname)
		contains(t, "the logout", s.tool("delete_cookies", nil), "Cookies 已成功删除")
		_, err := os.Stat(file)
		equal(t, "the file is gone", os.IsNotExist(err), true)
		r.writeFile("cookies.json", cookieFile(site.NewSession(site.Account())))
		contains(t, "the status", s.tool("check_login_status", nil), "✅ 已登录")
	})
	r.step("read", func(t *testing.T) {
		found := s.json("search_feeds", args{"keyword": "咖啡", "page": 1, "filters": args{"sort_by": "最新", "note_type": "不限"}}).
			is("count", 20, "feeds.1.index", 1).has("feeds.0.noteCard.cover.urlPre", "feeds.0.noteCard.user.avatar")
		s.route("POST", "/user/profile", args{"user_id": found.get("feeds.0.noteCard.user.userId"), "xsec_token": found.get("feeds.0.xsecToken")}).
			ok("data.data.userBasicInfo.nickname", found.get("feeds.0.noteCard.user.nickname"), "data.data.interactions.1.type", "fans")
		s.json("get_my_profile", args{"tab": "note"}).is("userBasicInfo.nickname", site.Account().Nickname).has("feeds.0.id")

		feeds := s.route("GET", "/feeds/list", nil).ok()
		target := func(i int) args {
			return args{
				"feed_id":    feeds.get(fmt.Sprint("data.feeds.", i, ".id")),
				"xsec_token": feeds.get(fmt.Sprint("data.feeds.", i, ".xsecToken")),
			}
		}
		s.json("get_feed_detail", target(1)).is("data.note.type", "video").has("data.note.video.media.stream", "data.note.video.subtitles")
		many := target(4)
		many["load_all_comments"], many["comment_config"] = true, args{"max_comment_items": 25, "click_more_replies": true}
		detail := s.route("POST", "/feeds/detail", many).ok("data.data.comments.hasMore", true)
		equal(t, "threads", len(detail.column("data.data.comments.list", "id")), 25)
		equal(t, "replies", len(detail.column("data.data.comments.list.4.subComments", "id")), 14)

		contains(t, "the like", s.tool("like_feed", target(0)), "点赞成功 - Feed ID: "+site.Samples().Image.ID)
		equal(t, "likes", fmt.Sprint(site.Liked()[0]), site.Samples().Image.ID)
	})
	r.step("a publish whose reply is dropped, and which is retried, makes one note", func(t *testing.T) {
		arrived, release := r.blockRequest("POST", "/web_api/sns/v2/note")
		ctx, hangUp := context.WithCancel(t.Context())
		dropped, first := make(chan struct{}), post("只发一次")
		go func() {
			defer close(dropped)
			_, _ = s.send(ctx, "POST", "/api/v1/publish", first)
		}()
		waitForSignal(t, "the post", arrived)
		hangUp()
		<-dropped
		release()
		id := s.route("POST", "/publish", first).ok("data.status", "发布完成", "data.images", 1).get("data.post_id")
		equal(t, "the tool", s.tool("publish_content", first), "内容发布成功: &{Title:只发一次 Content:正文 Images:1 Status:发布完成}")
		equal(t, "posts", r.createRequests(), 1)

		comment := site.AddComment(id, sandbox.Comment{Content: "求链接"})
		s.json("reply_notification", args{"comment_id": comment.ID, "content": "在主页"}).is("feed_id", id)
		equal(t, "the reply's target", site.PostedComments(id)[0].TargetID, comment.ID)
		s.json("like_notification", args{"comment_id": comment.ID}).is("liked", true, "skipped", false)
	})
	r.step("read-only mode, budgets and approval are enforced", func(t *testing.T) {
		contains(t, "read-only", r.startCompat("--read-only").tool("publish_content", post("只读")), "发布失败: ", "read-only")
		spent := r.withEnv("XHS_BUDGETS=posts=1/d").startCompat().route("POST", "/publish", post("超额")).is("code", "PUBLISH_FAILED")
		contains(t, "the budget", spent.get("details"), "budget")
		waiting := r.withEnv("XHS_APPROVAL=writes").startCompat().tool("publish_content", post("待批"))
		contains(t, "approval", waiting, "发布失败: ", "approval", "Do not repeat")
		equal(t, "posts", r.createRequests(), 1)
		r.run("cancel", regexp.MustCompile(`job-\w+`).FindString(waiting)).ok("status", "cancelled")
	})
	r.step("the site's warning pauses the account", func(t *testing.T) {
		site.SetFaults(sandbox.Faults{Response: sandbox.ResponseVerify461, ResponsePath: "/search/notes"})
		contains(t, "the search", s.tool("search_feeds", args{"keyword": "茶"}), "搜索Feeds失败: ")
		contains(t, "the post", s.tool("publish_content", post("暂停")), "发布失败: ", "paused")
		equal(t, "posts", r.createRequests(), 1)
	})
}
