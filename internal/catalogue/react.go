package catalogue

import (
	"context"

	"xhs-mcp/internal/daemon/writes"
)

const reactionNotice = " Only when asked, never in bulk."

type likeInput struct {
	noteTarget
	CommentID string `json:"comment_id" about:"Like this comment on the note instead." hint:"Like this instead."`
	Undo      bool   `json:"undo" about:"Remove the like." hint:"Unlike."`
}

var _ = defineWrite(writes.LikeKind, Tool{
	Name: "xhs_like", Title: "Like a note or comment", Command: "like", Toolset: toolsetEngage,
	About: "Like a note or comment." + reactionNotice,
}, func(ctx context.Context, call *Call, in likeInput) (writes.Ticket, error) {
	return call.Writes.Like(ctx, call.Caller, in.target(call), in.CommentID, !in.Undo)
})

type collectInput struct {
	noteTarget
	Undo bool `json:"undo" about:"Remove the note from your collected notes." hint:"Uncollect."`
}

var _ = defineWrite(writes.CollectKind, Tool{
	Name: "xhs_collect_note", Title: "Collect a note", Command: "collect", Toolset: toolsetEngage,
	About: "Collect (bookmark) a note." + reactionNotice,
}, func(ctx context.Context, call *Call, in collectInput) (writes.Ticket, error) {
	return call.Writes.Collect(ctx, call.Caller, in.target(call), !in.Undo)
})
