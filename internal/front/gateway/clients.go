package gateway

import (
	"strings"

	"xhs-mcp/internal/catalogue"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// codexClientName is the name that Codex gives in its handshake, and the start of its User-Agent.
const codexClientName = "codex-mcp-client"

// prefersStructuredContent reports whether the client gives its model only a result's structuredContent, when there is one.
// The model would then never see attached pictures, so for such a client we leave structuredContent out of results with pictures.
func prefersStructuredContent[P mcp.Params](request *mcp.ServerRequest[P]) bool {
	if info := request.ClientInfo(); info != nil && info.Name == codexClientName {
		return true
	}
	// A sessionless server does not remember the handshake, so check the User-Agent too.
	return request.Extra != nil && strings.HasPrefix(request.Extra.Header.Get("User-Agent"), codexClientName)
}

// dropPictureSchemas removes the output schemas of tools that attach pictures. See [prefersStructuredContent].
// MCP allows a result without structuredContent only if its tool has no output schema.
func dropPictureSchemas(list *mcp.ListToolsResult) {
	for i, listed := range list.Tools {
		if t := catalogue.Lookup(listed.Name); t != nil && t.AttachesPictures {
			// Copy the entry, which other clients share.
			list.Tools[i] = new(*listed)
			list.Tools[i].OutputSchema = nil
		}
	}
}
