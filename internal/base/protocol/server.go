package protocol

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/google/uuid"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/xhs"
)

// NewServer returns an MCP server with UUID session ids and results that only the requesting client may cache.
// The setUp function adds the tools and any middleware. The server logs each request and recovers from panics, even in that middleware.
func NewServer(name, version string, log *slog.Logger, setUp func(*mcp.Server)) *mcp.Server {
	s := mcp.NewServer(&mcp.Implementation{Name: name, Version: version}, &mcp.ServerOptions{
		// The SDK answers requests to list tools, resources and prompts, so all three capabilities must be declared.
		// Left to itself, the SDK would also announce that the lists can change. Declaring the capabilities here prevents that.
		// A subscriptions/listen request then has no changes to wait for, so it returns at once and holds up no transport.
		Capabilities: &mcp.ServerCapabilities{
			Tools:     &mcp.ToolCapabilities{},
			Resources: &mcp.ResourceCapabilities{},
			Prompts:   &mcp.PromptCapabilities{},
		},
		GetSessionID: uuid.NewString,
		SetCacheable: setCacheable,
	})
	setUp(s)
	s.AddReceivingMiddleware(logCalls(log), recoverPanics(log))
	return s
}

// listLifetime is how long a client may cache a list of tools, prompts or resources.
// The lists are fixed while the server runs, but a restart may change them.
const listLifetime = 5 * time.Minute

func setCacheable(_ context.Context, request mcp.Request, c *mcp.Cacheable) {
	c.CacheScope = "private"
	switch request.(type) {
	case *mcp.ListToolsRequest, *mcp.ListPromptsRequest, *mcp.ListResourcesRequest, *mcp.ListResourceTemplatesRequest:
		c.TTLMs = int(listLifetime.Milliseconds())
	}
}

// UnloggedHeader marks a message that the server sends to itself, so that it is not logged. The header is removed from clients' requests.
const UnloggedHeader = "Xhs-Unlogged"

// logCalls logs each call without its arguments, result or error text, any of which may hold the user's data.
func logCalls(log *slog.Logger) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			if extra := req.GetExtra(); extra != nil && extra.Header.Get(UnloggedHeader) != "" {
				return next(ctx, method, req)
			}
			start := time.Now()
			res, err := next(ctx, method, req)

			attrs := []any{"method", method}
			failed := err != nil
			if call, ok := req.(*mcp.CallToolRequest); ok && call.Params != nil {
				attrs = append(attrs, "tool", call.Params.Name)
			}
			if result, ok := res.(*mcp.CallToolResult); ok && result != nil && result.IsError {
				failed = true
				attrs = append(attrs, xhs.AsError(ResultError(result)).LogAttrs()...)
			}
			if id := req.GetSession().ID(); id != "" {
				attrs = append(attrs, SessionAttr(id))
			}
			log.InfoContext(ctx, "mcp request", append(attrs, "ok", !failed, "duration", time.Since(start))...)
			return res, err
		}
	}
}

// recoverPanics logs where a handler panicked. It omits the panic value, which may quote an argument.
func recoverPanics(log *slog.Logger) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (res mcp.Result, err error) {
			defer func() {
				if p := recover(); p != nil {
					log.ErrorContext(ctx, "panic", "method", method, "type", fmt.Sprintf("%T", p), "stack", string(debug.Stack()))
					res, err = nil, &jsonrpc.Error{
						Code:    jsonrpc.CodeInternalError,
						Message: "a bug in the server stopped this request; with XHS_ENABLE_LOGGING=true the log shows where",
					}
				}
			}()
			return next(ctx, method, req)
		}
	}
}

// SessionAttr returns a prefix of the session id: enough to follow the session through the log, but useless as an id.
func SessionAttr(id string) slog.Attr {
	const prefixLength = 8
	return slog.String("session", id[:min(len(id), prefixLength)])
}
