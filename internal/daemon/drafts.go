package daemon

import (
	"context"
	"encoding/json"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/content/draft"
)

// assemblePost builds a post's text and cards (pictures drawn from text) for a terminal command.
// A stored draft is marked as prepared for posting by hand, so that a note that later appears on the site can be matched to it.
func (d *daemon) assemblePost(ctx context.Context, _ *protocol.ResultBuilder, body []byte) (any, error) {
	var input draft.Input
	if err := json.Unmarshal(body, &input); err != nil {
		return nil, err
	}
	if input.DraftID == "" {
		request, err := d.account.Drafts.BuildPost(ctx, input, draft.DrawCards)
		return draft.Assembled{Request: request}, err
	}
	request, err := d.account.Drafts.BuildManualPost(ctx, input)
	if err == nil {
		err = d.account.Drafts.MarkPrepared(ctx, request)
	}
	return draft.Assembled{Request: request}, err
}

func (d *daemon) emptyBin(ctx context.Context, _ *protocol.ResultBuilder, _ []byte) (any, error) {
	count, err := d.account.Drafts.EmptyBin(ctx)
	return protocol.MessageResult{Message: messages.New("Drafts erased: %d.", count)}, err
}
