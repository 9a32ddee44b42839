// Package oauth lets a hosted assistant become an API client, as the MCP specification describes: OAuth 2.1 with
// discovery, PKCE, tokens bound to this server and rotating refresh tokens.
//
// No route here can grant access. The browser only shows a short code, which the user confirms in their terminal or console.
package oauth

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/time/rate"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/front/transport"
)

// The limits on unauthenticated requests, as docs/reference/remote.md states them.
const (
	// requestsPerMinute is the rate limit for each of these: registrations, consent requests, refused token requests, and polls
	// for an unknown request.
	requestsPerMinute = 30
	// pollsPerMinute lets the consent page of every waiting request poll every three seconds.
	pollsPerMinute = 20 * access.MaxRequests
	maxBodyBytes   = 16 << 10
)

type Options struct {
	Clients *access.ClientStore
	// PublicURL is the server's https address. The tokens are issued by this address, and are valid only for it.
	PublicURL string
	// Audience describes who reads the consent page. It formats the command that the user runs to give consent.
	Audience messages.Audience
	// MetadataTransport fetches clients' metadata. It must not reach private addresses. If it is nil, clients must register.
	MetadataTransport http.RoundTripper
}

type server struct {
	Options
	documents                                                          documentCache
	registrations, consentRequests, tokenFailures, unknownPolls, polls *rate.Limiter
}

func New(o Options) http.Handler {
	limiter := func(perMinute int) *rate.Limiter {
		const burst = requestsPerMinute
		return rate.NewLimiter(rate.Every(time.Minute/time.Duration(perMinute)), burst)
	}
	s := &server{
		Options: o, registrations: limiter(requestsPerMinute), consentRequests: limiter(requestsPerMinute),
		tokenFailures: limiter(requestsPerMinute), unknownPolls: limiter(requestsPerMinute),
		polls: limiter(pollsPerMinute), documents: documentCache{transport: o.MetadataTransport},
	}
	mux := http.NewServeMux()
	// A client may append the path of the resource or the issuer to a well-known route, so serve its subpaths too.
	for _, suffix := range []string{"", "/"} {
		mux.HandleFunc("GET /.well-known/oauth-protected-resource"+suffix, s.describeResource)
		mux.HandleFunc("GET /.well-known/oauth-authorization-server"+suffix, s.describeServer)
	}
	mux.HandleFunc("POST /oauth/register", s.register)
	mux.HandleFunc("GET /oauth/authorize", s.authorize)
	mux.HandleFunc("GET /oauth/wait", s.wait)
	mux.HandleFunc("GET /oauth/poll", s.poll)
	mux.HandleFunc("POST /oauth/token", s.token)
	// A restarted Python SDK client has forgotten the token endpoint's URL, and assumes /token.
	mux.HandleFunc("POST /token", s.token)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		r.Body = http.MaxBytesReader(w, io.NopCloser(transport.BodyWithTimeout(w, r)), maxBodyBytes)
		mux.ServeHTTP(w, r)
	})
}

func (s *server) describeResource(w http.ResponseWriter, r *http.Request) {
	auth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{
		Resource: s.PublicURL + transport.ResourceRoute(r.URL.Path), AuthorizationServers: []string{s.PublicURL},
		BearerMethodsSupported: []string{"header"}, ResourceName: "xhs-mcp",
	}).ServeHTTP(w, r)
}

// isOwnResource reports whether every resource that a client names is this server. Naming none is allowed.
func (s *server) isOwnResource(resources []string) bool {
	isOtherServer := func(resource string) bool {
		named := transport.Options{PublicURL: resource}.CanonicalPublicURL()
		return resource != "" && !strings.EqualFold(named, s.PublicURL)
	}
	return !slices.ContainsFunc(resources, isOtherServer)
}

var grantTypes = []string{"authorization_code", "refresh_token"}

func (s *server) describeServer(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, struct {
		oauthex.AuthServerMeta
		// The server has no signing keys, so jwks_uri must be left out. This field hides the SDK's field, which lacks omitempty.
		JWKSURI string `json:"jwks_uri,omitempty"`
	}{AuthServerMeta: oauthex.AuthServerMeta{
		Issuer:                s.PublicURL,
		AuthorizationEndpoint: s.PublicURL + "/oauth/authorize",
		TokenEndpoint:         s.PublicURL + "/oauth/token",
		RegistrationEndpoint:  s.PublicURL + "/oauth/register",

		ResponseTypesSupported: []string{"code"}, GrantTypesSupported: grantTypes, CodeChallengeMethodsSupported: []string{"S256"},
		TokenEndpointAuthMethodsSupported: []string{"none"}, ClientIDMetadataDocumentSupported: s.documents.shouldAdvertise(),
		AuthorizationResponseIssParameterSupported: true,
	}})
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	body, _ := json.Marshal(value) // The values are plain data, which always encodes.
	transport.WriteJSON(w, status, body)
}

type oauthError struct {
	Code   string `json:"error"`
	Reason string `json:"error_description"`
}

func (e oauthError) Error() string { return e.Reason }

var errBusy = oauthError{"temporarily_unavailable", "too many requests; try again in a minute"}

// toOAuthError returns the error to send, without internal details, and its HTTP status.
func toOAuthError(err error) (oauthError, int) {
	e, known := errors.AsType[oauthError](err)
	switch {
	case e == errBusy, errors.Is(err, access.ErrTooManyRequests):
		return errBusy, http.StatusTooManyRequests
	case known:
		return e, http.StatusBadRequest
	case errors.Is(err, access.ErrUnknownSecret), errors.Is(err, access.ErrReusedSecret):
		return oauthError{"invalid_grant", err.Error()}, http.StatusBadRequest
	}
	return oauthError{"server_error", "the server could not record this; try again"}, http.StatusInternalServerError
}

func writeError(w http.ResponseWriter, err error) {
	e, status := toOAuthError(err)
	writeJSON(w, status, e)
}
