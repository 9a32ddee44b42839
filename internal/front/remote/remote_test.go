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
	"strings"
	"testing"
	"time"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/files"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
)

const like = `{"feed_id":"64f0a1b2c3d4e5f601234567"}`

func TestAnAccessOnlyTightens(t *testing.T) {
	f := newFront(t, public)
	reader, careful := f.token(
		"reader",
		access.Permissions{ReadOnly: true, Toolsets: []string{"engage"}},
	), f.token(
		"careful",
		access.Permissions{Approval: true},
	)
	for _, route := range []string{"/mcp", "/tools/xhs_auth_status", "/files", "/openapi.json", "/messages"} {
		f.send("", "POST", route, ping).is(401)
	}
	for _, tool := range []string{"xhs_like", "xhs_search_note", "xhs_auth_logout", "xhs_auth_login", "xhs_dismiss"} {
		f.send(reader, "POST", "/tools/"+tool, like).is(403, "not_allowed")
		if strings.Contains(
			f.send(reader, "POST", "/mcp", listTools).is(200).body+f.send(reader, "GET", "/openapi.json", "").is(200).body,
			`"`+tool+`"`,
		) {
			t.Errorf("%s is offered", tool)
		}
	}
	f.send(reader, "POST", "/tools/xhs_like", like).is(403, "access is read-only")
	if f.last.Load() != nil {
		t.Fatal("the daemon was asked")
	}
	f.send(careful, "POST", "/xhs/tools/xhs_like", like).is(200)
	caller := f.last.Load().Caller
	if p := caller.Policy; !p.Approval || !p.MediaRestricted || p.MediaDirs != nil || p.AllowPrivateURLs || p.ClientID == "" ||
		caller.Client != "careful" ||
		caller.BaseURL != public {
		t.Errorf("the daemon was told %+v", caller)
	}
	for _, route := range []string{protocol.RouteDecideApproval, protocol.RouteConsole, "/tools/approve", "/oauth/consent"} {
		f.send(careful, "POST", route, `{"approve":true}`).is(404)
	}
	if stored := must(
		os.ReadFile(f.config.ClientDatabaseFile() + "-wal"),
	); bytes.Contains(stored, []byte(careful)) ||
		!bytes.Contains(stored, []byte("careful")) {
		t.Error("the store holds a token, or is elsewhere")
	}
}

func TestRevokingEndsStreamsAndIsNotTakenForNoToken(t *testing.T) {
	f := newFront(t, "")
	token := f.token("bot", access.Permissions{})
	//nolint:bodyclose // They are closed below.
	streams := []*http.Response{
		f.open(token, "GET", "/sse", nil),
		f.open(token, "GET", "/mcp", nil, "Mcp-Session-Id", f.session(token)),
	}
	if err := f.clientStore.Revoke(t.Context(), "BOT"); err != nil {
		t.Fatal(err)
	}
	f.send(token, "POST", "/mcp", ping).is(401, "revoked")
	f.send("", "POST", "/mcp", ping).is(200)
	for _, stream := range streams {
		giveUp := time.AfterFunc(time.Minute, func() { stream.Body.Close() })
		if _, _ = io.Copy(io.Discard, stream.Body); !giveUp.Stop() || stream.StatusCode != http.StatusOK {
			t.Errorf("a stream with the status %d stayed open", stream.StatusCode)
		}
		stream.Body.Close()
	}
}

func TestSessionsAreTheirOwnersAndSurviveARestart(t *testing.T) {
	f := newFront(t, public)
	mine, theirs := f.token("mine", access.Permissions{}), f.token("theirs", access.Permissions{})
	open, ended := f.session(mine), f.session(mine)
	f.send(mine, "DELETE", "/mcp", "", "Mcp-Session-Id", ended).is(204)
	for range 2 {
		for _, method := range []string{"POST", "GET", "DELETE"} {
			f.send(theirs, method, "/mcp", ping, "Mcp-Session-Id", open).is(404)
		}
		f.send(mine, "POST", "/mcp", callStatus, "Mcp-Session-Id", open).is(200, "success")
		f.send(mine, "POST", "/mcp", ping, "Mcp-Session-Id", ended).is(404)
		f.send(mine, "POST", "/mcp", ping, "Mcp-Session-Id", "invented").is(404)
		f.stop()
		f.start(public)
	}
	f.send(mine, "DELETE", "/mcp", "", "Mcp-Session-Id", open).is(204)
	f.send(mine, "POST", "/mcp", ping, "Mcp-Session-Id", open).is(404)
}

func TestLegacySSEUnderAPrefix(t *testing.T) {
	f := newFront(t, public)
	mine, theirs := f.token("mine", access.Permissions{}), f.token("theirs", access.Permissions{})
	stream := f.open(mine, "GET", "/sse", nil)
	defer stream.Body.Close()
	var endpoint string
	if _, err := fmt.Fscanf(
		stream.Body,
		"event: endpoint\ndata: %s\n",
		&endpoint,
	); err != nil ||
		!strings.HasPrefix(endpoint, "/xhs/messages?") {
		t.Fatal(endpoint, err)
	}
	f.send(theirs, "POST", endpoint, ping).is(404)
	f.send(mine, "POST", endpoint, ping).is(202)
	f.send(mine, "POST", strings.TrimPrefix(endpoint, "/xhs"), initialize).is(202)
}

