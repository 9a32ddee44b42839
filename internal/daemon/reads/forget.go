package reads

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

// Forget erases what an id or a link names from the library and the inbox, or without one, everything. It counts the entries.
func (r *Reader) Forget(ctx context.Context, text string) (int, error) {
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
		return r.forgetAll(ctx, library, userID)
	}
	link, err := r.readTarget(ctx, "ID", text)
	if err != nil {
		return 0, err
	}
	id := cmp.Or(link.Note.ID, link.User.ID)
	warnOfCopy(ctx, filepath.Join(r.config.Downloads(), id))
	count, err := store.Forget(ctx, library, r.store.InboxOf(userID), id)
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
