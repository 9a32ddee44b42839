package insights

import (
	"slices"
	"time"

	"xhs-mcp/internal/base/xhs"
)

// WeekDays is the number of days in a week. It is also the key of the site's 7-day figures in [xhs.AccountReading].Periods.
const WeekDays = 7

// Performance is a set of figures with their engagement rate.
type Performance struct {
	xhs.Figures
	EngagementRate *float64 `json:"engagementRate,omitempty"`
}

func PerformanceOf(f xhs.Figures) Performance {
	f.CoverClickRate = nil // Reviews leave out this older form of ClickRate.
	return Performance{f, EngagementRate(f)}
}

// PostedNote is a note that was posted in a reviewed week, with its total figures so far.
type PostedNote struct {
	ID           string           `json:"id"`
	Title        string           `json:"title"`
	PostedAt     time.Time        `json:"postedAt"`
	ReviewStatus xhs.ReviewStatus `json:"reviewStatus,omitempty"`
	Visibility   string           `json:"visibility,omitempty"`
	Performance
}

// Week holds the account's figures for seven days in Beijing time.
type Week struct {
	From string `json:"from"`
	To   string `json:"to"`
	Days int    `json:"days" about:"how many of the seven days have figures"`
	Performance
	Notes []PostedNote `json:"notes" about:"those posted in it, oldest first; the latest week also has those posted since"`
}

// Start returns 00:00 on the week's first day.
func (w Week) Start() time.Time {
	start, _ := time.ParseInLocation(time.DateOnly, w.From, xhs.Beijing)
	return start
}

// Review compares a week with the one before it.
type Review struct {
	Week, Previous Week
	// Change is nil unless both weeks have figures for all their days.
	Change *xhs.StatsChange
}

// ReviewOf compares the seven days before a reading with the seven days before those. days holds the daily figures.
// The Notes of both weeks are left empty.
func ReviewOf(latest xhs.AccountReading, days []xhs.DailyStats) Review {
	lastDay := latest.ReadAt.In(xhs.Beijing).AddDate(0, 0, -1)
	period, hasPeriod := latest.Periods[WeekDays]
	// Prefer the last day that has figures, since the site may not have counted yesterday yet.
	if n := len(period.Daily); n > 0 {
		lastDay, _ = time.ParseInLocation(time.DateOnly, period.Daily[n-1].Date, xhs.Beijing)
	}
	r := Review{Week: weekEnding(lastDay, days), Previous: weekEnding(lastDay.AddDate(0, 0, -WeekDays), days)}
	if hasPeriod && period.Figures != (xhs.Figures{}) {
		// Use the site's own totals, so that the review agrees with the account's 7-day figures.
		r.Week.Performance, r.Week.Days = PerformanceOf(period.Figures), WeekDays
	}
	if r.Week.Days == WeekDays && r.Previous.Days == WeekDays {
		r.Change = &xhs.StatsChange{Since: r.Week.Start(), Figures: r.Week.Minus(r.Previous.Figures)}
	}
	return r
}

func weekEnding(lastDay time.Time, days []xhs.DailyStats) Week {
	w := Week{From: lastDay.AddDate(0, 0, 1-WeekDays).Format(time.DateOnly), To: lastDay.Format(time.DateOnly)}
	days = slices.DeleteFunc(slices.Clone(days), func(day xhs.DailyStats) bool { return day.Date < w.From || day.Date > w.To })
	var sum xhs.Figures
	for _, day := range days {
		sum = sum.Plus(day.Figures)
	}
	sum.ClickRate = weightedMean(days, func(day xhs.DailyStats) (*float64, *int) { return day.ClickRate, day.Impressions })
	sum.AvgViewSeconds = weightedMean(days, func(day xhs.DailyStats) (*float64, *int) { return day.AvgViewSeconds, day.Views })
	w.Days, w.Performance = len(days), PerformanceOf(sum)
	return w
}

// weightedMean combines the days' rates or averages. It is nil if any day lacks its value or its weight.
func weightedMean(days []xhs.DailyStats, valueAndWeight func(xhs.DailyStats) (value *float64, weight *int)) *float64 {
	var sum, weights float64
	for _, day := range days {
		value, weight := valueAndWeight(day)
		if value == nil || weight == nil {
			return nil
		}
		sum, weights = sum+*value*float64(*weight), weights+float64(*weight)
	}
	if weights == 0 {
		return nil
	}
	return new(rounded(sum / weights))
}
