package transport

import (
	"context"
	"fmt"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// addRemoteTool adds a tool that says whether its caller is remote.
func (s *testServer) addRemoteTool() {
	mcp.AddTool(
		s.mcp,
		&mcp.Tool{Name: "remote"},
		func(_ context.Context, req *mcp.CallToolRequest, _ any) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprint(OriginOf(req).Remote)}}}, nil, nil
		},
	)
}

func TestForwardedRequestIsRemote(t *testing.T) {
	const auth = "Authorization: Bearer t"
	open, guarded := serve(t, Options{}), serve(t, Options{Token: "t"})
	guarded.addRemoteTool()
	session := sessionHeader + ": " + guarded.do("POST /mcp", initialize("2025-11-25"), auth).header.Get(sessionHeader)
	stream := guarded.do("GET /sse", "", auth)
	messagesRoute := "POST " + stream.nextEvent()["data"]
	expectOnEveryTransport := func(header, want string) {
		t.Helper()
		guarded.do("POST /mcp", call(1, "remote", ""), auth, header).want(http.StatusOK, want)
		guarded.do("POST /mcp", call(1, "remote", ""), auth, header, session).want(http.StatusOK, want)
		guarded.do(messagesRoute, call(1, "remote", ""), auth, header).wantStatus(http.StatusAccepted)
		stream.wantEvent(want)
	}
	for _, header := range []string{
		"X-Forwarded-For: 127.0.0.1", "Forwarded: for=x", "X-Real-IP: ::1", "Via: 1.1 x", "x-forwarded-proto: https", "CF-Connecting-IP: x",
	} {
		for _, route := range []string{"POST /mcp", "GET /sse", "POST /messages?sessionId=x"} {
			open.do(route, ping, header).want(http.StatusUnauthorized, "null error -32000")
		}
		open.do("GET /health", "", header).wantStatus(http.StatusOK)
		expectOnEveryTransport(header, "1 text true")
	}
	expectOnEveryTransport(remoteHeader+": says the client", "1 text false")
}

func TestHTTP10RequestIsRemote(t *testing.T) {
	if remoteReason(&http.Request{ProtoMajor: 1, ProtoMinor: 0}) == "" {
		t.Error("a request in HTTP/1.0 counts as local")
	}
}
