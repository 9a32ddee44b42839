package compat

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/xhs"
)

// ClaimAccount ties the account to this server's cookie file until release is called.
// It fails if another running server has tied the account to a different file.
// With xpzouying/xiaohongshu-mcp, people run one server for each login, each with its own cookie file.
// But our servers with the same account name share one browser, so they would all post as the user whose cookies were loaded last.
func ClaimAccount(c *config.Config) (release func(), _ error) {
	// Each server holds a shared lock on a file that is named after the path of its cookie file.
	dir := c.CookieLocksDir()
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	path := cookiePath(c)
	if absolute, err := filepath.Abs(path); err == nil && path != "" {
		path = absolute
	}
	// Servers take turns here, since [isLocked] briefly locks the file that it tests, and another server could mistake that for a claim.
	const turnName = "turn"
	turn := flock.New(filepath.Join(dir, turnName))
	if err := turn.Lock(); err != nil {
		return nil, err
	}
	defer turn.Close()
	lockName := xhs.SHA256(path)
	ownLock := flock.New(filepath.Join(dir, lockName))
	if err := ownLock.RLock(); err != nil {
		return nil, err
	}
	release = func() { _ = ownLock.Close() } // The lock ends with the process anyway.
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		isForOtherCookieFile := entry.Name() != lockName && entry.Name() != turnName
		if isForOtherCookieFile && isLocked(filepath.Join(dir, entry.Name())) {
			err = xhs.Errorf(xhs.NotAllowed, "another server already uses the account %s with a different cookie file", c.Account).
				Then("For a second login, set XHS_ACCOUNT to a new name, and COOKIES_PATH to its cookie file. " +
					"For the same login, give both servers the same COOKIES_PATH.")
		}
	}
	if err != nil {
		release()
		return nil, err
	}
	return release, nil
}

func isLocked(path string) bool {
	lock := flock.New(path)
	defer lock.Close()
	isFree, err := lock.TryLock()
	return err == nil && !isFree
}
