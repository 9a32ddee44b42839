// Package transport carries MCP over stdio, Streamable HTTP and legacy SSE, and
// guards the HTTP routes. It knows nothing of the tools it serves.
package transport

import (
	"context"
	"log/slog"
	"time"

	"xhs-mcp/internal/base/protocol"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The limits stated in docs/reference/transports.md.
const (
	maxMessageBytes      = 64 << 20 // one HTTP body or one stdio line
	maxBatchMessages     = 100      // messages in one body or line
	maxValues            = 50_000   // JSON values in one body or line
	maxNonToolParamBytes = 64 << 10 // parameter bytes of a request that is not a tool call
	maxUnansweredCalls   = 256      // calls on one stdio or legacy SSE connection
	maxEventBytes        = 32 << 20 // events kept for resumption, in total across all sessions
	maxSessions          = 1000     // in total across both HTTP transports
	sessionIdleTimeout   = 30 * time.Minute
	drainTimeout         = 60 * time.Second // for running calls, once serving ends
	keepAliveInterval    = 30 * time.Second
	writeTimeout         = 60 * time.Second // for a client that has stopped reading
)

// Protocol revisions are dates, so they compare as strings.
const (
	versionAssumed              = "2025-03-26" // for a client that names no version
	firstVersionWithoutBatches  = "2025-06-18"
	firstVersionWithoutSessions = "2026-07-28"
)

// NewMCPServer returns a server with what every transport needs. register adds its tools. A nil log discards the output.
func NewMCPServer(name, version string, log *slog.Logger, register func(*mcp.Server)) *mcp.Server {
	return protocol.NewServer(name, version, orDiscard(log), func(s *mcp.Server) {
		register(s)
		s.AddReceivingMiddleware(cancelMarkedRequests)
	})
}

func orDiscard(log *slog.Logger) *slog.Logger {
	if log == nil {
		return slog.New(slog.DiscardHandler)
	}
	return log
}

// waitOrGiveUp runs a blocking function, and stops waiting for it when ctx ends.
func waitOrGiveUp(ctx context.Context, wait func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		wait()
	}()
	select {
	case <-done:
	case <-ctx.Done():
	}
}
