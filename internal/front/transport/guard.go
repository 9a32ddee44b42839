package transport

import (
	"log/slog"
	"net/http"
	"slices"

	"github.com/felixge/httpsnoop"
	"github.com/rs/cors"
)

// anyOriginRoutes are the OAuth routes that an MCP client calls from a web page.
// Any origin may call them, since they trust neither a cookie nor the caller's address.
var anyOriginRoutes = []string{"/.well-known/", "/oauth/register", "/oauth/token", "/token"}

// guard rejects requests whose Host or Origin is not allowed, and adds CORS headers for allowed origins.
// It answers preflight requests itself, since browsers send those without the token.
func guard(allowed addressConfig, routes *http.ServeMux) http.Handler {
	withCORS := cors.New(cors.Options{
		AllowOriginFunc: allowed.allowsOrigin,
		AllowedMethods:  []string{http.MethodGet, http.MethodPost, http.MethodDelete},
		AllowedHeaders:  []string{"*"}, // The protocol's Mcp-Param-* headers cannot be listed in advance.
		ExposedHeaders:  []string{sessionHeader, "WWW-Authenticate"},
		MaxAge:          600, // seconds
	}).Handler(routes)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, route := routes.Handler(r)
		switch origin := r.Header.Get("Origin"); {
		case !allowed.allowsHost(r.Host):
			refuse(w, http.StatusForbidden, "host %q is not allowed; start the server with --allow-host for that name", r.Host)
		case slices.Contains(anyOriginRoutes, route):
			routes.ServeHTTP(w, r)
		case origin != "" && !allowed.allowsOrigin(origin):
			refuse(w, http.StatusForbidden, "origin %q is not allowed; start the server with --allow-origin for that origin", origin)
		default:
			withCORS.ServeHTTP(w, r)
		}
	})
}

// logRequests logs each request. It logs the matched route rather than the URL, where a caller may have put a token.
func logRequests(log *slog.Logger, routes *http.ServeMux, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		metrics := httpsnoop.CaptureMetrics(next, w, r)
		_, route := routes.Handler(r)
		log.Info("http request", "method", r.Method, "route", route, "status", metrics.Code,
			"from", r.RemoteAddr, "duration", metrics.Duration)
	})
}
