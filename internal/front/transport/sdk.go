package transport

import (
	"context"
	"net/http"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/protocol"
)

// This file works around the MCP SDK. sdk_test.go fails if the SDK no longer behaves as this file assumes.

// The texts of two of the SDK's plain-text HTTP errors.
const (
	sdkUnknownMethod = "JSON RPC not handled: "
	sdkNoReplay      = "failed to replay events"
)

// writeSDKError sends the SDK's plain-text error as a JSON-RPC error. Most of those errors can be told apart only by their text.
func (r *responseWriter) writeSDKError(text string) {
	req := r.request
	status, e := r.status, &jsonrpc.Error{Code: codeTransport, Message: text}
	switch method, isUnknownMethod := strings.CutPrefix(text, sdkUnknownMethod); {
	case isUnknownMethod && req.IsCall():
		// Send status 200, since clients treat any other status as a broken connection.
		status, e = http.StatusOK, rpcError(jsonrpc.CodeMethodNotFound, "method not found: %.60q", req.Method)
	case isUnknownMethod && r.isBatch:
		e = rpcError(jsonrpc.CodeMethodNotFound, "no part of the batch was run: method %s", method)
	case isUnknownMethod: // a notification, which JSON-RPC never answers
		r.w.WriteHeader(http.StatusAccepted)
		return
	case text == sdkNoReplay:
		e.Message = "the events after this Last-Event-ID are not kept; open a stream without it"
	case status == http.StatusConflict:
		e.Message = "this stream is already open; close it before opening it again"
	case status == http.StatusBadRequest:
		e.Code = jsonrpc.CodeInvalidRequest
	}
	writeError(r.w, status, req.ID, e)
}

// largeCalls tracks the calls with large parameters by id, so that the parameters can be cleared once a call is answered.
// Without this, the SDK would keep each connection's last call in memory.
type largeCalls struct{ byID sync.Map }

func (l *largeCalls) add(req *jsonrpc.Request) {
	if req.IsCall() && len(req.Params) > smallBodyBytes {
		l.byID.LoadOrStore(req.ID, req)
	}
}

// release clears the parameters of an answered call, so that their memory is freed even if the SDK still holds the call.
func (l *largeCalls) release(id jsonrpc.ID) {
	if req, found := l.byID.LoadAndDelete(id); found {
		req.(*jsonrpc.Request).Params = nil
	}
}

// noOpNotification is a notification that the SDK accepts, and that has no effect on this server.
const noOpNotification = `{"jsonrpc":"2.0","method":"notifications/roots/list_changed"}`

// evictLargeBodyFromSDK frees a large request that the SDK's queue still holds, by sending a small message that replaces it.
// Streamable HTTP cannot use [largeCalls], because there the SDK decodes the request itself.
func (t *streamable) evictLargeBodyFromSDK(r *http.Request) {
	r = r.Clone(context.WithoutCancel(r.Context()))
	r.Header.Set(protocol.UnloggedHeader, "true")
	forward(r.Context(), t.sessionHandler, newResponseWriter(discardResponse{}, r, packet{}), r, []byte(noOpNotification))
}

type requestContextKey struct{}

// markCancelOnDisconnect returns the request's context with a mark that [cancelMarkedRequests] looks for.
// Use it for a request without a session, since the client cannot reconnect to fetch the response.
func markCancelOnDisconnect(r *http.Request) context.Context {
	return context.WithValue(r.Context(), requestContextKey{}, r.Context())
}

// cancelMarkedRequests is middleware that cancels a marked request when its client disconnects.
// The SDK does this by itself only from MCP version 2026-07-28 on.
func cancelMarkedRequests(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		if requestCtx, ok := ctx.Value(requestContextKey{}).(context.Context); ok {
			unwatch := context.AfterFunc(requestCtx, cancel)
			defer unwatch()
		}
		return next(ctx, method, req)
	}
}
