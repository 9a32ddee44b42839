package transport

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/protocol"
)

func stdioTransport(t *testing.T, f *fixture) mcp.Transport {
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	served := make(chan error, 1)
	go func() { served <- ServeStdio(context.Background(), f.mcp, serverIn, serverOut, f.log) }()
	t.Cleanup(func() {
		clientOut.Close()
		if err := receive(t, "ServeStdio to return", served); err != nil && !errors.Is(err, io.ErrClosedPipe) {
			t.Error(err)
		}
	})
	return &mcp.IOTransport{Reader: clientIn, Writer: clientOut}
}

func TestSDKClientOnEveryTransport(t *testing.T) {
	tests := []struct{ transport, requestedVersion, want string }{
		{"stdio", "", "2026-07-28"},
		{"stdio", "2024-11-05", "2024-11-05"},
		{"streamable", "", "2026-07-28"},
		{"streamable", "2025-11-25", "2025-11-25"},
		{"streamable", "2025-03-26", "2025-03-26"},
		{"stateless", "2025-11-25", "2025-11-25"},
		{"sse", "", "2025-11-25"},
		{"sse", "2024-11-05", "2024-11-05"},
	}
	for _, tt := range tests {
		t.Run(tt.transport+" "+tt.want, func(t *testing.T) {
			s := serve(t, Options{Stateless: tt.transport == "stateless"})
			var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: s.http.URL() + "/mcp", HTTPClient: s.client}
			switch tt.transport {
			case "stdio":
				transport = stdioTransport(t, s.fixture)
			case "sse":
				transport = &mcp.SSEClientTransport{Endpoint: s.http.URL() + "/sse", HTTPClient: s.client}
			}
			progress := make(chan struct{}, 1)
			client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
				ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { progress <- struct{}{} },
			})
			session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: tt.requestedVersion})
			if err != nil {
				t.Fatal(err)
			}
			defer session.Close()
			if got := session.InitializeResult().ProtocolVersion; got != tt.want {
				t.Errorf("negotiated %s, want %s", got, tt.want)
			}

			args := map[string]string{"text": "你好\n"}
			_, err = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "panic", Arguments: args})
			if e, ok := errors.AsType[*jsonrpc.Error](err); !ok || e.Code != jsonrpc.CodeInternalError {
				t.Errorf("a panic gave %v, want an internal error", err)
			}

			s.releaseSlowCalls()
			params := &mcp.CallToolParams{Name: "slow", Arguments: args}
			params.SetProgressToken("p")
			result, err := session.CallTool(t.Context(), params)
			if err != nil {
				t.Fatal(err)
			}
			if got := result.Content[0].(*mcp.TextContent).Text; got != args["text"] {
				t.Errorf("result %q, want %q", got, args["text"])
			}
			receive(t, "progress", progress)
		})
	}
}

func TestListChangedIsNotAdvertised(t *testing.T) {
	type capabilities map[string]map[string]bool
	type reply struct {
		Result struct{ Capabilities capabilities }
	}
	discover := `{"jsonrpc":"2.0","id":1,"method":"server/discover","params":{` + sessionlessMeta + `}}`
	f := newFixture()
	f.mcp.AddPrompt(&mcp.Prompt{Name: "sample"}, nil)
	for _, handshake := range []string{initialize("2025-11-25"), discover} {
		got := decode[reply](t, runStdio(t, f, strings.NewReader(handshake))[0]).Result.Capabilities
		if diff := cmp.Diff(capabilities{"tools": {}, "resources": {}, "prompts": {}}, got); diff != "" {
			t.Errorf("capabilities (-want +got):\n%s", diff)
		}
	}

	listen := `{"jsonrpc":"2.0","id":1,"method":"subscriptions/listen",` +
		`"params":{"notifications":{"toolsListChanged":true,"promptsListChanged":true},` + sessionlessMeta + `}}`
	lines := runStdio(t, f, strings.NewReader(listen))
	wantMessage(t, lines[len(lines)-1], "1 ok")
}

func TestLogContainsNoSecrets(t *testing.T) {
	const auth = "Authorization: Bearer secret-token"
	s := serve(t, Options{Token: "secret-token"})
	id := s.do("POST /mcp", initialize("2025-11-25"), auth).header.Get(sessionHeader)
	session := sessionHeader + ": " + id
	s.do("POST /mcp?token=secret-query", call(1, "echo", "secret-argument"), auth, session).readAll()
	s.do("POST /mcp", call(2, "panic", "secret-argument"), auth, session).readAll()
	s.do("POST /mcp", ping, "Authorization: Bearer secret-guess").readAll()
	s.do("GET /secret-path", "").readAll()
	s.do("DELETE /mcp", "", auth, session).readAll()
	s.stop()
	if err := s.wait(); err != nil {
		t.Fatal(err)
	}

	log := s.logged.String()
	for _, want := range []string{
		`"session opened" transport=streamable-http session=` + id[:8],
		"method=tools/call tool=echo session=" + id[:8] + " ok=true duration=",
		"tool=panic session=" + id[:8] + " ok=false",
		"harness_test.go", // The panic's stack trace names this file.
		"method=POST route=/mcp status=401",
		"reason=deleted",
	} {
		if !strings.Contains(log, want) {
			t.Errorf("the log lacks %q:\n%s", want, log)
		}
	}
	if strings.Contains(log, "secret") || strings.Contains(log, id) {
		t.Errorf("the log holds a secret:\n%s", log)
	}
}

func TestLogContainsAllClientMessagesAndNoInternalOnes(t *testing.T) {
	s := serve(t, Options{})
	session := sessionHeader + ": " + s.do("POST /mcp", initialize("2025-11-25")).header.Get(sessionHeader)
	// After a large call, the server sends itself a message (see evictLargeBodyFromSDK). It is handled before the second call.
	for id, text := range []string{strings.Repeat("a", 2*smallBodyBytes), "small"} {
		s.do("POST /mcp", call(id+1, "echo", text), session, protocol.UnloggedHeader+": true").wantStatus(http.StatusOK)
	}
	if log := s.logged.String(); strings.Contains(log, "list_changed") || strings.Count(log, "tool=echo") != 2 {
		t.Errorf("the log is:\n%s", log)
	}
}
