package reads

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

// Quotes is a store of quotations from what was read, such as the comment that a reply answers.
type Quotes interface {
	// ForgetQuotes erases those that pass the test, which is given the id of the note or comment.
	ForgetQuotes(ctx context.Context, isForgotten func(id string, name Name) bool) (count int, err error)
}

// Forget erases what an id or a link names from the library, the inbox and the quotes, or without one, everything. It counts the entries.
func (r *Reader) Forget(ctx context.Context, text string, quotes Quotes) (int, error) {
	library, err := r.Library()
	if err != nil {
		return 0, xhs.AsError(err).Then("A library opens only for its own user. Log in, or delete %s to erase them all.", r.config.Libraries())
	}
	userID, _ := r.session.LastUser()
	// A name does not say which note or author it belongs to. Those that are needed are read again.
	defer r.names.clear()
	for _, path := range r.store.SetAside() {
		warnOfCopy(ctx, path)
	}
	if text == "" {
		if _, err := quotes.ForgetQuotes(ctx, func(string, Name) bool { return true }); err != nil {
			return 0, err
		}
		return r.forgetAll(ctx, library, userID)
	}
	link, err := r.readTarget(ctx, "ID", text)
	if err != nil {
		return 0, err
	}
	id := cmp.Or(link.Note.ID, link.User.ID)
	warnOfCopy(ctx, filepath.Join(r.config.Downloads(), id))
	traces, err := library.Traces(ctx, id)
	if err != nil {
		return 0, err
	}
	// The quotes go first, since the last step rewrites the files in which erased text would stay.
	quoted, err := quotes.ForgetQuotes(ctx, func(quotedID string, name Name) bool {
		byAuthor := name.AuthorID == id || name.AuthorID == "" && slices.Contains(traces.Names, name.Author)
		return byAuthor || quotedID == id || slices.Contains(traces.IDs, quotedID)
	})
	if err != nil {
		return 0, err
	}
	count, err := store.Forget(ctx, library, r.store.InboxOf(userID), id)
	count = max(count, min(quoted, 1))
	if count == 0 && err == nil {
		err = xhs.Errorf(xhs.NotFound, "the library holds nothing with the id %s", id).Then("Find its id with %v.", messages.Library)
	}
	return count, err
}

// forgetAll has the inbox start over, so that the comments that still wait are read from the site again.
func (r *Reader) forgetAll(ctx context.Context, library store.Library, userID string) (int, error) {
	warnOfCopy(ctx, r.config.Downloads())
	held, _ := library.Holdings(ctx) // A damaged one is to go too.
	err := store.ForgetAll(ctx, library, r.store.InboxOf(userID))
	r.backlog.Store(nil)
	return held.Notes + held.Comments + held.Authors, cmp.Or(err, progressOf(userID).Set(ctx, r.store, progress{}))
}

// warnOfCopy names files that are the user's to delete.
func warnOfCopy(ctx context.Context, path string) {
	if _, err := os.Stat(path); err == nil {
		warn(ctx, messages.New("%s was left as it is, and may still hold the text. Delete it if you do not need it.", path))
	}
}
