package compat

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/catalogue/schema"
	"xhs-mcp/internal/front/gateway"
)

// Register adds xpzouying's tools to an MCP server.
func Register(mcpServer *mcp.Server, g *gateway.Gateway) {
	s := &server{gateway: g}
	for _, t := range tools {
		mcpServer.AddTool(t.mcpDefinition(), func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return s.callTool(ctx, t, request), nil
		})
	}
	// A tool that is not allowed is left out of the list, but stays registered, so that calling it gives an error that says why.
	mcpServer.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			result, err := next(ctx, method, request)
			if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
				list.Tools = slices.DeleteFunc(
					list.Tools,
					func(t *mcp.Tool) bool { return g.CheckAllowed(lookup(t.Name).nativeTool()) != nil },
				)
			}
			return result, err
		}
	})
}

func (t *tool) mcpDefinition() *mcp.Tool {
	input := schema.Input(schema.FieldsOf(t.input))
	// An argument that belongs to a group is listed only in that group, and not at the top level.
	for _, name := range argumentGroups {
		if group := input.Properties[name]; group != nil {
			maps.DeleteFunc(input.Properties, func(member string, _ *schema.Schema) bool { return group.Properties[member] != nil })
		}
	}
	return &mcp.Tool{
		Name: t.name, Description: t.about, InputSchema: input,
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: !t.changesAccount(), DestructiveHint: new(t.changesAccount())},
	}
}

func (s *server) callTool(ctx context.Context, t *tool, request *mcp.CallToolRequest) *mcp.CallToolResult {
	var origin protocol.Origin
	if s.gateway.OriginOf != nil {
		origin = s.gateway.OriginOf(request)
	}
	clientInfo := cmp.Or(request.ClientInfo(), &mcp.Implementation{}) // ClientInfo may be nil.
	c := s.newCall(t, cmp.Or(clientInfo.Name, "MCP client"), origin)
	out, err := c.run(ctx, request.Params.Arguments)
	if err != nil {
		return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: c.failurePrefix + ": " + c.explain(err)}}}
	}
	if out.text == "" {
		var text bytes.Buffer
		object := protocol.ResultJSON(protocol.NewResult(false, nil, out.data, protocol.Footer{Warnings: c.warnings}))
		_ = json.Indent(&text, object, "", "  ") // A result is valid JSON.
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text.String()}}}
	}
	content := []mcp.Content{&mcp.TextContent{Text: out.text}}
	if out.picture != nil {
		content = append(content, &mcp.ImageContent{Data: out.picture.Data, MIMEType: out.picture.MIME})
	}
	// Warnings get a block of their own, since callers match the exact text of the first block.
	if len(c.warnings) > 0 {
		content = append(content, &mcp.TextContent{Text: strings.Join(c.warnings, "\n")})
	}
	return &mcp.CallToolResult{Content: content}
}
