package access

import (
	"context"
	"database/sql"
	"os"
	"sync"

	"github.com/gofrs/flock"

	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/xhs"
)

// databaseFile is a connection to whichever database is at a path now.
// The user may replace the file while a server runs, for example from a backup.
// A server that kept the old file open would go on accepting clients that are revoked in the new file.
type databaseFile struct {
	path string

	mu sync.Mutex
	db *sql.DB
	// opened identifies the file that db is connected to.
	opened os.FileInfo
}

// connect returns the connection, after opening the file if it is new or was replaced.
func (f *databaseFile) connect(ctx context.Context) (*sql.DB, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if current, err := os.Stat(f.path); err == nil && os.SameFile(current, f.opened) {
		return f.db, nil
	}
	_ = f.disconnect() // Every change is committed already.

	// This file lock keeps two processes from creating the tables at once.
	lock := flock.New(f.path + ".lock")
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Close()
	db, err := database.Connect(f.path, database.SyncEachCommit)
	if err != nil {
		return nil, err
	}
	if err := database.Migrate(ctx, db, files, "migrations"); err != nil {
		db.Close()
		return nil, xhs.Errorf(xhs.Unavailable, "%s cannot be opened: %v", f.path, err).
			Then("If the file is damaged, move it to another folder and add each API client again.")
	}
	f.db = db
	f.opened, err = os.Stat(f.path)
	return db, err
}

// disconnect closes the connection, if there is one. The caller must hold f.mu.
func (f *databaseFile) disconnect() error {
	db := f.db
	f.db, f.opened = nil, nil
	if db == nil {
		return nil
	}
	return db.Close()
}

func (f *databaseFile) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.disconnect()
}

func (f *databaseFile) ExecContext(ctx context.Context, statement string, args ...any) (sql.Result, error) {
	db, err := f.connect(ctx)
	if err != nil {
		return nil, err
	}
	return db.ExecContext(ctx, statement, args...)
}

func (f *databaseFile) QueryContext(ctx context.Context, statement string, args ...any) (*sql.Rows, error) {
	db, err := f.connect(ctx)
	if err != nil {
		return nil, err
	}
	return db.QueryContext(ctx, statement, args...)
}

func (f *databaseFile) transact(ctx context.Context, fn func(*sql.Tx) error) error {
	db, err := f.connect(ctx)
	if err != nil {
		return err
	}
	return database.Transact(ctx, db, fn)
}

// queryRunner is a database or a transaction.
type queryRunner interface {
	ExecContext(context.Context, string, ...any) (sql.Result, error)
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
}

// execute runs the named statement, and reports whether it changed anything.
func execute(ctx context.Context, db queryRunner, name string, args ...any) (bool, error) {
	result, err := db.ExecContext(ctx, query(name), args...)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

// queryJSON runs the named query, which returns at most one JSON value.
func queryJSON[T any](ctx context.Context, db queryRunner, name string, args ...any) (value T, found bool, err error) {
	rows, err := db.QueryContext(ctx, query(name), args...)
	if err != nil {
		return value, false, err
	}
	defer rows.Close()
	if !rows.Next() {
		return value, false, rows.Err()
	}
	err = database.ScanJSON(rows, &value)
	return value, err == nil, err
}
