package remote

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
)

// callByTransport has one function for each transport. The function calls a tool and returns the whole response body.
var callByTransport = map[string]func(s *testServer, token, tool string) string{
	"REST": func(s *testServer, token, tool string) string {
		return s.send(token, "POST", "/tools/"+tool, likeArgs).body
	},
	"no session": func(s *testServer, token, tool string) string {
		return s.send(token, "POST", "/mcp", toolCallJSON(tool)).body
	},
	"session": func(s *testServer, token, tool string) string {
		return s.send(token, "POST", "/mcp", toolCallJSON(tool), "Mcp-Session-Id", s.openSession(token), "Accept", "text/event-stream").body
	},
	"legacy SSE": func(s *testServer, token, tool string) string {
		stream := s.open(token, "GET", "/sse", nil)
		defer stream.Body.Close()
		var endpoint string
		must(fmt.Fscanf(stream.Body, "event: endpoint\ndata: %s\n", &endpoint))
		s.send(token, "POST", endpoint, toolCallJSON(tool)).expect(202)
		return string(must(io.ReadAll(stream.Body)))
	},
}

func toolCallJSON(tool string) string {
	return `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + likeArgs + `}}`
}

func TestRunningCallsOfRevokedAPIClientReportAccurateOutcome(t *testing.T) {
	for name, call := range callByTransport {
		for tool, kind := range map[string]xhs.ErrorKind{"xhs_like": xhs.OutcomeUnknown, "xhs_get_comments": xhs.NotAllowed} {
			t.Run(name+" "+tool, func(t *testing.T) {
				s := newTestServer(t, "")
				s.daemon = func(ctx context.Context) (*mcp.CallToolResult, error) {
					if err := s.clientStore.Revoke(ctx, "bot"); err != nil {
						t.Error(err)
					}
					<-ctx.Done()
					return nil, &protocol.NoResponseError{Cause: ctx.Err()}
				}
				got := call(s, s.addAPIClient("bot", access.Permissions{}), tool)
				hasJobID := strings.Contains(got, `"jobId":"`+xhs.JobID(s.lastRequest.Load().Caller.CallID))
				if !strings.Contains(got, string(kind)) || !strings.Contains(got, "client_revoked") ||
					hasJobID != (kind == xhs.OutcomeUnknown) ||
					strings.Contains(strings.ToLower(got), "try again") {
					t.Errorf("got %s", got)
				}
			})
		}
	}
}
