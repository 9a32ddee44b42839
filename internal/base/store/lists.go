package store

import (
	"cmp"
	"context"
	"database/sql"

	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/xhs"
)

// SaveListedNotes adds the notes that a list showed. If a note was opened earlier, its entry keeps its text and gets the list's counts.
func (l Library) SaveListedNotes(ctx context.Context, notes ...xhs.LibraryItem) error {
	ids := make([]string, len(notes))
	for i, note := range notes {
		ids[i] = note.ID
	}
	return l.write(ctx, func(w *libraryWriter) {
		var saved map[string]xhs.LibraryItem
		w.scanJSON("entriesByID", &saved, database.JSON(ids))
		for _, note := range notes {
			earlier, known := saved[note.ID]
			merged := mergeListed(earlier, known, note)
			seq := w.save(merged)
			if !known || merged.Title != earlier.Title || merged.Author != earlier.Author {
				w.index(seq, merged)
			}
		}
	})
}

// mergeListed combines a note's saved entry with what a list shows now. If the list lacks a count, the saved count stays.
func mergeListed(earlier xhs.LibraryItem, known bool, listed xhs.LibraryItem) xhs.LibraryItem {
	merged := listed
	if known && !earlier.IsListedOnly() {
		merged = earlier
		merged.OpenedAt = earlier.ReadAt()
	}
	merged.Likes, merged.Collects = cmp.Or(listed.Likes, earlier.Likes), cmp.Or(listed.Collects, earlier.Collects)
	merged.SeenAt = listed.SeenAt
	return merged
}

// SaveList stores a list under a key. If mine is set, the list is the user's own, and is never evicted.
func (l Library) SaveList(ctx context.Context, key string, list xhs.CardList, mine bool) error {
	return l.write(ctx, func(w *libraryWriter) { w.exec("saveList", key, mine, list.SeenAt.UnixMilli(), database.JSON(list)) })
}

// List returns the list that is stored under a key, or nil.
func (l Library) List(ctx context.Context, key string) (list *xhs.CardList, err error) {
	err = l.scanJSON(ctx, query("listOf"), &list, key)
	return list, err
}

// AuthorByNumber returns the id of the author who was last seen with this Xiaohongshu number (a RedID), or "".
func (l Library) AuthorByNumber(ctx context.Context, number string) (id string, err error) {
	err = l.scanJSON(ctx, query("authorByNumber"), &id, number)
	return id, err
}

// ListChanged reports whether a job may have changed a list since list.SeenAt. These jobs count:
//   - a job on one of the list's notes;
//   - for a profile's list, following or unfollowing its owner;
//   - for the user's own profile, every job;
//   - with anyFollow, following or unfollowing anyone.
func (s *Store) ListChanged(ctx context.Context, list xhs.CardList, anyFollow bool) (changed bool, err error) {
	ids := make([]string, len(list.Cards))
	for i, card := range list.Cards {
		ids[i] = card.ID
	}
	var owner sql.Null[string]
	if list.Profile != nil {
		owner = sql.Null[string]{V: list.Profile.UserID, Valid: true}
	}
	err = s.db.QueryRowContext(ctx, query("listChangedSince"), sql.Named("anyFollow", anyFollow),
		sql.Named("since", list.SeenAt.UnixMilli()), sql.Named("owner", owner), sql.Named("notes", database.JSON(ids))).Scan(&changed)
	return changed, s.explain(err)
}
