package catalogue

import (
	"context"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/insights"
	"xhs-mcp/internal/daemon/reads"
)

type profileInput struct {
	UserID string `json:"user_id" arg:"positional" about:"A user's id or Xiaohongshu number, a profile link or share text. Leave it out for your own profile." hint:"Id, link or 小红书号; omit for own."`
	tokenOption
	Tab string `json:"tab" enum:"notes,collected,liked" about:"Which tab to list (default notes)." hint:"Which notes."`
	maxAgeOption
	paging
	rawOption
}

type profileResult struct {
	Profile *xhs.Profile          `json:"profile,omitempty" about:"interaction is the likes and collects received"`
	Summary *insights.Summary     `json:"summary,omitempty" about:"of all the notes that the page loaded, whatever the limit"`
	Tab     string                `json:"tab"`
	Feeds   []rawOr[xhs.FeedCard] `json:"feeds"`
	paged
	URL string `json:"url"`
	libraryOrigin

	// listsOwnersNotes is set if Feeds holds the notes that the profile's owner wrote.
	listsOwnersNotes bool
}

var _ = define(Tool{
	Name: "xhs_get_user_profile", Title: "Read a profile", Command: "profile",
	About:   "Read a user's profile, notes and their summary. To compare users: brief, limit 1, max_age." + untrustedNotice,
	Toolset: toolsetRead, Effect: readsSite,
}, func(ctx context.Context, call *Call, in profileInput) (profileResult, error) {
	pageRequest, err := in.boundedPageRequestFor(in.rawOption)
	if err != nil {
		return profileResult{}, err
	}
	pageRequest.MaxAge, err = in.maxAge(in.Raw)
	if err != nil {
		return profileResult{}, err
	}
	found, err := call.Reads.UserPage(ctx, reads.Target{Text: in.UserID, Token: in.XsecToken}, in.Tab, pageRequest)
	r := profileResult{
		Profile: found.Profile, Tab: found.Tab, Feeds: in.rawOrTrimmedCards(found.Items), paged: pagedFrom(call, found.Page),
		URL: found.URL, libraryOrigin: originOfCards(found.FeedCardPage), listsOwnersNotes: found.ListsOwnersNotes(),
	}
	if r.listsOwnersNotes && pageRequest.Cursor == "" {
		r.Summary = new(insights.Summarize(found.Loaded, found.LoadedAt))
	}
	return r, err
})
