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
	slices.Reverse(review.Week.Notes)
	shown := &weekReview{Review: review}
	if review.Change == nil {
		shown.Previous.Performance = insights.Performance{} // The weeks cannot be compared.
	}
	for _, m := range measures {
		shown.Counts = append(
			shown.Counts,
			weekCount{Name: m.Name, Week: m.of(review.Week.Figures), Previous: m.of(shown.Previous.Figures)},
		)
	}
	return shown, err
}