const png = "\x89PNG\r\n\x1a\n and the rest"

func form(contents ...string) (body, contentType string) {
	var text strings.Builder
	w := multipart.NewWriter(&text)
	_ = w.WriteField("note", "not the file")
	for _, content := range contents {
		_, _ = io.WriteString(must(w.CreateFormFile("photo", "../a.png")), content)
	}
	w.Close()
	return text.String(), w.FormDataContentType()
}

func TestFilesAreTheirOwners(t *testing.T) {
	f := newFront(t, public)
	mine, theirs := f.token("mine", access.Permissions{}), f.token("theirs", access.Permissions{})
	one, oneType := form(png)
	two, twoType := form(png, png)
	f.send(mine, "POST", "/files", two, "Content-Type", twoType).is(400, "several files")
	f.send(mine, "POST", "/files", `<svg xmlns="http://www.w3.org/2000/svg"/>`).is(415)
	var id string
	for _, uploaded := range []reply{f.send(mine, "POST", "/files", png), f.send(mine, "POST", "/files", one, "Content-Type", oneType)} {
		id, _ = files.IDIn(uploaded.is(200, "upload://").text("source"))
		if got := f.send(mine, "GET", "/files/"+id, "").is(200); got.body != png || got.header.Get("Content-Type") != "image/png" {
			t.Errorf("got %+v", got)
		}
	}
	read := `{"jsonrpc":"2.0","id":1,"method":"resources/read","params":{"uri":"xhs://files/` + id + `"}}`
	f.send(mine, "POST", "/mcp", read).is(200, `"blob":"iVBOR`)
	f.send(theirs, "POST", "/mcp", read).is(200, "not found")
	store := f.config.UploadStoreDir(must(f.clientStore.List(t.Context()))[0].ID)
	for _, other := range []string{id, "..%2F" + filepath.Base(store) + "%2F" + id, "..%2F..%2Faccess.db"} {
		f.send(theirs, "GET", "/files/"+other, "").is(404)
	}
	old := time.Now().Add(-files.Lifetime - time.Minute)
	_ = os.Chtimes(filepath.Join(store, id), old, old)
	f.send(mine, "GET", "/files/"+id, "").is(404)
	if count, _ := files.Store(store).Sweep(); count != 1 || len(must(filepath.Glob(filepath.Join(store, "*", "*")))) != 1 {
		t.Errorf("%d uploads are left", count)
	}
}

// A proxy sends all of a body before it reads the answer, and a reset on the way becomes its 502.
func TestARefusedBodyIsReadToItsEnd(t *testing.T) {
	f := newFront(t, public)
	token := f.token("bot", access.Permissions{})
	const size = 65 << 20
	for want, route := range map[int]string{413: "/mcp", 415: "/files"} {
		c := must(net.Dial("tcp", strings.TrimPrefix(f.url, "http://")))
		defer c.Close()
		fmt.Fprintf(
			c,
			"POST %s HTTP/1.1\r\nHost: mcp.test\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n",
			route,
			token,
			size,
		)
		if _, err := c.Write(make([]byte, size)); err != nil {
			t.Fatal(route, err)
		}
		var status int
		if _, err := fmt.Fscanf(c, "HTTP/1.1 %d", &status); status != want {
			t.Errorf("%s answered %d, %v", route, status, err)
		}
	}
}

func TestPlainRoutesHaveRealStatuses(t *testing.T) {
	f := newFront(t, "")
	f.send("", "POST", "/tools/xhs_search_note", "{}").is(400, "keyword")
	f.send("", "POST", "/tools/xhs_auth_status", "{}", "Content-Type", "text/plain").is(415)
	f.send("", "POST", "/tools/xhs_auth_status", "{}", "Origin", "https://elsewhere.test").is(403)
	f.answer = protocol.Reply{Pictures: []xhs.Picture{{Data: []byte("qr"), MIME: "image/png"}}}.Success()
	f.send("", "POST", "/tools/xhs_auth_login", "").is(200, `"images":[{"mimeType":"image/png","data":"cXI="}]`)
	f.answer = protocol.Reply{}.Pending(catalogue.JobFields{Pending: true})
	f.send("", "POST", "/tools/xhs_like", like).is(202)
	f.answer = protocol.Reply{}.Failure(xhs.Errorf(xhs.OutcomeUnknown, "lost"))
	f.send("", "POST", "/tools/xhs_like", like).is(424, "outcome_unknown")
	busy := xhs.Errorf(xhs.RateLimited, "busy")
	busy.Context.RetryAt = time.Now().Add(time.Hour)
	f.answer = protocol.Reply{}.Failure(busy)
	if f.send("", "POST", "/tools/xhs_like", like).is(429).header.Get("Retry-After") == "" {
		t.Error("it does not say when to come back")
	}
}

func TestTheDaemonIsToldWhetherAClientHasInsights(t *testing.T) {
	f := newFront(t, "")
	for name, test := range map[string]struct {
		toolsets []string
		want     bool
	}{"all": {nil, true}, "both": {[]string{"publish", "insights"}, true}, "writer": {[]string{"read", "publish"}, false}} {
		f.send(f.token(name, access.Permissions{Toolsets: test.toolsets}), "POST", "/tools/xhs_get_drafts", "{}").is(200)
		if got := f.last.Load().Caller.CanReadInsights; got != test.want {
			t.Errorf("%s has insights: %t", name, got)
		}
	}
}
