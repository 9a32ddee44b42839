package transport

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAllowedHostsAndOrigins(t *testing.T) {
	hosts := func(entries ...string) Options { return Options{AllowHosts: entries} }
	origins := func(entries ...string) Options { return Options{AllowOrigins: entries} }
	tests := []struct {
		name             string
		options          Options
		remote           bool
		allowed, refused string // Host headers, separated by spaces. A value that starts with @ is an Origin header.
	}{
		{
			"default",
			Options{},
			false,
			"localhost:3000 LOCALHOST. 127.0.0.1 127.0.0.2:1 [::1]:3000 @http://localhost:6274 @https://127.0.0.1 @http://[::1]:5173",
			"example.com localhost.example.com 127.0.0.1.example.com 192.0.2.1 0.0.0.0 x@localhost localhost/x " +
				"@null @localhost @http://example.com @http://localhost.example.com @http://localhost@example.com",
		},
		{
			"loopback entries",
			Options{Host: "[::1]", AllowHosts: []string{"localhost:8080"}, AllowOrigins: []string{"http://localhost:5173/"}},
			false,
			"localhost",
			"example.com",
		},
		{"one address", Options{Host: "192.0.2.1"}, true, "192.0.2.1:3000 localhost", "192.0.2.2 example.com @http://192.0.2.1:3000"},
		{"a name", Options{Host: "NAS.example"}, true, "nas.example:3000", "example"},
		{"every interface", Options{Host: "0.0.0.0"}, true, "192.0.2.1:3000 [2001:db8::1]:3000", "example.com @http://192.0.2.1"},
		{
			"hosts as typed",
			hosts(" MCP.Example.com:8443 ", "https://b.example/mcp", "c.example/", "2001:DB8:0::1"),
			true,
			"mcp.example.com mcp.example.com:1 B.example c.example [2001:db8::1]:3000",
			"example.com a.mcp.example.com @https://mcp.example.com",
		},
		{
			"origins as typed",
			origins("HTTPS://App.Example.com:443/", "http://b.example:8080", "chrome-extension://abc"),
			true,
			"@https://app.example.com @http://b.example:8080 @chrome-extension://abc",
			"app.example.com @http://app.example.com @https://app.example.com:8443 @http://b.example",
		},
		{"any host", hosts("*"), true, "example.com", "@https://example.com"},
		{"any origin", origins("*"), true, "@https://example.com @null", "example.com"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			a, err := tt.options.parseAddresses()
			if err != nil {
				t.Fatal(err)
			}
			if got := tt.options.AllowsRemote(); got != tt.remote {
				t.Errorf("AllowsRemote() = %t", got)
			}
			for want, headers := range map[bool]string{true: tt.allowed, false: tt.refused} {
				for header := range strings.FieldsSeq(headers) {
					got := a.allowsHost(header)
					if origin, ok := strings.CutPrefix(header, "@"); ok {
						got = a.allowsOrigin(origin)
					}
					if got != want {
						t.Errorf("%s: allowed = %t", header, got)
					}
				}
			}
		})
	}
}

