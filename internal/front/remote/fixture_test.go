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

const public = "https://mcp.test/xhs"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// front is a real HTTP front before a daemon that gives a fixed answer.
type front struct {
	t           *testing.T
	config      *config.Config
	clientStore *access.ClientStore
	url         string
	port        int
	stop        func()
	answer      *mcp.CallToolResult
	// daemon, if set, answers in place of the fixed answer.
	daemon func(context.Context) (*mcp.CallToolResult, error)
	last   atomic.Pointer[protocol.Request]
	// documents are clients' metadata, by address.
	documents map[string]string
}

func (f *front) Call(ctx context.Context, request protocol.Request) (*mcp.CallToolResult, error) {
	f.last.Store(&request)
	if f.daemon != nil {
		return f.daemon(ctx)
	}
	return cmp.Or(f.answer, protocol.Reply{}.Success()), nil
}

func (f *front) RoundTrip(r *http.Request) (*http.Response, error) {
	if document, ok := f.documents[r.URL.String()]; ok {
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(document))}, nil
	}
	return nil, errors.New("no such host")
}

func newFront(t *testing.T, publicURL string) *front {
	t.Parallel()
	f := &front{t: t, config: must(config.Load(config.Flags{"home": {Value: t.TempDir()}}, func(string) string { return "" }))}
	f.clientStore = must(access.Open(t.Context(), f.config))
	t.Cleanup(func() {
		f.stop()
		f.clientStore.Close()
	})
	f.start(publicURL)
	return f
}

// start serves on the same port as before, if there was one.
func (f *front) start(publicURL string) {
	newServer := func(g *gateway.Gateway) *mcp.Server { return transport.NewMCPServer("test", "1", nil, g.Register) }
	g := &gateway.Gateway{Config: f.config, Backend: f, OriginOf: transport.OriginOf}
	clients := &Clients{Store: f.clientStore, Gateway: g, NewServer: newServer, PublicURL: publicURL, Log: slog.New(slog.DiscardHandler)}
	if publicURL != "" {
		clients.OAuthHandler = oauth.New(oauth.Options{Clients: f.clientStore, PublicURL: publicURL, MetadataTransport: f})
	}
	server := must(transport.Listen(newServer(g), transport.Options{Port: f.port, PublicURL: publicURL, Clients: clients}))
	f.url, f.port = server.URL(), must(strconv.Atoi(must(url.Parse(server.URL())).Port()))
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { clients.Watch(ctx) })
	running.Go(func() { _ = server.Serve(ctx) })
	f.stop = func() {
		cancel()
		running.Wait()
	}
}

func (f *front) token(name string, terms access.Permissions) string {
	_, token, err := f.clientStore.Add(f.t.Context(), name, terms)
	return must(token, err)
}

type reply struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

// open returns once the headers have come. Further headers are names and values in turn.
func (f *front) open(token, method, path string, body io.Reader, headers ...string) *http.Response {
	request := must(http.NewRequestWithContext(f.t.Context(), method, f.url+strings.TrimPrefix(path, "https://mcp.test"), body))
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

func (f *front) send(token, method, path, body string, headers ...string) reply {
	response := f.open(token, method, path, strings.NewReader(body), headers...)
	defer response.Body.Close()
	return reply{f.t, response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
}

func (r reply) is(status int, parts ...string) reply {
	r.t.Helper()
	for _, part := range append(parts, "") {
		if r.status != status || !strings.Contains(r.body, part) {
			r.t.Fatalf("got %d, want %d with %q: %.600s", r.status, status, part, r.body)
		}
	}
	return r
}

func (r reply) text(key string) (value string) {
	var members map[string]json.RawMessage
	_ = json.Unmarshal([]byte(r.body), &members)
	_ = json.Unmarshal(members[key], &value)
	return value
}

const (
	initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bot","version":"1"}}}`
	ping       = `{"jsonrpc":"2.0","id":2,"method":"ping"}`
	listTools  = `{"jsonrpc":"2.0","id":2,"method":"tools/list"}`
	callStatus = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"xhs_auth_status"}}`
)

func (f *front) session(token string) string {
	return f.send(token, "POST", "/mcp", initialize).is(200).header.Get("Mcp-Session-Id")
}
