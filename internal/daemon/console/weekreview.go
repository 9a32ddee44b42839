package console

import (
	"context"
	"slices"
	"time"

	"xhs-mcp/internal/daemon/insights"
)

// reviewedDays is the age of the oldest snapshot whose week is still shown.
const reviewedDays = 30

// weekReview is the latest saved week beside the one before it.
type weekReview struct {
	insights.Review
	Counts []weekCount
}

type weekCount struct {
	Name string
	// Previous is nil unless the weeks can be compared.
	Week, Previous *int
}

// weekReview returns nil if there is no recent snapshot.
func (c *Console) weekReview(ctx context.Context, now time.Time) (*weekReview, error) {
	history, err := c.account.Analytics.AccountHistory(ctx, now.AddDate(0, 0, -reviewedDays))
	if err != nil || len(history.Readings) == 0 {
		return nil, err
	}
	review, err := c.account.Analytics.SavedReview(ctx, history.Readings[len(history.Readings)-1], history.Days)
	slices.Reverse(review.Week.Notes)
	shown := &weekReview{Review: review}
	if review.Change == nil {
		shown.Previous.Performance = insights.Performance{}
	}
	for _, m := range measures {
		shown.Counts = append(shown.Counts, weekCount{m.Name, m.of(review.Week.Figures), m.of(shown.Previous.Figures)})
	}
	return shown, err
}
