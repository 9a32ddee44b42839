package analytics

import (
	"context"
	"slices"
	"time"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/insights"
	"xhs-mcp/internal/site/creator"
)

// SaveTraits saves the types and topics of the user's notes. It only logs a failure: the caller still gets what was read.
func (s *Service) SaveTraits(ctx context.Context, traits map[string]xhs.Traits) {
	saved, err := s.savedReadings()
	if err == nil {
		err = saved.SaveTraits(context.WithoutCancel(ctx), traits)
	}
	if err != nil {
		s.Log.Error("keeping what is known of the user's notes", "error", err)
	}
}

// Posted records the type and topics of a note that a job created. The site's list has no topics.
func (s *Service) Posted(ctx context.Context, noteID string, traits xhs.Traits) {
	s.SaveTraits(ctx, map[string]xhs.Traits{noteID: traits})
}

// MarkMissing marks notes as gone if they have snapshots but are not in the complete list.
func (s *Service) MarkMissing(ctx context.Context, all []xhs.OwnNote) {
	listed := map[string]bool{}
	for _, note := range all {
		listed[note.ID] = true
	}
	s.markGone(ctx, listed, time.Time{})
}

// markMissingFromTable is like MarkMissing for the first page of the statistics table. It considers only the period that the page covers.
func (s *Service) markMissingFromTable(ctx context.Context, table creator.NoteTable) {
	listed, from := map[string]bool{}, time.Now()
	for _, note := range table.Items {
		listed[note.ID] = true
		if !note.PostedAt.IsZero() && note.PostedAt.Before(from) {
			from = note.PostedAt
		}
	}
	if !table.HasMore && table.Posted != nil {
		from = table.Posted.From
	}
	s.markGone(ctx, listed, from)
}

func (s *Service) markGone(ctx context.Context, listed map[string]bool, postedAfter time.Time) {
	saved, err := s.savedReadings()
	if err != nil {
		return
	}
	notes, _ := saved.LatestNotes(ctx) // If this fails, the next listing marks the notes.
	traits := map[string]xhs.Traits{}
	for _, note := range notes {
		if listed[note.ID] || note.PostedAt.After(postedAfter) {
			traits[note.ID] = xhs.Traits{Gone: !listed[note.ID]}
		}
	}
	s.SaveTraits(ctx, traits)
}

// SavedNotes returns the latest snapshot of each of the logged-in user's notes, newest note first.
// It omits notes that are known to be gone, and does not contact the site.
func (s *Service) SavedNotes(ctx context.Context) ([]insights.Note, error) {
	saved, err := s.savedReadings()
	if err != nil {
		return nil, err
	}
	traits, err := saved.Traits(ctx)
	if err != nil {
		return nil, err
	}
	readings, err := saved.LatestNotes(ctx)
	notes := make([]insights.Note, len(readings))
	for i, reading := range readings {
		notes[i] = insights.Note{NoteReading: reading, Traits: traits[reading.ID]}
	}
	return slices.DeleteFunc(notes, func(n insights.Note) bool { return n.Gone }), err
}
