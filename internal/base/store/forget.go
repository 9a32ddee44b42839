package store

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/xhs"
)

// FindMatches returns the ids of the entries that [Forget] would erase for id. For an author's id, it also returns their nicknames.
func (l Library) FindMatches(ctx context.Context, id string) (found Matches, err error) {
	err = l.scanJSON(ctx, query("entriesToForget"), &found, id)
	return found, err
}

type Matches struct{ IDs, Names []string }

// Forget erases a comment, a note with its comments, or everything by one author, from a user's library and inbox.
// It returns the number of items found.
// Every step runs even if nothing is found, so that a second call can finish after a crash or a full disk.
func Forget(ctx context.Context, library Library, inbox Inbox, id string) (count int, err error) {
	found, err := library.FindMatches(ctx, id)
	if err != nil {
		return 0, err
	}
	// Erase from the library last. Only the library knows all the ids, and a second call after a crash would need them.
	ids := database.JSON(append(found.IDs, id))
	quoteCount, err := inbox.store.execAndMarkStale(ctx, "forgetQuotes", inbox.userID, ids, database.JSON(found.Names))
	if err != nil {
		return 0, err
	}
	commentCount, err := inbox.store.execAndMarkStale(ctx, "forgetComments", inbox.userID, ids)
	if err != nil {
		return 0, err
	}
	listAndCopyCount, err := library.forget(ctx, id, ids)
	if err != nil {
		return 0, err
	}
	// An id that appeared only in quoted comments, saved lists or saved copies of notes counts as one item.
	mentionCount := min(quoteCount+listAndCopyCount, 1)
	return max(len(found.IDs), commentCount, mentionCount), inbox.store.eraseDeleted(ctx)
}

// ForgetAll removes a user's library, even a damaged one, and the text of their inbox.
// It keeps the record of which comments were answered or dismissed.
func ForgetAll(ctx context.Context, library Library, inbox Inbox) error {
	if err := library.remove(); err != nil {
		return err
	}
	if _, err := inbox.store.execAndMarkStale(ctx, "emptyInbox", inbox.userID); err != nil {
		return err
	}
	return inbox.store.eraseDeleted(ctx)
}

// forget deletes the entries in idsJSON, and removes id from the saved copies of notes. A saved list that contains id
// is deleted whole, since a list must match what the site showed. It returns the number of lists and copies that had the id.
func (l Library) forget(ctx context.Context, id, idsJSON string) (count int, err error) {
	err = l.useIfExists(ctx, func(db *sql.DB) error {
		err := database.Transact(ctx, db, func(tx *sql.Tx) error {
			if _, err := tx.ExecContext(ctx, query("forgetEntries"), idsJSON); err != nil {
				return err
			}
			result, err := tx.ExecContext(ctx, query("forgetLists"), id)
			if err != nil {
				return err
			}
			lists, _ := result.RowsAffected() // SQLite never fails here.
			notes, err := forgetInCopies(ctx, tx, id)
			count = int(lists) + notes
			return err
		})
		if err == nil {
			_, err = db.ExecContext(ctx, query("compactLibrary"))
		}
		return err
	})
	return count, err
}

func forgetInCopies(ctx context.Context, tx *sql.Tx, id string) (changed int, err error) {
	var noteIDs []string
	if err := database.ScanJSON(tx.QueryRowContext(ctx, query("copiesContainingID"), id), &noteIDs); err != nil {
		return 0, err
	}
	for _, noteID := range noteIDs {
		var note xhs.SavedNote
		if err := database.ScanJSON(tx.QueryRowContext(ctx, query("copyOf"), noteID), &note); err != nil {
			return 0, err
		}
		note.Comments = threadsWithout(note.Comments, id)
		result, err := tx.ExecContext(ctx, query("replaceCopy"), noteID, database.JSON(note))
		if err != nil {
			return 0, err
		}
		rows, _ := result.RowsAffected() // SQLite never fails here.
		changed += int(rows)
	}
	return changed, nil
}

// threadsWithout removes the comment with this id, or all comments by the author with this id.
// A comment with replies from others stays as a bare id, to hold those replies.
func threadsWithout(threads []xhs.Comment, id string) []xhs.Comment {
	isForgotten := func(r xhs.SingleComment) bool { return r.ID == id || r.UserInfo.UserID == id }
	kept := []xhs.Comment{}
	for _, thread := range threads {
		thread.SubComments = slices.DeleteFunc(thread.SubComments, isForgotten)
		for _, reply := range thread.SubComments {
			if to := reply.TargetComment; to != nil && (to.ID == id || to.UserInfo.UserID == id) {
				to.UserInfo = xhs.User{}
			}
		}
		if isForgotten(thread.SingleComment) {
			if len(thread.SubComments) == 0 {
				continue
			}
			thread.SingleComment = xhs.SingleComment{ID: thread.ID}
		}
		kept = append(kept, thread)
	}
	return kept
}

// eraseDeleted rewrites the database, its write-ahead log and its backup copy, which would otherwise retain deleted text.
func (s *Store) eraseDeleted(ctx context.Context) error {
	if err := s.exec(ctx, "compact"); err != nil {
		return err
	}
	return s.writeBackup(ctx)
}

// DamagedCopies returns the paths of the damaged databases that were set aside. [Forget] cannot change them.
func (s *Store) DamagedCopies() (paths []string) {
	dir, name := filepath.Split(s.path.database())
	entries, _ := os.ReadDir(dir) // The folder exists, since the open database is in it.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), name+damagedSuffix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
