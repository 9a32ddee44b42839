package link

import (
	"context"
	"encoding/json"

	"xhs-mcp/internal/base/protocol"
)

// Question returns the text that asks the user to approve a job.
func (l *Link) Question(ctx context.Context, jobID string) (protocol.ApprovalRequest, error) {
	result, err := l.PostUserAction(ctx, protocol.RouteApprovalQuestion, []byte(jobID))
	if err != nil {
		return protocol.ApprovalRequest{}, err
	}
	return protocol.DecodeResult[protocol.ApprovalRequest](result), protocol.ResultError(result)
}

func (l *Link) Decide(ctx context.Context, decision protocol.Decision) error {
	body, err := json.Marshal(decision)
	if err != nil {
		return err
	}
	result, err := l.PostUserAction(ctx, protocol.RouteDecideApproval, body)
	if err != nil {
		return err
	}
	return protocol.ResultError(result)
}
