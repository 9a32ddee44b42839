package transport

import (
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/felixge/httpsnoop"
)

// stripPublicPrefix also serves every route under the public prefix, since a proxy may or may not strip the prefix.
func (a exposure) stripPublicPrefix(routes *http.ServeMux, next http.Handler) http.Handler {
	stripped := http.StripPrefix(a.prefix, next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A prefix such as /tools is also the start of a route.
		_, route := routes.Handler(r)
		hasPrefix := a.prefix != "" && strings.HasPrefix(r.URL.Path, a.prefix+"/")
		if hasPrefix && (route == "/" || strings.Count(r.URL.Path, "/") > 2) {
			stripped.ServeHTTP(w, r)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

// prefixOf returns the path prefix at which the request's client reaches the server.
func (a exposure) prefixOf(r *http.Request) string {
	if forwarded := r.Header.Get("X-Forwarded-Prefix"); a.public == "" && pathPrefix.MatchString(forwarded) {
		return strings.TrimSuffix(forwarded, "/")
	}
	return a.prefix
}

// base returns the URL at which the request's client reaches the server. The Host header has already been checked.
func (a exposure) base(r *http.Request) string {
	switch {
	case a.public != "":
		return a.public
	case r.Header.Get("X-Forwarded-Proto") == "https":
		return "https://" + r.Host + a.prefixOf(r)
	}
	return "http://" + r.Host + a.prefixOf(r)
}

// refusedDrainTimeout is how long the rest of a refused body is read.
const refusedDrainTimeout = 10 * time.Second

// drainRefused keeps reading the body after a refusal.
// Closing while a proxy is still sending would reset the connection, and the proxy's client would get 502.
func drainRefused(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := r.Body
		status := httpsnoop.CaptureMetrics(next, w, r).Code
		isSmall := r.ContentLength >= 0 && r.ContentLength <= smallBody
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
