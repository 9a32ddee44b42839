package analytics

import (
	"context"
	"time"

	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

// SavedReport is the most recently read report of one kind.
type SavedReport[Report any] struct {
	Report Report    `json:"report"`
	ReadAt time.Time `json:"readAt"`
}

// reportKey returns the store's key for a report of the logged-in user. subject is a note's id, or audienceSubject.
func reportKey[Report any](s *Service, subject string) store.Key[*SavedReport[Report]] {
	userID, _ := s.Session.LastUser()
	return store.Key[*SavedReport[Report]]("report/" + userID + "/" + subject)
}

// saveReport stores a report. A failure is only logged, so that the caller still gets the report.
func saveReport[Report any](ctx context.Context, s *Service, subject string, report Report) {
	saved := &SavedReport[Report]{report, time.Now()}
	if err := reportKey[Report](s, subject).Set(context.WithoutCancel(ctx), s.Store, saved); err != nil {
		s.Log.Error("saving a report", "error", err)
	}
}

const audienceSubject = "audience"

// SavedAudience returns the last result of [Service.Audience], or nil if there is none.
func (s *Service) SavedAudience(ctx context.Context) (*SavedReport[AudienceReport], error) {
	return reportKey[AudienceReport](s, audienceSubject).Get(ctx, s.Store)
}

// SavedAnalysis returns the last result of [Service.NoteAnalysis] for a note, or nil if there is none.
func (s *Service) SavedAnalysis(ctx context.Context, id string) (*SavedReport[xhs.NoteAnalysis], error) {
	return reportKey[xhs.NoteAnalysis](s, id).Get(ctx, s.Store)
}
