package console

import (
	"context"
	"slices"

	"xhs-mcp/internal/daemon/analytics"
	"xhs-mcp/internal/daemon/insights"
)

// minHistoryDays is the shortest history that the insights page loads. It is enough to compare two weeks.
const minHistoryDays = 30

// weekReview compares the latest saved week with the week before.
type weekReview struct {
	insights.Review
	Counts []weekCount
}

type weekCount struct {
	Name string
	// Previous is nil unless the weeks can be compared.
	Week, Previous *int
}

// weekReview returns nil if there is no recent reading (snapshot) of the statistics.
func (c *Console) weekReview(ctx context.Context, history analytics.History) (*weekReview, error) {
	if len(history.Readings) == 0 {
		return nil, nil
	}
	review, err := c.account.Analytics.SavedReview(ctx, history.Readings[len(history.Readings)-1], history.Days)
	slices.Reverse(review.Week.Notes) // Show the newest first.
	shown := &weekReview{Review: review}
	if review.Change == nil {
		shown.Previous.Performance = insights.Performance{} // A week lacks figures for some days, so the weeks cannot be compared.
	}
	for _, m := range measures {
		count := weekCount{Name: m.Name, Week: m.of(review.Week.Figures), Previous: m.of(shown.Previous.Figures)}
		shown.Counts = append(shown.Counts, count)
	}
	return shown, err
}
