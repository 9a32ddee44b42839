package gateway

import (
	"context"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
)

const (
	// maxConversionRetries is how many times a call is repeated while the daemon is still converting its photos.
	maxConversionRetries = 5
	// MaxWait is the longest that one call waits for a job.
	MaxWait = 45 * time.Second
)

// CallAndWait is like [Gateway.Call], but keeps asking about a write's job while it is pending. nextWait says how long to wait each time.
// If nextWait returns less than a second, CallAndWait returns the pending result.
func (g *Gateway) CallAndWait(
	ctx context.Context, request protocol.Request, nextWait func(catalogue.PendingJob) time.Duration,
) *mcp.CallToolResult {
	result := g.Call(ctx, request)
	// Converting many photos can take longer than one call is allowed. Converted photos are kept, so each retry makes progress.
	for i := 0; i < maxConversionRetries && xhs.ReasonOf(protocol.ResultError(result)) == xhs.ReasonConverting; i++ {
		result = g.Call(ctx, request)
	}
	if t := catalogue.Lookup(request.Name); t == nil || !writesToSite(t) {
		return result
	}
	first := protocol.DecodeResult[catalogue.PendingJob](result)
	for job := first; job.Pending; job = protocol.DecodeResult[catalogue.PendingJob](result) {
		wait := min(nextWait(job), MaxWait)
		if wait < time.Second {
			break
		}
		request.Name, request.Arguments = catalogue.GetJobTool, catalogue.FollowArguments(job.JobID, int(wait.Seconds()))
		result = g.Call(ctx, request)
	}
	if first.Pending && first.Repeated { // Only the first result says that the call repeated an earlier write.
		return catalogue.AsRepeat(result)
	}
	return result
}
