package analytics

import (
	"context"
	"time"

	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

// Saved is the last report of a kind, to be looked at again without asking the site.
type Saved[Report any] struct {
	Report Report    `json:"report"`
	ReadAt time.Time `json:"readAt"`
}

// reportFact names the last user's report on a subject.
func reportFact[Report any](s *Service, subject string) store.Fact[*Saved[Report]] {
	userID, _ := s.Session.LastUser()
	return store.Fact[*Saved[Report]]("report/" + userID + "/" + subject)
}

// keepReport only logs a failure: the caller still gets what was read.
func keepReport[Report any](ctx context.Context, s *Service, subject string, report Report) {
	if err := reportFact[Report](s, subject).Set(context.WithoutCancel(ctx), s.Store, &Saved[Report]{report, time.Now()}); err != nil {
		s.Log.Error("keeping a report", "error", err)
	}
}

const audienceSubject = "audience"

// SavedAudience returns the last [Service.Audience], or nil.
func (s *Service) SavedAudience(ctx context.Context) (*Saved[AudienceReport], error) {
	return reportFact[AudienceReport](s, audienceSubject).Get(ctx, s.Store)
}

// SavedAnalysis returns a note's last [Service.NoteAnalysis], or nil.
func (s *Service) SavedAnalysis(ctx context.Context, id string) (*Saved[xhs.Analysis], error) {
	return reportFact[xhs.Analysis](s, id).Get(ctx, s.Store)
}
