package store

import (
	"context"
	"time"

	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/xhs"
)

// Inbox holds the comments that one Xiaohongshu user has received.
type Inbox struct {
	store  *Store
	userID string
}

func (s *Store) InboxOf(userID string) Inbox { return Inbox{store: s, userID: userID} }

// Receive adds the comments that are not in the inbox yet.
func (in Inbox) Receive(ctx context.Context, comments []xhs.InboxComment) (added int, err error) {
	nonNil := append([]xhs.InboxComment{}, comments...) // A nil slice would encode as null.
	return in.store.execAndMarkStale(ctx, "addInboxComments", in.userID, database.JSON(nonNil))
}

// Waiting returns the comments that still need attention, newest first.
// It omits dismissed comments and those known to be answered or removed.
func (in Inbox) Waiting(ctx context.Context) (comments []xhs.InboxComment, err error) {
	err = in.store.scanJSON(ctx, "waitingComments", &comments, in.userID)
	return comments, err
}

// Handled returns the state of each comment that is dismissed, or is known to be answered or removed, by comment id.
func (in Inbox) Handled(ctx context.Context) (handled map[string]xhs.CommentState, err error) {
	err = in.store.scanJSON(ctx, "handledComments", &handled, in.userID)
	return handled, err
}

// SetStates records the states of comments as seen on the site. A dismissed comment that is still unanswered stays dismissed.
func (in Inbox) SetStates(ctx context.Context, found map[string]xhs.CommentState) error {
	_, err := in.store.execAndMarkStale(ctx, "setCommentStates", in.userID, database.JSON(found))
	return err
}

// SaveSuggestions stores suggested replies, keyed by comment id. Erasing a comment erases its suggestion too.
func (in Inbox) SaveSuggestions(ctx context.Context, texts map[string]string) error {
	_, err := in.store.execAndMarkStale(ctx, "saveSuggestions", in.userID, database.JSON(texts))
	return err
}

// MarkListed records that the comments have been shown to the user, and so are no longer new.
func (in Inbox) MarkListed(ctx context.Context, ids []string) error {
	_, err := in.store.execAndMarkStale(ctx, "markListed", in.userID, database.JSON(ids))
	return err
}

// MoveToState changes the state of each comment that is in the state from, and either has one of the ids or is older than cutoff.
func (in Inbox) MoveToState(ctx context.Context, from, to xhs.CommentState, ids []string, cutoff time.Time) (moved int, err error) {
	return in.store.execAndMarkStale(ctx, "moveCommentsToState", in.userID, from, to, database.JSON(ids), cutoff.Unix())
}
