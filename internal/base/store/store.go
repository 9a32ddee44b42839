// Package store keeps an account's SQLite databases: the main database ([Store]), and a [Library] of what each user has read.
// Only the daemon changes them.
package store

import (
	"context"
	"database/sql"
	"embed"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/messages"
)

//go:embed migrations library queries
var files embed.FS

// Store is an open database. It is safe for concurrent use.
type Store struct {
	db   *sql.DB
	path dbPath
	log  *slog.Logger
	// backupIsStale is set while the backup copy lacks a change that matters, such as a job, a draft or a [Key].
	backupIsStale atomic.Bool
	// damaged is set once SQLite has reported corruption.
	damaged     atomic.Bool
	stopBackups func()
	// statements caches each prepared *sql.Stmt by its SQL text.
	statements sync.Map
	backupMu   sync.Mutex
}

// Open opens or creates the database and migrates it.
// A damaged or emptied database is set aside and replaced by its latest backup copy. [Store.HistoryGap] then reports the loss.
func Open(ctx context.Context, path string, log *slog.Logger) (*Store, error) {
	s := &Store{path: dbPath(path), log: log}
	if err := s.open(ctx); err != nil {
		return nil, messages.Errorf("opening %s: %v", path, err)
	}
	s.stopBackups = s.startBackups()
	return s, nil
}

// Close refreshes the backup copy, and closes the database.
func (s *Store) Close() error {
	s.stopBackups()
	s.backUpIfChanged(context.Background())
	if err := s.db.Close(); err != nil || s.damaged.Load() {
		return err
	}
	return s.path.recordClose()
}

// query returns the text of a named statement from the .sql files in the queries folder.
var query = database.Queries(files)

func (s *Store) exec(ctx context.Context, name string, args ...any) error {
	_, err := s.db.ExecContext(ctx, query(name), args...)
	return s.explain(err)
}

// execAndMarkStale runs a statement and returns the number of changed rows. If any row changed, it marks the backup copy as stale.
func (s *Store) execAndMarkStale(ctx context.Context, name string, args ...any) (int, error) {
	result, err := s.db.ExecContext(ctx, query(name), args...)
	if err != nil {
		return 0, s.explain(err)
	}
	rows, err := result.RowsAffected()
	if rows > 0 {
		s.backupIsStale.Store(true)
	}
	return int(rows), err
}

func (s *Store) scanJSON(ctx context.Context, name string, into any, args ...any) error {
	return s.explain(database.ScanJSON(s.db.QueryRowContext(ctx, query(name), args...), into))
}

// milliseconds returns a time as it is stored. The zero time is stored as 0.
func milliseconds(at time.Time) int64 { return max(0, at.UnixMilli()) }

func selectRows[T any](ctx context.Context, s *Store, scan func(*sql.Rows) (T, error), sqlText string, args ...any) (all []T, _ error) {
	statement, err := s.prepareCached(ctx, sqlText)
	if err != nil {
		return nil, err
	}
	rows, err := statement.QueryContext(ctx, args...)
	if err != nil {
		return nil, s.explain(err)
	}
	defer rows.Close()
	for rows.Next() {
		row, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, s.explain(rows.Err())
}
