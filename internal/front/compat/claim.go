package compat

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/xhs"
)

// ClaimAccount fails if a running server uses the same account with another cookie file. The original's users run one server for each
// of their logins. With this program, such servers would share a browser, and each would post as the login that was imported last.
func ClaimAccount(c *config.Config) (release func(), _ error) {
	// Each server holds a shared lock on a file that is named after the path of its cookie file.
	dir := c.TriedCookiesFile() + ".locks"
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	path := cookiePath(c)
	if absolute, err := filepath.Abs(path); err == nil && path != "" {
		path = absolute
	}
	name := xhs.Hash(path)
	own := flock.New(filepath.Join(dir, name))
	if err := own.RLock(); err != nil {
		return nil, err
	}
	release = func() { _ = own.Close() } // The lock ends with the process anyway.
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Name() != name && isLocked(filepath.Join(dir, entry.Name())) {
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
	locked, err := lock.TryLock()
	return err == nil && !locked
}
