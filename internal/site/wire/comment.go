package wire

import (
	"encoding/json"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

func readSingleComment(raw json.RawMessage) (xhs.SingleComment, bool) {
	c, _ := decode[struct {
		ID            string
		Content       string
		CreateTime    int64
		UserInfo      user
		IPLocation    string
		Liked         bool
		LikeCount     xhs.DisplayedCount
		ShowTags      []string
		Pictures      []image
		TargetComment struct {
			ID       string
			UserInfo user
		}
	}](raw)
	comment := xhs.SingleComment{
		ID: c.ID, Content: c.Content, CreateTime: c.CreateTime, UserInfo: c.UserInfo.toUser(), IPLocation: c.IPLocation,
		Liked: c.Liked, LikeCount: c.LikeCount, ShowTags: c.ShowTags, Pictures: toImages(c.Pictures), Raw: raw,
	}
	if target := c.TargetComment; target.ID != "" {
		comment.TargetComment = &xhs.ReplyTarget{ID: target.ID, UserInfo: target.UserInfo.toUser()}
	}
	return comment, comment.ID != ""
}

func readThread(raw json.RawMessage) (xhs.Comment, bool) {
	comment, ok := readSingleComment(raw)
	thread, _ := decode[struct {
		SubCommentCount   xhs.DisplayedCount
		SubCommentHasMore bool
		SubComments       []json.RawMessage
	}](raw)
	return xhs.Comment{
		SingleComment: comment, SubCommentCount: thread.SubCommentCount, SubCommentHasMore: thread.SubCommentHasMore,
		SubComments: decodeEach(thread.SubComments, readSingleComment),
	}, ok
}

func ReadComments(data json.RawMessage) (xhs.Batch[xhs.Comment], error) {
	return commentPage(data, readThread)
}

func ReadReplies(data json.RawMessage) (xhs.Batch[xhs.SingleComment], error) {
	return commentPage(data, readSingleComment)
}

func commentPage[T any](data json.RawMessage, read func(json.RawMessage) (T, bool)) (xhs.Batch[T], error) {
	return pagedList(messages.New("the site's list of comments"), data, "comments", read)
}
