package store

import (
	"context"
	"time"

	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/xhs"
)

// Inbox holds the comments that one Xiaohongshu user has been sent.
type Inbox struct {
	store  *Store
	userID string
}

func (s *Store) InboxOf(userID string) Inbox { return Inbox{s, userID} }

// Receive adds the comments that are not in the inbox yet, and returns their number.
func (b Inbox) Receive(ctx context.Context, comments []xhs.InboxComment) (added int, err error) {
	return b.store.execCounting(ctx, "receive", b.userID, database.JSON(append([]xhs.InboxComment{}, comments...)))
}

// Waiting returns the comments that still need attention, newest first.
// It omits dismissed comments and those known to be answered or removed.
func (b Inbox) Waiting(ctx context.Context) (comments []xhs.InboxComment, err error) {
	err = b.store.scanJSON(ctx, "waiting", &comments, b.userID)
	return comments, err
}

// Handled returns the comments that are known to be answered or removed.
func (b Inbox) Handled(ctx context.Context) (handled map[string]xhs.CommentState, err error) {
	err = b.store.scanJSON(ctx, "handled", &handled, b.userID)
	return handled, err
}

// Check records the states of comments as seen on the site. A dismissed comment that is still unanswered stays dismissed.
func (b Inbox) Check(ctx context.Context, found map[string]xhs.CommentState) error {
	_, err := b.store.execCounting(ctx, "checkComments", b.userID, database.JSON(found))
	return err
}

// Suggest stores replies with their comments, by comment id. Erasing a comment erases its suggestion too.
func (b Inbox) Suggest(ctx context.Context, texts map[string]string) error {
	_, err := b.store.execCounting(ctx, "suggest", b.userID, database.JSON(texts))
	return err
}

// MarkListed records that the comments are no longer new.
func (b Inbox) MarkListed(ctx context.Context, ids []string) error {
	_, err := b.store.execCounting(ctx, "markListed", b.userID, database.JSON(ids))
	return err
}

// Move changes the state of the comments that have one of the ids or are older than before, and returns their number.
func (b Inbox) Move(ctx context.Context, from, to xhs.CommentState, ids []string, before time.Time) (moved int, err error) {
	return b.store.execCounting(ctx, "rehandle", b.userID, from, to, database.JSON(ids), before.Unix())
}
