package gateway

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
)

// Approver gets the text of an approval request from the daemon, and passes the user's decision back.
type Approver interface {
	Question(ctx context.Context, jobID string) (protocol.ApprovalRequest, error)
	Decide(context.Context, protocol.Decision) error
}

const (
	approvalField = "approve"
	// waitAfterDecision is how long a tool call waits for its job to finish, once the user has answered the form.
	waitAfterDecision = 40 * time.Second
)

// question is an approval request that the user has not answered yet.
type question struct {
	tool, jobID string
	// correctionCount is how many times the user had corrected the job's text when the form was shown.
	// The answer applies only to that version of the text.
	correctionCount int
}

// askForApproval replaces the result of a write that awaits approval with an elicitation form, if the client supports forms.
func (g *Gateway) askForApproval(ctx context.Context, request *mcp.CallToolRequest, result *mcp.CallToolResult) *mcp.CallToolResult {
	t, capabilities := catalogue.Lookup(request.Params.Name), request.ClientCapabilities()
	if g.Approver == nil || t == nil || !writesToSite(t) || !showsForms(capabilities) {
		return result
	}
	job := protocol.DecodeResult[catalogue.JobFields](result)
	if job.Status != xhs.StatusAwaitingApproval {
		return result
	}
	shown, err := g.Approver.Question(ctx, job.JobID)
	if err != nil {
		return withWarning(result, g.Config.Audience.Say("The form for the user's approval could not be shown: %v.", xhs.AsError(err)))
	}
	// The client returns RequestState with its answer, and could alter it. So it is only a random key to data held in this process.
	requestState := rand.Text()
	g.openQuestions.Store(requestState, question{tool: t.Name, jobID: job.JobID, correctionCount: shown.Corrections})
	time.AfterFunc(g.Config.Daemon.ApprovalTimeout, func() { g.openQuestions.Delete(requestState) })
	description := messages.Audience{Lang: g.Config.Lang}.Say("Choose yes to send exactly this from your account, or no to reject it")
	return &mcp.CallToolResult{RequestState: requestState, InputRequests: mcp.InputRequestMap{approvalField: &mcp.ElicitParams{
		Message: shown.Message.String(),
		RequestedSchema: &jsonschema.Schema{Type: "object", Required: []string{approvalField}, Properties: map[string]*jsonschema.Schema{
			approvalField: {Type: "boolean", Description: description},
		}},
	}}}
}

// showsForms reports whether a client supports elicitation forms. In MCP, declaring elicitation with no mode means forms.
func showsForms(c *mcp.ClientCapabilities) bool {
	return c != nil && c.Elicitation != nil && (c.Elicitation.Form != nil || c.Elicitation.URL == nil)
}

func withWarning(r *mcp.CallToolResult, warning string) *mcp.CallToolResult {
	footer := protocol.DecodeResult[protocol.Footer](r)
	footer.Warnings = append(footer.Warnings, warning)
	return protocol.NewResult(
		r.IsError,
		protocol.Pictures(r),
		protocol.DecodeResult[protocol.Header](r),
		footer,
		json.RawMessage(protocol.ResultJSON(r)),
	)
}

// applyDecision records the user's answer and returns the job's state. If the answer is neither yes nor no, the job keeps waiting.
func (g *Gateway) applyDecision(ctx context.Context, call protocol.Request, params *mcp.CallToolParamsRaw) *mcp.CallToolResult {
	stored, isOpen := g.openQuestions.LoadAndDelete(params.RequestState)
	q, _ := stored.(question)
	if !isOpen || q.tool != params.Name {
		return g.ResultBuilder().Failure(xhs.Errorf(xhs.NotAllowed, "no open approval request matches this answer; "+
			"each request can be answered only once, and it expires").
			Because(xhs.ReasonNotAwaiting).Then("See the write's outcome with %v.", messages.Jobs))
	}
	waitSeconds := 0
	approve, decided := readDecision(params.InputResponses[approvalField])
	decision := protocol.Decision{JobID: q.jobID, Approve: approve, SeenCorrectionCount: &q.correctionCount}
	if !decided {
		call.Caller.Warnings = []string{g.Config.Audience.Format(messages.New(
			"The client gave neither a yes nor a no, and may not have asked the user, so the job is still waiting for approval. "+
				"If the user does not want it, cancel it with %v.", messages.Cancel.With("job_id", q.jobID)))}
	} else if err := g.Approver.Decide(ctx, decision); err != nil {
		// Only warn, since the job may have been decided elsewhere, and an error could make the caller send the write again.
		e := xhs.AsError(err)
		call.Caller.Warnings = []string{g.Config.Audience.Say("Recording the user's answer in the form failed: %v. %v", e.Message, e.Next)}
	} else {
		waitSeconds = int(waitAfterDecision.Seconds())
	}
	call.Name, call.Arguments = catalogue.GetJobTool, catalogue.FollowArguments(q.jobID, waitSeconds)
	return g.Call(ctx, call)
}

// readDecision reads the user's yes or no from a submitted form.
// A declined form counts as no decision, since some clients decline without asking the user.
func readDecision(response any) (approve, decided bool) {
	if answer, ok := response.(*mcp.ElicitResult); ok && answer != nil && answer.Action == "accept" {
		approve, decided = answer.Content[approvalField].(bool)
	}
	return approve, decided
}

// cancelUnclearAnswers treats a form as cancelled if the client returns an error or an invalid answer.
// Otherwise the SDK fails the whole call, and the caller never learns that its job is waiting.
func cancelUnclearAnswers(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		answer, err := next(ctx, method, request)
		_, decided := readDecision(answer)
		if method == "elicitation/create" && (err != nil || !decided) {
			return &mcp.ElicitResult{Action: "cancel"}, nil
		}
		return answer, err
	}
}
