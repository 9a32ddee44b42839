package transport

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"xhs-mcp/internal/base/messages"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rs/cors"
)

// The HTTP transports, as /health and the log name them.
const (
	transportStreamable = "streamable-http"
	transportSSE        = "sse"
)

// notFoundPattern is the pattern that catches every path that is not a route.
const notFoundPattern = "/"

// HTTP is a server for Streamable HTTP, legacy SSE and the REST routes.
type HTTP struct {
	url      string
	listener net.Listener
	server   *http.Server
	sessions *sessionManager
}

// Listen checks the options and binds the port. [HTTP.Serve] releases the port when it returns.
func Listen(s *mcp.Server, o Options) (*HTTP, error) {
	allowed, err := o.parseAddresses()
	if err != nil {
		return nil, err
	}
	o.Token = strings.TrimSpace(o.Token)
	o.Stateless = o.Stateless || o.Compat != nil
	hasAPIClients := o.Clients != nil && o.Clients.IsEnabled()
	if allowed.allowsRemote() && o.Token == "" && !hasAPIClients {
		return nil, messages.Errorf("a --public-url, or a --host, --allow-host or --allow-origin that is not loopback, lets others " +
			"reach your account, so it needs a token; add an API client for each of them, or set XHS_TOKEN or --token to a long random " +
			"secret")
	}
	address := net.JoinHostPort(allowed.bindHost, strconv.Itoa(o.Port))
	listener, err := net.Listen("tcp", address)
	if err != nil {
		if op, ok := errors.AsType[*net.OpError](err); ok {
			err = op.Err
		}
		return nil, messages.Errorf("cannot listen on %s: %v; choose another --port, or check --host", address, err)
	}
	h := newHTTP(s, o, allowed, listener)
	if canIdentifySocketOwners() {
		h.server.ConnContext = withPeerCheck
	}
	if o.Clients != nil && !o.Stateless {
		h.sessions.store, err = o.Clients.Sessions(listener.Addr().(*net.TCPAddr).Port)
		if err != nil {
			return nil, errors.Join(err, listener.Close())
		}
	}
	return h, nil
}

