package link

import (
	"testing"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
)

func TestCallsToIncompatibleDaemonAreRefused(t *testing.T) {
	load := func(name, value string) *config.Config {
		settings := map[string]string{"XHS_HOME": t.TempDir(), name: value}
		c, err := config.Load(nil, func(name string) string { return settings[name] })
		if err != nil {
			t.Fatal(err)
		}
		return c
	}
	plain, proxied := load("", ""), load("XHS_PROXY", "127.0.0.1:7890")
	older := protocol.NewHello(plain)
	older.Build.Version = "1.1.0"
	for name, test := range map[string]struct {
		front        *config.Config
		daemon       protocol.Hello
		tool, reason string
	}{
		"another proxy":                    {proxied, protocol.NewHello(plain), "xhs_search_note", "other_route"},
		"another proxy, for a local tool":  {proxied, protocol.NewHello(plain), catalogue.GetJobTool, ""},
		"the same proxy, written as a URL": {load("XHS_PROXY", "http://127.0.0.1:7890"), protocol.NewHello(proxied), "xhs_search_note", ""},
		"an older daemon":                  {plain, older, "xhs_comment_on_note", "older_daemon"},
		"a job of an older daemon":         {plain, older, catalogue.GetJobTool, ""},
	} {
		request := protocol.Request{Name: test.tool}
		request.Caller.Policy = test.front.Policy
		if _, err := New(test.front).policyFor(test.daemon, request); string(xhs.ReasonOf(err)) != test.reason {
			t.Errorf("%s: got %v, want the reason %q", name, err, test.reason)
		}
	}
}
