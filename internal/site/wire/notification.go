package wire

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// subject is the note, comment or board (a folder of collected notes) that a notification is about.
type subject struct {
	Type, ID, Content, XsecToken  string
	IllegalInfo                   struct{ IllegalStatus string }
	AttachItemInfo, TargetComment *subject
	UserInfo                      user
	Liked                         bool
}

func (s subject) isRemoved() bool {
	status := s.IllegalInfo.IllegalStatus
	return status != "" && status != "NORMAL"
}

func readNotification(raw json.RawMessage) (xhs.Notification, bool) {
	item, _ := decode[struct {
		ID                    json.RawMessage // a string, or a number too long for a float
		Type, Title           string
		Time                  int64
		UserInfo, User        user
		ItemInfo, CommentInfo subject
	}](raw)
	n := xhs.Notification{
		ID: strings.Trim(string(item.ID), `"`), Type: item.Type, Title: item.Title,
		Time: time.Unix(item.Time, 0).UnixMilli(), User: cmp.Or(item.UserInfo, item.User).toUser(),
		CommentID: item.CommentInfo.ID, Content: item.CommentInfo.Content, Removed: item.CommentInfo.isRemoved(),
		Liked: item.CommentInfo.Liked,
	}
	if target := item.CommentInfo.TargetComment; target != nil && target.ID != "" {
		n.ReplyTo = &xhs.Quote{ID: target.ID, Author: target.UserInfo.Nickname, Text: target.Content}
	}
	// When someone collects a note, the subject is their board, and the note is attached to the board.
	note := item.ItemInfo
	if note.AttachItemInfo != nil && note.Type != "note_info" {
		note = *note.AttachItemInfo
	}
	if note.Type == "" || note.Type == "note_info" {
		n.FeedID, n.XsecToken, n.NoteTitle = note.ID, note.XsecToken, note.Content
		n.Removed = n.Removed || note.isRemoved()
	}
	return n, n.ID != ""
}

func ReadNotifications(data json.RawMessage) (xhs.Batch[xhs.Notification], error) {
	return pagedList(messages.New("the site's list of notifications"), data, "messageList", readNotification)
}

func ReadUnreadCounts(data json.RawMessage) (xhs.UnreadCounts, error) {
	counts, _ := decode[struct {
		xhs.UnreadCounts
		UnreadCount *int
	}](data)
	if counts.UnreadCount == nil {
		return xhs.UnreadCounts{}, errEmptyOrUnreadable(data, messages.New("the site's count of unread notifications"))
	}
	counts.Total = *counts.UnreadCount
	return counts.UnreadCounts, nil
}
