package console

import (
	"context"
	"fmt"
	"math"
	"slices"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/account"
	"xhs-mcp/internal/daemon/analytics"
	"xhs-mcp/internal/daemon/insights"
	"xhs-mcp/internal/daemon/reads"
)

const (
	// notesPerRefresh limits the requests that one click causes: the site lists the statistics of ten notes per page.
	notesPerRefresh = 50
	audienceDays    = 30
	// latestBaseline is a baselineAge for [analytics.Service]. An age of zero compares new statistics with the newest saved ones.
	latestBaseline = 0
)

// refreshAction returns a form's action that fetches statistics by calling read, and then goes back to the form's page.
func (c *Console) refreshAction(read func(context.Context, visit) error) func(visit) (redirect, error) {
	return func(v visit) (redirect, error) {
		ctx, err := c.account.Begin(v.Context(), account.Scope{})
		if err == nil {
			err = read(ctx, v)
		}
		return redirect{path: v.returnPath(), message: messages.New("The statistics are up to date.")}, err
	}
}

func (c *Console) fetchFigures(ctx context.Context, _ visit) error {
	shortestSpan := chartSpans[0]
	_, err := c.account.Analytics.AccountFigures(ctx, shortestSpan, latestBaseline)
	if err == nil {
		_, err = c.account.Analytics.NoteFigures(ctx, xhs.PageRequest{Limit: notesPerRefresh}, latestBaseline)
	}
	return err
}

func (c *Console) fetchAudience(ctx context.Context, _ visit) error {
	_, err := c.account.Analytics.Audience(ctx, audienceDays)
	return err
}

func (c *Console) fetchAnalysis(ctx context.Context, v visit) error {
	id, err := reads.ParseNoteID("note", v.PostFormValue("note"))
	if err == nil {
		_, _, err = c.account.Analytics.NoteAnalysis(ctx, id)
	}
	return err
}

type analysisPage struct {
	noteRow
	Columns []string
	Usual   *insights.Usual
	Rates   insights.Rates
	// Saved is nil until the note's report has been fetched from the site.
	Saved *analytics.SavedReport[xhs.NoteAnalysis]
}

func (c *Console) analysis(v visit) (any, error) {
	notes, err := c.account.Analytics.SavedNotes(v.Context())
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(notes, func(n insights.Note) bool { return n.ID == v.FormValue("note") })
	if i < 0 {
		return nil, xhs.Errorf(xhs.NotFound, "no statistics are kept of that note").Because(xhs.ReasonNoReading)
	}
	page := analysisPage{noteRow: rowOf(notes[i].NoteReading), Columns: measureNames(), Rates: insights.RatesOf(notes[i].NoteReading)}
	page.Usual = insights.UsualExcept(page.ID, notes)
	page.Saved, err = c.account.Analytics.SavedAnalysis(v.Context(), page.ID)
	return page, err
}

// hoursChart returns nil if there is no data.
func hoursChart(hours []xhs.HourViews) *chart {
	samples := make([]sample, 24)
	for hour := range samples {
		samples[hour].Date = fmt.Sprintf("%02d:00", hour)
		if i := slices.IndexFunc(hours, func(h xhs.HourViews) bool { return h.Hour == hour }); i >= 0 {
			samples[hour].Value = new(int(math.Round(hours[i].Views)))
		}
	}
	if c, ok := buildChart("hours", samples, periodCounts); ok {
		return &c
	}
	return nil
}
