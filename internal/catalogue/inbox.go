package catalogue

import (
	"context"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
)

type inboxResult struct {
	Waiting int                `json:"waiting" about:"how many in all"`
	Items   []xhs.InboxComment `json:"items" about:"newest first"`
	paged
}

var _ = define(Tool{
	Name: "xhs_get_inbox", Title: "List comments that wait for an answer", Command: "inbox",
	About: "List comments that await the user's answer. " +
		"Reply with xhs_comment_on_note (noteId as feed_id, id as reply_to), or xhs_dismiss them." + untrusted,
	// It is not read-only, since the site marks the notifications as read.
	Toolset: toolsetEngage, Effect: Effect{Incidental: true, Idempotent: true},
}, func(ctx context.Context, call *Call, in paging) (inboxResult, error) {
	window, err := in.boundedWindow(false)
	if err != nil {
		return inboxResult{}, err
	}
	settled, err := call.Writes.Settled(ctx)
	if err != nil {
		return inboxResult{}, err
	}
	inbox, err := call.Inbox.List(ctx, settled, window)
	if inbox.StaleReason != nil {
		call.warn("The inbox is not fully up to date: %v. The next call continues from here.", xhs.AsError(inbox.StaleReason))
	}
	return inboxResult{inbox.Waiting, inbox.Items, pagedFrom(call, inbox.Page)}, err
})

type dismissInput struct {
	CommentIDs []string `json:"comment_ids" arg:"positional" about:"The ids of comments in the inbox." hint:"Ids from the inbox."`
	Before     string   `json:"before" about:"Instead of ids, dismiss all comments before this time: now, 2027-01-31 or 2027-01-31 19:00. Without a zone it is Beijing time." hint:"Instead of ids: all before this time, or now."`
	Undo       bool     `json:"undo" about:"Put the comments back in the inbox." hint:"Restore them."`
}

type dismissResult struct {
	Message   messages.Text `json:"message"`
	Dismissed int           `json:"dismissed" about:"how many were taken out or, with undo, put back"`
}

var _ = define(Tool{
	Name: "xhs_dismiss", Title: "Dismiss comments", Command: "dismiss", Toolset: toolsetEngage, strict: true,
	About:  "Take comments that need no answer out of the inbox. Nothing is sent.",
	Effect: Effect{Idempotent: true, Offline: true},
}, func(ctx context.Context, call *Call, in dismissInput) (_ dismissResult, err error) {
	ids := strings.Fields(strings.ToLower(strings.Join(in.CommentIDs, " ")))
	var before time.Time
	if (len(ids) == 0) == (in.Before == "") {
		return dismissResult{}, xhs.Invalid(xhs.Problemf("comment_ids", "or before is needed, but not both"))
	}
	if in.Before != "" {
		before, err = post.ParseTime(in.Before, time.Now())
		if err != nil {
			return dismissResult{}, xhs.Invalid(xhs.Problemf("before", "%.60q %v; write it as 2027-01-31 19:00", in.Before, err))
		}
	}
	moved, err := call.Inbox.Dismiss(ctx, ids, before, in.Undo)
	if moved < len(ids) {
		call.warn("%d of the ids are not in the inbox, or were already in that state; %v lists it.", len(ids)-moved, messages.Inbox)
	}
	if in.Undo {
		return dismissResult{messages.New("Put back: %d.", moved), moved}, err
	}
	return dismissResult{messages.New("Dismissed: %d.", moved), moved}, err
})
