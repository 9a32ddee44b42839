package compat

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
)

// repeatable adds repeat_key to a tool. xpzouying's server has no such argument, since it does not detect repeated writes.
type repeatable struct {
	RepeatKey string `json:"repeat_key" about:"The same write is sent only once. A new key allows a duplicate."`
}

type postInput struct {
	Title       string   `json:"title" arg:"required" about:"At most 20 characters."`
	Content     string   `json:"content" arg:"required" about:"Plain text, at most 1000 characters. Put topics in tags."`
	Tags        []string `json:"tags" alias:"topics" about:"Up to 10 topics."`
	ScheduleAt  string   `json:"schedule_at" about:"As 2027-01-31T19:00:00+08:00; 1 hour to 13 days ahead."`
	IsOriginal  bool     `json:"is_original" about:"Declares it original."`
	Visibility  string   `json:"visibility" about:"公开可见 (default), 仅自己可见 or 仅互关好友可见."`
	Products    []string `json:"products" about:"Shop goods: exact names or ids."`
	Declaration string   `json:"declaration" about:"ai, fiction or ad. Give ai if a model generated any of it: the law requires it."`
	repeatable
}

const statusPublished = "发布完成"

type publishedPost struct {
	Title   string `json:"title"`
	Content string `json:"content"`
	Images  int    `json:"images,omitempty"`
	Video   string `json:"video,omitempty"`
	Status  string `json:"status"`
	PostID  string `json:"post_id,omitempty"`
}

func (in postInput) publish(ctx context.Context, c *call, kind string, sources []string) (publishedPost, error) {
	posted, err := callNativeTool[struct{ NoteID, Title, Content string }](ctx, c, catalogue.PublishTool, arguments{
		"type": kind, "title": in.Title, "content": in.Content, "media_paths": sources, "tags": in.Tags, "schedule_at": in.ScheduleAt,
		"original": in.IsOriginal, "visibility": in.Visibility, "products": in.Products, "declaration": in.Declaration,
		"repeat_key": in.RepeatKey,
	})
	// Prefer the posted text, since the user may have corrected it while approving.
	title, content := cmp.Or(posted.Title, in.Title), cmp.Or(posted.Content, in.Content)
	return publishedPost{Title: title, Content: content, Status: statusPublished, PostID: posted.NoteID}, err
}

type imagesInput struct {
	postInput
	Images []string `json:"images" alias:"image_paths" arg:"required,path,long" about:"1 to 18 images: paths or URLs."`
}

// publishImages and publishVideo imitate the text of xpzouying's server, which has the form of a Go struct printed with %+v.
func publishImages(ctx context.Context, c *call, in imagesInput) (answer, error) {
	p, err := in.publish(ctx, c, "image", in.Images)
	p.Images = len(in.Images)
	text := fmt.Sprintf("内容发布成功: &{Title:%s Content:%s Images:%d Status:%s}", p.Title, p.Content, p.Images, p.Status)
	return answer{data: p, text: text}, err
}

type videoInput struct {
	postInput
	Video string `json:"video" alias:"video_path" arg:"required,path,long" about:"The video's path or URL."`
}

func publishVideo(ctx context.Context, c *call, in videoInput) (answer, error) {
	p, err := in.publish(ctx, c, "video", []string{in.Video})
	p.Video = in.Video
	text := fmt.Sprintf("视频发布成功: &{Title:%s Content:%s Video:%s Status:%s}", p.Title, p.Content, p.Video, p.Status)
	return answer{data: p, text: text}, err
}

// actionResult is the result of a comment, a like or a collect.
type actionResult struct {
	FeedID          string `json:"feed_id"`
	TargetCommentID string `json:"target_comment_id,omitempty"`
	TargetUserID    string `json:"target_user_id,omitempty"`
	Success         bool   `json:"success"`
	Message         string `json:"message"`
}

type commentText struct {
	Content string `json:"content" arg:"required" about:"The comment's text."`
	repeatable
}

func (t commentText) post(ctx context.Context, c *call, note noteTarget, replyTo string) error {
	_, err := c.send(ctx, nativePostCommentTool, note.addTo(arguments{"note": t.Content, "reply_to": replyTo, "repeat_key": t.RepeatKey}))
	return err
}

