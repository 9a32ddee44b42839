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
		warnOfCopy(ctx, path)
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
	warnOfCopy(ctx, filepath.Join(a.Config.Downloads(), id))
	traces, err := library.Matches(ctx, id)
	if err != nil {
		return 0, err
	}
	// Erase the quotes first. The last step rewrites the database files, which would otherwise retain the erased text.
	quoted, err := a.Writes.ForgetQuotes(ctx, func(quotedID string, name names.Name) bool {
		byAuthor := name.AuthorID == id || name.AuthorID == "" && slices.Contains(traces.Names, name.Author)
		return byAuthor || quotedID == id || slices.Contains(traces.IDs, quotedID)
	})
	if err != nil {
		return 0, err
	}
	count, err := store.Forget(ctx, library, a.store.InboxOf(userID), id)
	count = max(count, min(quoted, 1))
	if count == 0 && err == nil {
		err = xhs.Errorf(xhs.NotFound, "the library holds nothing with the id %s", id).Then("Find its id with %v.", messages.Library)
	}
	return count, err
}

// forgetAll also resets the inbox, so that unanswered comments are read from the site again.
func (a *Account) forgetAll(ctx context.Context, library store.Library, userID string) (int, error) {
	warnOfCopy(ctx, a.Config.Downloads())
	held, _ := library.Stats(ctx) // A damaged library is erased too.
	err := store.ForgetAll(ctx, library, a.store.InboxOf(userID))
	return held.Notes + held.Listed + held.Comments + held.Authors, cmp.Or(err, a.Inbox.Reset(ctx, userID))
}

func warnOfCopy(ctx context.Context, path string) {
	if _, err := os.Stat(path); err == nil {
		xhs.Warn(ctx, messages.New("%s was left as it is, and may still hold the text. Delete it if you do not need it.", path))
	}
}
