// Package gateway offers the tools to a front end's clients, validates their calls, and forwards the calls to the daemon.
package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
	"xhs-mcp/internal/content/draft"
)

// Backend runs tool calls. In the product, it is the connection to the daemon.
type Backend interface {
	Call(context.Context, protocol.Request) (*mcp.CallToolResult, error)
}

// Gateway offers the catalogue's tools to one process's clients, or to its command line.
type Gateway struct {
	Config  *config.Config
	Backend Backend
	// Approver is set only for a client on the user's own machine, since no other client may show approval forms.
	Approver Approver
	// OriginOf is set if requests come over HTTP.
	OriginOf func(mcp.Request) protocol.Origin
	// ServesRemote is set if other machines can reach the server. Every call then counts as remote.
	ServesRemote bool
	// APIClient is set if this gateway serves a single API client.
	APIClient *access.APIClient
	// AllowsLAN lets a link to a draft be opened by a phone on the local network, even if the phone_link setting is off.
	// It is set when the user asks for the link in their own terminal.
	AllowsLAN bool
	// UnknownToolAdvice, if set, says what to do about a tool name that is not in the catalogue. The advice may be empty.
	UnknownToolAdvice func(tool string) messages.Text
	// RevokedCtx, if set, is a context that is cancelled when APIClient is revoked.
	RevokedCtx context.Context

	// openQuestions holds each approval question that a client has not answered yet, by its request state.
	openQuestions sync.Map
	// pathFilter removes this machine's paths from results. It is built at its first use, and only for an API client.
	pathFilter     *pathFilter
	pathFilterOnce sync.Once
}

// ResultBuilder returns the builder of results for this gateway's clients.
func (g *Gateway) ResultBuilder() protocol.ResultBuilder {
	audience := g.Config.Audience
	if g.APIClient != nil {
		audience = protocol.RemoteAudience(audience)
	}
	return protocol.ResultBuilder{Audience: audience, Footer: protocol.Footer{Sandbox: g.Config.Sandbox}}
}

func (g *Gateway) Tools() []*catalogue.Tool {
	return slices.DeleteFunc(slices.Clone(catalogue.All()), func(t *catalogue.Tool) bool { return g.CheckAllowed(t) != nil })
}

// Listing returns a tool as this gateway's clients see it.
func (g *Gateway) Listing(t *catalogue.Tool) *mcp.Tool { return t.ListingForClient(g.offers) }

// CheckAllowed returns an error if the settings or permissions do not let this gateway's clients use the tool.
func (g *Gateway) CheckAllowed(t *catalogue.Tool) error {
	if g.APIClient == nil {
		return checkSettings(g.Config, t)
	}
	clientToolsets := &config.Config{Toolsets: g.APIClient.Toolsets}
	return cmp.Or(t.CheckClient(g.APIClient.Permissions), checkSettings(g.Config, t), checkSettings(clientToolsets, t))
}

func writesToSite(t *catalogue.Tool) bool { return t.Effect.JobAction != "" }

// checkSettings returns an error if the tool is disabled by read-only mode or by the choice of toolsets.
func checkSettings(c *config.Config, t *catalogue.Tool) error {
	if c.Policy.ReadOnly && writesToSite(t) {
		return config.ErrReadOnly()
	}
	isOffered := t.Toolset == "" || len(c.Toolsets) == 0 || slices.Contains(c.Toolsets, t.Toolset)
	if !isOffered {
		return xhs.Errorf(xhs.NotAllowed, "%s is in the toolset %s, which is turned off by XHS_TOOLS or by this client's "+
			"permissions", t.Name, t.Toolset).
			Because(xhs.ReasonToolset).
			Then("Only the user can change that setting.")
	}
	return nil
}

// AdviceOnUnknownTool returns the advice for an unknown tool name, if there is any.
func (g *Gateway) AdviceOnUnknownTool(tool string) messages.Text {
	if g.UnknownToolAdvice == nil {
		return messages.Text{}
	}
	return g.UnknownToolAdvice(tool)
}

