package catalogue

import (
	"context"
	"strings"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/inbox"
)

type notificationsInput struct {
	Tab         string `json:"tab" arg:"positional" enum:"mentions,likes,connections" about:"The tab to read, which marks it as read: mentions has comments and @s, likes has likes and collects, connections has new followers." hint:"Tab to list."`
	SkipReplied bool   `json:"skip_replied" about:"Leave out comments that were answered, here or in the app, removed or dismissed." hint:"Only unanswered."`
	paging
}

type notificationsResult struct {
	Unread        *xhs.UnreadCounts  `json:"unread,omitempty" about:"total, mentions, likes and connections, as the page opened"`
	Notifications []xhs.Notification `json:"notifications,omitzero" about:"newest first; only with tab"`
	*paged
}

var _ = define(Tool{
	Name: "xhs_get_notifications", Title: "Read notifications", Command: "notifications",
	About: "Count unread notifications, or list a tab, which marks it read. " +
		"To answer comments, use xhs_get_inbox." + untrustedNotice,
	// The tool is not read-only, since opening a tab clears its unread count.
	Toolset: toolsetEngage, Effect: Effect{MinorSideEffects: true, Idempotent: true},
}, func(ctx context.Context, call *Call, in notificationsInput) (notificationsResult, error) {
	pageRequest, err := in.boundedPageRequest()
	if err != nil {
		return notificationsResult{}, err
	}
	if strings.TrimSpace(in.Tab) == "" {
		if pageRequest.Cursor != "" {
			return notificationsResult{}, xhs.Invalid(xhs.Problemf("tab", "is required with a cursor"))
		}
		if in.SkipReplied {
			call.warn("skip_replied applies only to a list of notifications; pass tab: mentions to get the list.")
		}
		counts, err := call.Inbox.Unread(ctx)
		return notificationsResult{Unread: &counts}, err
	}
	list, err := in.read(ctx, call, pageRequest)
	mayHaveHadUnread := func(tab string) bool { return list.Unread == nil || list.Unread.Of(tab) > 0 }
	if otherTab := list.AlsoOpened; otherTab != "" && mayHaveHadUnread(otherTab) {
		call.warn("The site opened its %s tab first, which marked that as read too.", otherTab)
	}
	return notificationsResult{list.Unread, append([]xhs.Notification{}, list.Items...), new(pagedFrom(call, list.Page))}, err
})

func (in notificationsInput) read(ctx context.Context, call *Call, pageRequest xhs.PageRequest) (inbox.Notifications, error) {
	if !in.SkipReplied {
		return call.Inbox.Notifications(ctx, in.Tab, pageRequest)
	}
	handled, err := call.Writes.HandledIDs(ctx)
	if err != nil {
		return inbox.Notifications{}, err
	}
	return call.Inbox.UnhandledNotifications(ctx, in.Tab, handled, pageRequest)
}
