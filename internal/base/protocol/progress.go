package protocol

import (
	"context"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type Progress struct {
	// Percent is from 0 to 100.
	Percent float64
	// Step is already translated.
	Step string
}

// RelayProgress returns a function that forwards progress to the client, if the request has a progress token.
func RelayProgress(ctx context.Context, request *mcp.CallToolRequest) func(Progress) {
	token := request.Params.GetProgressToken()
	var (
		mu          sync.Mutex
		last        Progress
		sentPercent float64
	)
	return func(current Progress) {
		mu.Lock()
		defer mu.Unlock()
		if token == nil || current == last {
			return
		}
		last = current
		sentPercent = max(current.Percent, sentPercent+0.01) // MCP requires each value to exceed the last.
		params := &mcp.ProgressNotificationParams{ProgressToken: token, Progress: sentPercent, Total: 100, Message: current.Step}
		// Ignore a failure: a caller that has disconnected can find the job by its id.
		_ = request.Session.NotifyProgress(ctx, params)
	}
}
