package link

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/protocol"
)

// linkToFakeDaemon returns a link to a daemon with one tool, named "tool".
func linkToFakeDaemon(t *testing.T, handler mcp.ToolHandler) *Link {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	home, err := os.MkdirTemp("", "link") //nolint:usetesting // The test's own folder may be too long for a socket's path.
	check(err)
	t.Cleanup(func() { os.RemoveAll(home) })
	c, err := config.Load(config.Flags{"home": {Value: home}}, func(string) string { return "" })
	check(err)
	check(c.CreateAccountDir())
	socket := filepath.Join(home, "socket")
	listener, err := net.Listen("unix", socket)
	check(err)
	check(os.WriteFile(c.AddressFile(), []byte(socket), 0o600))

	tools := mcp.NewServer(&mcp.Implementation{Name: "daemon"}, nil)
	tools.AddTool(&mcp.Tool{Name: "tool", InputSchema: json.RawMessage(`{"type":"object"}`)}, handler)
	routes := http.NewServeMux()
	routes.Handle(protocol.RouteTools, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools },
		&mcp.StreamableHTTPOptions{Stateless: true, DisableLocalhostProtection: true}))
	routes.HandleFunc(protocol.RouteHello, func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(protocol.NewHello(c))
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	daemon := &httptest.Server{Listener: listener, Config: &http.Server{Handler: routes}}
	daemon.Start()
	t.Cleanup(daemon.Close)

	l := New(c)
	l.program = filepath.Join(home, "missing") // The link must not start a real daemon.
	t.Cleanup(func() { l.Close() })
	return l
}

func TestCallThatHitsBugInDaemonIsNotRetried(t *testing.T) {
	var runs atomic.Int32
	l := linkToFakeDaemon(t, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		runs.Add(1)
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "a bug"}
	})
	_, err := l.Call(t.Context(), protocol.Request{Name: "tool", Arguments: []byte("{}")})
	if err == nil || !strings.Contains(err.Error(), "a bug") || runs.Load() != 1 {
		t.Errorf("got %v after %d runs", err, runs.Load())
	}
}
