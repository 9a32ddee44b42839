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

// everyTransport makes a call each way that there is, and returns all that came back.
var everyTransport = map[string]func(f *front, token, tool string) string{
	"plain":      func(f *front, token, tool string) string { return f.send(token, "POST", "/tools/"+tool, like).body },
	"no session": func(f *front, token, tool string) string { return f.send(token, "POST", "/mcp", callOf(tool)).body },
	"session": func(f *front, token, tool string) string {
		return f.send(token, "POST", "/mcp", callOf(tool), "Mcp-Session-Id", f.session(token), "Accept", "text/event-stream").body
	},
	"legacy SSE": func(f *front, token, tool string) string {
		stream := f.open(token, "GET", "/sse", nil)
		defer stream.Body.Close()
		var endpoint string
		must(fmt.Fscanf(stream.Body, "event: endpoint\ndata: %s\n", &endpoint))
		f.send(token, "POST", endpoint, callOf(tool)).is(202)
		return string(must(io.ReadAll(stream.Body)))
	},
}

func callOf(tool string) string {
	return `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + like + `}}`
}

func TestARevokedClientsRunningCallsGetATruthfulAnswer(t *testing.T) {
	for name, call := range everyTransport {
		for tool, kind := range map[string]xhs.Kind{"xhs_like": xhs.OutcomeUnknown, "xhs_get_comments": xhs.NotAllowed} {
			t.Run(name+" "+tool, func(t *testing.T) {
				f := newFront(t, "")
				f.daemon = func(ctx context.Context) (*mcp.CallToolResult, error) {
					if err := f.clientStore.Revoke(ctx, "bot"); err != nil {
						t.Error(err)
					}
					<-ctx.Done()
					return nil, &protocol.NoResponseError{Cause: ctx.Err()}
				}
				got := call(f, f.token("bot", access.Permissions{}), tool)
				namesJob := strings.Contains(got, `"jobId":"`+xhs.JobID(f.last.Load().Caller.CallID))
				if !strings.Contains(got, string(kind)) || !strings.Contains(got, "client_revoked") ||
					namesJob != (kind == xhs.OutcomeUnknown) ||
					strings.Contains(strings.ToLower(got), "try again") {
					t.Errorf("got %s", got)
				}
			})
		}
	}
}
