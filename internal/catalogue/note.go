package catalogue

import (
	"context"
	"fmt"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/reads"
)

type tokenOption struct {
	XsecToken string `json:"xsec_token" about:"Needed only for an id that was not in an earlier result." hint:"For an unseen id."`
}

type noteTarget struct {
	FeedID string `json:"feed_id" alias:"note_id" arg:"required,positional" about:"The note: its id, any link to it, or share text as it was pasted." hint:"Id, link or share text."`
	tokenOption
}

// target returns the note that the arguments name. It also records the note, so that a failure of the call names it.
func (n noteTarget) target(call *Call) reads.Target {
	target := reads.Target{Text: n.FeedID, Token: n.XsecToken}
	call.failureDetails.FeedID = target.Name()
	return target
}

type detailInput struct {
	noteTarget
	Images int `json:"images" about:"How many of the note's pictures to attach, scaled down: none unless given. Much of a note's text is often in them." hint:"Pictures to attach; often hold the text."`
	maxAgeOption
	Brief bool `json:"brief" about:"Return only the text, the counts and three comments, without addresses." hint:"Text, counts, 3 comments."`
	rawOption
	nodeJSArguments
}

func (in detailInput) isBrief() bool { return in.Brief }

type detailResult struct {
	FeedID string `json:"feedId"`
	Detail struct {
		Note     rawOr[xhs.Note] `json:"note"`
		Comments struct {
			List    []rawOr[xhs.Comment] `json:"list"`
			HasMore bool                 `json:"hasMore"`
		} `json:"comments"`
	} `json:"detail" about:"note, and its first comments"`
	Subtitles string `json:"subtitles,omitempty" about:"what is said in a video, where the site has it"`
	URL       string `json:"url"`
	libraryOrigin
}

func (in detailInput) read(ctx context.Context, call *Call) (reads.Detail, error) {
	needsSite := in.Raw || in.Images > 0
	maxAge, err := in.maxAge(needsSite)
	switch {
	case err != nil:
		return reads.Detail{}, err
	case in.Images < 0:
		return reads.Detail{}, xhs.Invalid(xhs.Problemf("images", "must be 0 or more, not %d", in.Images))
	case maxAge == 0:
		return call.Reads.Note(ctx, in.target(call))
	}
	return call.Reads.CachedNote(ctx, in.target(call), maxAge)
}

var _ = define(Tool{
	Name: "xhs_get_note_detail", Title: "Read a note", Command: "note-detail", AttachesPictures: true,
	About:   "Read a note with its subtitles and first comments. Open only a few." + untrustedNotice,
	Toolset: toolsetRead, Effect: readsSite,
	codes: nodeJSErrorCodes{input: "FeedError", page: "FeedError", other: "GetFeedDetailError"},
}, func(ctx context.Context, call *Call, in detailInput) (detailResult, error) {
	found, err := in.read(ctx, call)
	if err != nil {
		return detailResult{}, err
	}
	if why := found.Comments.CutShort; why != nil {
		call.warn("The comments did not load: %v.", xhs.AsError(why))
	}
	r := detailResult{FeedID: found.Note.NoteID, URL: found.URL, libraryOrigin: originAt(found.SeenAt)}
	r.Detail.Note = rawOrTrimmed(in.rawOption, found.Note, found.Note.Raw)
	r.Subtitles = truncatedSubtitles(call, found)
	threads := found.Comments.Items
	// Drop threads from the end until the result fits its size limit.
	for !in.Raw && len(threads) > 0 && xhs.JSONSize(r)+xhs.JSONSize(threads) > maxListBytes {
		threads = threads[:len(threads)-1]
	}
	r.Detail.Comments.List = in.rawOrTrimmedComments(threads)
	r.Detail.Comments.HasMore = found.Comments.HasMore || len(threads) < len(found.Comments.Items)
	attachImages(ctx, call, found.Note.ImageList[:min(in.Images, len(found.Note.ImageList))])
	return r, nil
})

// maxSubtitleChars is about half an hour of speech.
const maxSubtitleChars = 7000

func truncatedSubtitles(call *Call, found reads.Detail) string {
	if err := found.SubtitlesErr; err != nil {
		call.warn("The subtitles did not load: %v.", xhs.AsError(err))
	}
	shown := fmt.Sprintf("%.*s", maxSubtitleChars, found.Subtitles)
	if shown != found.Subtitles {
		call.warn("These are the first %d characters of the subtitles; %v saves them all.",
			maxSubtitleChars, messages.Download.With("feed_id", found.Note.NoteID))
	}
	return shown
}

// attachImages stops at the first failure, so that the nth attachment is always the nth image.
func attachImages(ctx context.Context, call *Call, images []xhs.Image) {
	if call.Caller.DropsPictures {
		return
	}
	for i, image := range images {
		picture, err := call.Reads.Picture(ctx, image)
		if err != nil {
			call.warn("Only %d of %d images are attached: %v.", i, len(images), xhs.AsError(err))
			return
		}
		call.attach(picture)
	}
}

type commentsInput struct {
	noteTarget
	Replies bool `json:"replies" about:"Load all replies, which costs one request per ten replies. Otherwise a thread has only its first reply." hint:"Unfold all replies."`
	paging
}

type commentsResult struct {
	FeedID   string             `json:"feedId"`
	Comments []xhs.Comment      `json:"comments" about:"threads; subCommentHasMore marks one with replies that are not here"`
	Total    xhs.DisplayedCount `json:"total,omitempty" about:"the note's comments and replies, as the site displays the count"`
	Returned int                `json:"returned" about:"how many of total this page holds"`
	paged
}

var _ = define(Tool{
	Name: "xhs_get_comments", Title: "Read a note's comments", Command: "comments",
	About:   "Read a note's comments as threads." + untrustedNotice,
	Toolset: toolsetRead, Effect: readsSite,
}, func(ctx context.Context, call *Call, in commentsInput) (commentsResult, error) {
	pageRequest, err := in.boundedPageRequest()
	if err != nil {
		return commentsResult{}, err
	}
	found, err := call.Reads.Comments(ctx, in.target(call), in.Replies, pageRequest)
	r := commentsResult{FeedID: found.Note.NoteID, Comments: append([]xhs.Comment{}, found.Items...), paged: pagedFrom(call, found.Page)}
	r.Total = found.Note.InteractInfo.CommentCount
	for _, thread := range found.Items {
		r.Returned += len(thread.SubComments)
		if !thread.Continued { // A continued thread's first comment was on an earlier page of results.
			r.Returned++
		}
	}
	return r, err
})

type downloadResult struct {
	FeedID string   `json:"feedId"`
	Title  string   `json:"title"`
	Folder string   `json:"folder"`
	Paths  []string `json:"paths"`
	sharedFiles
}

var _ = define(Tool{
	Name: "xhs_download_note", Title: "Save a note", Command: "download",
	About:   "Save a note's text, pictures and video as files." + untrustedNotice,
	Toolset: toolsetRead, Effect: Effect{MinorSideEffects: true, Idempotent: true},
}, func(ctx context.Context, call *Call, in noteTarget) (downloadResult, error) {
	saved, err := call.Reads.Download(ctx, in.target(call))
	paths, shared := call.shareFiles(saved.Paths)
	return downloadResult{saved.Note.NoteID, saved.Note.Title, saved.Folder, paths, shared}, err
})
