package gateway

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/catalogue"
	"xhs-mcp/internal/front/transport"
)

func TestDescriptionsAndPromptsMentionOnlyOfferedTools(t *testing.T) {
	promptArguments := map[string]string{"idea": "a", "topic": "a"}
	for name, g := range map[string]*Gateway{
		"read-only":        {Config: &config.Config{Policy: config.Policy{ReadOnly: true}}},
		"one toolset":      {Config: &config.Config{Toolsets: []string{"engage"}}},
		"read-only client": {Config: new(config.Config), APIClient: &access.APIClient{Permissions: access.Permissions{ReadOnly: true}}},
	} {
		session := connect(t, transport.NewMCPServer("front", "1", nil, g.Register), "client", protocolVersions[0])
		shown := []any{session.InitializeResult().Instructions}
		for _, tool := range must(session.ListTools(t.Context(), nil)).Tools {
			shown = append(shown, tool.Description, tool.InputSchema)
			if tool.Name == catalogue.CheckPostTool && !strings.Contains(string(must(json.Marshal(tool.InputSchema))), "Up to 20") {
				t.Errorf("%s: the arguments of %s are described nowhere", name, tool.Name)
			}
		}
		for _, p := range g.offeredPrompts() {
			shown = append(shown, must(session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: p.Name, Arguments: promptArguments})))
		}
		for _, tool := range regexp.MustCompile(`xhs_[a-z_]+`).FindAllString(string(must(json.Marshal(shown))), -1) {
			if !g.offers(tool) {
				t.Errorf("%s: the text for a model mentions %s, which is not offered", name, tool)
			}
		}
	}
}

func TestUnrestrictedServerKeepsToolDescriptions(t *testing.T) {
	g := &Gateway{Config: new(config.Config)}
	for _, tool := range g.Tools() {
		if got := g.Listing(tool).Description; got != tool.About {
			t.Errorf("%s is described as %q", tool.Name, got)
		}
	}
}

func TestViewsAreDeclaredAndListsMayBeCached(t *testing.T) {
	g := &Gateway{Config: new(config.Config), Backend: &fixedDaemon{answer: protocol.ResultBuilder{}.Success()}}
	for _, version := range protocolVersions {
		session := connect(t, transport.NewMCPServer("front", "1", nil, g.Register), "client", version)
		if session.InitializeResult().Capabilities.Extensions[viewsExtension] == nil {
			t.Errorf("%s: the extension is not declared", version)
		}
		list := must(session.ListTools(t.Context(), nil))
		status := must(session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "xhs://status"}))
		if version == protocolVersions[1] && (list.TTLMs == 0 || list.CacheScope != "private" || status.TTLMs != 0) {
			t.Errorf("the list has %+v, and the status %+v", list.Cacheable, status.Cacheable)
		}
	}
}
