package transport

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/protocol"
)

// The server sets these headers to tell the tools where a request came from. It overwrites any value that a client sent.
const (
	remoteHeader = "Xhs-Remote" // why the request counts as remote, or empty
	baseHeader   = "Xhs-Base"   // the URL at which the client reaches the server
)

// forwardingHeaderPrefixes match the names of the headers that proxies and tunnels add.
var forwardingHeaderPrefixes = []string{
	"forwarded", "x-forwarded-", "x-original-", "x-real-ip", "x-client-ip", "true-client-ip",
	"via", "cf-connecting-ip", "cf-ray", "tailscale-",
}

func OriginOf(request mcp.Request) protocol.Origin {
	return OriginFromHeader(cmp.Or(request.GetExtra(), new(mcp.RequestExtra)).Header)
}

func OriginFromHeader(header http.Header) protocol.Origin {
	return protocol.Origin{Remote: header.Get(remoteHeader) != "", BaseURL: header.Get(baseHeader)}
}

// remoteReason says why a request counts as remote. It returns "" for a direct request from the same OS user (or, on Linux, root).
// If the system cannot identify a socket's owner, every direct request counts as local.
func remoteReason(r *http.Request) string {
	// By default nginx adds no forwarding header, but it uses HTTP/1.0, which no MCP client does.
	if !r.ProtoAtLeast(1, 1) {
		return "through a proxy or a tunnel"
	}
	for name := range r.Header {
		name = strings.ToLower(name)
		if slices.ContainsFunc(forwardingHeaderPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			return "through a proxy or a tunnel"
		}
	}
	peerIsOwnProcess, canCheck := r.Context().Value(peerCheckKey{}).(func() bool) // See [withPeerCheck].
	if canCheck && !peerIsOwnProcess() {
		return "from another user's process"
	}
	return ""
}