type commentInput struct {
	noteTarget
	commentText
}

func postComment(ctx context.Context, c *call, in commentInput) (answer, error) {
	const successMessage = "评论发表成功"
	err := in.post(ctx, c, in.noteTarget, "")
	result := actionResult{FeedID: in.FeedID, Success: true, Message: successMessage}
	return answer{data: result, text: successMessage + " - Feed ID: " + in.FeedID}, err
}

type replyInput struct {
	commentInput
	CommentID string `json:"comment_id" about:"The comment to answer."`
	UserID    string `json:"user_id" about:"Instead of comment_id: a user who has exactly one comment on the note."`
}

func replyToComment(ctx context.Context, c *call, in replyInput) (_ answer, err error) {
	const successMessage = "评论回复成功"
	if in.CommentID == "" && in.UserID == "" {
		return answer{}, badRequest("缺少 comment_id 或 user_id")
	}
	if in.CommentID == "" {
		in.CommentID, err = onlyCommentBy(ctx, c, in.noteTarget, in.UserID)
		if err != nil {
			return answer{}, err
		}
	}
	err = in.post(ctx, c, in.noteTarget, in.CommentID)
	return answer{
		data: actionResult{
			FeedID:          in.FeedID,
			TargetCommentID: in.CommentID,
			TargetUserID:    in.UserID,
			Success:         true,
			Message:         successMessage,
		},
		text: fmt.Sprintf("%s - Feed ID: %s, Comment ID: %s, User ID: %s", successMessage, in.FeedID, in.CommentID, in.UserID),
	}, err
}

// onlyCommentBy returns the id of a user's comment on a note. It fails unless that is certain to be their only comment there.
func onlyCommentBy(ctx context.Context, c *call, note noteTarget, userID string) (string, error) {
	comments, err := readComments(ctx, c, note, maxItemsPerCall, true)
	if err != nil {
		return "", err
	}
	var problem xhs.Problem
	ids := commentIDsBy(strings.ToLower(strings.TrimSpace(userID)), comments.List)
	switch {
	case len(ids) > 1:
		problem = xhs.Problemf("user_id", "matches %d comments on this note (%.200s); give comment_id", len(ids), strings.Join(ids, ", "))
	case comments.HasMore:
		problem = xhs.Problemf("user_id", "may match several comments, and this note has too many comments to check; give comment_id")
	case len(ids) == 0:
		problem = xhs.Problemf("user_id", "matches no comment on this note")
	default:
		return ids[0], nil
	}
	return "", xhs.Invalid(problem)
}

// commentIDsBy returns the ids of a user's comments and replies.
func commentIDsBy(userID string, threads []comment) (ids []string) {
	for _, thread := range threads {
		if thread.UserInfo.UserID == userID {
			ids = append(ids, thread.ID)
		}
		ids = append(ids, commentIDsBy(userID, thread.SubComments)...)
	}
	return ids
}

type likeInput struct {
	noteTarget
	Unlike bool `json:"unlike" about:"Remove the like."`
}

func likeFeed(ctx context.Context, c *call, in likeInput) (answer, error) {
	return react(ctx, c, in.noteTarget, "点赞", in.Unlike)
}

type favoriteInput struct {
	noteTarget
	Unfavorite bool `json:"unfavorite" about:"Remove the note from your collected notes."`
}

func favoriteFeed(ctx context.Context, c *call, in favoriteInput) (answer, error) {
	return react(ctx, c, in.noteTarget, "收藏", in.Unfavorite)
}

// react likes or collects a note. Like xpzouying's server, it builds every message from the Chinese verb.
func react(ctx context.Context, c *call, note noteTarget, verb string, undo bool) (answer, error) {
	action, state := verb, "已"+verb
	if undo {
		action, state = "取消"+verb, "未"+verb
	}
	c.failurePrefix = action + "失败"
	_, err := c.send(ctx, c.tool.nativeName, note.addTo(arguments{"undo": undo}))
	result := actionResult{FeedID: note.FeedID, Success: true, Message: action + "成功或" + state}
	return answer{data: result, message: result.Message, text: action + "成功 - Feed ID: " + note.FeedID}, err
}
