package console

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/analytics"
	"xhs-mcp/internal/daemon/insights"
)

var chartSpans = []int{7, 30, 90} // in days

// measure is a statistic that has a chart and a table column.
type measure struct {
	Name string
	of   func(xhs.Figures) *int
}

var measures = []measure{
	{"views", func(f xhs.Figures) *int { return f.Views }},
	{"likes", func(f xhs.Figures) *int { return f.Likes }},
	{"collects", func(f xhs.Figures) *int { return f.Collects }},
	{"comments", func(f xhs.Figures) *int { return f.Comments }},
	{"shares", func(f xhs.Figures) *int { return f.Shares }},
	{"gained", func(f xhs.Figures) *int { return f.FollowersGained }},
}

const postedColumn = "posted"

type insightsPage struct {
	Days   int
	Spans  []int
	Latest *xhs.AccountReading
	Charts []chart
	// Week is nil until the account's statistics have been read.
	Week *weekReview

	Columns   []string
	Sort      string // one of Columns
	Ascending bool
	Notes     []noteRow

	Findings insights.Insights
	// Minimums is the least data that Findings needs: views per note, notes per group, and notes per ranking.
	Minimums struct{ Views, Group, Ranked int }
	Audience *analytics.SavedReport[analytics.AudienceReport]
	Hours    *chart
}

type noteRow struct {
	xhs.NoteReading
	Cells []*int // in the order of measures
}

func rowOf(note xhs.NoteReading) noteRow {
	row := noteRow{NoteReading: note}
	for _, m := range measures {
		row.Cells = append(row.Cells, m.of(note.Figures))
	}
	return row
}

func measureNames() (names []string) {
	for _, m := range measures {
		names = append(names, m.Name)
	}
	return names
}

func (c *Console) insights(v visit) (any, error) {
	page := insightsPage{Days: 30, Spans: chartSpans, Ascending: v.FormValue("order") == "asc"}
	if days, _ := strconv.Atoi(v.FormValue("days")); slices.Contains(chartSpans, days) {
		page.Days = days
	}
	// A reading is a snapshot of the statistics, and covers only the days before it. So readings older than historyDays add nothing.
	now, historyDays := time.Now(), max(page.Days, minHistoryDays)+1
	history, err := c.account.Analytics.AccountHistory(v.Context(), now.AddDate(0, 0, -historyDays))
	if xhs.IsKind(err, xhs.LoginRequired) {
		return page, nil // Before a login, the page is empty.
	}
	if err != nil {
		return nil, err
	}
	page.addCharts(history, now)
	page.Week, err = c.weekReview(v.Context(), history)
	if err != nil {
		return nil, err
	}
	notes, err := c.account.Analytics.SavedNotes(v.Context())
	if err != nil {
		return nil, err
	}
	readings := make([]xhs.NoteReading, len(notes))
	for i, note := range notes {
		readings[i] = note.NoteReading
	}
	page.addTable(readings, v.FormValue("sort"))
	page.Findings = insights.Analyze(notes)
	page.Minimums.Views, page.Minimums.Group, page.Minimums.Ranked = insights.MinViews, insights.MinGroupSize, insights.MinRankedNotes
	page.Audience, err = c.account.Analytics.SavedAudience(v.Context())
	if page.Audience != nil {
		page.Hours = hoursChart(page.Audience.Report.Hours)
	}
	return page, err
}

// addCharts adds a chart per statistic. Daily statistics end yesterday, the last full day. The follower count ends today.
func (p *insightsPage) addCharts(history analytics.History, now time.Time) {
	add := func(name string, lastDay time.Time, isSummable bool, valueOn func(date string) *int) {
		samples := make([]sample, p.Days)
		for i := range samples {
			date := dateOf(lastDay.AddDate(0, 0, i+1-p.Days))
			samples[i] = sample{Date: date, Value: valueOn(date)}
		}
		if c, ok := buildChart(name, samples, isSummable); ok {
			p.Charts = append(p.Charts, c)
		}
	}
	today := now.In(xhs.Beijing)
	days, followers := map[string]xhs.Figures{}, map[string]*int{}
	for _, day := range history.Days {
		days[day.Date] = day.Figures
	}
	for _, m := range measures {
		add(m.Name, today.AddDate(0, 0, -1), periodCounts, func(date string) *int { return m.of(days[date]) })
	}
	for _, reading := range history.Readings {
		date := dateOf(reading.ReadAt)
		p.Latest = &reading
		followers[date] = cmp.Or(reading.Followers, followers[date])
	}
	add("followers", today, runningTotal, func(date string) *int { return followers[date] })
}

func dateOf(t time.Time) string { return t.In(xhs.Beijing).Format(time.DateOnly) }

// addTable adds the table of notes, which must be given newest first. A note with no value in the sort column always goes last.
func (p *insightsPage) addTable(notes []xhs.NoteReading, sort string) {
	p.Columns = append(measureNames(), postedColumn)
	for _, note := range notes {
		p.Notes = append(p.Notes, rowOf(note))
	}
	column := slices.IndexFunc(measures, func(m measure) bool { return m.Name == sort })
	if column < 0 {
		p.Sort = postedColumn
		if p.Ascending {
			slices.Reverse(p.Notes)
		}
		return
	}
	p.Sort = sort
	slices.SortStableFunc(p.Notes, func(a, b noteRow) int {
		switch x, y := a.Cells[column], b.Cells[column]; {
		case x == y: // Both are nil.
			return 0
		case x == nil:
			return 1
		case y == nil:
			return -1
		case p.Ascending:
			return cmp.Compare(*x, *y)
		default:
			return cmp.Compare(*y, *x)
		}
	})
}
