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
func (in Inbox) Receive(ctx context.Context, comments []xhs.InboxComment) (added int, err error) {
	return in.store.execCounting(ctx, "receive", in.userID, database.JSON(append([]xhs.InboxComment{}, comments...)))
}

// Waiting returns the comments that still need attention, newest first.
// It omits dismissed comments and those known to be answered or removed.
func (in Inbox) Waiting(ctx context.Context) (comments []xhs.InboxComment, err error) {
	err = in.store.scanJSON(ctx, "waiting", &comments, in.userID)
	return comments, err
}

// Handled returns the comments that are known to be answered or removed.
func (in Inbox) Handled(ctx context.Context) (handled map[string]xhs.CommentState, err error) {
	err = in.store.scanJSON(ctx, "handled", &handled, in.userID)
	return handled, err
}

// SetStates records the states of comments as seen on the site. A dismissed comment that is still unanswered stays dismissed.
func (in Inbox) SetStates(ctx context.Context, found map[string]xhs.CommentState) error {
	_, err := in.store.execCounting(ctx, "checkComments", in.userID, database.JSON(found))
	return err
}

// Suggest stores replies with their comments, by comment id. Erasing a comment erases its suggestion too.
func (in Inbox) Suggest(ctx context.Context, texts map[string]string) error {
	_, err := in.store.execCounting(ctx, "suggest", in.userID, database.JSON(texts))
	return err
}

// MarkListed records that the comments are no longer new.
func (in Inbox) MarkListed(ctx context.Context, ids []string) error {
	_, err := in.store.execCounting(ctx, "markListed", in.userID, database.JSON(ids))
	return err
}

// Move changes the state of the comments that have one of the ids or are older than before, and returns their number.
func (in Inbox) Move(ctx context.Context, from, to xhs.CommentState, ids []string, before time.Time) (moved int, err error) {
	return in.store.execCounting(ctx, "rehandle", in.userID, from, to, database.JSON(ids), before.Unix())
}
