package catalogue

import (
	"context"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/writes"
)

const (
	PublishTool   = "xhs_publish_content"
	CheckPostTool = "xhs_check_post"
)

type postInput struct {
	DraftID  string `json:"draft_id" about:"A stored draft, in place of the other flags." hint:"A stored draft."`
	Revision int    `json:"revision" about:"Refuse if the draft has changed since this revision." hint:"Refuse if changed since."`
	contentInput
	KeepMetadata *bool  `json:"keep_metadata" about:"Keep the files' metadata: GPS position, camera and owner." hint:"Keep GPS data. Only if asked."`
	Mode         string `json:"mode" enum:"publish,dry_run,hand_over" about:"dry_run fills the form and saves a screenshot without posting; hand_over lets you click publish in the browser window." hint:"dry_run posts nothing; hand_over: the user submits."`
	repeatOption
	nodeJSArguments
}

// argumentsBestSetOnDraft are not listed for a model, though the tools in this file accept them.
// A model should set them on a draft, to see the effect before anything is sent.
var argumentsBestSetOnDraft = []string{"revision", "image_dir", "theme", "accent", "font", "author", "css"}

func (in postInput) input(policy config.Policy, rules media.Rules) (draft.Input, error) {
	change, err := in.change(rules)
	// An uploaded file has no extension, so only its content shows whether it is a video.
	if in.Type == "" && change.Source.Text == "" && len(in.MediaPaths) == 1 && rules.HoldsVideo(in.MediaPaths[0]) {
		change.Set.Type = string(post.Video)
	}
	change.Set.Mode, change.Set.RepeatKey, change.Set.KeepMetadata = in.Mode, in.RepeatKey, in.KeepMetadata
	return draft.Input{Policy: policy, DraftID: in.DraftID, Revision: in.Revision, Change: change}, err
}

func (in postInput) request(ctx context.Context, call *Call, cardMode draft.CardMode) (draft.Request, error) {
	input, err := in.input(call.Caller.Policy, call.mediaRules())
	if err != nil {
		return draft.Request{}, err
	}
	return call.Drafts.BuildPost(ctx, input, cardMode)
}

var publishCodes = nodeJSErrorCodes{input: "PublishError", other: "PublishError"}

var _ = defineWrite(writes.PostKind, Tool{
	Name: PublishTool, Title: "Publish a note", Command: "publish", Toolset: toolsetPublish, AttachesPictures: true,
	About: "Publish a note, only when asked. Give draft_id, file, or title, content and media_paths. Success means accepted for review.",
	codes: publishCodes, acceptsWholePost: true, hiddenFromModel: argumentsBestSetOnDraft,
}, func(ctx context.Context, call *Call, in postInput) (writes.Ticket, error) {
	request, err := in.request(ctx, call, draft.DrawCards)
	if err != nil {
		return writes.Ticket{}, err
	}
	return call.Writes.Publish(ctx, call.Caller, request)
})

type Verdict struct {
	Valid    bool          `json:"valid"`
	Problems []xhs.Problem `json:"problems"`
	Counts   struct {
		post.Counts
		Media int `json:"media"`
	} `json:"counts" about:"the sizes of the title, body and topics with their limits, and the number of media files"`
	Advice []post.Advice `json:"advice,omitempty" about:"wording that may break the site's rules; it never makes a post invalid"`
	draft.Interpretation
}

func (c *Call) verdict(request draft.Request, checked draft.Checked) Verdict {
	c.reply.Warn(checked.Warnings...)
	v := Verdict{
		Valid: len(checked.Problems) == 0, Problems: c.reply.Problems(checked.Problems),
		Advice: checked.Advice(request), Interpretation: checked.Interpretation(request),
	}
	v.Counts.Counts, v.Counts.Media = checked.Counts, len(checked.Files)
	return v
}

type CheckResult struct {
	Verdict
	Topics      []string     `json:"topics"`
	ScheduledAt time.Time    `json:"scheduledAt,omitzero"`
	Preview     *postPreview `json:"preview,omitempty" about:"only for a client with views, which also gets the first pictures attached"`
}

type postPreview struct {
	Type    post.Type `json:"type"`
	Title   string    `json:"title"`
	Content string    `json:"content"`
}

// viewPreviewCount returns how many pictures to attach for a client that shows a [View].
// The number is small, because the pictures also use up the model's context.
func (c *Call) viewPreviewCount() int {
	if c.Caller.HasViews {
		return 3
	}
	return 0
}

var _ = define(Tool{
	Name: CheckPostTool, Title: "Check a post", Command: "publish --check", Toolset: toolsetPublish, View: "post",
	About:  "Preview xhs_publish_content with the same arguments. Finds problems, offline.",
	Effect: Effect{ReadOnly: true, Idempotent: true, Offline: true},
	codes:  publishCodes, strict: true, reportsMissingArguments: true, acceptsWholePost: true,
	hiddenFromModel: argumentsBestSetOnDraft, omitsHintsSharedWith: PublishTool,
}, func(ctx context.Context, call *Call, in postInput) (CheckResult, error) {
	previewCount := call.viewPreviewCount()
	cardMode := draft.CountCards
	if previewCount > 0 {
		cardMode = draft.DrawCards
	}
	request, err := in.request(ctx, call, cardMode)
	if err != nil {
		return CheckResult{}, err
	}
	checked, pictures, err := call.Content.Check(ctx, call.Caller.Policy, request, previewCount, previewSide)
	if request.IsPosted {
		checked.Problems = append(checked.Problems, writes.DraftPostedProblem(request.DraftID))
	}
	r := CheckResult{Verdict: call.verdict(request, checked), ScheduledAt: checked.Post.ScheduledAt}
	r.Topics = r.Post.Topics
	if call.Caller.HasViews {
		r.Preview = &postPreview{r.Post.Type, r.Post.Title, r.Post.Content}
		call.reply.Pictures = pictures
	}
	return r, err
})