// Call validates a call and forwards it to the daemon. Failures are returned as results too.
func (g *Gateway) Call(ctx context.Context, request protocol.Request) *mcp.CallToolResult {
	t := catalogue.Lookup(request.Name)
	if t == nil {
		advice := g.AdviceOnUnknownTool(request.Name).Or(messages.New("Choose one from tools/list, or from %v.", messages.ListTools))
		return g.ResultBuilder().Failure(xhs.Invalid(xhs.Problemf("name", "there is no tool %.60q", request.Name)).Then("%v", advice))
	}
	result, err := g.forward(ctx, t, request)
	if err != nil {
		reply := g.ResultBuilder()
		reply.Audience = g.audienceOf(t, request)
		if writesToSite(t) {
			reply.Account = g.account()
		}
		result = t.ErrorResult(reply, err)
	}
	resultJSON := g.withoutPaths(protocol.ResultJSON(result))
	attachments := result.Content[min(1, len(result.Content)):] // The first item is the JSON text, which is replaced.
	content := slices.Concat([]mcp.Content{&mcp.TextContent{Text: string(resultJSON)}}, attachments)
	// Pass the JSON on as it is. Decoding it would round large numbers and reorder keys.
	return &mcp.CallToolResult{Content: content, StructuredContent: resultJSON, IsError: result.IsError}
}

// forward applies the policy, normalises the arguments and describes the caller, and then calls [Gateway.send].
func (g *Gateway) forward(ctx context.Context, t *catalogue.Tool, request protocol.Request) (*mcp.CallToolResult, error) {
	policy, err := g.policyFor(t)
	if err != nil {
		return nil, err
	}
	if g.APIClient != nil {
		// An API client is always limited to its own media folders, so it does not need the limit for remote callers.
		policy = g.APIClient.Policy().Intersect(policy)
		request.Caller.Client, request.Caller.Level = g.APIClient.Name, g.APIClient.Level()
		request.Caller.CanReadInsights = g.offers(catalogue.AnalyticsTool)
	} else if request.Remote || g.ServesRemote {
		policy = policy.ForRemoteClients()
	}
	request.Arguments, request.DataURLs = t.ExtractDataURLs(request.Arguments)
	request.Arguments, err = g.WithoutAccount(request.Arguments)
	if err != nil {
		return nil, err
	}
	// If Getwd fails, a relative path stays relative, and the daemon rejects it.
	workDir, _ := os.Getwd()
	arguments, warnings, err := t.Normalize(request.Arguments, draft.MediaRules(g.Config, policy), workDir)
	if err != nil {
		return nil, err
	}
	request.Arguments = arguments
	request.Caller.CallID = rand.Text()
	request.Caller.Policy, request.Caller.Dir = policy, workDir
	if t.Name == catalogue.SendToPhoneTool {
		request.Caller.PhoneLink = g.phoneLink()
	}
	request.Caller.Audience = g.audienceOf(t, request)
	request.Caller.Warnings = slices.Concat(request.Caller.Warnings, request.Caller.Audience.FormatAll(warnings))
	return g.send(ctx, t, request)
}

// phoneLink returns the current phone_link setting. If config.toml cannot be read, it returns off, so that no port is opened.
func (g *Gateway) phoneLink() config.PhoneLink {
	current, err := g.Config.Reload()
	switch {
	case err != nil:
		return config.PhoneLinkOff
	case current.PhoneLink == config.PhoneLinkOff && g.AllowsLAN:
		return config.PhoneLinkLAN
	}
	return current.PhoneLink
}

// policyFor returns the front end's startup policy, plus any restrictions added to config.toml since then.
// If that file is unreadable, tools that write to the site fail, and the others may read no local media.
func (g *Gateway) policyFor(t *catalogue.Tool) (config.Policy, error) {
	current, err := g.Config.Reload()
	if err != nil && !writesToSite(t) {
		noLocalMedia := config.Policy{}.ForRemoteClients()
		current, err = &config.Config{Policy: noLocalMedia}, nil
	}
	if err != nil {
		return config.Policy{}, err
	}
	policy := g.Config.Policy.Intersect(current.Policy)
	err = cmp.Or(g.CheckAllowed(t), checkSettings(current, t))
	if err == nil && writesToSite(t) {
		err = current.CheckMistypedRestrictions(policy)
	}
	return policy, err
}

