package transport

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"
)

// streamable serves /mcp.
// Older versions of MCP have sessions. From 2026-07-28 on it is sessionless, or "stateless" in the SDK and in the --stateless flag.
// An SDK handler supports only one of the two styles, so each request is routed to one of two handlers.
type streamable struct {
	sessions           *sessionManager
	bodies             bodyReader
	shutdownCtx        context.Context
	sessionHandler     http.Handler
	sessionlessHandler http.Handler
	// restoreMu keeps two requests from restoring the same session.
	restoreMu sync.Mutex
}

func newStreamable(shutdownCtx context.Context, sessions *sessionManager, bodies bodyReader, isAlwaysSessionless bool) http.Handler {
	handler := func(o mcp.StreamableHTTPOptions) http.Handler {
		o.DisableLocalhostProtection = true // guard already checks the host
		o.MaxRequestBodyBytes = maxMessageBytes
		o.StreamKeepAlive = keepAliveInterval
		return mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server { return clientOf(r).Server }, &o)
	}
	t := &streamable{
		sessions:           sessions,
		bodies:             bodies,
		shutdownCtx:        shutdownCtx,
		sessionHandler:     handler(mcp.StreamableHTTPOptions{EventStore: newEventStore(maxEventBytes)}),
		sessionlessHandler: handler(mcp.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true}),
	}
	sessionlessRoutes := byMethod{http.MethodPost: t.postSessionless}
	sessionRoutes := byMethod{http.MethodPost: t.post, http.MethodGet: t.get, http.MethodDelete: t.delete}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isAlwaysSessionless || r.Header.Get(versionHeader) >= firstVersionWithoutSessions {
			sessionlessRoutes.ServeHTTP(w, r)
		} else {
			sessionRoutes.ServeHTTP(w, r)
		}
	})
}

func (t *streamable) postSessionless(w http.ResponseWriter, r *http.Request) {
	if p, body, ok := t.bodies.readPacket(w, r); ok {
		defer p.done()
		forward(markCancelOnDisconnect(r), t.sessionlessHandler, newResponseWriter(w, r, p), r, body)
	}
}

func (t *streamable) post(w http.ResponseWriter, r *http.Request) {
	p, body, ok := t.bodies.readPacket(w, r)
	if !ok {
		return
	}
	defer p.done()
	out := newResponseWriter(w, r, p)
	switch {
	case r.Header.Get(sessionHeader) != "":
		t.inSession(w, r, func(ctx context.Context, _ *session) {
			forward(ctx, t.sessionHandler, out, r, body)
			if len(body) > smallBodyBytes {
				t.evictLargeBodyFromSDK(r)
			}
		})
	case p.singleRequest().Method == "initialize":
		if opened := t.initialize(out, r, body, ""); opened != nil {
			t.sessions.release(opened)
		}
	default: // The client skipped the handshake, so serve this request without a session.
		forward(markCancelOnDisconnect(r), t.sessionlessHandler, out, r, body)
	}
}

// initialize asks the SDK to open a session, and registers the session before the response reveals the session's id.
// The caller must release the session. restoredID is empty, except when [streamable.restore] passes the client's old id.
func (t *streamable) initialize(out *responseWriter, r *http.Request, body []byte, restoredID string) (opened *session) {
	out.beforeHeader = func() {
		id := out.Header().Get(sessionHeader)
		for sdk := range clientOf(r).Server.Sessions() {
			if id != "" && sdk.ID() == id {
				opened = t.sessions.open(&session{id: cmp.Or(restoredID, id), client: clientOf(r), sdk: sdk})
			}
		}
	}
	forward(r.Context(), t.sessionHandler, out, r, body)
	if opened != nil && opened.sdk.InitializeParams() == nil {
		t.sessions.end(opened, "handshake failed")
	} else if opened != nil {
		t.sessions.save(opened)
	}
	return opened
}

