package link

import (
	"context"
	"encoding/json"

	"xhs-mcp/internal/base/protocol"
)

// Question returns the text that asks the user to approve a job.
func (l *Link) Question(ctx context.Context, jobID string) (string, error) {
	return l.message(ctx, protocol.RouteQuestion, []byte(jobID))
}

func (l *Link) Decide(ctx context.Context, decision protocol.Decision) error {
	body, err := json.Marshal(decision)
	if err == nil {
		_, err = l.message(ctx, protocol.RouteDecide, body)
	}
	return err
}

func (l *Link) message(ctx context.Context, route string, body []byte) (string, error) {
	result, err := l.Post(ctx, route, body)
	if err != nil {
		return "", err
	}
	return protocol.Read[protocol.MessageResult](result).Message.String(), protocol.Err(result)
}
