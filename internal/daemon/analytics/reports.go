package analytics

import (
	"context"
	"time"

	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

// Kept is the last report of a kind, to be looked at again without asking the site.
type Kept[Report any] struct {
	Report Report    `json:"report"`
	ReadAt time.Time `json:"readAt"`
}

// reportFact names the last user's report on a subject.
func reportFact[Report any](s *Service, subject string) store.Fact[*Kept[Report]] {
	userID, _ := s.Session.LastUser()
	return store.Fact[*Kept[Report]]("report/" + userID + "/" + subject)
}

// keepReport only logs a failure: the caller still gets what was read.
func keepReport[Report any](ctx context.Context, s *Service, subject string, report Report) {
	if err := reportFact[Report](s, subject).Set(context.WithoutCancel(ctx), s.Store, &Kept[Report]{report, time.Now()}); err != nil {
		s.Log.Error("keeping a report", "error", err)
	}
}

const audienceSubject = "audience"

// KeptAudience returns the last [Service.Audience], or nil.
func (s *Service) KeptAudience(ctx context.Context) (*Kept[AudienceReport], error) {
	return reportFact[AudienceReport](s, audienceSubject).Get(ctx, s.Store)
}

// KeptAnalysis returns a note's last [Service.NoteAnalysis], or nil.
func (s *Service) KeptAnalysis(ctx context.Context, id string) (*Kept[xhs.Analysis], error) {
	return reportFact[xhs.Analysis](s, id).Get(ctx, s.Store)
}
