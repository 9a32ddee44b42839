package daemon

import (
	"context"
	"encoding/json"
	"net/http"
	"runtime"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
)

// routes returns the socket's handler. Running calls are cancelled when the given context ends.
func (d *daemon) routes(calls context.Context) http.Handler {
	server := protocol.NewServer("xhs-daemon", xhs.Version, d.log, func(s *mcp.Server) { d.parts.Tools(s, d.account) })
	tools := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless: true, PropagateRequestCancellation: true, DisableLocalhostProtection: true,
		// The front ends have already limited the size.
		MaxRequestBodyBytes: -1,
	})

	mux := http.NewServeMux()
	mux.HandleFunc("GET "+protocol.RouteHello, d.serveHello)
	mux.HandleFunc("POST "+protocol.RouteStop, d.serveStop)
	for route, do := range d.actions() {
		mux.Handle("POST "+route, d.countCalls(calls, d.serveAction(route, do)))
	}
	mux.Handle(protocol.RouteTools, d.countCalls(calls, protocol.ReceiveDataURLs(tools)))
	return mux
}

// countCalls counts a handler's calls in progress, and cancels them when calls ends.
func (d *daemon) countCalls(calls context.Context, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if d.lostFolder() {
			d.stop()
			panic(http.ErrAbortHandler) // The front end then asks the folder's new daemon.
		}
		d.calls.Add(1)
		defer d.calls.Add(-1)
		defer func() { d.lastCall.Store(time.Now().UnixNano()) }()
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(calls, cancel)()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func (d *daemon) serveHello(w http.ResponseWriter, r *http.Request) {
	d.frontEnds.Add(1)
	defer d.frontEnds.Add(-1)
	hello := d.hello
	hello.Goroutines = runtime.NumGoroutine()
	if json.NewEncoder(w).Encode(hello) == nil && http.NewResponseController(w).Flush() == nil {
		<-r.Context().Done()
	}
}

func (d *daemon) serveStop(w http.ResponseWriter, r *http.Request) {
	switch condition := r.URL.Query().Get("if"); {
	case condition != "" && (d.calls.Load() > 0 || d.account.Busy()),
		condition == protocol.IfAlone && d.hasOtherUsers():
		w.WriteHeader(http.StatusConflict)
	default:
		d.stop()
		w.WriteHeader(http.StatusAccepted)
	}
}

func (d *daemon) hasOtherUsers() bool {
	return d.frontEnds.Load() > 1 || d.console.IsInView() || d.account.ConsoleListening.Load() || !d.account.Writes.Idle()
}
