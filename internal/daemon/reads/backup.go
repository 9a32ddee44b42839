package reads

import (
	"context"
	"runtime/debug"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site/creator"
)

// Labels reads what the user has declared of one of their notes.
func (r *Reader) Labels(ctx context.Context, listed xhs.OwnNote) (creator.Labels, error) {
	if err := r.session.ReadyCreator(ctx); err != nil {
		return creator.Labels{}, err
	}
	return r.creator.Labels(ctx, listed)
}

// RecoverAsError, when deferred, turns a panic into an error. A read in a goroutine of its own would otherwise end the daemon.
func (r *Reader) RecoverAsError(err *error) {
	if cause := recover(); cause != nil {
		r.log.Error("a read panicked", "stack", string(debug.Stack()))
		*err = messages.Errorf("internal error: %v", cause)
	}
}
