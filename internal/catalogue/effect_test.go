package catalogue

import (
	"slices"
	"testing"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
)

func TestTheDaemonLimitsAClientByEachToolsEffect(t *testing.T) {
	readOnly, approval := config.Policy{ClientID: "id", ReadOnly: true}, config.Policy{ClientID: "id", Approval: true}
	local := []string{"xhs_auth_login", Logout, CancelJob, "xhs_dismiss", SaveDraft, SendToPhone, "xhs_draft_replies"}
	for name, test := range map[string]struct {
		caller        protocol.Caller
		refusesWrites bool
		refusesLocal  []string
	}{
		"a read-only client":                  {protocol.Caller{Policy: readOnly, Level: "read-only"}, true, local},
		"a read-only client with no level":    {protocol.Caller{Policy: readOnly}, true, local},
		"a client that needs approval":        {protocol.Caller{Policy: approval, Level: "approval"}, false, []string{Logout}},
		"a full client of a read-only server": {protocol.Caller{Policy: readOnly, Level: "full"}, false, nil},
		"the user's own read-only server":     {protocol.Caller{Policy: config.Policy{ReadOnly: true}}, false, nil},
	} {
		for _, tool := range All() {
			want := test.refusesWrites && tool.Effect.JobAction != "" || slices.Contains(test.refusesLocal, tool.Name)
			// The call has no account, so one that went on to its handler would panic. The malformed arguments stop the others.
			_, err := tool.invoke(t.Context(), &Call{Caller: test.caller}, []byte("[]"))
			if xhs.IsKind(err, xhs.NotAllowed) != want {
				t.Errorf("%s calling %s got: %v", name, tool.Name, err)
			}
		}
	}
}
