package compat

import (
	"context"

	"xhs-mcp/internal/base/xhs"
)

const (
	// defaultLimit is xpzouying's default number of comments and of notifications.
	defaultLimit = 20
	// maxItemsPerCall is the most items that a native tool returns in one call.
	maxItemsPerCall = 100
	// maxListItems bounds a list that takes several calls, since each page costs requests to the site.
	maxListItems = 500
)

func limitOrDefault(requested int) int {
	if requested <= 0 {
		return defaultLimit
	}
	return min(requested, maxListItems)
}

type pagination struct {
	HasMore    bool
	NextCursor string
}

// feedList is a list of notes. xpzouying's server calls each note in a list a feed.
type feedList struct {
	Feeds []feed `json:"feeds"`
	Count int    `json:"count"`
}

func readFeeds(ctx context.Context, c *call, tool string, given arguments) (answer, error) {
	given["raw"] = true
	found, err := callNativeTool[struct{ Feeds []siteFeed }](ctx, c, tool, given)
	return answer{data: feedList{feedsOf(found.Feeds), len(found.Feeds)}}, err
}

func listFeeds(ctx context.Context, c *call, _ struct{}) (answer, error) {
	return readFeeds(ctx, c, nativeFeedTool, arguments{})
}

type searchInput struct {
	Keyword string `json:"keyword" arg:"required" about:"Search terms."`
	// Filters only describes the nested form in the tool's schema. [ungrouped] moves the values to the embedded field below.
	Filters filters `json:"filters"`
	filters
}

type filters struct {
	SortBy      string `json:"sort_by" about:"综合 (default), 最新, 最多点赞, 最多评论 or 最多收藏."`
	NoteType    string `json:"note_type" about:"不限 (default), 视频 or 图文."`
	PublishTime string `json:"publish_time" about:"不限 (default), 一天内, 一周内 or 半年内."`
	SearchScope string `json:"search_scope" about:"不限 (default), 已看过, 未看过 or 已关注."`
	Location    string `json:"location" about:"不限 (default), 同城 or 附近."`
}

func searchFeeds(ctx context.Context, c *call, in searchInput) (answer, error) {
	return readFeeds(ctx, c, nativeSearchTool, arguments{
		"keyword": in.Keyword, "sort": in.SortBy, "note_type": in.NoteType, "published": in.PublishTime,
		"among": in.SearchScope, "distance": in.Location,
	})
}

type noteTarget struct {
	FeedID    string `json:"feed_id" alias:"note_id" arg:"required" about:"The note's id, from a list."`
	XsecToken string `json:"xsec_token" alias:"xsecToken" arg:"required" about:"The note's xsecToken, from the same list."`
}

func (n noteTarget) addTo(given arguments) arguments {
	given["feed_id"], given["xsec_token"] = n.FeedID, n.XsecToken
	return given
}

type detailInput struct {
	noteTarget
	LoadAllComments  bool `json:"load_all_comments" about:"Load more than the first comments."`
	Limit            int  `json:"limit" alias:"max_comment_items" about:"With load_all_comments, how many threads (default 20)."`
	ClickMoreReplies bool `json:"click_more_replies" about:"With load_all_comments, unfold the replies."`
	// ReplyLimit and ScrollSpeed tune xpzouying's scrolling. They are accepted and ignored.
	ReplyLimit  int    `json:"reply_limit" alias:"max_replies_threshold" about:"Has no effect."`
	ScrollSpeed string `json:"scroll_speed" about:"Has no effect."`
}

type noteDetail struct {
	Note     note        `json:"note"`
	Comments commentList `json:"comments"`
}

func feedDetail(ctx context.Context, c *call, in detailInput) (answer, error) {
	found, err := callNativeTool[struct{ Detail noteDetail }](ctx, c, nativeNoteTool, in.addTo(arguments{"raw": true}))
	detail := found.Detail
	if err == nil && in.LoadAllComments {
		detail.Comments, err = readComments(ctx, c, in.noteTarget, limitOrDefault(in.Limit), in.ClickMoreReplies)
	}
	detail.Note.complete(in.XsecToken)
	detail.Comments.List = completeComments(detail.Comments.List, detail.Note.NoteID)
	return answer{data: struct {
		FeedID string     `json:"feed_id"`
		Data   noteDetail `json:"data"`
	}{in.FeedID, detail}}, err
}

// readComments reads up to limit threads of a note.
func readComments(ctx context.Context, c *call, note noteTarget, limit int, withReplies bool) (all commentList, _ error) {
	for cursor := ""; len(all.List) < limit; {
		given := note.addTo(arguments{"limit": min(limit-len(all.List), maxItemsPerCall), "replies": withReplies, "cursor": cursor})
		page, err := callNativeTool[struct {
			Comments []comment
			pagination
		}](ctx, c, nativeGetCommentsTool, given)
		if err != nil {
			return commentList{}, err
		}
		for _, thread := range page.Comments {
			// A long thread continues on the next page.
			if last := len(all.List) - 1; last >= 0 && all.List[last].ID == thread.ID {
				all.List[last].SubComments = append(all.List[last].SubComments, thread.SubComments...)
			} else {
				all.List = append(all.List, thread)
			}
		}
		all.HasMore, cursor = page.HasMore, page.NextCursor
		if cursor == "" || len(page.Comments) == 0 {
			break
		}
	}
	return all, nil
}

type tabInput struct {
	Tab string `json:"tab" about:"note (default), fav or liked."`
}

type profileInput struct {
	UserID string `json:"user_id" arg:"required" about:"The user's id, from a list."`
	// XsecToken is optional here, since a notification does not give its sender's token.
	XsecToken string `json:"xsec_token" alias:"xsecToken" about:"The xsecToken from the same list."`
	tabInput
}

// userProfile reads a profile. Callers often pass a note's xsec_token, which does not open a profile.
// So the first call gives no token, which makes the daemon use the token that it has saved. The caller's token is the fallback.
func userProfile(ctx context.Context, c *call, in profileInput) (answer, error) {
	type result struct {
		Profile xhs.Profile
		Feeds   []siteFeed
	}
	given := arguments{"user_id": in.UserID, "tab": in.Tab, "raw": true, "limit": profileNoteLimit}
	found, err := callNativeTool[result](ctx, c, nativeProfileTool, given)
	if in.XsecToken != "" && (xhs.IsKind(err, xhs.NotFound) || xhs.IsKind(err, xhs.InvalidInput)) {
		given["xsec_token"] = in.XsecToken
		found, err = callNativeTool[result](ctx, c, nativeProfileTool, given)
	}
	return answer{data: profileOf(found.Profile, feedsOf(found.Feeds))}, err
}

// profileNoteLimit is the number of notes that a profile page shows before scrolling.
const profileNoteLimit = 30

func myProfile(ctx context.Context, c *call, in tabInput) (answer, error) {
	return userProfile(ctx, c, profileInput{tabInput: in})
}
