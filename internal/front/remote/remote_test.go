package remote

import (
	"bytes"
	"fmt"
	"io"
	"mime/multipart"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/files"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
)

const likeArgs = `{"feed_id":"64f0a1b2c3d4e5f601234567"}`

func TestAPIClientPermissionsOnlyRestrict(t *testing.T) {
	s := newTestServer(t, publicBase)
	reader := s.addAPIClient("reader", access.Permissions{ReadOnly: true, Toolsets: []string{"engage"}})
	needsApproval := s.addAPIClient("careful", access.Permissions{Approval: true})
	for _, route := range []string{"/mcp", "/tools/xhs_auth_status", "/files", "/openapi.json", "/messages"} {
		s.send("", "POST", route, ping).expect(401)
	}
	for _, tool := range []string{"xhs_like", "xhs_search_note", "xhs_auth_logout", "xhs_auth_login", "xhs_dismiss"} {
		s.send(reader, "POST", "/tools/"+tool, likeArgs).expect(403, "not_allowed")
		listed := s.send(reader, "POST", "/mcp", listTools).expect(200).body + s.send(reader, "GET", "/openapi.json", "").expect(200).body
		if strings.Contains(listed, `"`+tool+`"`) {
			t.Errorf("%s is offered", tool)
		}
	}
	s.send(reader, "POST", "/tools/xhs_like", likeArgs).expect(403, "access is read-only")
	if s.lastRequest.Load() != nil {
		t.Fatal("a request reached the daemon")
	}
	s.send(needsApproval, "POST", "/xhs/tools/xhs_like", likeArgs).expect(200)
	caller := s.lastRequest.Load().Caller
	if p := caller.Policy; !p.Approval || !p.MediaRestricted || p.MediaDirs != nil || p.AllowPrivateURLs || p.ClientID == "" ||
		caller.Client != "careful" ||
		caller.BaseURL != publicBase {
		t.Errorf("the daemon got the caller %+v", caller)
	}
	for _, route := range []string{protocol.RouteDecideApproval, protocol.RouteConsole, "/tools/approve", "/oauth/consent"} {
		s.send(needsApproval, "POST", route, `{"approve":true}`).expect(404)
	}
	stored := must(os.ReadFile(s.config.ClientDatabaseFile() + "-wal"))
	if bytes.Contains(stored, []byte(needsApproval)) || !bytes.Contains(stored, []byte("careful")) {
		t.Error("the database file contains the token in plain text, or does not contain the API client's name")
	}
}

func TestAPIClientGetsItsMediaFoldersUnlessServerLimitsThem(t *testing.T) {
	s := newTestServer(t, publicBase)
	dir := must(filepath.EvalSymlinks(t.TempDir()))
	token := s.addAPIClient("bot", access.Permissions{MediaDirs: []string{dir}})
	for _, test := range []struct {
		settings string
		want     []string
	}{{"", []string{dir}}, {"media_dirs = []", nil}} {
		if err := os.WriteFile(s.config.SettingsFile(), []byte(test.settings), 0o600); err != nil {
			t.Fatal(err)
		}
		s.send(token, "POST", "/tools/xhs_like", likeArgs, "X-Forwarded-For", "203.0.113.9").expect(200)
		if got := s.lastRequest.Load().Caller.Policy; !got.MediaRestricted || !slices.Equal(got.MediaDirs, test.want) {
			t.Errorf("with the settings %q, the policy is %+v", test.settings, got)
		}
	}
}

func TestWrongRouteOrMethodGetsJSONAdvice(t *testing.T) {
	s := newTestServer(t, publicBase)
	token := s.addAPIClient("bot", access.Permissions{})
	for _, route := range []string{"/tools", "/xhs/tools", "/tools/", "/files/a/b"} {
		s.send(token, "GET", route, "").expect(404, `"kind":"not_found"`, "/openapi.json")
	}
	for _, route := range []string{"/tools/xhs_like", "/files", "/files/a", "/openapi.json"} {
		s.send(token, "PUT", route, "").expect(405, "takes only", "/openapi.json")
	}
}

