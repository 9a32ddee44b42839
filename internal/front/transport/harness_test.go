package transport

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	failureTimeout = 30 * time.Second // Only a failing test waits this long.

	ping             = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	listTools        = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	sessionlessMeta  = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	acceptJSONAndSSE = "Accept: application/json, text/event-stream"
)

func initialize(version string) string {
	return fmt.Sprintf(
		`{"jsonrpc":"2.0","id":0,"method":"initialize",`+
			`"params":{"protocolVersion":%q,"capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`,
		version,
	)
}

func call(id int, tool, text string) string {
	return fmt.Sprintf(
		`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":{"text":%q},"_meta":{"progressToken":"p"}}}`,
		id,
		tool,
		text,
	)
}

// A fixture is an MCP server with three tools: echo, panic and slow.
// The slow tool reports progress, and then blocks until releaseSlowCalls is called or the call is cancelled.
type fixture struct {
	mcp              *mcp.Server
	log              *slog.Logger
	logged           syncBuffer
	started          chan struct{}
	cancelled        chan struct{}
	releaseSlowCalls func()
}

func newFixture() *fixture {
	release := make(chan struct{})
	f := &fixture{
		started:          make(chan struct{}, 8),
		cancelled:        make(chan struct{}, 8),
		releaseSlowCalls: sync.OnceFunc(func() { close(release) }),
	}
	f.log = slog.New(slog.NewTextHandler(&f.logged, nil))
	f.mcp = NewMCPServer("sample", "1.2.3", f.log, func(*mcp.Server) {})

	type input struct {
		Text string `json:"text"`
	}
	add := func(name string, run func(context.Context, *mcp.CallToolRequest, input)) {
		mcp.AddTool(
			f.mcp,
			&mcp.Tool{Name: name},
			func(ctx context.Context, req *mcp.CallToolRequest, in input) (*mcp.CallToolResult, any, error) {
				run(ctx, req, in)
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: in.Text}}}, nil, nil
			},
		)
	}
	add("echo", func(context.Context, *mcp.CallToolRequest, input) {})
	add("panic", func(_ context.Context, _ *mcp.CallToolRequest, in input) { panic(in.Text) })
	add("slow", func(ctx context.Context, req *mcp.CallToolRequest, _ input) {
		if token := req.Params.GetProgressToken(); token != nil {
			_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: 1})
		}
		f.started <- struct{}{}
		select {
		case <-release:
		case <-ctx.Done():
			f.cancelled <- struct{}{}
		}
	})
	return f
}

type syncBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}

func receive[T any](t *testing.T, what string, c <-chan T) T {
	t.Helper()
	select {
	case v := <-c:
		return v
	case <-time.After(failureTimeout):
		t.Fatalf("timed out waiting for %s", what)
		panic("unreachable")
	}
}

// A message is any JSON-RPC message from the server, as a client sees it.
type message struct {
	ID     json.RawMessage
	Method string
	Error  jsonrpc.Error
	Result struct {
		Tools      []struct{ Name string }
		Content    []struct{ Text string }
		CacheScope string
	}
}

// String returns a summary of the message, such as "1 text hello" or "null error -32700".
func (m message) String() string {
	switch {
	case m.Method != "":
		return m.Method
	case m.Error.Code != 0:
		return fmt.Sprintf("%s error %d", m.ID, m.Error.Code)
	case m.Result.Tools != nil:
		return fmt.Sprintf("%s tools %d", m.ID, len(m.Result.Tools))
	case m.Result.Content != nil:
		return fmt.Sprintf("%s text %s", m.ID, m.Result.Content[0].Text)
	}
	return fmt.Sprintf("%s ok", m.ID)
}

func decode[T any](t *testing.T, data string) (v T) {
	t.Helper()
	if err := json.Unmarshal([]byte(data), &v); err != nil {
		t.Fatalf("decoding %.200q: %v", data, err)
	}
	return v
}

func wantMessage(t *testing.T, data, want string) {
	t.Helper()
	if got := decode[message](t, data).String(); got != want {
		t.Errorf("got %q, want %q, in %.300s", got, want, data)
	}
}

