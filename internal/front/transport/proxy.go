package transport

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/felixge/httpsnoop"
)

// stripPublicPrefix removes the public URL's path, such as /xhs, from the start of a request's path.
// So the routes work behind a proxy that removes the prefix, and behind one that does not.
func (c addressConfig) stripPublicPrefix(routes *http.ServeMux, next http.Handler) http.Handler {
	stripped := http.StripPrefix(c.prefix, next)
	isRoute := func(path string) bool {
		_, pattern := routes.Handler(&http.Request{URL: &url.URL{Path: path}})
		return pattern != notFoundPattern
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A base URL that ends in a slash gives paths such as /xhs//mcp. The router would redirect those to a path without the prefix.
		r.URL.Path = strings.ReplaceAll(r.URL.Path, "//", "/")
		// A route may itself start with the prefix. With the prefix /api, /api/mcp loses the prefix, but /api/v1/publish keeps it.
		rest, hasPrefix := strings.CutPrefix(r.URL.Path, c.prefix+"/")
		if hasPrefix && isRoute("/"+rest) {
			stripped.ServeHTTP(w, r)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

// prefixOf returns the path prefix at which the request's client reaches the server.
func (c addressConfig) prefixOf(r *http.Request) string {
	if forwarded := r.Header.Get("X-Forwarded-Prefix"); c.publicURL == "" && pathPrefixPattern.MatchString(forwarded) {
		return strings.TrimSuffix(forwarded, "/")
	}
	return c.prefix
}

// baseURL returns the URL at which the request's client reaches the server. [guard] has already checked the Host header.
func (c addressConfig) baseURL(r *http.Request) string {
	switch {
	case c.publicURL != "":
		return c.publicURL
	case r.Header.Get("X-Forwarded-Proto") == "https":
		return "https://" + r.Host + c.prefixOf(r)
	}
	return "http://" + r.Host + c.prefixOf(r)
}

const bodyDrainTimeout = 10 * time.Second

// drainBodyAfterError reads and discards the rest of a large request body after a 4xx or 5xx response.
// Otherwise a proxy that is still sending the body would see a connection reset, and would answer 502 instead.
func drainBodyAfterError(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := r.Body
		status := httpsnoop.CaptureMetrics(next, w, r).Code
		succeeded := status < http.StatusBadRequest
		isStalled := status == http.StatusRequestTimeout
		isSmall := r.ContentLength >= 0 && r.ContentLength <= smallBodyBytes // net/http drains a small body itself.
		if succeeded || isStalled || isSmall {
			return
		}
		connection := http.NewResponseController(w)
		err := errors.Join(connection.EnableFullDuplex(), connection.Flush(), connection.SetReadDeadline(time.Now().Add(bodyDrainTimeout)))
		if err != nil {
			return // The connection is already closed.
		}
		if _, err := io.Copy(io.Discard, body); err != nil {
			panic(http.ErrAbortHandler) // Close the connection, so that the unread part is not parsed as another request.
		}
	})
}