func TestRevokingEndsStreamsAndRejectsToken(t *testing.T) {
	s := newTestServer(t, "")
	token := s.addAPIClient("bot", access.Permissions{})
	//nolint:bodyclose // They are closed below.
	streams := []*http.Response{
		s.open(token, "GET", "/sse", nil),
		s.open(token, "GET", "/mcp", nil, "Mcp-Session-Id", s.openSession(token)),
	}
	if err := s.clientStore.Revoke(t.Context(), "BOT"); err != nil {
		t.Fatal(err)
	}
	s.send(token, "POST", "/mcp", ping).expect(401, "revoked")
	s.send("", "POST", "/mcp", ping).expect(200)
	for _, stream := range streams {
		giveUp := time.AfterFunc(time.Minute, func() { stream.Body.Close() })
		if _, _ = io.Copy(io.Discard, stream.Body); !giveUp.Stop() || stream.StatusCode != http.StatusOK {
			t.Errorf("a stream with the status %d stayed open", stream.StatusCode)
		}
		stream.Body.Close()
	}
}

func TestSessionsArePrivateAndSurviveRestart(t *testing.T) {
	s := newTestServer(t, publicBase)
	mine, theirs := s.addAPIClient("mine", access.Permissions{}), s.addAPIClient("theirs", access.Permissions{})
	open, ended := s.openSession(mine), s.openSession(mine)
	s.send(mine, "DELETE", "/mcp", "", "Mcp-Session-Id", ended).expect(204)
	for range 2 {
		for _, method := range []string{"POST", "GET", "DELETE"} {
			s.send(theirs, method, "/mcp", ping, "Mcp-Session-Id", open).expect(404)
		}
		s.send(mine, "POST", "/mcp", callStatus, "Mcp-Session-Id", open).expect(200, "success")
		s.send(mine, "POST", "/mcp", ping, "Mcp-Session-Id", ended).expect(404)
		s.send(mine, "POST", "/mcp", ping, "Mcp-Session-Id", "invented").expect(404)
		s.stop()
		s.start(publicBase)
	}
	s.send(mine, "DELETE", "/mcp", "", "Mcp-Session-Id", open).expect(204)
	s.send(mine, "POST", "/mcp", ping, "Mcp-Session-Id", open).expect(404)
}

func TestLegacySSEUnderAPrefix(t *testing.T) {
	s := newTestServer(t, publicBase)
	mine, theirs := s.addAPIClient("mine", access.Permissions{}), s.addAPIClient("theirs", access.Permissions{})
	stream := s.open(mine, "GET", "/sse", nil)
	defer stream.Body.Close()
	var endpoint string
	_, err := fmt.Fscanf(stream.Body, "event: endpoint\ndata: %s\n", &endpoint)
	if err != nil || !strings.HasPrefix(endpoint, "/xhs/messages?") {
		t.Fatal(endpoint, err)
	}
	s.send(theirs, "POST", endpoint, ping).expect(404)
	s.send(mine, "POST", endpoint, ping).expect(202)
	s.send(mine, "POST", strings.TrimPrefix(endpoint, "/xhs"), initialize).expect(202)
}

const png = "\x89PNG\r\n\x1a\n and the rest"

func multipartForm(contents ...string) (body, contentType string) {
	var text strings.Builder
	w := multipart.NewWriter(&text)
	_ = w.WriteField("note", "not the file")
	for _, content := range contents {
		_, _ = io.WriteString(must(w.CreateFormFile("photo", "../a.png")), content)
	}
	w.Close()
	return text.String(), w.FormDataContentType()
}

