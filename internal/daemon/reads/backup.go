package reads

import (
	"context"
	"runtime/debug"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site/creator"
)

// Labels reads what the user declared about one of their notes, for example that it is original or was made with AI.
func (r *Reader) Labels(ctx context.Context, listed xhs.OwnNote) (creator.Labels, error) {
	if err := r.session.ReadyCreator(ctx); err != nil {
		return creator.Labels{}, err
	}
	return r.creatorSite.Labels(ctx, listed)
}

// WasArticle reports whether a job posted a note as a long article. The site cannot tell us, since it lists articles as image notes.
func (r *Reader) WasArticle(ctx context.Context, noteID string) (bool, error) {
	return r.store.WasArticle(ctx, noteID)
}

// RecoverAsError, when deferred, turns a panic into an error. Otherwise a panic in a background read would end the daemon.
func (r *Reader) RecoverAsError(err *error) {
	if cause := recover(); cause != nil {
		r.log.Error("a read panicked", "stack", string(debug.Stack()))
		*err = messages.Errorf("internal error: %v", cause)
	}
}
