package transfer

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

// Import loads an export into an account that has no data yet. The account may already be set up or logged in;
// if so, Import stops the account's daemon. Nothing changes until the whole file has been unpacked and checked.
func Import(ctx context.Context, c *config.Config, file string, stopDaemon func(context.Context) error) (Summary, error) {
	export, err := openArchive(file, c.Sandbox)
	if err != nil {
		return Summary{}, err
	}
	defer export.Close()
	if err := checkEmpty(ctx, c); err != nil {
		return Summary{}, err
	}

	// Unpack beside the account's folder, so that a rename can move the files there.
	parent := filepath.Dir(c.Dir)
	foldersToCreate := missingFolders(parent)
	defer removeEmpty(foldersToCreate)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return Summary{}, err
	}
	dir, err := os.MkdirTemp(parent, ".importing-")
	if err != nil {
		return Summary{}, err
	}
	defer os.RemoveAll(dir)
	unpacked := config.Paths{Dir: dir}
	if err := errors.Join(config.MakePrivate(dir), export.unpack(ctx, unpacked)); err != nil {
		return Summary{}, err
	}
	login := store.PeekLogin(unpacked.DatabaseFile())
	login.IsFromExport = true
	if err := store.SetLogin(ctx, unpacked.DatabaseFile(), login); err != nil {
		return Summary{}, err
	}

	if _, err := os.Lstat(c.Dir); err != nil {
		// The account has no folder yet, so one rename is enough.
		err = os.Rename(dir, c.Dir)
		return summarize(c, export), err
	}
	if err := stopDaemon(ctx); err != nil {
		return Summary{}, err
	}
	err = moveInto(ctx, c, unpacked)
	return summarize(c, export), err
}

func summarize(c *config.Config, export *archive) Summary {
	login := store.PeekLogin(c.DatabaseFile())
	return Summary{
		Account: xhs.Account{Name: c.Account, Nickname: login.Identity.Nickname}, LoggedIn: login.LoggedIn,
		Path: export.path, Files: len(export.entries), Bytes: export.bytes,
	}
}

// keepLogin copies the account's login state into the unpacked database, since an import keeps the account's cookies.
// It refuses an export from another Xiaohongshu user.
func keepLogin(ctx context.Context, c *config.Config, unpacked config.Paths) error {
	own := store.PeekLogin(c.DatabaseFile())
	exportedUser := store.PeekLogin(unpacked.DatabaseFile()).Identity
	if own.Identity.UserID == "" {
		return nil // Nobody has logged in to this account, so there is no login to keep.
	}
	if exportedUser.UserID == "" { // The file was exported after a logout, so only its data shows whose it is.
		userIDs, err := store.PeekUserIDs(ctx, unpacked.DatabaseFile())
		if err != nil {
			return err
		}
		if len(userIDs) > 0 && !slices.Contains(userIDs, own.Identity.UserID) {
			exportedUser = xhs.Identity{UserID: userIDs[0], Nickname: userIDs[0]}
		}
	}
	if exportedUser.UserID != "" && exportedUser.UserID != own.Identity.UserID {
		return xhs.Errorf(xhs.NotAllowed, "the file is from %s, but the account %s is logged in as %s; nothing was changed",
			exportedUser.Nickname, c.Account, own.Identity.Nickname).Because(xhs.ReasonOtherUser).
			Then("Import the file as a new account, with --account and a new name.")
	}
	return store.SetLogin(ctx, unpacked.DatabaseFile(), own)
}

func checkEmpty(ctx context.Context, c *config.Config) error {
	if !store.HasData(ctx, c.DatabaseFile()) && len(exportableFilesIn(c.LibrariesDir())) == 0 {
		return nil
	}
	return xhs.Errorf(xhs.NotAllowed, "the account %s already has data, which an import never overwrites; nothing was changed", c.Account).
		Then("Import the file as a new account, with --account and a new name.")
}

// moveInto moves the unpacked files into the folder of an existing account, while holding the lock that keeps a daemon from starting.
func moveInto(ctx context.Context, c *config.Config, unpacked config.Paths) error {
	lock := flock.New(c.LockFile())
	gotLock, err := lock.TryLock()
	if err != nil {
		return err
	}
	if !gotLock {
		return xhs.Errorf(xhs.Unavailable, "the account's daemon is in use; nothing was changed").
			Then("Close the clients that use this account, and import the file again.")
	}
	defer lock.Close()
	if err := checkEmpty(ctx, c); err != nil {
		return err
	}
	if err := keepLogin(ctx, c, unpacked); err != nil {
		return err
	}
	if err := store.Remove(c.DatabaseFile()); err != nil {
		return err
	}
	// ReadDir sorts by name, so account.db is moved first. That matters if the import is interrupted:
	// the store takes a folder with a login but no database as a sign that the database was lost.
	entries, err := os.ReadDir(unpacked.Dir)
	for _, entry := range entries {
		target := filepath.Join(c.Dir, entry.Name())
		err = errors.Join(err, os.RemoveAll(target), os.Rename(filepath.Join(unpacked.Dir, entry.Name()), target))
	}
	return err
}

// missingFolders returns the folders that creating dir would create, innermost first.
func missingFolders(dir string) (missing []string) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); err == nil {
			break
		}
		missing = append(missing, dir)
	}
	return missing
}

func removeEmpty(dirs []string) {
	for _, dir := range dirs {
		_ = os.Remove(dir) // It fails for a folder that now holds the account.
	}
}