func TestUploadsArePrivateToTheirAPIClient(t *testing.T) {
	s := newTestServer(t, publicBase)
	mine, theirs := s.addAPIClient("mine", access.Permissions{}), s.addAPIClient("theirs", access.Permissions{})
	one, oneType := multipartForm(png)
	two, twoType := multipartForm(png, png)
	s.send(mine, "POST", "/files", two, "Content-Type", twoType).expect(400, "several files")
	s.send(mine, "POST", "/files", `<svg xmlns="http://www.w3.org/2000/svg"/>`).expect(415)
	var id string
	for _, uploaded := range []reply{s.send(mine, "POST", "/files", png), s.send(mine, "POST", "/files", one, "Content-Type", oneType)} {
		id, _ = files.IDIn(uploaded.expect(200, "upload://").field("source"))
		if got := s.send(mine, "GET", "/files/"+id, "").expect(200); got.body != png || got.header.Get("Content-Type") != "image/png" {
			t.Errorf("got %+v", got)
		}
	}
	read := `{"jsonrpc":"2.0","id":1,"method":"resources/read","params":{"uri":"xhs://files/` + id + `"}}`
	s.send(mine, "POST", "/mcp", read).expect(200, `"blob":"iVBOR`)
	s.send(theirs, "POST", "/mcp", read).expect(200, "not found")
	store := s.config.UploadStoreDir(must(s.clientStore.List(t.Context()))[0].ID)
	for _, other := range []string{id, "..%2F" + filepath.Base(store) + "%2F" + id, "..%2F..%2Faccess.db"} {
		s.send(theirs, "GET", "/files/"+other, "").expect(404)
	}
	old := time.Now().Add(-files.Lifetime - time.Minute)
	_ = os.Chtimes(filepath.Join(store, id), old, old)
	s.send(mine, "GET", "/files/"+id, "").expect(404)
	if count, _ := files.Store(store).Sweep(); count != 1 || len(must(filepath.Glob(filepath.Join(store, "*", "*")))) != 1 {
		t.Errorf("%d uploads are left", count)
	}
}

// A proxy sends the whole body before it reads the response. If the server resets the connection before then, the proxy reports 502.
func TestRefusedBodyIsReadToTheEnd(t *testing.T) {
	s := newTestServer(t, publicBase)
	token := s.addAPIClient("bot", access.Permissions{})
	const size = 65 << 20
	for want, route := range map[int]string{413: "/mcp", 415: "/files"} {
		c := must(net.Dial("tcp", strings.TrimPrefix(s.url, "http://")))
		defer c.Close()
		fmt.Fprintf(c, "POST %s HTTP/1.1\r\nHost: mcp.test\r\nAuthorization: Bearer %s\r\n"+
			"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n", route, token, size)
		if _, err := c.Write(make([]byte, size)); err != nil {
			t.Fatal(route, err)
		}
		var status int
		if _, err := fmt.Fscanf(c, "HTTP/1.1 %d", &status); status != want {
			t.Errorf("%s answered %d, %v", route, status, err)
		}
	}
}

func TestRESTRoutesReturnMatchingStatusCodes(t *testing.T) {
	s := newTestServer(t, "")
	s.send("", "POST", "/tools/xhs_search_note", "{}").expect(400, "keyword")
	s.send("", "POST", "/tools/xhs_auth_status", "{}", "Content-Type", "text/plain").expect(415)
	s.send("", "POST", "/tools/xhs_auth_status", "{}", "Origin", "https://elsewhere.test").expect(403)
	s.answer = protocol.ResultBuilder{Pictures: []xhs.Picture{{Data: []byte("qr"), MIME: "image/png"}}}.Success()
	s.send("", "POST", "/tools/xhs_auth_login", "").expect(200, `"images":[{"mimeType":"image/png","data":"cXI="}]`)
	s.answer = protocol.ResultBuilder{}.Pending(catalogue.JobFields{Pending: true})
	s.send("", "POST", "/tools/xhs_like", likeArgs).expect(202)
	s.answer = protocol.ResultBuilder{}.Failure(xhs.Errorf(xhs.OutcomeUnknown, "lost"))
	s.send("", "POST", "/tools/xhs_like", likeArgs).expect(424, "outcome_unknown")
	busy := xhs.Errorf(xhs.RateLimited, "busy")
	busy.Context.RetryAt = time.Now().Add(time.Hour)
	s.answer = protocol.ResultBuilder{}.Failure(busy)
	if s.send("", "POST", "/tools/xhs_like", likeArgs).expect(429).header.Get("Retry-After") == "" {
		t.Error("the response has no Retry-After header")
	}
}

func TestCanReadInsightsFollowsToolsets(t *testing.T) {
	s := newTestServer(t, "")
	for name, test := range map[string]struct {
		toolsets []string
		want     bool
	}{"all": {nil, true}, "both": {[]string{"publish", "insights"}, true}, "writer": {[]string{"read", "publish"}, false}} {
		s.send(s.addAPIClient(name, access.Permissions{Toolsets: test.toolsets}), "POST", "/tools/xhs_get_drafts", "{}").expect(200)
		if got := s.lastRequest.Load().Caller.CanReadInsights; got != test.want {
			t.Errorf("%s: CanReadInsights is %t", name, got)
		}
	}
}
