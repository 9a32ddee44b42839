package store

import (
	"context"
	"database/sql"
	"os"

	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/xhs"
)

// Login is the login state that the site last reported.
type Login struct {
	// Identity is the most recently logged-in user, even if that login has ended.
	Identity xhs.Identity `json:"identity"`
	Site     xhs.Site     `json:"site"`
	LoggedIn bool         `json:"loggedIn"`
	// IsReplacedByOtherLogin is set if a login in another browser ended the last login.
	IsReplacedByOtherLogin bool `json:"displaced,omitempty"`
	// IsDisconnected is set after a logout from an attached browser (one that the user started).
	// That browser stays logged in, but the daemon does not use it until the user logs in again.
	IsDisconnected bool `json:"disconnected,omitempty"`
	// IsFromExport is set if Identity came with an imported account, and nobody has logged in since.
	IsFromExport bool `json:"fromExport,omitempty"`
	// CreatorUserID is the id of the user who was logged in when the creator site was last visited.
	CreatorUserID string `json:"creatorFor,omitempty"`
}

const LoginKey Key[Login] = "session"

// PeekLogin reads the stored login from outside the daemon. It is empty if the database is missing or cannot be read.
func PeekLogin(path string) (login Login) {
	_ = peek(path, func(db *sql.DB) error {
		return database.ScanJSON(db.QueryRowContext(context.Background(), query("fact"), string(LoginKey)), &login)
	})
	return login
}

// PeekUserIDs returns the users whose jobs, notes, statistics or comments the database at path holds.
func PeekUserIDs(ctx context.Context, path string) (ids []string, _ error) {
	err := peek(path, func(db *sql.DB) error { return database.ScanJSON(db.QueryRowContext(ctx, query("userIDs")), &ids) })
	return ids, err
}

// HasData reports whether the database at path holds any user data. An unreadable database counts as having data.
func HasData(ctx context.Context, path string) bool {
	if !exists(path) {
		return exists(dbPath(path).backupFile())
	}
	hasData := true
	_ = peek(path, func(db *sql.DB) error { return db.QueryRowContext(ctx, query("hasData")).Scan(&hasData) })
	return hasData || exists(dbPath(path).gapFile())
}

// peek opens a database for one short read, whether or not the daemon has it open.
func peek(path string, read func(*sql.DB) error) error {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		return errEmptied
	}
	// If there is no write-ahead log, nobody has the file open, so read it as immutable.
	// A normal read would leave a log behind, and the next daemon would treat that log as an unclean stop.
	isImmutable := !exists(path + "-wal")
	db, err := database.ConnectReadOnly(path, isImmutable)
	if err != nil {
		return err
	}
	defer db.Close()
	return read(db)
}
