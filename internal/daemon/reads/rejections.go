package reads

import (
	"cmp"
	"context"
	"slices"

	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site/wire"
)

// handledRejections holds a hash of each rejection that has paused the account, so that no rejection pauses it twice.
const handledRejections store.Key[[]string] = "paused_for_rejections"

// pauseForRejections pauses the account if the site rejected a note for a reason that concerns the whole account, such as automation.
// It returns that reason as an error, or nil if there is no new rejection of that kind.
func (r *Reader) pauseForRejections(ctx context.Context, notes []xhs.OwnNote) (warning error) {
	if !slices.ContainsFunc(notes, func(note xhs.OwnNote) bool { return note.RejectReason != "" }) {
		return nil
	}
	handled, err := handledRejections.Get(ctx, r.store)
	for _, note := range notes {
		noteWarning := wire.RejectionWarning(note.RejectReason, note.Title)
		key := xhs.SHA256(note.ID + note.RejectReason)
		if noteWarning != nil && !slices.Contains(handled, key) {
			handled, warning = append(handled, key), cmp.Or(warning, noteWarning)
		}
	}
	if warning == nil {
		return nil
	}
	// Pause before saving: after a crash, pausing twice is better than not pausing.
	warning = r.guard.PauseIfWarning(ctx, warning)
	if err := cmp.Or(err, handledRejections.Set(context.WithoutCancel(ctx), r.store, handled)); err != nil {
		r.log.Error("recording the rejections that paused the account", "error", err)
	}
	return warning
}
