package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/front/gateway"
	"xhs-mcp/internal/front/oauth"
	"xhs-mcp/internal/front/transport"
)

const publicBase = "https://mcp.test/xhs"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// testServer is a real HTTP front end. It also acts as the daemon, and as the hosts of OAuth metadata documents.
type testServer struct {
	t           *testing.T
	config      *config.Config
	clientStore *access.ClientStore
	url         string
	port        int
	stop        func()
	answer      *mcp.CallToolResult
	// daemon, if set, answers in place of the fixed answer.
	daemon      func(context.Context) (*mcp.CallToolResult, error)
	lastRequest atomic.Pointer[protocol.Request]
	// documents holds the metadata documents of OAuth clients, by URL.
	documents map[string]string
}

func (s *testServer) Call(ctx context.Context, request protocol.Request) (*mcp.CallToolResult, error) {
	s.lastRequest.Store(&request)
	if s.daemon != nil {
		return s.daemon(ctx)
	}
	return cmp.Or(s.answer, protocol.ResultBuilder{}.Success()), nil
}

func (s *testServer) RoundTrip(r *http.Request) (*http.Response, error) {
	if document, ok := s.documents[r.URL.String()]; ok {
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(document))}, nil
	}
	return nil, errors.New("no such host")
}

func newTestServer(t *testing.T, publicURL string) *testServer {
	t.Parallel()
	s := &testServer{t: t, config: must(config.Load(config.Flags{"home": {Value: t.TempDir()}}, func(string) string { return "" }))}
	s.clientStore = must(access.Open(t.Context(), s.config))
	t.Cleanup(func() {
		s.stop()
		s.clientStore.Close()
	})
	s.start(publicURL)
	return s
}

// start starts the server. After a stop, it reuses the same port.
func (s *testServer) start(publicURL string) {
	newServer := func(g *gateway.Gateway) *mcp.Server { return transport.NewMCPServer("test", "1", nil, g.Register) }
	g := &gateway.Gateway{Config: s.config, Backend: s, OriginOf: transport.OriginOf}
	clients := &Clients{Store: s.clientStore, Gateway: g, NewServer: newServer, PublicURL: publicURL, Log: slog.New(slog.DiscardHandler)}
	if publicURL != "" {
		clients.OAuthHandler = oauth.New(oauth.Options{Clients: s.clientStore, PublicURL: publicURL, MetadataTransport: s})
	}
	server := must(transport.Listen(newServer(g), transport.Options{Port: s.port, PublicURL: publicURL, Clients: clients}))
	s.url, s.port = server.URL(), must(strconv.Atoi(must(url.Parse(server.URL())).Port()))
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { clients.Watch(ctx) })
	running.Go(func() { _ = server.Serve(ctx) })
	s.stop = func() {
		cancel()
		running.Wait()
	}
}

// addAPIClient returns the token of a new API client.
func (s *testServer) addAPIClient(name string, permissions access.Permissions) string {
	_, token, err := s.clientStore.Add(s.t.Context(), name, permissions)
	return must(token, err)
}

type reply struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

// open sends a request and returns the response with its body unread. headers holds alternating names and values.
func (s *testServer) open(token, method, path string, body io.Reader, headers ...string) *http.Response {
	request := must(http.NewRequestWithContext(s.t.Context(), method, s.url+strings.TrimPrefix(path, "https://mcp.test"), body))
	request.Header.Set("Content-Type", "application/json")
	request.Close = true
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return must(http.DefaultTransport.RoundTrip(request))
}

func (s *testServer) send(token, method, path, body string, headers ...string) reply {
	response := s.open(token, method, path, strings.NewReader(body), headers...)
	defer response.Body.Close()
	return reply{s.t, response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
}

// expect checks that the reply has this status, and that its body contains each part.
func (r reply) expect(status int, parts ...string) reply {
	r.t.Helper()
	for _, part := range append(parts, "") {
		if r.status != status || !strings.Contains(r.body, part) {
			r.t.Fatalf("got %d, want %d with %q: %.600s", r.status, status, part, r.body)
		}
	}
	return r
}

func (r reply) field(key string) (value string) {
	var members map[string]json.RawMessage
	_ = json.Unmarshal([]byte(r.body), &members)
	_ = json.Unmarshal(members[key], &value)
	return value
}

const (
	initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize",` +
		`"params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bot","version":"1"}}}`
	ping       = `{"jsonrpc":"2.0","id":2,"method":"ping"}`
	listTools  = `{"jsonrpc":"2.0","id":2,"method":"tools/list"}`
	callStatus = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"xhs_auth_status"}}`
)

func (s *testServer) openSession(token string) string {
	return s.send(token, "POST", "/mcp", initialize).expect(200).header.Get("Mcp-Session-Id")
}
