package compat_test

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/front/compat"
	"xhs-mcp/internal/front/gateway"
	"xhs-mcp/internal/front/remote"
	"xhs-mcp/internal/front/transport"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// testServer is a real HTTP front end. It also acts as the daemon, and returns scripted results.
type testServer struct {
	t               *testing.T
	url, cookieFile string
	mu              sync.Mutex
	// results holds the next results of each tool or route. The last one repeats, and the default is an empty success.
	results map[string][]string
	calls   []string
}

func (s *testServer) Call(_ context.Context, request protocol.Request) (*mcp.CallToolResult, error) {
	result, footer := s.recordAndRespond(request.Name, request.Arguments), protocol.Footer{Warnings: request.Caller.Warnings}
	return protocol.NewResult(result.IsError, nil, json.RawMessage(protocol.ResultJSON(result)), footer), nil
}

func (s *testServer) PostUserAction(_ context.Context, route string, body []byte) (*mcp.CallToolResult, error) {
	return s.recordAndRespond(route, body), nil
}

func (s *testServer) recordAndRespond(name string, arguments []byte) *mcp.CallToolResult {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = append(s.calls, name+" "+string(arguments))
	result := `{"success":true}`
	if queue := s.results[name]; len(queue) > 0 {
		result, s.results[name] = queue[0], queue[min(1, len(queue)-1):]
	}
	return protocol.NewResult(strings.Contains(result, `"kind"`), nil, json.RawMessage(result))
}

func (s *testServer) setResults(name string, results ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.results[name] = results
}

// takeCalls returns the calls that have reached the daemon since the previous takeCalls, one per line.
func (s *testServer) takeCalls() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	calls := strings.Join(s.calls, "\n")
	s.calls = nil
	return calls
}

// loadConfig returns the settings of a server that was started with --compat. Each setting is NAME=value.
func loadConfig(t *testing.T, settings ...string) *config.Config {
	env := map[string]string{"XHS_HOME": t.TempDir(), "XHS_COMPAT": "xpzouying", "XHS_PORT": "0"}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		env[name] = value
	}
	return must(config.Load(nil, func(name string) string { return env[name] }))
}

func newTestServer(t *testing.T, settings ...string) *testServer {
	t.Parallel()
	s := &testServer{t: t, results: map[string][]string{}, cookieFile: filepath.Join(t.TempDir(), "cookies.json")}
	c := loadConfig(t, append(settings, "COOKIES_PATH="+s.cookieFile)...)
	store := must(access.Open(t.Context(), c))
	g := &gateway.Gateway{
		Config:            c,
		Backend:           compat.WithCookieFile(s, c),
		OriginOf:          transport.OriginOf,
		UnknownToolAdvice: compat.AdviceForTool,
	}
	clients := &remote.Clients{Store: store, Gateway: g, Log: slog.New(slog.DiscardHandler)}
	options, register := transport.Options{Token: c.HTTP.Token, Clients: clients}, g.Register
	if c.Compat.Enabled {
		options.Compat, register = compat.Responses(), func(server *mcp.Server) { compat.Register(server, g) }
	}
	server := must(transport.Listen(transport.NewMCPServer("test", "1", nil, register), options))
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(t.Context()) })
	t.Cleanup(func() {
		serving.Wait()
		store.Close()
	})
	s.url = server.URL()
	return s
}

// send returns the status, the session header and the body as one string. headers holds alternating names and values.
func (s *testServer) send(method, path, body string, headers ...string) string {
	request := must(http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body)))
	request.Close = true
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	session := cmp.Or(response.Header.Get("Mcp-Session-Id"), "no-session")
	return response.Status + " " + session + " " + string(must(io.ReadAll(response.Body)))
}

func (s *testServer) callTool(name, arguments string) string {
	call := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + name + `","arguments":` + arguments + `}}`
	return s.send("POST", "/mcp", call, "Content-Type", "application/json")
}

