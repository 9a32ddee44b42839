package link

import (
	"context"
	"encoding/json"

	"xhs-mcp/internal/base/protocol"
)

// Question returns the text that asks the user to approve a job.
func (l *Link) Question(ctx context.Context, jobID string) (protocol.Question, error) {
	result, err := l.Post(ctx, protocol.RouteApprovalQuestion, []byte(jobID))
	if err != nil {
		return protocol.Question{}, err
	}
	return protocol.Read[protocol.Question](result), protocol.Err(result)
}

func (l *Link) Decide(ctx context.Context, decision protocol.Decision) error {
	body, err := json.Marshal(decision)
	if err != nil {
		return err
	}
	result, err := l.Post(ctx, protocol.RouteDecideApproval, body)
	if err != nil {
		return err
	}
	return protocol.Err(result)
}
