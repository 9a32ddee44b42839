package transport

import (
	"context"
	"fmt"
	"net/http"

	"github.com/google/uuid"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// legacySSE serves the transport of protocol 2024-11-05: a client listens on
// /sse and posts to the /messages URL that the first event names.
type legacySSE struct {
	addressConfig
	sessions    *sessionManager
	bodies      bodyReader
	shutdownCtx context.Context
}

// legacyTransport limits a client on /sse to the protocol versions that have sessions.
type legacyTransport struct{ *conn }

func (legacyTransport) SupportsProtocolVersion(version string) bool {
	return version < firstVersionWithoutSessions
}

func (l *legacySSE) serveStream(w http.ResponseWriter, r *http.Request) {
	out := newResponseWriter(w, r, packet{})
	send := func(event string, data []byte) error {
		_, err := fmt.Fprintf(out, "event: %s\ndata: %s\n\n", event, data)
		return err
	}
	c := newConn(uuid.NewString(), func(data []byte) error { return send("message", data) })
	sdkSession, err := clientOf(r).Server.Connect(r.Context(), legacyTransport{c}, nil)
	if err != nil {
		refuse(w, http.StatusInternalServerError, "cannot open a session: %v", err)
		return
	}
	s := l.sessions.open(&session{id: c.id, client: clientOf(r), sdk: sdkSession, sseConn: c})
	defer l.sessions.end(s, "stream closed")
	defer c.disconnect()
	unwatch := context.AfterFunc(s.endedCtx, func() { c.Close() })
	defer unwatch()

	w.Header().Set("Content-Type", eventStream)
	w.Header().Set("Cache-Control", "no-cache, no-transform")
	if send("endpoint", []byte(l.prefixOf(r)+"/messages?sessionId="+c.id)) != nil {
		return
	}
	stopKeepAlive := out.keepAlive()
	defer stopKeepAlive()

	// On a shutdown or a revocation the client is still listening, so first send the responses to its running calls.
	select {
	case <-r.Context().Done():
	case <-c.closedCtx.Done():
	case <-l.shutdownCtx.Done():
		c.drain(r.Context())
	case <-s.client.RevokedCtx.Done():
		c.drain(r.Context())
	}
}

func (l *legacySSE) serveMessage(w http.ResponseWriter, r *http.Request) {
	id := r.URL.Query().Get("sessionId")
	if id == "" {
		refuse(w, http.StatusBadRequest, "sessionId is missing; GET /sse and post to the URL that its first event names")
		return
	}
	s := l.sessions.hold(transportSSE, id, clientOf(r))
	if s == nil {
		refuse(w, http.StatusNotFound, "the session is unknown or has ended; GET /sse to open a new one, and keep that stream open")
		return
	}
	defer l.sessions.release(s)
	p, _, ok := l.bodies.readPacket(w, r)
	if !ok {
		return
	}
	for _, msg := range p.messages {
		if req, ok := msg.(*jsonrpc.Request); ok {
			req.Extra = &mcp.RequestExtra{Header: r.Header}
		}
	}
	if refusal := s.sseConn.receive(p); refusal != nil {
		writeError(w, http.StatusBadRequest, jsonrpc.ID{}, refusal)
		return
	}
	w.WriteHeader(http.StatusAccepted)
}
