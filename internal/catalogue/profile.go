package catalogue

import (
	"context"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/reads"
)

type profileInput struct {
	UserID string `json:"user_id" arg:"positional" about:"A user's id, a profile link or share text. Leave it out for your own profile." hint:"Id or link; omit for own."`
	tokenOption
	Tab string `json:"tab" enum:"notes,collected,liked" about:"Which tab to list (default notes)." hint:"Tab to list."`
	paging
	rawOption
}

type profileResult struct {
	Profile *xhs.Profile      `json:"profile,omitempty" about:"interaction is the likes and collects received"`
	Tab     string            `json:"tab"`
	Feeds   []rawOr[xhs.Card] `json:"feeds"`
	paged
	URL string `json:"url"`
}

var _ = define(Tool{
	Name: "xhs_get_user_profile", Title: "Read a profile", Command: "profile",
	About:   "Read a user's profile and notes." + untrusted,
	Toolset: toolsetRead, Effect: reading,
}, func(ctx context.Context, call *Call, in profileInput) (profileResult, error) {
	window, err := in.boundedWindow(in.Raw)
	if err != nil {
		return profileResult{}, err
	}
	found, err := call.Reads.UserPage(ctx, reads.Target{Text: in.UserID, Token: in.XsecToken}, in.Tab, window)
	return profileResult{found.Profile, found.Tab, in.cards(found.Items), pagedFrom(call, found.Page), found.URL}, err
})