func TestExternalHostIsRefusedWithAnyPrefixOrSuffix(t *testing.T) {
	a, _ := Options{}.parseAddresses()
	parts := rapid.SampledFrom([]string{"localhost", "127.0.0.1", "::1", "[", "]", ":", "80", ".", "@", "/", "#", "?", `\`, " "})
	rapid.Check(t, func(t *rapid.T) {
		randomAffix := func(label string) string { return strings.Join(rapid.SliceOfN(parts, 0, 4).Draw(t, label), "") }
		host := randomAffix("before") + "example.com" + randomAffix("after")
		if a.allowsHost(host) || a.allowsOrigin("http://"+host) {
			t.Fatalf("%q is allowed", host)
		}
	})
}

func TestListenRefusesInvalidOptions(t *testing.T) {
	taken, _ := url.Parse(serve(t, Options{}).http.URL())
	port, _ := strconv.Atoi(taken.Port())
	tests := []struct {
		options Options
		mention string
	}{
		{Options{Port: port}, "--port"},
		{Options{Port: 70000}, "--port"},
		{Options{Host: "0.0.0.0"}, "--token"},
		{Options{AllowHosts: []string{"example.com"}, Token: " "}, "--token"},
		{Options{AllowOrigins: []string{"*"}}, "--token"},
		{Options{Host: "localhost:3000"}, `--host "localhost:3000"`},
		{Options{AllowHosts: []string{"*.example.com"}}, `--allow-host "*.example.com"`},
		{Options{AllowHosts: []string{""}}, `--allow-host ""`},
		{Options{AllowOrigins: []string{"example.com"}}, `--allow-origin "example.com"`},
		{Options{AllowOrigins: []string{"https://example.com/app"}}, "no path"},
	}
	for _, tt := range tests {
		if _, err := Listen(newFixture().mcp, tt.options); err == nil || !strings.Contains(err.Error(), tt.mention) {
			t.Errorf("Listen(%+v) = %v, want an error mentioning %s", tt.options, err, tt.mention)
		}
	}
}

func TestGuardsCoverEveryRoute(t *testing.T) {
	const auth = "Authorization: Bearer right"
	s := serve(t, Options{Token: "right\n", AllowHosts: []string{"mcp.example.com"}})
	protectedRoutes := []string{"POST /mcp", "POST /mcp/", "GET /mcp", "DELETE /mcp", "GET /sse", "POST /messages?sessionId=x"}
	for _, route := range append(protectedRoutes, "GET /health", "OPTIONS /mcp", "GET /") {
		for header, flag := range map[string]string{"Host: example.com": "--allow-host", "Origin: https://example.com": "--allow-origin"} {
			r := s.do(route, ping, auth, header)
			body := r.want(http.StatusForbidden, "null error -32000")
			if !strings.Contains(body, flag) || r.header.Get("Access-Control-Allow-Origin") != "" {
				t.Errorf("%s with %s: %s %v", route, header, body, r.header)
			}
		}
	}
	for _, route := range protectedRoutes {
		for _, given := range []string{"", "Bearer", "Bearer wrong", "Bearer righ", "Bearer rightt", "Basic right", "right"} {
			r := s.do(route, ping, "Authorization: "+given)
			r.want(http.StatusUnauthorized, "null error -32000")
			if r.header.Get("WWW-Authenticate") != "Bearer" {
				t.Errorf("%s: no challenge in %v", route, r.header)
			}
		}
	}
	s.do("POST /mcp", ping, "Authorization: bearer  right", "Host: mcp.example.com").want(http.StatusOK, "1 ok")
	s.do("GET /sse", "", auth, "Host: mcp.example.com").wantStatus(http.StatusOK)
}

func TestCORS(t *testing.T) {
	const origin = "https://app.example.com"
	s := serve(t, Options{Token: "t", AllowOrigins: []string{origin}})
	wantHeader := func(r *response, name, want string) {
		t.Helper()
		if got := r.header.Get(name); !strings.Contains(got, want) {
			t.Errorf("%s is %q, want %s in it", name, got, want)
		}
	}

	const requestedHeaders = "authorization,content-type,last-event-id,mcp-param-x,mcp-protocol-version,mcp-session-id"
	preflight := s.do(
		"OPTIONS /mcp",
		"",
		"Origin: "+origin,
		"Access-Control-Request-Method: DELETE",
		"Access-Control-Request-Headers: "+requestedHeaders,
	)
	wantHeader(preflight.wantStatus(http.StatusNoContent), "Access-Control-Allow-Origin", origin)
	wantHeader(preflight, "Access-Control-Allow-Methods", "DELETE")
	wantHeader(preflight, "Access-Control-Allow-Headers", requestedHeaders)

	opened := s.do("POST /mcp", initialize("2025-11-25"), "Origin: "+origin, "Authorization: Bearer t")
	wantHeader(opened.wantStatus(http.StatusOK), "Access-Control-Expose-Headers", sessionHeader)
	refused := s.do("POST /mcp", ping, "Origin: "+origin)
	wantHeader(refused.wantStatus(http.StatusUnauthorized), "Access-Control-Allow-Origin", origin)
}
