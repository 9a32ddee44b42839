package transport

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestRoutesWorkWithAndWithoutThePublicPrefix(t *testing.T) {
	routes := http.NewServeMux()
	for _, pattern := range []string{notFoundPattern, "/mcp", "/health", "/tools/", "/files", "/files/", CompatRoutePrefix} {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.Path) })
	}
	for _, prefix := range []string{"", "/xhs", "/a/b", "/api", "/api/v1", "/tools", "/files"} {
		handler := addressConfig{prefix: prefix}.stripPublicPrefix(routes, routes)
		for _, route := range []string{"/mcp", "/health", "/tools/xhs_like", "/files", "/files/id", "/api/v1/login/status"} {
			for _, path := range []string{route, prefix + route, prefix + "/" + route} {
				response := httptest.NewRecorder()
				handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "http://localhost"+path, nil))
				if got := response.Body.String(); got != route {
					t.Errorf("with the prefix %q, %s reached %s, want %s", prefix, path, got, route)
				}
			}
		}
	}
}