// expect checks that text has each part. A part that starts with ! must be absent.
func expect(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if rest, absent := strings.CutPrefix(part, "!"); strings.Contains(text, rest) == absent {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

const (
	noteArgs  = `"feed_id":"n1","xsec_token":"t1"`
	postArgs  = `"title":"标题","content":"正文","images":["https://example.com/a.png"]`
	listTools = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
)

func TestEachToolAndItsRouteMakeTheSameCall(t *testing.T) {
	s := newTestServer(t)
	s.setResults("xhs_auth_status", `{"success":true,"loggedIn":true,"profile":{"userId":"u1","nickname":"小红"}}`)
	s.setResults("xhs_auth_login", `{"success":true,"step":"done"}`)
	s.setResults("xhs_discover_feeds", `{"success":true,"feeds":[{"id":"n1","xsecToken":"t1","noteCard":{"user":{"nickName":"甲"}}}]}`)
	s.setResults(
		"xhs_get_user_profile",
		`{"success":true,"profile":{"fans":"1.2万"},"feeds":[{"noteId":"n2","interactInfo":{"likedCount":7}}]}`,
	)
	s.setResults("xhs_get_notifications", `{"success":true,"unread":{"total":3},"notifications":[{"id":"1","removed":true},`+
		`{"id":"2","time":1700000000000,"commentId":"c1","feedId":"n1","xsecToken":"t1","user":{"nickname":"乙"}}]}`)
	for _, row := range []struct{ tool, route, arguments, wantCall, wantToolText, wantRouteBody string }{
		{"check_login_status", "GET /login/status", ``, "xhs_auth_status", `✅ 已登录\n用户名: 小红`, `"data":{"is_logged_in":true,"username":"小红"`},
		{"get_login_qrcode", "GET /login/qrcode", ``, "xhs_auth_login", "你当前已处于登录状态", `{"timeout":"0s","is_logged_in":true}`},
		{"delete_cookies", "DELETE /login/cookies", ``, "xhs_auth_logout", "Cookies 已成功删除", `"cookie_path":`},
		{
			"publish_content", "POST /publish", postArgs + `,"tags":["a","b"],"is_original":true,"visibility":"仅自己可见"`,
			`"original":true,"tags":"a,b","title":"标题","type":"image","visibility":"仅自己可见"`,
			"Images:1 Status:发布完成}", `"images":1,"status":"发布完成"`,
		},
		{
			"publish_with_video", "POST /publish_video", `"title":"a","content":"b","video":"v.mp4"`,
			`"type":"video"`, "视频发布成功: ", `"video":"v.mp4"`,
		},
		{
			"list_feeds", "GET /feeds/list", ``, `xhs_discover_feeds {"raw":true}`,
			`\"count\": 1`, `"nickname":"甲","nickName":"甲","avatar":""`,
		},
		{
			"search_feeds", "POST /feeds/search", `"keyword":"茶","filters":{"sort_by":"最新"}`,
			`"sort":"最新"`, `\"feeds\": []`, `"feeds":[],"count":0`,
		},
		{"get_feed_detail", "POST /feeds/detail", noteArgs, "xhs_get_note_detail", `\"feed_id\": \"n1\"`, `"comments":{"list":[]`},
		{
			"user_profile", "POST /user/profile", `"user_id":"u1","tab":"fav"`,
			`"tab":"fav","user_id":"u1"`, "1.2万", `"data":{"data":{"userBasicInfo"`,
		},
		{"get_my_profile", "GET /user/me", ``, "xhs_get_user_profile", `\"id\": \"n2\"`, `"likedCount":"7"`},
		{
			"post_comment_to_feed", "POST /feeds/comment", noteArgs + `,"content":"好"`,
			`"note":"好"`, "评论发表成功 - Feed ID: n1", `"success":true`,
		},
		{
			"reply_comment_in_feed", "POST /feeds/comment/reply", noteArgs + `,"content":"好","comment_id":"c1"`,
			`"reply_to":"c1"`, "Comment ID: c1", `"target_comment_id":"c1"`,
		},
		{"like_feed", "POST /feeds/like", noteArgs + `,"unlike":"true"`, `"undo":true`, "取消点赞成功 - Feed ID: n1", "取消点赞成功或未点赞"},
		{"favorite_feed", "POST /feeds/favorite", noteArgs, "xhs_collect_note", "收藏成功 - Feed ID: n1", "收藏成功或已收藏"},
		{"get_unread_count", "GET /notifications/unread", ``, "xhs_get_notifications {}", `\"unread\": 3`, `"data":{"data":{"mentions":0`},
		{"list_notifications", "POST /notifications/list", ``, `"tab":"mentions"`, `\"filtered\": 1`, `"time":1700000000,`},
		{
			"reply_notification", "POST /notifications/reply", `"comment_id":"c1","content":"好"`,
			`{"feed_id":"n1","note":"好","reply_to":"c1"`, "乙", "回复成功",
		},
		{
			"like_notification", "POST /notifications/like", `"comment_id":"c1"`,
			`xhs_like {"comment_id":"c1","feed_id":"n1"`, "skipped", "操作成功",
		},
	} {
		expect(t, s.callTool(row.tool, "{"+row.arguments+"}"), row.wantToolText, "!isError")
		byTool := s.takeCalls()
		method, path, _ := strings.Cut(row.route, " ")
		expect(t, s.send(method, "/api/v1"+path, "{"+row.arguments+"}"), "200 OK", `{"success":true,"data":`, row.wantRouteBody)
		expect(t, byTool, row.wantCall)
		if byRoute := s.takeCalls(); byRoute != byTool {
			t.Errorf("%s called %s, and its route %s", row.tool, byTool, byRoute)
		}
	}
}

func TestRequestsWorkWithoutValidHandshake(t *testing.T) {
	s := newTestServer(t)
	const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2024-11-05","capabilities":{}}}`
	expect(t, s.send("POST", "/mcp", initialize), "200 OK", "!no-session", `"protocolVersion":"2024-11-05"`)
	listed := s.send("POST", "/mcp/x", listTools, "Mcp-Session-Id", "expired", "Accept", "application/json, text/event-stream")
	expect(t, listed, "200 OK", "!data: ", "!xhs_", `"filters":{"type":"object"`)
	if n := strings.Count(listed, `"inputSchema"`); n != 18 {
		t.Errorf("%d tools are listed", n)
	}
	expect(t, s.send("GET", "/health", ""), `"data":{"status":"healthy","service":"xiaohongshu-mcp"`, "服务正常")
}

func TestReadsAcceptLooseArguments(t *testing.T) {
	s := newTestServer(t)
	for _, arguments := range []string{
		`"sort_by":"latest","filters":{"sort_by":""}`, `"sort_by":"latest","filters":{"sort_by":null}`,
		`"filters":null,"sort_by":"latest"`, `"filters":"{\"sort_by\":\"latest\"}"`,
		`"filters":{"sort_by":"latest","x":1},"page":2,"limit":5`,
	} {
		expect(t, s.callTool("search_feeds", `{"keyword":"茶",`+arguments+`}`), "!isError")
		expect(t, s.takeCalls(), `{"keyword":"茶","raw":true,"sort":"latest"}`)
	}
	expect(t, s.send("GET", "/api/v1/feeds/search?keyword=茶&page=2", ""), "200 OK", "no such argument: page")
	expect(t, s.send("POST", "/api/v1/feeds/detail", `{"note_id":"n1","xsec_token":"t1"}`), `"feed_id":"n1"`)
	expect(t, s.send("GET", "/api/v1/feeds/search", ""), "400", "MISSING_KEYWORD")
	expect(t, s.send("POST", "/api/v1/feeds/detail", `{`), "400", "INVALID_REQUEST")
	expect(t, s.callTool("like_feed", `{"feed_id":"n1"}`), "操作失败: 缺少xsec_token参数")
}

func TestWritesIgnoreOnlyHarmlessUnknownArguments(t *testing.T) {
	s := newTestServer(t)
	expect(
		t,
		s.send("POST", "/api/v1/publish", `{`+postArgs+`,"headless":true,"type":"normal","draft":false,"at_users":[],"x":null}`),
		"200 OK",
	)
	expect(t, s.send("POST", "/api/v1/publish", `{`+postArgs+`,"action":"sendMessage","account":"default"}`), "200 OK")
	s.takeCalls()
	expect(t, s.callTool("like_feed", `{`+noteArgs+`,"action":"unlike"}`), "isError", "action: is not an argument")
	expect(t, s.send("POST", "/api/v1/publish", `{`+postArgs+`,"account":"work"}`), "400", "acts only for the account default")
	expect(t, s.send("GET", "/api/v1/user/me?account=work", ""), "400", "acts only for the account default")
	expect(t, s.send("POST", "/api/v1/publish", `{`+postArgs+`,"is_private":true}`), "400", "the nearest is visibility")
	expect(t, s.send("POST", "/api/v1/publish?draft=true", `{`+postArgs+`}`), "400", "draft: is not an argument")
	expect(
		t,
		s.callTool("post_comment_to_feed", `{`+noteArgs+`,"content":"好","comment_id":"c1"}`),
		"发表评论失败: comment_id: is not an argument",
	)
	expect(t, s.takeCalls(), "!xhs_")
}

func TestAllTagsAreForwarded(t *testing.T) {
	s := newTestServer(t)
	s.send("POST", "/api/v1/publish", `{`+postArgs+`,"tags":"a,b,c,d,e,f,g,h,i,j,k"}`)
	expect(t, s.takeCalls(), `"tags":"a,b,c,d,e,f,g,h,i,j,k"`)
	s.send("POST", "/api/v1/publish?tags=a&tags=b", `{`+postArgs+`}`)
	expect(t, s.takeCalls(), `"tags":"a,b"`)
}

func TestWriteSucceedsOnlyIfJobIsDone(t *testing.T) {
	s := newTestServer(t)
	const running = `{"success":false,"pending":true,"jobId":"job-1","status":"running"}`
	s.setResults("xhs_publish_content", running)
	s.setResults("xhs_get_job", running, `{"success":true,"jobId":"job-1","status":"done","noteId":"n9"}`)
	expect(t, s.send("POST", "/api/v1/publish", `{`+postArgs+`}`), "200 OK", `"post_id":"n9"`)
	for _, jobResult := range []string{
		`{"kind":"outcome_unknown","message":"no answer","next":"Try again.","jobId":"job-1","status":"unknown"}`,
		`{"kind":"refused","message":"no answer","next":"Try again.","jobId":"job-1","status":"refused"}`,
		`{"kind":"unavailable","message":"no answer","next":"Try again."}`,
	} {
		s.setResults("xhs_get_job", jobResult)
		response := s.send("POST", "/api/v1/publish", `{`+postArgs+`}`)
		expect(t, response, "500", "PUBLISH_FAILED", "no answer", "job-1", "Do not repeat", "!Try again")
		expect(t, s.callTool("publish_content", `{`+postArgs+`}`), `"isError":true`, "发布失败: no answer", "job-1", "!成功")
	}
}

func TestErrorsUseCompatToolAndArgumentNames(t *testing.T) {
	s := newTestServer(t)
	s.setResults("xhs_search_note", `{"kind":"login_required","message":"nobody is logged in"}`)
	expect(t, s.callTool("search_feeds", `{"keyword":"茶"}`), "搜索Feeds失败: 未登录", "get_login_qrcode")
	s.setResults(
		"xhs_publish_content",
		`{"kind":"invalid_input","context":{"problems":[{"field":"media_paths","message":"is too small"}]}}`,
	)
	expect(t, s.callTool("publish_content", `{`+postArgs+`}`), "发布失败: images: is too small")
}

func TestReplyByUserIDNeedsExactlyOneMatchingComment(t *testing.T) {
	s := newTestServer(t)
	const threads = `"comments":[{"id":"c1","userInfo":{"userId":"u1"},"subComments":[{"id":"c2","userInfo":{"userId":"u2"}}]},` +
		`{"id":"c3","userInfo":{"userId":"u1"}}]`
	reply := func(userID string) string {
		return s.callTool("reply_comment_in_feed", `{`+noteArgs+`,"content":"好","user_id":"`+userID+`"}`)
	}
	s.setResults(
		"xhs_get_comments",
		`{"success":true,`+threads+`}`,
		`{"success":true,`+threads+`}`,
		`{"success":true,"hasMore":true,`+threads+`}`,
	)
	expect(t, reply("u1"), "isError", "matches 2 comments on this note (c1, c3)")
	expect(t, reply("u3"), "isError", "matches no comment")
	expect(t, reply("u2"), "isError", "too many comments to check")
	expect(t, reply(""), "回复评论失败: 缺少 comment_id 或 user_id")
	expect(t, s.takeCalls(), "!xhs_comment_on_note")
	s.setResults("xhs_get_comments", `{"success":true,`+threads+`}`)
	expect(t, reply("u2"), "Comment ID: c2, User ID: u2")
	expect(t, s.takeCalls(), `"reply_to":"c2"`)
}

func TestReadOnlyMode(t *testing.T) {
	s := newTestServer(t, "XHS_READ_ONLY=true")
	expect(t, s.send("POST", "/mcp", listTools), "search_feeds", "!publish_content", "!like_notification")
	expect(t, s.callTool("reply_notification", `{"comment_id":"c1","content":"好"}`), "回复失败: ", "read-only")
	expect(t, s.send("POST", "/api/v1/publish", `{`+postArgs+`}`), "500", "read-only")
	expect(t, s.takeCalls(), "!xhs_")
}

func TestTokenIsRequiredExceptForHealth(t *testing.T) {
	s := newTestServer(t, "AUTH_TOKEN=s3cret")
	expect(t, s.send("GET", "/api/v1/feeds/list", ""), "401", `{"error":"未授权","code":"UNAUTHORIZED"}`)
	expect(t, s.send("POST", "/mcp", listTools), "401")
	expect(t, s.send("GET", "/health", ""), "200 OK")
	expect(t, s.send("GET", "/api/v1/feeds/list", "", "Authorization", "Bearer s3cret"), "200 OK")
}

func TestCrossSiteRequestsAreRefused(t *testing.T) {
	s := newTestServer(t)
	for name, value := range map[string]string{"Sec-Fetch-Site": "cross-site", "Origin": "null", "Host": "[::ffff:7f00:1]:18060"} {
		expect(t, s.send("GET", "/api/v1/feeds/list", "", name, value), "403")
	}
	expect(t, s.takeCalls(), "!xhs_")
	expect(t, s.send("GET", "/api/v1/feeds/list", "", "Host", "[::1]:18060", "Sec-Fetch-Site", "none"), "200 OK")
}

func TestCompatNamesSuggestTheFlagWhenCompatIsOff(t *testing.T) {
	s := newTestServer(t, "XHS_COMPAT=")
	for _, answer := range []string{
		s.callTool("search_feeds", `{}`), s.send("GET", "/api/v1/feeds/search", ""), s.send("POST", "/tools/search_feeds", "{}"),
	} {
		expect(t, answer, "xhs_search_note", "--compat xpzouying")
	}
	expect(t, s.takeCalls(), "!xhs_")
}

func TestFlagsAndAddress(t *testing.T) {
	got := compat.RewriteFlags([]string{"--compat", "xpzouying", "-port", ":9", "-headless=false", "-token=a=b", "-p", "1"})
	expect(t, strings.Join(got, " "), "--compat xpzouying --port :9 --headless=false --token=a=b -p 1")
	for port, want := range map[string]config.HTTP{
		"": {Host: "127.0.0.1", Port: 18060}, ":9": {Host: "127.0.0.1", Port: 9}, "9": {Host: "127.0.0.1", Port: 9},
		"0.0.0.0:9": {Host: "0.0.0.0", Port: 9},
	} {
		flags := config.Flags{"home": {Value: t.TempDir()}, "compat": {Value: "xpzouying"}, "port": {Value: port}}
		if got := must(config.Load(flags, func(string) string { return "" })).HTTP; got.Host != want.Host || got.Port != want.Port {
			t.Errorf("-port %s gave %s:%d", port, got.Host, got.Port)
		}
	}
}
