package drafts

import (
	"context"

	"github.com/dustin/go-humanize"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// Limits apply to all of an account's drafts, including the bin and earlier revisions. A save that exceeds a limit is refused.
type Limits struct{ Drafts, TextBytes, MediaBytes int64 }

var DefaultLimits = Limits{Drafts: 5000, TextBytes: 256 << 20, MediaBytes: 50 << 30}

// checkCountLimit fails if there is no room for another draft.
func (s *Service) checkCountLimit(ctx context.Context) error {
	usage, err := s.Store.DraftUsage(ctx)
	if err == nil && usage.Count >= s.Limits.Drafts {
		return errLimit(messages.New("%d drafts", s.Limits.Drafts))
	}
	return err
}

func (s *Service) checkTextLimit(ctx context.Context, addedBytes int) error {
	usage, err := s.Store.DraftUsage(ctx)
	if err == nil && usage.Bytes+int64(addedBytes) > s.Limits.TextBytes {
		return errLimit(messages.New("%s of text", humanize.IBytes(uint64(s.Limits.TextBytes))))
	}
	return err
}

func (s *Service) checkMediaLimit(ctx context.Context, addedBytes int64) error {
	total := addedBytes
	files, err := s.Store.DraftFiles(ctx)
	for _, size := range files {
		total += size
	}
	if total > s.Limits.MediaBytes {
		return errLimit(messages.New("%s of media", humanize.IBytes(uint64(s.Limits.MediaBytes))))
	}
	return err
}

func errLimit(limit messages.Text) error {
	return xhs.Errorf(xhs.NotAllowed, "the account's drafts have reached their limit of %v; nothing was saved", limit).
		Because(xhs.ReasonDraftLimit).Then("Discard the drafts that are no longer needed, and have the user run %v.", messages.EmptyBin)
}
