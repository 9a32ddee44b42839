package account

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/names"
)

// Forget erases a note or user from the library, the inbox and the text quoted in jobs. text is an id or a link; if it is empty, Forget
// erases everything. It returns the number of entries erased.
func (a *Account) Forget(ctx context.Context, text string) (int, error) {
	library, err := a.Library.Open()
	if err != nil {
		return 0, xhs.AsError(err).
			Then("A library opens only for its own user. Log in, or delete %s to erase them all.", a.Config.Libraries())
	}
	userID, _ := a.Session.LastUser()
	// Cached names do not record their note or author, so drop them all.
	defer a.Reads.Names.Clear()
	for _, path := range a.store.DamagedCopies() {
		warnIfExists(ctx, path)
	}
	if text == "" {
		if _, err := a.Writes.ForgetQuotes(ctx, func(string, names.Name) bool { return true }); err != nil {
			return 0, err
		}
		return a.forgetAll(ctx, library, userID)
	}
	link, err := a.Reads.ReadTarget(ctx, "ID", text)
	if err != nil {
		return 0, err
	}
	id := cmp.Or(link.Note.ID, link.User.ID)
	warnIfExists(ctx, filepath.Join(a.Config.Downloads(), id))
	matches, err := library.Matches(ctx, id)
	if err != nil {
		return 0, err
	}
	// Erase the quotes first. The last step rewrites the database files, which would otherwise retain the erased text.
	quoted, err := a.Writes.ForgetQuotes(ctx, func(quotedID string, name names.Name) bool {
		byAuthor := name.AuthorID == id || name.AuthorID == "" && slices.Contains(matches.Names, name.Author)
		return byAuthor || quotedID == id || slices.Contains(matches.IDs, quotedID)
	})
	if err != nil {
		return 0, err
	}
	count, err := store.Forget(ctx, library, a.store.InboxOf(userID), id)
	if quoted > 0 {
		count = max(count, 1)
	}
	if count == 0 && err == nil {
		err = xhs.Errorf(xhs.NotFound, "the library holds nothing with the id %s", id).Then("Find its id with %v.", messages.Library)
	}
	return count, err
}

// forgetAll also resets the inbox, so that unanswered comments are read from the site again.
func (a *Account) forgetAll(ctx context.Context, library store.Library, userID string) (int, error) {
	warnIfExists(ctx, a.Config.Downloads())
	stats, _ := library.Stats(ctx) // A damaged library is erased too.
	err := store.ForgetAll(ctx, library, a.store.InboxOf(userID))
	return stats.Notes + stats.Listed + stats.Comments + stats.Authors, cmp.Or(err, a.Inbox.Reset(ctx, userID))
}

func warnIfExists(ctx context.Context, path string) {
	if _, err := os.Stat(path); err == nil {
		xhs.Warn(ctx, messages.New("%s was left as it is, and may still hold the text. Delete it if you do not need it.", path))
	}
}