func newHTTP(s *mcp.Server, o Options, allowed addressConfig, listener net.Listener) *HTTP {
	log := orDiscard(o.Log)
	sessions := newSessionManager(log)
	shutdownCtx, startShutdown := context.WithCancel(context.Background())
	bodies := newBodyReader()
	auth := authMiddleware{
		addressConfig: allowed,
		token:         o.Token,
		owner:         &Client{Server: s, RevokedCtx: context.Background()},
		clients:       o.Clients,
		compat:        o.Compat,
	}
	legacy := &legacySSE{addressConfig: allowed, sessions: sessions, bodies: bodies, shutdownCtx: shutdownCtx}
	mcpHandler := auth.admit(newStreamable(shutdownCtx, sessions, bodies, o.Stateless))

	routes := http.NewServeMux()
	routes.Handle("/health", byMethod{http.MethodGet: serveHealth(o), http.MethodHead: serveHealth(o)})
	if o.Compat != nil {
		mcpHandler = forScripts(mcpHandler)
		routes.Handle("/mcp/", mcpHandler)
	}
	routes.Handle("/mcp", mcpHandler)
	routes.Handle("/mcp/{$}", mcpHandler)
	routes.Handle("/sse", auth.admit(byMethod{http.MethodGet: legacy.serveStream}))
	routes.Handle("/messages", auth.admit(byMethod{http.MethodPost: legacy.serveMessage}))
	if o.Clients != nil {
		auth.owner.Routes = o.Clients.OwnerRoutes()
		clientRoutes := auth.admit(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			clientOf(r).Routes.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), bodyReaderKey{}, bodies)))
		}))
		for _, route := range []string{"/files", "/files/", "/tools", "/tools/", "/openapi.json"} {
			routes.Handle(route, clientRoutes)
		}
		routes.Handle(CompatRoutePrefix, refuseOtherSites(clientRoutes))
		if oauth := o.Clients.OAuth(); oauth != nil {
			routes.Handle("/oauth/", oauth)
			for _, route := range anyOriginRoutes {
				routes.Handle(route, cors.AllowAll().Handler(oauth))
			}
		}
	}
	routes.HandleFunc(notFoundPattern, func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, http.StatusNotFound, "no such route; use /mcp for Streamable HTTP, /sse for legacy SSE, or /health")
	})

	server := &http.Server{
		Handler:           drainBodyAfterError(allowed.stripPublicPrefix(routes, logRequests(log, routes, guard(allowed, routes)))),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	server.RegisterOnShutdown(startShutdown)
	closeUnusedOnShutdown(server)

	host := allowed.bindHost
	if allowed.bindsAllInterfaces() {
		host = "127.0.0.1"
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return &HTTP{url: "http://" + net.JoinHostPort(host, port), listener: listener, server: server, sessions: sessions}
}

func (h *HTTP) URL() string { return h.url }

// IdentifiesUsers reports whether the operating system can identify the user whose process made a request.
// [Listen] sets ConnContext only in that case.
func (h *HTTP) IdentifiesUsers() bool { return h.server.ConnContext != nil }

// Serve answers requests until ctx ends. It then waits up to drainTimeout for running calls, and closes the open streams.
// Ending ctx is not an error, unless calls are still running after that wait.
func (h *HTTP) Serve(ctx context.Context) error {
	var serveErr error
	serveEnded := make(chan struct{})
	go func() {
		defer close(serveEnded)
		serveErr = h.server.Serve(h.listener)
	}()
	select {
	case <-serveEnded:
	case <-ctx.Done():
	}

	graceCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if h.server.Shutdown(graceCtx) != nil {
		h.server.Close()
	}
	<-serveEnded
	// Close the sessions last: the SDK drops the results of a session that is closing.
	waitOrGiveUp(graceCtx, h.sessions.close)

	switch {
	case !errors.Is(serveErr, http.ErrServerClosed):
		return messages.Errorf("serving %s: %v", h.url, serveErr)
	case graceCtx.Err() != nil:
		return errUnfinished
	}
	return nil
}

// closeUnusedOnShutdown closes connections that were never used. Otherwise Shutdown would wait five seconds for them.
func closeUnusedOnShutdown(server *http.Server) {
	var unused sync.Map
	server.ConnState = func(c net.Conn, state http.ConnState) {
		if state == http.StateNew {
			unused.Store(c, nil)
		} else {
			unused.Delete(c)
		}
	}
	server.RegisterOnShutdown(func() {
		for c := range unused.Range {
			c.(net.Conn).Close()
		}
	})
}

// byMethod routes a request by its HTTP method, and answers 405 to any other method.
type byMethod map[string]http.HandlerFunc

func (m byMethod) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if serve, ok := m[r.Method]; ok {
		serve(w, r)
		return
	}
	allowed := strings.Join(slices.Sorted(maps.Keys(m)), ", ")
	w.Header().Set("Allow", allowed)
	refuse(w, http.StatusMethodNotAllowed, "%s takes only %s", r.URL.Path, allowed)
}

type health struct {
	Status     string   `json:"status"`
	Server     string   `json:"server"`
	Version    string   `json:"version"`
	Transports []string `json:"transports"`
}

func serveHealth(o Options) http.HandlerFunc {
	status := health{Status: "healthy", Server: o.Name, Version: o.Version, Transports: []string{transportStreamable, transportSSE}}
	body, _ := json.Marshal(status) // Strings always encode.
	if o.Compat != nil {
		body = o.Compat.Health
	}
	return func(w http.ResponseWriter, _ *http.Request) { WriteJSON(w, http.StatusOK, body) }
}

// SetWriteDeadline limits how long a client that has stopped reading can block a write.
func SetWriteDeadline(w http.ResponseWriter) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout)) // This fails only if there is no open connection.
}

// refuse sends an HTTP error whose body is a JSON-RPC error.
func refuse(w http.ResponseWriter, status int, englishFormat string, args ...any) {
	writeError(w, status, jsonrpc.ID{}, rpcError(codeTransport, englishFormat, args...))
}

func writeError(w http.ResponseWriter, status int, id jsonrpc.ID, e *jsonrpc.Error) {
	WriteJSON(w, status, encodeError(id, e))
}

// WriteJSON sends a JSON response. It sets Content-Length, so that the client need not wait for [drainBodyAfterError] to finish.
func WriteJSON(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Length", strconv.Itoa(len(body)+len("\n")))
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	SetWriteDeadline(w)
	w.WriteHeader(status)
	fmt.Fprintf(w, "%s\n", body)
}