// A testServer serves a fixture over HTTP.
type testServer struct {
	*fixture
	t      *testing.T
	http   *HTTP
	client *http.Client
	stop   context.CancelFunc
	wait   func() error // wait blocks until Serve returns.
}

func serve(t *testing.T, o Options) *testServer {
	t.Helper()
	f := newFixture()
	o.Name, o.Version, o.Log = "sample", "1.2.3", f.log
	h, err := Listen(f.mcp, o)
	if err != nil {
		t.Fatal(err)
	}
	return start(t, f, h, &http.Client{Transport: &http.Transport{}, Timeout: failureTimeout})
}

func start(t *testing.T, f *fixture, h *HTTP, client *http.Client) *testServer {
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- h.Serve(ctx) }()
	s := &testServer{fixture: f, t: t, http: h, client: client, stop: stop, wait: sync.OnceValue(func() error { return <-served })}
	t.Cleanup(func() {
		f.releaseSlowCalls()
		stop()
		_ = s.wait()
		client.CloseIdleConnections()
	})
	return s
}

type response struct {
	t      *testing.T
	status int
	header http.Header
	body   *bufio.Reader
	close  func() error
}

// do sends a request such as "POST /mcp", with headers such as "Accept: */*".
func (s *testServer) do(route, body string, headers ...string) *response {
	s.t.Helper()
	return s.send(route, strings.NewReader(body), headers...)
}

func (s *testServer) send(route string, body io.Reader, headers ...string) *response {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequest(method, s.http.URL()+path, body)
	if err != nil {
		s.t.Fatal(err)
	}
	req.Header.Set("Content-Type", "application/json")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		req.Header.Set(name, value)
	}
	req.Host = req.Header.Get("Host")
	resp, err := s.client.Do(req)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { resp.Body.Close() })
	return &response{s.t, resp.StatusCode, resp.Header, bufio.NewReader(resp.Body), resp.Body.Close}
}

// openSession opens an MCP session on /mcp, and returns the header line with its id.
func (s *testServer) openSession(version string) string {
	s.t.Helper()
	r := s.do("POST /mcp", initialize(version))
	r.want(http.StatusOK, "0 ok")
	return sessionHeader + ": " + r.header.Get(sessionHeader)
}

// openLegacySession opens an MCP session on /sse, and returns its event stream and the route for posting messages.
func (s *testServer) openLegacySession() (stream *response, route string) {
	s.t.Helper()
	stream = s.do("GET /sse", "")
	return stream, "POST " + stream.nextEvent()["data"]
}

func (r *response) readAll() string {
	r.t.Helper()
	data, err := io.ReadAll(r.body)
	if err != nil {
		r.t.Fatal(err)
	}
	return string(data)
}

func (r *response) wantStatus(status int) *response {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("status %d, want %d", r.status, status)
	}
	return r
}

// want checks the status, and that the body is one JSON message with this summary (see message.String). It returns the body.
func (r *response) want(status int, summary string) string {
	r.t.Helper()
	body := r.readAll()
	if contentType := r.header.Get("Content-Type"); r.status != status || contentType != "application/json" {
		r.t.Fatalf("got %d %s, want %d application/json: %s", r.status, contentType, status, body)
	}
	wantMessage(r.t, body, summary)
	return body
}

// nextEvent returns the fields of the next server-sent event. It skips comments.
func (r *response) nextEvent() map[string]string {
	r.t.Helper()
	fields := map[string]string{}
	for {
		line, err := r.body.ReadString('\n')
		if err != nil {
			r.t.Fatalf("reading an event: %v", err)
		}
		if line == "\n" && len(fields) > 0 {
			return fields
		}
		if name, value, _ := strings.Cut(strings.TrimSpace(line), ":"); name != "" {
			fields[name] = strings.TrimSpace(value)
		}
	}
}

// wantEvent checks the next event that has data, and returns its id.
func (r *response) wantEvent(summary string) string {
	r.t.Helper()
	for {
		if e := r.nextEvent(); e["data"] != "" {
			wantMessage(r.t, e["data"], summary)
			return e["id"]
		}
	}
}

// spaceReader is an endless source of white space.
type spaceReader struct{}

var spaceBlock = bytes.Repeat([]byte(" "), 32<<10)

func (spaceReader) Read(p []byte) (int, error) { return copy(p, spaceBlock), nil }
