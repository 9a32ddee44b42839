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

// routes returns the handler for the daemon's local socket. Running calls are cancelled when callsCtx ends.
func (d *daemon) routes(callsCtx context.Context) http.Handler {
	server := protocol.NewServer("xhs-daemon", xhs.Version, d.log, func(s *mcp.Server) { d.parts.Tools(s, d.account) })
	tools := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless: true, PropagateRequestCancellation: true, DisableLocalhostProtection: true,
		// No limit, since the front ends have already limited the size of each request.
		MaxRequestBodyBytes: -1,
	})

	mux := http.NewServeMux()
	mux.HandleFunc("GET "+protocol.RouteHello, d.serveHello)
	mux.HandleFunc("POST "+protocol.RouteStop, d.serveStop)
	for route, run := range d.actions() {
		mux.Handle("POST "+route, d.trackCalls(callsCtx, d.serveAction(route, run)))
	}
	mux.Handle(protocol.RouteTools, d.trackCalls(callsCtx, protocol.ReceiveDataURLs(tools)))
	return mux
}

// trackCalls counts a handler's calls in progress, and cancels them when callsCtx ends.
// If the account's folder was lost, it stops the daemon instead of serving the call.
func (d *daemon) trackCalls(callsCtx context.Context, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if d.hasLostFolder() {
			d.stop()
			panic(http.ErrAbortHandler) // Drop the connection, so that the front end retries with the folder's new daemon.
		}
		d.activeCallCount.Add(1)
		defer d.activeCallCount.Add(-1)
		defer func() { d.lastCallEndedAt.Store(time.Now().UnixNano()) }()
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		stopWatching := context.AfterFunc(callsCtx, cancel)
		defer stopWatching()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

// serveHello describes the daemon to a front end, and then keeps the response open until that front end disconnects.
// The open responses are how the daemon counts its front ends.
func (d *daemon) serveHello(w http.ResponseWriter, r *http.Request) {
	d.frontEndCount.Add(1)
	defer d.frontEndCount.Add(-1)
	hello := d.hello
	hello.Goroutines = runtime.NumGoroutine()
	if json.NewEncoder(w).Encode(hello) == nil && http.NewResponseController(w).Flush() == nil {
		<-r.Context().Done()
	}
}

// serveStop stops the daemon, unless the request has a condition that does not hold.
// [protocol.IfIdle] requires that there is no work. [protocol.IfAlone] also requires that nothing else uses the daemon.
func (d *daemon) serveStop(w http.ResponseWriter, r *http.Request) {
	condition := r.URL.Query().Get("if")
	// hasWork takes locks that may be stuck, so an unconditional stop must not call it.
	hasWork := func() bool { return d.activeCallCount.Load() > 0 || d.account.Busy() }
	mustKeepRunning := (condition != "" && hasWork()) || (condition == protocol.IfAlone && d.isNeededByOthers())
	if mustKeepRunning {
		w.WriteHeader(http.StatusConflict)
		return
	}
	d.stop()
	w.WriteHeader(http.StatusAccepted)
}

// isNeededByOthers reports whether anything needs the daemon, apart from the one front end that asks it to stop.
func (d *daemon) isNeededByOthers() bool {
	return d.frontEndCount.Load() > 1 || d.console.IsInView() || d.account.ConsoleListening.Load() || !d.account.Writes.Idle()
}