// Register adds the tools, resources and prompts to an MCP server.
func (g *Gateway) Register(server *mcp.Server) {
	// Build the schemas lazily: building them at startup would take a third of the handshake's time.
	addTools := sync.OnceFunc(func() {
		for _, t := range g.Tools() {
			listed := g.Listing(t)
			// The SDK would otherwise encode the schemas anew for each tools/list.
			listed.InputSchema, listed.OutputSchema = encodeSchema(listed.InputSchema), encodeSchema(listed.OutputSchema)
			server.AddTool(listed, g.handle)
		}
	})
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if strings.HasPrefix(method, "tools/") {
				addTools()
			}
			switch request := request.(type) {
			case *mcp.CallToolRequest:
				if request.Params != nil && !g.offers(request.Params.Name) {
					return g.refuseTool(ctx, request)
				}
			case *mcp.ListToolsRequest:
				listed, err := next(ctx, method, request)
				if list, ok := listed.(*mcp.ListToolsResult); ok && err == nil && prefersStructuredContent(request) {
					dropPictureSchemas(list)
				}
				return listed, err
			case *mcp.ListResourcesRequest:
				listed, err := next(ctx, method, request)
				if list, ok := listed.(*mcp.ListResourcesResult); ok && err == nil {
					moveOrDropViews(list, hasViews(request))
				}
				return listed, err
			}
			return next(ctx, method, request)
		}
	})
	server.AddReceivingMiddleware(g.completeHandshake)
	server.AddSendingMiddleware(cancelUnclearAnswers)
	g.registerResources(server)
	g.registerViews(server)
	g.registerPrompts(server)
}

func encodeSchema(schema any) json.RawMessage {
	data, _ := json.Marshal(schema) // A schema holds only strings and booleans.
	return data
}

// refuseTool answers a call of a tool that is not offered. A disabled tool gets a result that says why.
// For an unknown tool, MCP requires a protocol error.
func (g *Gateway) refuseTool(ctx context.Context, request *mcp.CallToolRequest) (mcp.Result, error) {
	if name := request.Params.Name; catalogue.Lookup(name) == nil {
		message := messages.Audience{}.Say("there is no tool %.60q; choose one from tools/list", name)
		if advice := g.AdviceOnUnknownTool(name); !advice.IsZero() {
			message = messages.Audience{}.Say("there is no tool %.60q. %v", name, advice)
		}
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: message}
	}
	return g.handle(ctx, request)
}

func (g *Gateway) handle(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	result := g.callOrApplyDecision(ctx, request)
	if catalogue.Lookup(request.Params.Name).AttachesPictures && prefersStructuredContent(request) {
		result.StructuredContent = nil
	}
	return fitResult(result), nil
}

func (g *Gateway) callOrApplyDecision(ctx context.Context, request *mcp.CallToolRequest) *mcp.CallToolResult {
	call := protocol.Request{Name: request.Params.Name, Arguments: request.Params.Arguments, Progress: protocol.RelayProgress(ctx, request)}
	call.Caller.Client = "MCP client"
	call.Caller.HasViews = hasViews(request)
	if g.OriginOf != nil {
		call = call.WithOrigin(g.OriginOf(request))
	}
	if info := request.ClientInfo(); info != nil && info.Name != "" {
		call.Caller.Client = fmt.Sprintf("%.60s", info.Name)
	}
	if request.Params.RequestState != "" {
		return g.applyDecision(ctx, call, request.Params)
	}
	return g.askForApproval(ctx, request, g.Call(ctx, call))
}

func (g *Gateway) offers(name string) bool {
	t := catalogue.Lookup(name)
	return t != nil && g.CheckAllowed(t) == nil
}
