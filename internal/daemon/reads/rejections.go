package reads

import (
	"cmp"
	"context"
	"slices"

	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/site/wire"
)

// pausedForFact holds a hash of each rejection that has paused the account, so that it pauses the account only once.
const pausedForFact store.Fact[[]string] = "paused_for_rejections"

// pauseForRejections pauses the account if a note was rejected for a reason that is about the whole account.
// It returns the warning, or nil if there is no new one.
func (r *Reader) pauseForRejections(ctx context.Context, notes []xhs.OwnNote) (warning error) {
	if !slices.ContainsFunc(notes, func(note xhs.OwnNote) bool { return note.RejectReason != "" }) {
		return nil
	}
	known, err := pausedForFact.Get(ctx, r.store)
	for _, note := range notes {
		found := wire.RejectionWarning(note.RejectReason, note.Title)
		if key := xhs.Hash(note.ID + note.RejectReason); found != nil && !slices.Contains(known, key) {
			known, warning = append(known, key), cmp.Or(warning, found)
		}
	}
	if warning == nil {
		return nil
	}
	// Pause before saving: after a crash, pausing twice is better than never.
	warning = r.guard.PauseIfWarning(ctx, warning)
	if err := cmp.Or(err, pausedForFact.Set(context.WithoutCancel(ctx), r.store, known)); err != nil {
		r.log.Error("recording the rejections that paused the account", "error", err)
	}
	return warning
}
