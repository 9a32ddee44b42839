package analytics

import (
	"context"
	"time"

	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

// Saved is the last report of one kind.
type Saved[Report any] struct {
	Report Report    `json:"report"`
	ReadAt time.Time `json:"readAt"`
}

func reportFact[Report any](s *Service, subject string) store.Fact[*Saved[Report]] {
	userID, _ := s.Session.LastUser()
	return store.Fact[*Saved[Report]]("report/" + userID + "/" + subject)
}

// saveReport only logs a failure: the caller still gets what was read.
func saveReport[Report any](ctx context.Context, s *Service, subject string, report Report) {
	if err := reportFact[Report](s, subject).Set(context.WithoutCancel(ctx), s.Store, &Saved[Report]{report, time.Now()}); err != nil {
		s.Log.Error("keeping a report", "error", err)
	}
}

const audienceSubject = "audience"

func (s *Service) SavedAudience(ctx context.Context) (*Saved[AudienceReport], error) {
	return reportFact[AudienceReport](s, audienceSubject).Get(ctx, s.Store)
}

func (s *Service) SavedAnalysis(ctx context.Context, id string) (*Saved[xhs.Analysis], error) {
	return reportFact[xhs.Analysis](s, id).Get(ctx, s.Store)
}
