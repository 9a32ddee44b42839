package console

import (
	"testing"
	"time"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/analytics"
)

func TestChartDrawsMissingValueAsGapAndZeroAsPoint(t *testing.T) {
	day := func(date string, views *int) xhs.DailyStats {
		return xhs.DailyStats{Date: date, Figures: xhs.Figures{Views: views}}
	}
	page := insightsPage{Days: 7}
	// The current time is on 7 March in UTC, which is already 8 March in Beijing.
	page.addCharts(analytics.History{Days: []xhs.DailyStats{
		day("2026-02-20", new(900)),
		day("2026-03-01", new(0)),
		day("2026-03-02", new(18)),
		day("2026-03-03", nil),
		day("2026-03-05", new(10)),
	}}, time.Date(2026, 3, 7, 17, 0, 0, 0, time.UTC))
	if len(page.Charts) != 1 {
		t.Fatalf("got %d charts, want only the chart of views", len(page.Charts))
	}
	if c := page.Charts[0]; c.Line != "M0.5 100.0L1.5 10.0M4.5 50.0" || c.High != 20 || c.Total != 28 || c.KnownCount != 3 ||
		c.To != "2026-03-07" ||
		c.Last.Date != "2026-03-05" {
		t.Errorf("got %+v", c)
	}
	if flat, _ := buildChart("", []sample{{Value: new(0)}}, true); flat.Dots != "M0.5 100.0h0" {
		t.Errorf("a single zero is drawn as %q", flat.Dots)
	}
}

func TestNotesWithoutTheFigureSortLast(t *testing.T) {
	note := func(id string, likes *int) xhs.NoteReading {
		return xhs.NoteReading{ID: id, Figures: xhs.Figures{Likes: likes}}
	}
	notes := []xhs.NoteReading{note("a", new(9)), note("b", nil), note("c", new(0)), note("d", new(10))}
	for _, c := range []struct {
		sort      string
		ascending bool
		want      string
	}{
		{"likes", false, "dacb"}, {"likes", true, "cadb"}, {"shares", false, "abcd"}, {"nonsense", false, "abcd"},
		{postedColumn, true, "dcba"},
	} {
		page, got := insightsPage{Ascending: c.ascending}, ""
		page.addTable(notes, c.sort)
		for _, row := range page.Notes {
			got += row.ID
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
