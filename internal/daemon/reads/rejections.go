package reads

import (
	"cmp"
	"context"
	"slices"

	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site/wire"
)

// pausedForFact holds a hash of each rejection that has paused the account, so that no rejection pauses it twice.
const pausedForFact store.Fact[[]string] = "paused_for_rejections"

// pauseForRejections pauses the account if a note was rejected for a reason that is about the whole account.
// It returns the site's warning, or nil if there is no new rejection for such a reason.
func (r *Reader) pauseForRejections(ctx context.Context, notes []xhs.OwnNote) (warning error) {
	if !slices.ContainsFunc(notes, func(note xhs.OwnNote) bool { return note.RejectReason != "" }) {
		return nil
	}
	handled, err := pausedForFact.Get(ctx, r.store)
	for _, note := range notes {
		noteWarning := wire.RejectionWarning(note.RejectReason, note.Title)
		key := xhs.Hash(note.ID + note.RejectReason)
		if noteWarning != nil && !slices.Contains(handled, key) {
			handled, warning = append(handled, key), cmp.Or(warning, noteWarning)
		}
	}
	if warning == nil {
		return nil
	}
	// Pause before saving: after a crash, pausing twice is better than not pausing.
	warning = r.guard.PauseIfWarning(ctx, warning)
	if err := cmp.Or(err, pausedForFact.Set(context.WithoutCancel(ctx), r.store, handled)); err != nil {
		r.log.Error("recording the rejections that paused the account", "error", err)
	}
	return warning
}
