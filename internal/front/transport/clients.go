package transport

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/protocol"
)

// Client is an authenticated caller of the HTTP server, with the tools and routes that it may use.
type Client struct {
	// ID is an API client's id, or empty for the server's owner.
	// The owner is whoever sends the server's own token or, on a local server without a token, makes a local request.
	ID     string
	Server *mcp.Server
	// Routes serves /files, /tools, /openapi.json and [CompatRoutePrefix].
	Routes http.Handler
	// RevokedCtx is a context that is cancelled when the client's access is revoked.
	RevokedCtx context.Context
}

// Clients provides the API clients, the REST routes and OAuth.
type Clients interface {
	OwnerRoutes() http.Handler
	// Admit returns the API client that a token belongs to, or nil. isClientToken says whether it looks like an API client's token.
	Admit(ctx context.Context, token string) (_ *Client, isClientToken bool, _ error)
	// IsEnabled reports whether any API client has a token or can get one.
	IsEnabled() bool
	// OAuth returns the handler for /oauth, /token and /.well-known, which need no token. It returns nil if OAuth is off.
	OAuth() http.Handler
	// Sessions returns the session store of the server on the given port.
	Sessions(port int) (SessionStore, error)
}

// SessionStore saves sessions across a restart.
type SessionStore interface {
	Save(id, clientID string, handshake json.RawMessage) error
	// Find returns a session's saved handshake, or nil if the client has no session with that id.
	Find(id, clientID string) (json.RawMessage, error)
	Drop(id string) error
}

type clientKey struct{}

func clientOf(r *http.Request) *Client { return r.Context().Value(clientKey{}).(*Client) }

type authMiddleware struct {
	addressConfig
	token   string
	owner   *Client
	clients Clients
	compat  *CompatResponses
}

// revokedTimeout is how long a revoked client's running calls have to finish.
// The tool handlers stop those calls themselves, and need the connection to tell the client whether a write reached the site.
const revokedTimeout = 10 * time.Second

// UntilRevoked cancels a request as soon as its client is revoked. It is for requests that are not tool calls, such as uploads.
func UntilRevoked(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		unwatch := context.AfterFunc(clientOf(r).RevokedCtx, cancel)
		defer unwatch()
		next(w, r.WithContext(ctx))
	}
}

// admit identifies a request's client by its token, and puts the client in the request's context. It refuses an unknown caller.
func (m authMiddleware) admit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		whyRemote := remoteReason(r)
		client, advice, err := m.identify(r, whyRemote)
		if err != nil {
			refuse(w, http.StatusServiceUnavailable, "the token could not be checked; try again")
			return
		}
		if client == nil {
			w.Header().Set("WWW-Authenticate", m.challenge(r))
			if m.compat != nil && m.token != "" {
				WriteJSON(w, http.StatusUnauthorized, m.compat.Unauthorized)
			} else {
				refuse(w, http.StatusUnauthorized, "%s in the header Authorization: Bearer TOKEN", advice)
			}
			return
		}
		ctx, cancel := context.WithCancel(context.WithValue(r.Context(), clientKey{}, client))
		defer cancel()
		unwatch := context.AfterFunc(client.RevokedCtx, func() {
			select {
			case <-time.After(revokedTimeout):
				cancel()
			case <-ctx.Done():
			}
		})
		defer unwatch()
		r.Header.Del("Authorization") // Tools can see the headers, and must not see the token.
		r.Header.Del(protocol.UnloggedHeader)
		r.Header.Set(remoteHeader, whyRemote)
		r.Header.Set(baseHeader, m.baseURL(r))
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

// identify returns the request's client, or advice on which credentials to send.
// It compares the tokens by their digests, so that timing reveals neither the server's token nor its length.
func (m authMiddleware) identify(r *http.Request, whyRemote string) (_ *Client, advice string, _ error) {
	scheme, sentToken, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	sentToken = strings.TrimSpace(sentToken)
	if !strings.EqualFold(scheme, "Bearer") {
		sentToken = ""
	}
	got, want := sha256.Sum256([]byte(sentToken)), sha256.Sum256([]byte(m.token))
	if m.token != "" && subtle.ConstantTimeCompare(got[:], want[:]) == 1 {
		return m.owner, "", nil
	}
	if m.clients != nil {
		if client, isClientToken, err := m.clients.Admit(r.Context(), sentToken); isClientToken {
			return client, "the token is unknown, has expired or was revoked; send a current one", err
		}
	}
	switch {
	case m.token != "" || m.allowsRemote():
		return nil, "the token is missing or wrong; send the server's --token, or an API client's token,", nil
	case whyRemote != "":
		return nil, "this request came " + whyRemote + ", so it needs a token; start the server with XHS_TOKEN, and send that", nil
	}
	return m.owner, "", nil
}

// challenge returns the WWW-Authenticate header. If OAuth is on, the header points to the OAuth metadata for the requested endpoint.
func (m authMiddleware) challenge(r *http.Request) string {
	if m.clients == nil || m.clients.OAuth() == nil {
		return "Bearer"
	}
	return `Bearer resource_metadata="` + m.publicURL + "/.well-known/oauth-protected-resource" + ResourceRoute(r.URL.Path) + `"`
}

// ResourceRoute returns the MCP endpoint that OAuth's metadata should name for a path: /sse for legacy SSE, and otherwise /mcp.
// It keeps a trailing slash, since Gemini CLI compares the resource exactly with the URL that it was given.
func ResourceRoute(path string) string {
	switch {
	case strings.HasSuffix(path, "/sse"), path == "/messages":
		return "/sse"
	case strings.HasSuffix(path, "/mcp/"):
		return "/mcp/"
	}
	return "/mcp"
}
