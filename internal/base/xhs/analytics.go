package xhs

import (
	"math"
	"time"
)

// Figures holds note statistics, in the same units whatever their source.
// A value that the site did not give is nil. The JSON names are a stored format.
type Figures struct {
	Impressions *int `json:"impressions,omitempty"`
	Views       *int `json:"views,omitempty"`
	// ClickRate is the percentage of impressions that led to a view.
	ClickRate *float64 `json:"clickRate,omitempty"`
	// CoverClickRate is ClickRate as a fraction. Older programs read only this form, and older stored data has no other.
	CoverClickRate *float64 `json:"coverClickRate,omitempty" about:"deprecated: clickRate as a fraction"`
	AvgViewSeconds *float64 `json:"avgViewSeconds,omitempty"`
	Likes          *int     `json:"likes,omitempty"`
	Collects       *int     `json:"collects,omitempty"`
	Comments       *int     `json:"comments,omitempty"`
	Shares         *int     `json:"shares,omitempty"`
	// Danmaku are the comments that float over a video.
	Danmaku         *int `json:"danmaku,omitempty"`
	ProfileViews    *int `json:"profileViews,omitempty"`
	FollowersGained *int `json:"followersGained,omitempty"`
	FollowersLost   *int `json:"followersLost,omitempty"`
	FollowersNet    *int `json:"followersNet,omitempty"`
}

// WithClickRate returns the figures with the click rate in both of its forms, if either is known.
func (f Figures) WithClickRate() Figures {
	switch {
	case f.ClickRate != nil:
		f.CoverClickRate = new(RoundToMillionths(*f.ClickRate / 100))
	case f.CoverClickRate != nil:
		f.ClickRate = new(RoundToMillionths(*f.CoverClickRate * 100))
	}
	return f
}

// countFields returns pointers to the fields that can be summed. The order is fixed, so an index is the same field in any Figures.
func (f *Figures) countFields() []**int {
	return []**int{
		&f.Impressions, &f.Views, &f.Likes, &f.Collects, &f.Comments, &f.Shares, &f.Danmaku,
		&f.ProfileViews, &f.FollowersGained, &f.FollowersLost, &f.FollowersNet,
	}
}

// Minus returns the change in each statistic that both f and earlier have.
func (f Figures) Minus(earlier Figures) Figures {
	before := earlier.countFields()
	for i, count := range f.countFields() {
		*count = difference(*count, *before[i])
	}
	f.ClickRate = difference(f.ClickRate, earlier.ClickRate)
	f.CoverClickRate = difference(f.CoverClickRate, earlier.CoverClickRate)
	f.AvgViewSeconds = difference(f.AvgViewSeconds, earlier.AvgViewSeconds)
	return f
}

// Plus returns the sum of each count that f or other has. Rates and averages cannot be summed, so they are nil in the result.
func (f Figures) Plus(other Figures) Figures {
	otherFields := other.countFields()
	for i, field := range f.countFields() {
		count, otherCount := *field, *otherFields[i]
		if count == nil {
			*field = otherCount
		} else if otherCount != nil {
			*field = new(*count + *otherCount)
		}
	}
	f.ClickRate, f.CoverClickRate, f.AvgViewSeconds = nil, nil, nil
	return f
}

func difference[T int | float64](now, before *T) *T {
	if now == nil || before == nil {
		return nil
	}
	return new(T(RoundToMillionths(float64(*now - *before))))
}

// RoundToMillionths rounds to six decimals to remove floating-point error, so that 11.7 / 100 gives 0.117.
func RoundToMillionths(x float64) float64 { return math.Round(x*1e6) / 1e6 }

// Totals holds the counts for a whole account.
type Totals struct {
	Followers        *int `json:"followers,omitempty"`
	Following        *int `json:"following,omitempty"`
	LikesAndCollects *int `json:"likesAndCollects,omitempty"`
}

func (t Totals) Minus(earlier Totals) Totals {
	return Totals{
		Followers:        difference(t.Followers, earlier.Followers),
		Following:        difference(t.Following, earlier.Following),
		LikesAndCollects: difference(t.LikesAndCollects, earlier.LikesAndCollects),
	}
}

// DailyStats holds an account's statistics for one day in Beijing time.
type DailyStats struct {
	// Date has the form YYYY-MM-DD.
	Date string `json:"date"`
	Figures
}

// Period holds an account's statistics over its last few days.
type Period struct {
	Figures
	// Daily starts with the oldest day.
	Daily []DailyStats `json:"daily,omitempty"`
}

// AccountReading is a snapshot of an account's statistics from the creator site.
type AccountReading struct {
	ReadAt time.Time `json:"readAt"`
	Totals
	// Periods is keyed by the period's length in days: 7 or 30.
	Periods map[int]Period `json:"periods"`
}

// NoteReading is a snapshot of a note's cumulative statistics.
type NoteReading struct {
	ID       string    `json:"id"`
	Title    string    `json:"title"`
	PostedAt time.Time `json:"postedAt,omitzero"`
	Figures
	ReadAt time.Time `json:"readAt"`
}

// StatsChange is the difference between a snapshot and an earlier snapshot.
type StatsChange struct {
	// Since is when the earlier snapshot was taken.
	Since time.Time `json:"since"`
	Totals
	Figures
}

type DateRange struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	Days int       `json:"days"`
}
