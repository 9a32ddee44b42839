package wire

import (
	"encoding/json"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

func readSingleComment(raw json.RawMessage) (xhs.SingleComment, bool) {
	r, _ := decode[struct {
		ID            string
		Content       string
		CreateTime    int64
		UserInfo      user
		IPLocation    string
		Liked         bool
		LikeCount     xhs.Count
		ShowTags      []string
		Pictures      []image
		TargetComment struct {
			ID       string
			UserInfo user
		}
	}](raw)
	single := xhs.SingleComment{
		ID: r.ID, Content: r.Content, CreateTime: r.CreateTime, UserInfo: r.UserInfo.plain(), IPLocation: r.IPLocation,
		Liked: r.Liked, LikeCount: r.LikeCount, ShowTags: r.ShowTags, Pictures: plainImages(r.Pictures), Raw: raw,
	}
	if target := r.TargetComment; target.ID != "" {
		single.TargetComment = &xhs.ReplyTarget{ID: target.ID, UserInfo: target.UserInfo.plain()}
	}
	return single, single.ID != ""
}

func readThread(raw json.RawMessage) (xhs.Comment, bool) {
	single, ok := readSingleComment(raw)
	thread, _ := decode[struct {
		SubCommentCount   xhs.Count
		SubCommentHasMore bool
		SubComments       []json.RawMessage
	}](raw)
	return xhs.Comment{
		SingleComment: single, SubCommentCount: thread.SubCommentCount, SubCommentHasMore: thread.SubCommentHasMore,
		SubComments: decodeEach(thread.SubComments, readSingleComment),
	}, ok
}

func Comments(data json.RawMessage) (xhs.Batch[xhs.Comment], error) {
	return commentPage(data, readThread)
}

func Replies(data json.RawMessage) (xhs.Batch[xhs.SingleComment], error) {
	return commentPage(data, readSingleComment)
}

func commentPage[T any](data json.RawMessage, read func(json.RawMessage) (T, bool)) (xhs.Batch[T], error) {
	return pagedList(messages.New("the site's list of comments"), data, "comments", read)
}