// restore reopens a session from before a restart by repeating its handshake.
// The caller must release the session. restore returns nil if no such session was saved.
func (t *streamable) restore(r *http.Request, id string) *session {
	t.restoreMu.Lock()
	defer t.restoreMu.Unlock()
	if s := t.sessions.hold(transportStreamable, id, clientOf(r)); s != nil {
		return s
	}
	handshake := t.sessions.savedHandshake(id, clientOf(r))
	if handshake == nil {
		return nil
	}
	// With a constant method and URL, this cannot fail.
	replay, _ := http.NewRequestWithContext(context.WithoutCancel(r.Context()), http.MethodPost, "/mcp", nil)
	replay.Header.Set("Content-Type", "application/json")
	body := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":0,"method":"initialize","params":%s}`, handshake)
	return t.initialize(newResponseWriter(discardResponse{}, replay, packet{}), replay, body, id)
}

type discardResponse http.Header

func (r discardResponse) Header() http.Header          { return http.Header(r) }
func (discardResponse) Write(data []byte) (int, error) { return len(data), nil }
func (discardResponse) WriteHeader(int)                {}

func (t *streamable) get(w http.ResponseWriter, r *http.Request) {
	t.inSession(w, r, func(ctx context.Context, s *session) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		// A resumed call's stream ends with the call's result.
		// The standalone stream, which belongs to no call, never ends by itself. So cancel it on a shutdown or a revocation.
		streamID, _, _ := strings.Cut(r.Header.Get("Last-Event-ID"), "_") // The SDK's event ids have the form STREAM_INDEX.
		if streamID == standaloneStream {
			unwatchShutdown := context.AfterFunc(t.shutdownCtx, cancel)
			defer unwatchShutdown()
			unwatchRevocation := context.AfterFunc(s.client.RevokedCtx, cancel)
			defer unwatchRevocation()
			if s.wasRestored() {
				r.Header.Del("Last-Event-ID") // The events from before the restart are gone, so start a fresh stream.
			}
		}
		out := newResponseWriter(w, r, packet{})
		stopKeepAlive := out.keepAlive()
		defer stopKeepAlive()
		forward(ctx, t.sessionHandler, out, r, nil)
	})
}

func (t *streamable) delete(w http.ResponseWriter, r *http.Request) {
	t.inSession(w, r, func(_ context.Context, s *session) {
		t.sessions.end(s, "deleted")
		w.WriteHeader(http.StatusNoContent)
	})
}

// inSession finds the request's session and calls serve, with a context that ends when the request or the session ends.
func (t *streamable) inSession(w http.ResponseWriter, r *http.Request, serve func(context.Context, *session)) {
	id := r.Header.Get(sessionHeader)
	if id == "" {
		refuse(w, http.StatusBadRequest, "%s /mcp needs the %s header; POST initialize to get one", r.Method, sessionHeader)
		return
	}
	s := t.sessions.hold(transportStreamable, id, clientOf(r))
	if s == nil {
		s = t.restore(r, id)
	}
	if s == nil {
		refuse(w, http.StatusNotFound, "the session is unknown or has ended; POST initialize without %s to open a new one", sessionHeader)
		return
	}
	defer t.sessions.release(s)
	t.sessions.save(s)
	r.Header.Set(sessionHeader, s.sdk.ID())
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	unwatch := context.AfterFunc(s.endedCtx, cancel)
	defer unwatch()
	serve(ctx, s)
}

// forward passes r to an SDK handler, with the given body and the Accept header that the SDK requires. It then finishes the response.
func forward(ctx context.Context, sdkHandler http.Handler, out *responseWriter, r *http.Request, body []byte) {
	r = r.Clone(ctx)
	r.Header.Set("Accept", "application/json, "+eventStream)
	r.Body = io.NopCloser(bytes.NewReader(body))
	sdkHandler.ServeHTTP(out, r)
	out.finish()
}
