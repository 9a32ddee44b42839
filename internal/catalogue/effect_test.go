package catalogue

import (
	"slices"
	"testing"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
)

func TestDaemonRestrictsAPIClientsByToolEffect(t *testing.T) {
	readOnly, approval := config.Policy{ClientID: "id", ReadOnly: true}, config.Policy{ClientID: "id", Approval: true}
	localTools := []string{"xhs_auth_login", LogoutTool, CancelJobTool, "xhs_dismiss", SaveDraftTool, SendToPhoneTool, "xhs_draft_replies"}
	for name, test := range map[string]struct {
		caller        protocol.Caller
		refusesWrites bool
		refusesLocal  []string
	}{
		"a read-only client": {
			caller: protocol.Caller{Policy: readOnly, Level: "read-only"}, refusesWrites: true, refusesLocal: localTools,
		},
		"a read-only client with no level": {caller: protocol.Caller{Policy: readOnly}, refusesWrites: true, refusesLocal: localTools},
		"a client that needs approval": {
			caller: protocol.Caller{Policy: approval, Level: "approval"}, refusesLocal: []string{LogoutTool},
		},
		"a full client of a read-only server": {caller: protocol.Caller{Policy: readOnly, Level: "full"}},
		"the user's own read-only server":     {caller: protocol.Caller{Policy: config.Policy{ReadOnly: true}}},
	} {
		for _, tool := range All() {
			want := test.refusesWrites && tool.Effect.JobAction != "" || slices.Contains(test.refusesLocal, tool.Name)
			// The call has no account, so a handler would panic. Malformed arguments stop an allowed call before it reaches its handler.
			_, err := tool.invoke(t.Context(), &Call{Caller: test.caller}, []byte("[]"))
			if xhs.IsKind(err, xhs.NotAllowed) != want {
				t.Errorf("%s calling %s got: %v", name, tool.Name, err)
			}
		}
	}
}
