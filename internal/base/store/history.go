package store

import (
	"context"

	"xhs-mcp/internal/base/xhs"
)

// IsDeleted reports whether one of the user's notes or comments appears to have been deleted:
// a job deleted it, or the note was missing from the list of the user's notes or from the statistics.
func (r Readings) IsDeleted(ctx context.Context, id string) (isDeleted bool, err error) {
	err = r.store.db.QueryRowContext(ctx, query("isDeleted"), r.userID, id).Scan(&isDeleted)
	return isDeleted, r.store.explain(err)
}

// IsSurelyDeleted is like [Readings.IsDeleted], but it is not enough that a note is missing from the statistics.
func (s *Store) IsSurelyDeleted(ctx context.Context, id string) (isDeleted bool, err error) {
	err = s.db.QueryRowContext(ctx, query("isSurelyDeleted"), id).Scan(&isDeleted)
	return isDeleted, s.explain(err)
}

// EntriesOf returns the library's entries for a note and its comments, in order of first reading.
func (l Library) EntriesOf(ctx context.Context, noteID string) (entries []xhs.LibraryItem, err error) {
	err = l.scanJSON(ctx, query("entriesOfNote"), &entries, noteID)
	return entries, err
}
