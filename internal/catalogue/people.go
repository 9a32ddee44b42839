package catalogue

import (
	"context"
	"strings"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/reads"
	"xhs-mcp/internal/daemon/writes"
)

type peopleInput struct {
	Keyword string `json:"keyword" short:"k" arg:"required,positional" about:"A name, a Xiaohongshu id or a subject." hint:"Name or subject."`
	paging
}

type peopleResult struct {
	Users []xhs.FoundUser `json:"users"`
	paged
}

var _ = define(Tool{
	Name: "xhs_search_users", Title: "Search users", Command: "search-users", Toolset: toolsetRead, Effect: readsSite,
	About: "Find users and their ids." + untrustedNotice,
}, func(ctx context.Context, call *Call, in peopleInput) (peopleResult, error) {
	pageRequest, err := in.boundedPageRequest()
	if err != nil {
		return peopleResult{}, err
	}
	page, err := call.Reads.SearchPeople(ctx, strings.TrimSpace(in.Keyword), pageRequest)
	return peopleResult{append([]xhs.FoundUser{}, page.Items...), pagedFrom(call, page)}, err
})

type followInput struct {
	UserID string `json:"user_id" arg:"required,positional" about:"One user: an id from an earlier result, a profile link or share text." hint:"Id or link."`
	tokenOption
	Undo bool `json:"undo" about:"Unfollow them instead." hint:"Unfollow."`
}

var _ = defineWrite(writes.FollowKind, Tool{
	Name: "xhs_follow", Title: "Follow a user", Command: "follow", Toolset: toolsetEngage,
	About: "Follow one user." + reactionNotice,
}, func(ctx context.Context, call *Call, in followInput) (writes.Ticket, error) {
	return call.Writes.FollowUser(ctx, call.Caller, reads.Target{Text: in.UserID, Token: in.XsecToken}, in.Undo)
})
