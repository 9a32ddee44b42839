package catalogue

import (
	"cmp"
	"context"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/inbox"
)

type inboxResult struct {
	Waiting int                `json:"waiting" about:"how many in all"`
	Items   []xhs.InboxComment `json:"items" about:"newest first"`
	paged
}

var _ = define(Tool{
	Name: "xhs_get_inbox", Title: "List comments that wait for an answer", Command: "inbox",
	About: "List unanswered comments. Then use xhs_draft_replies or xhs_dismiss." + untrustedNotice,
	// The tool is not read-only, since the site marks the notifications as read.
	Toolset: toolsetEngage, Effect: Effect{MinorSideEffects: true, Idempotent: true},
}, func(ctx context.Context, call *Call, in paging) (inboxResult, error) {
	pageRequest, err := in.boundedPageRequest()
	if err != nil {
		return inboxResult{}, err
	}
	handled, err := call.Writes.HandledIDs(ctx)
	if err != nil {
		return inboxResult{}, err
	}
	page, err := call.Inbox.List(ctx, handled, pageRequest)
	if page.StaleReason != nil {
		call.warn("The inbox is not fully up to date: %v. The next call continues from here.", xhs.AsError(page.StaleReason))
	}
	// Listing the inbox may have used up the call's time, so this local lookup ignores the deadline.
	draftIDByNote, draftsErr := call.Drafts.DraftIDsByNote(context.WithoutCancel(ctx), call.clientID())
	for i, item := range page.Items {
		page.Items[i].DraftID = draftIDByNote[item.NoteID]
	}
	return inboxResult{page.Waiting, page.Items, pagedFrom(call, page.Page)}, cmp.Or(err, draftsErr)
})

type suggestInput struct {
	Replies []inbox.Suggestion `json:"replies" arg:"required,positional,long" about:"Up to 50 replies, each as COMMENT_ID=>TEXT." hint:"At most 50."`
}

type suggestResult struct {
	Message messages.Text `json:"message"`
	Saved   int           `json:"saved"`
	Advice  []replyAdvice `json:"advice,omitempty" about:"wording that may break the site's rules"`
	// ConsoleURL does not include the token that signs a browser in to the console.
	ConsoleURL string `json:"consoleUrl,omitempty" about:"where the user reviews the replies"`
}

type replyAdvice struct {
	CommentID string `json:"commentId"`
	post.Advice
}

var _ = define(Tool{
	Name: "xhs_draft_replies", Title: "Suggest replies, for you to review in the console", Command: "inbox suggest", Toolset: toolsetEngage,
	About:  "Store replies to inbox comments, for the user to send from their console. Nothing is sent.",
	Effect: Effect{Idempotent: true, Offline: true}, strict: true,
}, func(ctx context.Context, call *Call, in suggestInput) (suggestResult, error) {
	saved, unknownIDs, err := call.Inbox.SaveSuggestions(ctx, in.Replies)
	if err != nil {
		return suggestResult{}, err
	}
	if len(unknownIDs) > 0 {
		call.warn("These comments are not in the inbox, so their replies were not saved: %.400s. %v lists the inbox.",
			strings.Join(unknownIDs, ", "), messages.Inbox)
	}
	r := suggestResult{Saved: len(saved), Message: messages.New("Saved: %d. Nothing was sent. "+
		"The user reviews and sends each one on the Inbox page of %v.", len(saved), messages.Console)}
	for _, reply := range saved {
		for _, advice := range post.AdviseComment(reply.Text) {
			r.Advice = append(r.Advice, replyAdvice{reply.CommentID, advice})
		}
	}
	if console := call.ConsoleURL(); console != "" {
		r.ConsoleURL = console + "/inbox"
	}
	return r, nil
})

type dismissInput struct {
	CommentIDs []string `json:"comment_ids" arg:"positional" about:"The ids of comments in the inbox." hint:"Ids from the inbox."`
	Before     string   `json:"before" about:"Instead of ids, dismiss all comments before this time: now, 2027-01-31 or 2027-01-31 19:00. Without a zone it is Beijing time." hint:"All before this time, or now."`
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
	hasIDs, hasBefore := len(ids) > 0, in.Before != ""
	if hasIDs == hasBefore { // Both or neither were given.
		return dismissResult{}, xhs.Invalid(xhs.Problemf("comment_ids", "give exactly one of comment_ids and before"))
	}
	var moved int
	if hasBefore {
		moved, err = in.dismissBefore(ctx, call)
	} else {
		moved, err = call.Inbox.Dismiss(ctx, ids, in.Undo)
	}
	if moved < len(ids) {
		call.warn("%d of the ids are not in the inbox, or were already in that state; %v lists the inbox.",
			len(ids)-moved, messages.Inbox)
	}
	if in.Undo {
		return dismissResult{messages.New("Put back: %d.", moved), moved}, err
	}
	return dismissResult{messages.New("Dismissed: %d.", moved), moved}, err
})

func (in dismissInput) dismissBefore(ctx context.Context, call *Call) (count int, _ error) {
	cutoff, err := post.ParseTime(in.Before, time.Now())
	if err != nil {
		return 0, xhs.Invalid(xhs.Problemf("before", "%.60q %v; write it as 2027-01-31 19:00", in.Before, err))
	}
	return call.Inbox.DismissBefore(ctx, cutoff, in.Undo)
}
