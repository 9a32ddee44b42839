// Package database holds the code shared by the SQLite databases: opening, migrations and named queries.
package database

import (
	"context"
	"database/sql"
	"encoding/json"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"xhs-mcp/internal/base/messages"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // It registers the driver.
)

// Durability says when a commit reaches the disk.
type Durability string

const (
	// SyncEachCommit puts each commit on the disk before the commit returns.
	SyncEachCommit Durability = "full"
	// SyncEventually is faster. A power cut may lose the last few commits, but never corrupts the file.
	SyncEventually Durability = "normal"
)

// Connect opens a database with one connection. If the file is missing, it creates one that only this user can read.
func Connect(path string, durability Durability) (*sql.DB, error) {
	// Create the file here, since SQLite would make it world-readable.
	// O_EXCL leaves an existing file unopened. Opening and closing that file would drop any SQLite lock that this process holds on it.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_RDONLY, 0o600); err == nil {
		file.Close()
	} else if !os.IsExist(err) {
		return nil, err
	}
	options := url.Values{
		// Without fullfsync, macOS reports a sync as done while the data is still in the drive's cache.
		"_pragma": {"busy_timeout(5000)", "fullfsync(1)", "journal_mode(wal)", "synchronous(" + string(durability) + ")"},
		"_txlock": {"immediate"},
	}
	return open(path, options)
}

// ConnectReadOnly opens an existing file. With isImmutable it takes no lock and ignores the write-ahead log.
func ConnectReadOnly(path string, isImmutable bool) (*sql.DB, error) {
	return open(path, url.Values{"_pragma": {"busy_timeout(5000)"}, "mode": {"ro"}, "immutable": {strconv.FormatBool(isImmutable)}})
}

func open(path string, options url.Values) (*sql.DB, error) {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	db, err := sql.Open("sqlite", address.String())
	if err == nil {
		db.SetMaxOpenConns(1)
	}
	return db, err
}

func NewMigrator(db *sql.DB, files fs.FS, dir string) (*goose.Provider, error) {
	migrations, err := fs.Sub(files, dir)
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(goose.DialectSQLite3, db, migrations)
}

// Migrate brings a database up to date, and returns an error if a newer release wrote it.
func Migrate(ctx context.Context, db *sql.DB, files fs.FS, dir string) error {
	m, err := NewMigrator(db, files, dir)
	if err != nil {
		return err
	}
	current, newestKnown, err := m.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > newestKnown {
		return messages.Errorf("a newer xhs-mcp wrote it (format %d; this version reads up to format %d), so upgrade "+
			"xhs-mcp", current, newestKnown)
	}
	_, err = m.Up(ctx)
	return err
}

// Statements returns the SQL statements in the queries folder, keyed by the "-- name: NAME" line above each statement.
func Statements(files fs.FS) map[string]string {
	named := map[string]string{}
	paths, _ := fs.Glob(files, "queries/*.sql")
	for _, path := range paths {
		text, _ := fs.ReadFile(files, path)
		for _, block := range strings.Split(string(text), "-- name: ")[1:] {
			name, statement, _ := strings.Cut(block, "\n")
			named[strings.TrimSpace(name)] = statement
		}
	}
	return named
}

// Queries returns a function that looks up one of the [Statements] by name.
func Queries(files fs.FS) func(name string) string {
	named := sync.OnceValue(func() map[string]string { return Statements(files) })
	return func(name string) string {
		statement, ok := named()[name]
		if !ok {
			panic("there is no query named " + name)
		}
		return statement
	}
}

func Transact(ctx context.Context, db *sql.DB, fn func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // Rollback always fails after a commit. Otherwise, an earlier error is being returned.
	if err := fn(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// ScanJSON reads a row that is one JSON value.
func ScanJSON(row interface{ Scan(...any) error }, into any) error {
	var data []byte
	if err := row.Scan(&data); err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// JSON encodes a value as a query argument. It ignores errors, so pass only values that always encode.
func JSON(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}
