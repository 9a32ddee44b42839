package transport

import (
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"weak"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// These tests use the SDK without our workarounds. If one fails after an update, change or delete its workaround in sdk.go.

func startPlainSDKServer(t *testing.T) (send func(method, body string, header ...string) *httptest.ResponseRecorder) {
	server := mcp.NewServer(&mcp.Implementation{Name: "bare"}, nil)
	options := &mcp.StreamableHTTPOptions{EventStore: mcp.NewMemoryEventStore(nil)}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options)
	t.Cleanup(func() {
		for session := range server.Sessions() {
			session.Close()
		}
	})
	var session string
	send = func(method, body string, header ...string) *httptest.ResponseRecorder {
		r := httptest.NewRequestWithContext(t.Context(), method, "/mcp", strings.NewReader(body))
		common := []string{"Accept", "application/json, text/event-stream", "Content-Type", "application/json", sessionHeader, session}
		for pair := range slices.Chunk(append(common, header...), 2) {
			r.Header.Set(pair[0], pair[1])
		}
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, r)
		return w
	}
	session = send("POST", initialize("2025-11-25")).Header().Get(sessionHeader)
	return send
}

func TestTheSDKStillWritesTheErrorsThatWeMatch(t *testing.T) {
	send := startPlainSDKServer(t)
	if got := send("POST", `{"jsonrpc":"2.0","id":2,"method":"nothing"}`).Body.String(); !strings.HasPrefix(got, sdkUnknownMethod) {
		t.Errorf("an unknown method gives %q", got)
	}
	if got := send("GET", "", "Last-Event-ID", "nothing_1").Body.String(); strings.TrimSpace(got) != sdkNoReplay {
		t.Errorf("an unknown event gives %q", got)
	}
}

func TestTheSDKStillAcceptsOurNoOp(t *testing.T) {
	if got := startPlainSDKServer(t)("POST", noOpNotification); got.Code != http.StatusAccepted {
		t.Errorf("got %d %s", got.Code, got.Body)
	}
}

func TestTheSDKStillKeepsTheLastRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newConn("", func([]byte) error { return nil })
		session, err := mcp.NewServer(&mcp.Implementation{Name: "bare"}, nil).Connect(t.Context(), c, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer session.Close()
		id, _ := jsonrpc.MakeID("a")
		request := &jsonrpc.Request{ID: id, Method: "ping"}
		kept := weak.Make(request)
		c.deliver(request)
		synctest.Wait()
		runtime.GC()
		if kept.Value() == nil {
			t.Error("the SDK released a request that it had answered, so largeCalls and evictLargeBodyFromSDK are no longer needed")
		}
	})
}
