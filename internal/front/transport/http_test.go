package transport

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"
)

func TestHealth(t *testing.T) {
	got := serve(t, Options{Token: "t"}).do("GET /health", "").wantStatus(http.StatusOK).readAll()
	const want = `{"status":"healthy","server":"sample","version":"1.2.3","transports":["streamable-http","sse"]}` + "\n"
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAcceptHeaderSelectsJSONOrSSE(t *testing.T) {
	s := serve(t, Options{})
	s.releaseSlowCalls()
	for name, session := range map[string][]string{"stateless": nil, "in a session": {s.openSession("2025-11-25")}} {
		t.Log(name)
		for _, accept := range []string{"Accept: ", "Accept: */*", "Accept: application/json"} {
			s.do("POST /mcp", call(1, "slow", "hi"), append(session, accept)...).want(http.StatusOK, "1 text hi")
		}
		for _, accept := range []string{acceptJSONAndSSE, "Accept: Text/Event-Stream"} {
			r := s.do("POST /mcp", call(1, "echo", "hi"), append(session, accept)...)
			r.wantEvent("1 text hi")
		}
		batch := s.do("POST /mcp", "["+listTools+","+call(2, "echo", "hi")+"]", session...).readAll()
		if got := summarize(t, []string{batch}); !slices.Equal(got, []string{"[1 tools 3 2 text hi]"}) {
			t.Errorf("a batch got %q", got)
		}
	}
}

func TestOnlyInitializeOpensASession(t *testing.T) {
	s := serve(t, Options{})
	if _, err := uuid.Parse(s.do("POST /mcp", initialize("2025-11-25")).header.Get(sessionHeader)); err != nil {
		t.Errorf("the session id is not a UUID: %v", err)
	}
	r := s.do("POST /mcp/", "\uFEFF"+listTools+"\r\n", "Content-Type: application/json; charset=utf-8")
	r.want(http.StatusOK, "1 tools 3")
	if id := r.header.Get(sessionHeader); id != "" {
		t.Errorf("tools/list opened session %s", id)
	}

	failed := s.do("POST /mcp", `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"capabilities":5}}`)
	failed.readAll()
	s.do("DELETE /mcp", "", sessionHeader+": "+failed.header.Get(sessionHeader)).want(http.StatusNotFound, "null error -32000")
}

func TestStatelessOption(t *testing.T) {
	s := serve(t, Options{Stateless: true})
	if header := s.openSession("2025-11-25"); header != sessionHeader+": " {
		t.Errorf("initialize answered with %s", header)
	}
	s.do("POST /mcp", listTools, sessionHeader+": stale").want(http.StatusOK, "1 tools 3")
	s.do("GET /mcp", "").want(http.StatusMethodNotAllowed, "null error -32000")
	s.do("DELETE /mcp", "").want(http.StatusMethodNotAllowed, "null error -32000")
}

func TestSessionlessProtocol(t *testing.T) {
	const version = versionHeader + ": 2026-07-28"
	s := serve(t, Options{})
	list := `{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{` + sessionlessMeta + `}}`
	body := s.do("POST /mcp", list, version, "Mcp-Method: tools/list").want(http.StatusOK, "1 tools 3")
	if scope := decode[message](t, body).Result.CacheScope; scope != "private" {
		t.Errorf("cacheScope is %q, want private", scope)
	}
	s.do("POST /mcp", list, version).want(http.StatusBadRequest, "1 error -32020")

	slow := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"slow","arguments":{"text":""},` +
		strings.Replace(sessionlessMeta, "{", `{"progressToken":"p",`, 1) + `}}`
	r := s.do("POST /mcp", slow, version, acceptJSONAndSSE, "Mcp-Method: tools/call", "Mcp-Name: slow")
	r.wantEvent("notifications/progress")
	_ = r.close()
	receive(t, "the call to be cancelled after the client disconnected", s.cancelled)
}

func TestErrorsAreJSONRPC(t *testing.T) {
	s := serve(t, Options{})
	session := s.openSession("2025-11-25")
	_, messagesRoute := s.openLegacySession()
	_, legacyID, _ := strings.Cut(messagesRoute, "=")
	_, streamableID, _ := strings.Cut(session, ": ")
	unknown := sessionHeader + ": " + uuid.NewString()
	const unknownMethod = `{"jsonrpc":"2.0","id":7,"method":"nope"}`

	tests := []struct {
		route, body, header string
		status              int
		want, mention       string
	}{
		{"POST /mcp", "{", "", 400, "null error -32700", "not valid JSON"},
		{"POST /mcp", "", session, 400, "null error -32700", "not valid JSON"},
		{"POST /mcp", `{"id":1}`, "", 400, "null error -32600", "JSON-RPC 2.0"},
		{"POST /mcp", unknownMethod, "", 200, "7 error -32601", "nope"},
		{"POST /mcp", unknownMethod, session, 200, "7 error -32601", "nope"},
		{"POST /mcp", unknownMethod, acceptJSONAndSSE, 200, "7 error -32601", "nope"},
		{"POST /mcp", "[" + unknownMethod + "]", "", 400, "null error -32601", "nope"},
		{"POST /mcp", `{"jsonrpc":"2.0","id":7,"method":"tools/call"}`, "", 400, "7 error -32600", "params"},
		{"POST /mcp", call(7, "nope", ""), "", 200, "7 error -32602", "nope"},
		{"POST /mcp", call(7, "panic", ""), "", 200, "7 error -32603", "XHS_ENABLE_LOGGING"},
		{"POST /mcp", ping, versionHeader + ": 2020-01-01", 400, "1 error -32600", "2025-11-25"},
		{"POST /mcp", "[" + ping + "]", versionHeader + ": 2025-11-25", 400, "null error -32600", "batching"},
		{"POST /mcp", ping, "Content-Type: text/plain", 415, "null error -32000", "Content-Type"},
		{"POST /mcp", ping, unknown, 404, "null error -32000", "initialize"},
		{"POST /mcp", ping, sessionHeader + ": " + legacyID, 404, "null error -32000", "initialize"},
		{"GET /mcp", "", "", 400, "null error -32000", sessionHeader},
		{"GET /mcp", "", unknown, 404, "null error -32000", "initialize"},
		{"DELETE /mcp", "", "", 400, "null error -32000", sessionHeader},
		{"DELETE /mcp", "", unknown, 404, "null error -32000", "initialize"},
		{"PUT /mcp", "", "", 405, "null error -32000", "POST"},
		{"POST /sse", ping, "", 405, "null error -32000", "GET"},
		{"POST /messages", ping, "", 400, "null error -32000", "sessionId"},
		{"POST /messages?sessionId=" + streamableID, ping, "", 404, "null error -32000", "/sse"},
		{messagesRoute, "{", "", 400, "null error -32700", "not valid JSON"},
		{messagesRoute, ping, "Content-Type: text/plain", 415, "null error -32000", "Content-Type"},
		{"GET /", "", "", 404, "null error -32000", "/mcp"},
	}
	for _, tt := range tests {
		t.Log(tt.route, tt.body, tt.header)
		body := s.do(tt.route, tt.body, slices.Collect(strings.Lines(tt.header))...).want(tt.status, tt.want)
		if !strings.Contains(body, tt.mention) {
			t.Errorf("%s does not mention %s", body, tt.mention)
		}
	}
	s.do("POST /mcp", `{"jsonrpc":"2.0","method":"nope"}`, session).wantStatus(http.StatusAccepted)
	s.do("POST /mcp", ping, session).want(http.StatusOK, "1 ok")
}

func TestSlowBodyLimit(t *testing.T) {
	s := serve(t, Options{})
	_, messagesRoute := s.openLegacySession()
	const overTheSDKsLimit = 4<<20 + 1
	padded := io.MultiReader(strings.NewReader("{"), io.LimitReader(spaceReader{}, overTheSDKsLimit), strings.NewReader(ping[1:]))
	s.send("POST /mcp", padded).want(http.StatusOK, "1 ok")

	for route, contentLength := range map[string]int64{"POST /mcp": -1, messagesRoute: maxMessageBytes + 1} {
		req := httptest.NewRequest(http.MethodPost, s.http.URL()+strings.TrimPrefix(route, "POST "), spaceReader{})
		req.Header.Set("Content-Type", "application/json")
		req.ContentLength = contentLength
		w := httptest.NewRecorder()
		s.http.server.Handler.ServeHTTP(w, req)
		if w.Code != http.StatusRequestEntityTooLarge || !strings.Contains(w.Body.String(), "64 MiB") {
			t.Errorf("%s: got %d %s", route, w.Code, w.Body)
		}
		wantMessage(t, w.Body.String(), "null error -32600")
	}
}

func TestStreamAndDelete(t *testing.T) {
	s := serve(t, Options{})
	session := s.openSession("2025-11-25")
	stream := s.do("GET /mcp", "", session).wantStatus(http.StatusOK)
	s.do("GET /mcp", "", session).want(http.StatusConflict, "null error -32000")
	running := s.do("POST /mcp", call(1, "slow", ""), session, acceptJSONAndSSE)
	running.wantEvent("notifications/progress")

	s.do("DELETE /mcp", "", session).wantStatus(http.StatusNoContent)
	stream.readAll()
	running.readAll()
	s.do("POST /mcp", ping, session).want(http.StatusNotFound, "null error -32000")
}

// resume reopens an interrupted stream. It retries on 409, because the server may not yet have noticed that the old connection is closed.
func (s *testServer) resume(session, lastEventID string) *response {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), failureTimeout)
	defer cancel()
	for {
		r := s.do("GET /mcp", "", session, "Last-Event-ID: "+lastEventID)
		if r.status != http.StatusConflict || ctx.Err() != nil {
			return r
		}
		r.readAll()
	}
}

func TestInterruptedStreamResumes(t *testing.T) {
	for _, version := range []string{"2025-03-26", "2025-06-18", "2025-11-25"} {
		t.Run(version, func(t *testing.T) {
			s := serve(t, Options{})
			session := s.openSession(version)
			interrupted := s.do("POST /mcp", call(1, "slow", "done"), session, acceptJSONAndSSE, versionHeader+": "+version)
			lastEventID := interrupted.wantEvent("notifications/progress")
			_ = interrupted.close()

			s.releaseSlowCalls()
			s.resume(session, lastEventID).wantEvent("1 text done")
			s.resume(session, lastEventID).wantEvent("1 text done") // Resuming also works after the call has finished.
			s.resume(s.openSession(version), lastEventID).want(http.StatusBadRequest, "null error -32000")
		})
	}
}

func TestFinishedStreamIsNotReopened(t *testing.T) {
	s := serve(t, Options{})
	session := s.openSession("2025-11-25")
	for request, answer := range map[string]string{call(1, "echo", "done"): "1 text done", call(2, "nothing", ""): "2 error -32602"} {
		stream := s.do("POST /mcp", request, session, acceptJSONAndSSE, versionHeader+": 2025-11-25")
		lastEventID := stream.wantEvent(answer)
		stream.readAll()
		s.resume(session, lastEventID).wantStatus(http.StatusNoContent)
	}
}

func TestLegacySSE(t *testing.T) {
	s := serve(t, Options{})
	stream := s.do("GET /sse", "")
	first := stream.nextEvent()
	id, _ := strings.CutPrefix(first["data"], "/messages?sessionId=")
	if uuid.Validate(id) != nil || first["event"] != "endpoint" || stream.header.Get("Content-Type") != eventStream {
		t.Fatalf("the stream began with %v and headers %v", first, stream.header)
	}
	for _, step := range []struct{ request, want string }{
		{listTools, "1 tools 3"},
		{`{"jsonrpc":"2.0","id":2,"method":"nope"}`, "2 error -32601"},
		{call(3, "slow", ""), "notifications/progress"},
	} {
		s.do("POST "+first["data"], step.request).wantStatus(http.StatusAccepted)
		stream.wantEvent(step.want)
	}
	_ = stream.close()
	receive(t, "the call to be cancelled after the stream was closed", s.cancelled)
}
