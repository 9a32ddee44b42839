package oauth

import "testing"

func TestOwnResourceMayBeSpelledInSeveralWays(t *testing.T) {
	var s server
	s.PublicURL = "https://mcp.test/xhs"
	for resource, want := range map[string]bool{
		"": true, "https://mcp.test/xhs": true, "https://MCP.test:443/xhs/mcp/": true, "https://mcp.test/xhs/sse": true,
		"https://mcp.test/mcp": false, "https://mcp.test:8443/xhs": false, "http://mcp.test/xhs": false, "mcp.test": false,
	} {
		if s.isOwnResource([]string{resource}) != want {
			t.Errorf("%q should give %v", resource, want)
		}
	}
}
