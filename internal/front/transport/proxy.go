package transport

import (
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/felixge/httpsnoop"
)

// stripPublicPrefix removes the public prefix from a path that has it, so that routes work whether or not the proxy strips it.
func (e exposure) stripPublicPrefix(routes *http.ServeMux, next http.Handler) http.Handler {
	stripped := http.StripPrefix(e.prefix, next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The prefix may collide with a route: with the prefix /tools, the path /tools/NAME must stay as it is.
		// So the prefix is stripped only from a path that matches no route, or that has more than two elements.
		_, route := routes.Handler(r)
		hasPrefix := e.prefix != "" && strings.HasPrefix(r.URL.Path, e.prefix+"/")
		if hasPrefix && (route == "/" || strings.Count(r.URL.Path, "/") > 2) {
			stripped.ServeHTTP(w, r)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

// prefixOf returns the path prefix at which the request's client reaches the server.
func (e exposure) prefixOf(r *http.Request) string {
	if forwarded := r.Header.Get("X-Forwarded-Prefix"); e.publicURL == "" && pathPrefixPattern.MatchString(forwarded) {
		return strings.TrimSuffix(forwarded, "/")
	}
	return e.prefix
}

// baseURL returns the URL at which the request's client reaches the server. The Host header has already been checked.
func (e exposure) baseURL(r *http.Request) string {
	switch {
	case e.publicURL != "":
		return e.publicURL
	case r.Header.Get("X-Forwarded-Proto") == "https":
		return "https://" + r.Host + e.prefixOf(r)
	}
	return "http://" + r.Host + e.prefixOf(r)
}

// refusedDrainTimeout is how long the rest of a refused body is read.
const refusedDrainTimeout = 10 * time.Second

// drainRefused keeps reading the body after a refusal.
// Closing while a proxy is still sending would reset the connection, and the proxy's client would get 502.
func drainRefused(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := r.Body
		status := httpsnoop.CaptureMetrics(next, w, r).Code
		isSmall := r.ContentLength >= 0 && r.ContentLength <= smallBodyBytes
		if status < http.StatusBadRequest || status == http.StatusRequestTimeout || isSmall {
			return
		}
		connection := http.NewResponseController(w)
		if connection.EnableFullDuplex() == nil && connection.Flush() == nil &&
			connection.SetReadDeadline(time.Now().Add(refusedDrainTimeout)) == nil {
			if _, err := io.Copy(io.Discard, body); err != nil {
				panic(http.ErrAbortHandler) // The rest of the body must not be parsed as another request.
			}
		}
	})
}
