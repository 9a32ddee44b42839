package transport

import (
	"net/http"
	"strings"

	"github.com/google/uuid"
)

// CompatRoutePrefix is the prefix of the routes of compatibility mode. [Client.Routes] serves them.
const CompatRoutePrefix = "/api/v1/"

// CompatResponses holds the responses that compatibility mode copies from xpzouying/xiaohongshu-mcp.
type CompatResponses struct {
	// Health is the body of /health. Unauthorized is the body of the response to a missing or wrong token.
	Health, Unauthorized []byte
}

// forScripts adapts a sessionless /mcp handler to the scripts that use compatibility mode.
// They parse every response as plain JSON, whatever their Accept header says. Some fail unless they are given a session id,
// and others send an expired id. So a request without an id gets a made-up id in its response, and any id that is sent is ignored.
func forScripts(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(sessionHeader) == "" && r.Header.Get(versionHeader) < firstVersionWithoutSessions {
			w.Header().Set(sessionHeader, uuid.NewString())
		}
		r.Header.Del(sessionHeader)
		r.Header.Set("Accept", "application/json")
		r.Header.Set("Content-Type", "application/json")
		next.ServeHTTP(w, r)
	})
}

// refuseOtherSites refuses a request from another site's page that has no Origin for [guard] to check, such as an image request.
// The compatibility routes need this, because on them even a GET request acts on the account.
func refuseOtherSites(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A browser sends no Sec-Fetch-Site to an IPv4-mapped address such as [::ffff:127.0.0.1], which still reaches loopback.
		// So treat every request to such an address as cross-site.
		isMapped := strings.Contains(strings.ToLower(r.Host), "::ffff:")
		if (isMapped || r.Header.Get("Sec-Fetch-Site") == "cross-site") && r.Header.Get("Origin") == "" {
			refuse(w, http.StatusForbidden, "another site's page cannot use this route; call it from a script, or type its address")
			return
		}
		next.ServeHTTP(w, r)
	})
}
