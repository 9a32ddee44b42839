package account

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/names"
	"xhs-mcp/internal/site"
)

// Forget erases a note or user from the library, the inbox, the downloads and the text quoted in jobs. It also erases the browser's
// cache and the pages saved after failures. If idOrLink is empty, Forget erases everything. It returns the number of entries erased.
func (a *Account) Forget(ctx context.Context, idOrLink string) (int, error) {
	library, err := a.Library.Open()
	if err != nil {
		return 0, xhs.AsError(err).
			Then("A library can be opened only by the user that it belongs to. "+
				"Log in, or delete %s to erase the libraries of all users.", a.Config.LibrariesDir())
	}
	userID, _ := a.Session.LastUser()
	// The cache of titles and nicknames cannot be searched by author, so clear all of it.
	defer a.Reads.Names.Clear()
	// Forget cannot erase text from the damaged databases that were set aside, so tell the user about them.
	for _, path := range a.store.DamagedCopies() {
		warnIfExists(ctx, path)
	}
	if idOrLink == "" {
		if _, err := a.Writes.ForgetQuotes(ctx, func(string, names.Name) bool { return true }); err != nil {
			return 0, err
		}
		return a.forgetAll(ctx, library, userID)
	}
	target, err := a.Reads.ResolveLink(ctx, "ID", idOrLink)
	if err != nil {
		return 0, err
	}
	id := cmp.Or(target.Note.ID, target.User.ID)
	matches, err := library.FindMatches(ctx, id)
	if err != nil {
		return 0, err
	}
	// Only the library knows which notes an author wrote, so remove those notes' downloads before erasing the library's entries.
	hadDownloads, err := a.removeDownloads(ctx, func(noteID string) bool { return noteID == id || slices.Contains(matches.IDs, noteID) })
	if err != nil {
		return 0, err
	}
	a.eraseLoadedPages(ctx)
	// Erase the quotes first. Erased text lingers in the database files until store.Forget rewrites them.
	changedJobCount, err := a.Writes.ForgetQuotes(ctx, func(quotedID string, name names.Name) bool {
		// If a quote does not record its author's id, compare the nickname.
		byAuthor := name.AuthorID == id || (name.AuthorID == "" && slices.Contains(matches.Names, name.Author))
		return byAuthor || quotedID == id || slices.Contains(matches.IDs, quotedID)
	})
	if err != nil {
		return 0, err
	}
	count, err := store.Forget(ctx, library, a.store.InboxOf(userID), id)
	if changedJobCount > 0 || hadDownloads {
		count = max(count, 1) // Something was erased, even if the library had no entry.
	}
	if count == 0 && err == nil {
		err = xhs.Errorf(xhs.NotFound, "the library holds nothing with the id %s", id).Then("Find its id with %v.", messages.Library)
	}
	return count, err
}

// forgetAll erases the whole library and its downloads. It also resets the inbox, so that unanswered comments are read from the site again.
func (a *Account) forgetAll(ctx context.Context, library store.Library, userID string) (int, error) {
	// All accounts share the folder of downloads, so remove only the notes that are in this library.
	_, err := a.removeDownloads(ctx, func(noteID string) bool {
		matches, err := library.FindMatches(ctx, noteID)
		return err == nil && len(matches.IDs) > 0
	})
	if err != nil {
		return 0, err
	}
	if others, _ := os.ReadDir(a.Config.DownloadsDir()); len(others) > 0 {
		xhs.Warn(ctx, messages.New("%s still holds other files, such as downloads of notes that were not in this library. "+
			"Delete them if you do not need them.", a.Config.DownloadsDir()))
	}
	a.eraseLoadedPages(ctx)
	stats, _ := library.Stats(ctx) // Ignore the error, so that a damaged library is erased too.
	err = store.ForgetAll(ctx, library, a.store.InboxOf(userID))
	return stats.Notes + stats.ListedNotes + stats.Comments + stats.Authors, cmp.Or(err, a.Inbox.Reset(ctx, userID))
}

// removeDownloads erases the downloads of the forgotten notes, and reports whether there were any.
func (a *Account) removeDownloads(ctx context.Context, isForgotten func(noteID string) bool) (found bool, _ error) {
	folders, err := os.ReadDir(a.Config.DownloadsDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	for _, folder := range folders {
		if !isForgotten(folder.Name()) {
			continue
		}
		hadFiles, err := a.Reads.RemoveDownload(folder.Name())
		if err != nil {
			return found, err
		}
		found = found || hadFiles
		path := filepath.Join(a.Config.DownloadsDir(), folder.Name())
		if _, err := os.Lstat(path); err == nil {
			xhs.Warn(ctx, messages.New("%s was kept, because it holds files that xhs-mcp did not save there.", path))
		}
	}
	return found, nil
}

// eraseLoadedPages erases the browser's cache and the pages that were saved after failures. It erases them all, since any page may
// show the forgotten text. A failure is only a warning, so that the library is erased even if the browser is broken.
func (a *Account) eraseLoadedPages(ctx context.Context) {
	if site.EraseCapturedContent(a.Config.EvidenceDir()) != nil {
		warnIfExists(ctx, a.Config.EvidenceDir())
	}
	if err := a.Session.ClearBrowserCache(ctx); err != nil {
		xhs.Warn(ctx, messages.New("The browser's cache could not be cleared: %v. Run %v, and then repeat this command.",
			err, messages.Stop))
	}
}

func warnIfExists(ctx context.Context, path string) {
	if _, err := os.Stat(path); err == nil {
		xhs.Warn(ctx, messages.New("%s was left as it is, and may still hold the text. Delete it if you do not need it.", path))
	}
}
