package catalogue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue/schema"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/writes"
)

const (
	Publish   = "xhs_publish_content"
	CheckPost = "xhs_check_post"
)

type postInput struct {
	File         string      `json:"file" arg:"path" about:"A post file: Markdown or text, optionally with front matter (- reads standard input). The other flags override it." hint:"A Markdown post file, in place of the other arguments."`
	Type         string      `json:"type" short:"t" arg:"required" enum:"image,video" about:"The kind of note." hint:"Note type."`
	Title        string      `json:"title" arg:"required,prose" about:"At most 20: a Chinese character counts 1, an ASCII one a half, most emoji 2." hint:"At most 20 characters."`
	Content      string      `json:"content" arg:"required,prose" about:"Plain text, at most 1000 characters with the topics. #words at its very end become topics." hint:"Plain text, at most 1000 characters."`
	MediaPaths   []string    `json:"media_paths" alias:"media" short:"m" arg:"required,path,long" about:"1 to 18 images, the first being the cover, or 1 video: files, a folder or URLs." hint:"1 to 18 images or 1 video: paths or URLs."`
	Tags         string      `json:"tags" arg:"list,prose" about:"Up to 10 topics, separated by commas." hint:"Up to 10 topics, comma-separated."`
	Options      postOptions `json:"-"`
	Cover        string      `json:"cover" arg:"path,long" about:"A cover image for a video." hint:"A video's cover image."`
	Fit          string      `json:"fit" enum:"none,pad,crop" about:"Bring every image to 3:4: pad adds white, crop keeps the middle." hint:"Make images 3:4."`
	KeepMetadata bool        `json:"keep_metadata" about:"Leave the GPS position, camera and owner in the files." hint:"Keep GPS data. Only if asked."`
	Mode         string      `json:"mode" enum:"publish,dry_run,hand_over" about:"dry_run fills the form and saves a screenshot without posting; hand_over lets you click publish in the browser window." hint:"dry_run only shows the form; hand_over lets the user submit."`
	// Pictured is the text on the cards that were rendered for the post.
	Pictured string `json:"pictured" arg:"unlisted,long"`
	// SourceFile is the path of the post file that the other arguments were read from.
	SourceFile string `json:"source_file" arg:"unlisted,long"`
	// Verbatim is set by the post files of a backup.
	Verbatim bool `json:"verbatim" arg:"unlisted"`
	repeatable
	nodeArguments
}

type postOptions post.Given

func (postOptions) Fields() (fields []Field) {
	for _, o := range post.Options {
		fields = append(fields, Field{Name: o.Name, Type: o.Type, About: o.About, Hint: o.Hint, Enum: o.Choices})
	}
	return fields
}

// UnmarshalJSON reads arguments that have been coerced to their types.
func (in *postInput) UnmarshalJSON(data []byte) error {
	type plain postInput
	var members map[string]json.RawMessage
	if err := errors.Join(json.Unmarshal(data, (*plain)(in)), json.Unmarshal(data, &members)); err != nil {
		return err
	}
	in.Options = postOptions{}
	for _, o := range post.Options {
		var value any
		_ = json.Unmarshal(members[o.Name], &value) // An absent option stays nil.
		if list, isList := value.([]any); isList {
			in.Options[o.Name], _ = schema.ListOf(list)
		} else if value != nil {
			in.Options[o.Name] = []string{fmt.Sprint(value)}
		}
	}
	return nil
}

func (in postInput) request() draft.Request {
	return draft.Request{
		Draft: post.Draft{
			Type: in.Type, Title: in.Title, Content: in.Content, Tags: []string{in.Tags},
			Options: post.Given(in.Options), Verbatim: in.Verbatim,
		},
		Pictured: in.Pictured, Media: in.MediaPaths, Cover: in.Cover, Mode: in.Mode, RepeatKey: in.RepeatKey, KeepMetadata: in.KeepMetadata,
		Fit: in.Fit,
	}
}

var publishCodes = codes{input: "PublishError", other: "PublishError"}

var _ = defineWrite(writes.Post, Tool{
	Name: Publish, Title: "Publish a note", Command: "publish", Toolset: toolsetPublish, Pictures: true,
	About: "Publish a note, only when asked. Give type, title, content and media_paths, or else file. Success means accepted for review.",
	codes: publishCodes, takesFile: true,
}, func(ctx context.Context, call *Call, in postInput) (writes.Ticket, error) {
	return call.Writes.Publish(ctx, call.Caller, in.request(), in.SourceFile)
})

type CheckResult struct {
	Valid    bool          `json:"valid"`
	Problems []xhs.Problem `json:"problems"`
	Counts   struct {
		post.Counts
		Media int `json:"media"`
	} `json:"counts" about:"title, body and topics beside their limits, and media"`
	Topics      []string      `json:"topics"`
	Advice      []post.Advice `json:"advice,omitempty" about:"wording that may break the site's rules; it never makes a post invalid"`
	ScheduledAt time.Time     `json:"scheduledAt,omitzero"`
	Preview     *postPreview  `json:"preview,omitempty" about:"only for a client with views, which also gets the first pictures attached"`
}

// postPreview is the text as it would be published.
type postPreview struct {
	Type    post.Type `json:"type"`
	Title   string    `json:"title"`
	Content string    `json:"content"`
}

// echoedTopics limits the number and length of the topics in a result. Valid topics are unchanged.
func echoedTopics(topics []string) []string {
	short := []string{}
	for _, topic := range topics[:min(len(topics), 30)] {
		short = append(short, messages.Shorten(topic))
	}
	return short
}

// previewPictures limits the pictures in a preview. It is small because the model receives them at every check.
const previewPictures = 3

var _ = define(Tool{
	Name: CheckPost, Title: "Check a post", Command: "publish --check", Toolset: toolsetPublish, View: "post",
	About:  "Check a draft by the rules of xhs_publish_content, with its arguments, and get advice on wording. Works offline.",
	Effect: Effect{ReadOnly: true, Idempotent: true, Offline: true},
	codes:  publishCodes, strict: true, partial: true, takesFile: true,
}, func(ctx context.Context, call *Call, in postInput) (CheckResult, error) {
	previews := 0
	if call.Caller.HasViews {
		previews = previewPictures
	}
	checked, pictures, err := call.Drafts.Check(ctx, call.Caller.Policy, in.request(), previews, previewSide)
	call.reply.Warn(checked.Warnings...)
	r := CheckResult{
		Valid: len(checked.Problems) == 0, Problems: call.reply.Problems(checked.Problems),
		Advice: post.Advise(checked.Post, in.Pictured), Topics: echoedTopics(checked.Post.Topics), ScheduledAt: checked.Post.ScheduledAt,
	}
	r.Counts.Counts = checked.Counts
	r.Counts.Media = len(checked.Files)
	if call.Caller.HasViews {
		r.Preview = &postPreview{checked.Post.Type, checked.Post.Title, checked.Post.Body}
		call.reply.Pictures = pictures
	}
	return r, err
})
