package analytics

import (
	"context"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/insights"
	"xhs-mcp/internal/site"
)

const (
	// tablePageSize is the number of notes on a page of the site's table of statistics.
	tablePageSize = 10
	// maxTablePages limits the cost of a weekly review. It is enough for two weeks of five notes a day.
	maxTablePages = 8
	// AccountFigures and NoteFigures compare their statistics with saved ones of a given age. A weekly review ignores that comparison.
	unusedBaselineAge = 0
)

// ReviewWeek reads the account's statistics and the notes of the last two weeks, and compares the weeks.
func (s *Service) ReviewWeek(ctx context.Context) (insights.Review, error) {
	report, err := s.AccountFigures(ctx, insights.WeekDays, unusedBaselineAge)
	if err != nil {
		return insights.Review{}, err
	}
	// Only the start of the earlier week is needed here, so pass no daily figures.
	from := insights.ReviewOf(report.AccountReading, nil).Previous.Start()
	if err := s.listNotesSince(ctx, from); err != nil {
		return insights.Review{}, err
	}
	err = s.readTableSince(ctx, from)
	if site.IsFatal(err) {
		return insights.Review{}, err
	}
	if err != nil {
		xhs.Warn(ctx, messages.New("Some statistics are missing: %.200s", xhs.AsError(err).Message))
	}
	// Even if the deadline has passed, report the statistics that were read.
	ctx = context.WithoutCancel(ctx)
	history, err := s.AccountHistory(ctx, from)
	if err != nil {
		return insights.Review{}, err
	}
	return s.SavedReview(ctx, report.AccountReading, history.Days)
}

// readTableSince saves the statistics of the notes that were posted since a time. The table has the newest note first.
func (s *Service) readTableSince(ctx context.Context, from time.Time) error {
	pageRequest := xhs.PageRequest{Limit: tablePageSize}
	for range maxTablePages {
		page, err := s.NoteFigures(ctx, pageRequest, unusedBaselineAge)
		if err != nil {
			return err
		}
		if page.CutShort != nil {
			return page.CutShort
		}
		if !page.HasMore || page.Items[len(page.Items)-1].PostedAt.Before(from) {
			return nil
		}
		pageRequest.Cursor = page.NextCursor
	}
	return nil
}

// SavedReview compares the two weeks before a reading, and lists the notes posted in each. It does not contact the site.
func (s *Service) SavedReview(ctx context.Context, latest xhs.AccountReading, days []xhs.DailyStats) (insights.Review, error) {
	review := insights.ReviewOf(latest, days)
	saved, err := s.savedReadings()
	if err != nil {
		return review, err
	}
	review.Previous.Notes, err = notesPostedBetween(ctx, saved, review.Previous.Start(), review.Week.Start())
	if err != nil {
		return review, err
	}
	// The site's daily figures end yesterday, but a note that was posted today belongs in this review.
	review.Week.Notes, err = notesPostedBetween(ctx, saved, review.Week.Start(), latest.ReadAt.Add(time.Millisecond))
	return review, err
}

// notesPostedBetween returns the notes of a period with their latest figures, oldest first.
func notesPostedBetween(ctx context.Context, saved store.Readings, from, to time.Time) ([]insights.PostedNote, error) {
	traits, err := saved.Traits(ctx)
	if err != nil {
		return nil, err
	}
	posted, err := saved.NotesBetween(ctx, from, to)
	if err != nil {
		return nil, err
	}
	notes := make([]insights.PostedNote, len(posted))
	for i, note := range posted {
		notes[i] = insights.PostedNote{
			ID: note.ID, Title: note.Title, PostedAt: note.At.Truncate(time.Second).In(xhs.Beijing),
			ReviewStatus: note.Review, Visibility: traits[note.ID].Visibility,
		}
		reading, err := saved.FiguresOf(ctx, note.ID)
		if err != nil {
			return nil, err
		}
		if reading != nil {
			notes[i].Performance = insights.PerformanceOf(reading.Figures)
		}
	}
	return notes, nil
}
