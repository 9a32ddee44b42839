package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
)

// jobStateTimeout is how long the daemon has to report a job's state after the job's API client was revoked.
// In that time the daemon cancels the job, unless the write has already been sent to the site.
const jobStateTimeout = 3 * time.Second

// send forwards a call to the daemon. If a call that has a job gets no response, send reports the job's outcome as unknown.
func (g *Gateway) send(ctx context.Context, t *catalogue.Tool, request protocol.Request) (*mcp.CallToolResult, error) {
	if g.isRevoked() {
		return nil, errRevoked()
	}
	jobID := jobIDOf(t, request)
	ctx, cancel := g.untilRevoked(ctx, jobID != "")
	defer cancel()
	result, err := g.Backend.Call(ctx, request)
	noResponseErr, isUnanswered := errors.AsType[*protocol.NoResponseError](err)
	jobMayBeRunning := isUnanswered && jobID != ""
	switch {
	case jobMayBeRunning && g.isRevoked():
		e := xhs.Errorf(xhs.OutcomeUnknown, "this client's access was revoked while the write was under way, so it may have been sent").
			Because(xhs.ReasonClientRevoked).
			Then("Do not send it again. Ask the user to look up the job %s in %v.", jobID, messages.Console)
		return g.unknownOutcome(t, jobID, e), nil
	case err != nil && g.isRevoked():
		return nil, errRevoked()
	case jobMayBeRunning:
		e := xhs.Errorf(xhs.OutcomeUnknown, "%v, so the write may have happened or may still be running", xhs.AsError(noResponseErr)).
			Because(xhs.ReasonNoAnswer).
			Then("Do not repeat the write yet. Check it with %v. If there is no such job, this call started nothing.",
				messages.WaitForJob(jobID))
		if errors.Is(err, context.Canceled) {
			e = e.Because(xhs.ReasonCancelled)
		}
		return g.unknownOutcome(t, jobID, e), nil
	}
	return result, err
}

// jobIDOf returns the id of the job that a call creates or refers to, if any.
func jobIDOf(t *catalogue.Tool, request protocol.Request) string {
	if writesToSite(t) {
		return xhs.JobID(request.Caller.CallID)
	}
	var named struct {
		JobID string `json:"job_id"`
	}
	_ = json.Unmarshal(request.Arguments, &named) // The arguments have been checked.
	return named.JobID
}

func (g *Gateway) unknownOutcome(t *catalogue.Tool, jobID string, e *xhs.Error) *mcp.CallToolResult {
	reply := g.ResultBuilder()
	reply.Account = g.account()
	return t.ErrorResult(reply, e, catalogue.JobFields{JobID: jobID, Status: xhs.StatusUnknown})
}

func errRevoked() error {
	return xhs.Errorf(xhs.NotAllowed, "this client's access was revoked; this call wrote nothing to the site").
		Because(xhs.ReasonClientRevoked).
		Then("Make no more calls. Only the user can authorise this client again.")
}

func (g *Gateway) isRevoked() bool { return g.RevokedCtx != nil && g.RevokedCtx.Err() != nil }

// untilRevoked returns a context that ends when the client is revoked. If hasJob is set, that end is delayed by [jobStateTimeout].
func (g *Gateway) untilRevoked(parent context.Context, hasJob bool) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	if g.RevokedCtx == nil {
		return ctx, cancel
	}
	stop := context.AfterFunc(g.RevokedCtx, func() {
		defer cancel()
		if hasJob {
			select {
			case <-time.After(jobStateTimeout):
			case <-ctx.Done():
			}
		}
	})
	return ctx, func() {
		stop()
		cancel()
	}
}
