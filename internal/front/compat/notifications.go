package compat

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"xhs-mcp/internal/base/xhs"
)

const (
	mentionsTab            = "mentions"
	maxCachedNotifications = 5000
)

func unreadCount(ctx context.Context, c *call, _ struct{}) (answer, error) {
	found, err := callNativeTool[struct{ Unread xhs.UnreadCounts }](ctx, c, nativeNotificationsTool, nil)
	u := found.Unread
	return answer{data: struct {
		Mentions    int `json:"mentions"`
		Likes       int `json:"likes"`
		Connections int `json:"connections"`
		Unread      int `json:"unread"`
	}{u.Mentions, u.Likes, u.Connections, u.Total}}, err
}

type notification struct {
	ID    string `json:"id"`
	Type  string `json:"type"`
	Title string `json:"title"`
	// Time is in Unix seconds.
	Time int64 `json:"time"`
	From struct {
		UserID   string `json:"user_id"`
		Nickname string `json:"nickname"`
	} `json:"from"`
	CommentID   string `json:"comment_id,omitempty"`
	CommentText string `json:"comment_text,omitempty"`
	Liked       bool   `json:"liked"`
	FeedID      string `json:"feed_id,omitempty"`
	FeedToken   string `json:"feed_xsec_token,omitempty"`
	FeedTitle   string `json:"feed_title,omitempty"`
}

func (n notification) note() noteTarget { return noteTarget{n.FeedID, n.FeedToken} }

type notificationList struct {
	Tab string `json:"tab"`
	// Filtered counts the items that were left out because their note or comment has been removed.
	Filtered int            `json:"filtered"`
	Items    []notification `json:"items"`
}

type notificationsInput struct {
	Tab   string `json:"tab" about:"mentions (default), likes or connections."`
	Limit int    `json:"limit" about:"How many (default 20)."`
}

func listNotifications(ctx context.Context, c *call, in notificationsInput) (answer, error) {
	limit := limitOrDefault(in.Limit)
	isFull := func(list notificationList) bool { return len(list.Items) >= limit }
	list, err := readNotifications(ctx, c, cmp.Or(in.Tab, mentionsTab), min(limit, maxItemsPerCall), isFull)
	list.Items = list.Items[:min(limit, len(list.Items))]
	return answer{data: list}, err
}

// readNotifications reads a tab page by page, until isEnough reports true or the tab ends.
func readNotifications(
	ctx context.Context,
	c *call,
	tab string,
	pageSize int,
	isEnough func(notificationList) bool,
) (notificationList, error) {
	list := notificationList{Tab: tab, Items: []notification{}}
	for cursor := ""; ; {
		page, err := callNativeTool[struct {
			Notifications []struct {
				xhs.Notification
				Liked bool
			}
			pagination
		}](ctx, c, nativeNotificationsTool, arguments{"tab": tab, "limit": pageSize, "cursor": cursor})
		if err != nil {
			return list, err
		}
		for _, item := range page.Notifications {
			if item.Removed {
				list.Filtered++
				continue
			}
			n := notification{
				ID: item.ID, Type: item.Type, Title: item.Title, Time: time.UnixMilli(item.Time).Unix(), CommentID: item.CommentID,
				CommentText: item.Content, Liked: item.Liked, FeedID: item.FeedID, FeedToken: item.XsecToken, FeedTitle: item.NoteTitle,
			}
			n.From.UserID, n.From.Nickname = item.User.UserID, item.User.Nickname
			list.Items = append(list.Items, n)
			if tab == mentionsTab {
				c.notifications.add(n)
			}
		}
		cursor = page.NextCursor
		isLastPage := cursor == "" || len(page.Notifications) == 0
		if isLastPage || len(list.Items)+list.Filtered >= maxListItems || isEnough(list) {
			return list, nil
		}
	}
}

// notificationCache holds mentions by comment id, so that a reply or a like can find the comment's note without reading the list again.
type notificationCache struct {
	mu        sync.Mutex
	byComment map[string]notification
}

func (cache *notificationCache) add(n notification) {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.byComment == nil || len(cache.byComment) >= maxCachedNotifications {
		cache.byComment = map[string]notification{}
	}
	cache.byComment[n.CommentID] = n
}

func (cache *notificationCache) get(commentID string) (notification, bool) {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	n, found := cache.byComment[commentID]
	return n, found
}

type commentTarget struct {
	CommentID string `json:"comment_id" arg:"required" about:"The comment_id of an item of list_notifications."`
	// FeedID is accepted because callers often copy it from the notification. It is ignored: the comment's id identifies the note.
	FeedID string `json:"feed_id" alias:"note_id" arg:"unlisted"`
}

// findNotification returns the comment's notification. If that is not cached, it reads the recent mentions, which fills the cache.
func (t commentTarget) findNotification(ctx context.Context, c *call) (notification, error) {
	id := strings.ToLower(strings.TrimSpace(t.CommentID))
	n, found := c.notifications.get(id)
	if !found {
		_, err := readNotifications(ctx, c, mentionsTab, defaultLimit, func(list notificationList) bool {
			_, found := c.notifications.get(id)
			return found || len(list.Items) >= maxItemsPerCall
		})
		if err != nil {
			return n, err
		}
		n, found = c.notifications.get(id)
	}
	if !found || id == "" {
		return n, xhs.Errorf(xhs.NotFound, "no recent notification has the comment %.60q", t.CommentID).
			Then("Take a comment_id from list_notifications.")
	}
	return n, nil
}

type notificationReplyInput struct {
	commentTarget
	commentText
}

func replyToNotification(ctx context.Context, c *call, in notificationReplyInput) (answer, error) {
	n, err := in.findNotification(ctx, c)
	if err != nil {
		return answer{}, err
	}
	err = in.post(ctx, c, n.note(), n.CommentID)
	return answer{data: struct {
		CommentID string `json:"comment_id"`
		Nickname  string `json:"nickname"`
		FeedID    string `json:"feed_id,omitempty"`
		Content   string `json:"content"`
	}{n.CommentID, n.From.Nickname, n.FeedID, in.Content}}, err
}

type notificationLikeInput struct {
	commentTarget
	Unlike bool `json:"unlike" about:"Remove the like."`
}

func likeNotification(ctx context.Context, c *call, in notificationLikeInput) (answer, error) {
	n, err := in.findNotification(ctx, c)
	if err != nil {
		return answer{}, err
	}
	given := n.note().addTo(arguments{"comment_id": n.CommentID, "undo": in.Unlike})
	like, err := callNativeTool[struct{ Liked, Changed bool }](ctx, c, nativeLikeTool, given)
	return answer{data: struct {
		CommentID string `json:"comment_id"`
		Nickname  string `json:"nickname"`
		Liked     bool   `json:"liked"`
		Skipped   bool   `json:"skipped"`
	}{n.CommentID, n.From.Nickname, like.Liked, !like.Changed}}, err
}
