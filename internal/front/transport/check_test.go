package transport

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"xhs-mcp/internal/front/check"
)

func TestCheck(t *testing.T) {
	s := serve(t, Options{Token: "secret"})
	url := s.http.URL()
	startServer := func(h http.HandlerFunc) string {
		server := httptest.NewServer(h)
		t.Cleanup(server.Close)
		return server.URL
	}
	redirectTarget := startServer(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("Check followed a redirect to %s", r.URL) })
	const allPass = "health:true streamable-http:true sse:true "
	const allFail = "health:false streamable-http:false sse:false "

	tests := []struct{ name, url, token, want, mention string }{
		{"base", url, "secret", allPass, "sample 1.2.3 is healthy"},
		{"/mcp", url + "/mcp/", "secret", allPass, "tools listed: 3"},
		{"/sse with no scheme", " " + strings.TrimPrefix(url, "http://") + "/sse?token=secret", "secret", allPass, "2025-11-25"},
		{"under a prefix", startServer(http.StripPrefix("/xhs", s.http.server.Handler).ServeHTTP) + "/xhs/mcp", "secret",
			"health:true streamable-http:true sse:false ", "/messages answered 404"},
		{"wrong token", url, "secret-guess", "health:true streamable-http:false sse:false ", "XHS_TOKEN"},
		{"host not allowed", startServer(func(w http.ResponseWriter, r *http.Request) {
			r.Host = "example.com"
			s.http.server.Handler.ServeHTTP(w, r)
		}), "secret", allFail, `host "example.com" is not allowed`},
		{
			"another program",
			startServer(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") }),
			"",
			allFail,
			"another program",
		},
		{"control characters", startServer(func(w http.ResponseWriter, _ *http.Request) {
			refuse(w, http.StatusBadGateway, "a\x1b[2Jb")
		}), "", allFail, "502 Bad Gateway: a [2Jb"},
		{
			"redirect",
			startServer(http.RedirectHandler(redirectTarget, http.StatusTemporaryRedirect).ServeHTTP),
			"secret",
			allFail,
			"another address",
		},
		{
			"no answer",
			startServer(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }),
			"",
			"health:false ",
			"--mode http",
		},
		{"not HTTP", "ftp://user:secret@localhost", "", "url:false ", "http://127.0.0.1:3000"},
		{"empty", "", "", "url:false ", "not an HTTP address"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var steps, text strings.Builder
			for _, f := range check.Server(t.Context(), tt.url, tt.token) {
				fmt.Fprintf(&steps, "%s:%t ", f.Step, f.OK)
				fmt.Fprintln(&text, f.Detail, f.Next)
				if f.OK != (f.Next.IsZero()) {
					t.Errorf("want a next step if and only if the check failed, got %+v", f)
				}
			}
			if steps.String() != tt.want || !strings.Contains(text.String(), tt.mention) || strings.Contains(text.String(), "secret") {
				t.Errorf("got %s\n%swant %s mentioning %q and no secret", &steps, &text, tt.want, tt.mention)
			}
		})
	}
}
