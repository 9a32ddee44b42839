package catalogue

import (
	"cmp"
	"context"
	"time"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/drafts"
)

const defaultCalendarDays, maxCalendarDays = 7, 92

type calendarInput struct {
	From string `json:"from" about:"The first day, as 2027-01-31; by default today in Beijing." hint:"A date; default today."`
	Days int    `json:"days" about:"How many days to show (default 7, at most 92)." hint:"Default 7."`
}

type calendarResult struct {
	From string `json:"from"`
	Days int    `json:"days"`
	drafts.Calendar
}

var _ = define(Tool{
	Name: "xhs_get_calendar", Title: "Show what is planned and posted, by day", Command: "calendar", Toolset: toolsetPublish,
	About:  "List planned drafts and waiting, scheduled and posted notes by time, offline.",
	Effect: Effect{ReadOnly: true, Idempotent: true, Offline: true},
}, func(ctx context.Context, call *Call, in calendarInput) (calendarResult, error) {
	firstDay, err := drafts.ParseDay("from", cmp.Or(in.From, "today"))
	if err != nil {
		return calendarResult{}, err
	}
	days := cmp.Or(in.Days, defaultCalendarDays)
	if days < 1 || days > maxCalendarDays {
		return calendarResult{}, xhs.Invalid(xhs.Problemf("days", "must be from 1 to %d, not %d", maxCalendarDays, days))
	}
	from := drafts.StartOfDay(firstDay)
	viewer := drafts.Viewer{ClientID: call.clientID(), CanListNotes: call.canListNotes()}
	calendar, err := call.Drafts.Calendar(ctx, viewer, from, from.AddDate(0, 0, days))
	return calendarResult{From: from.Format(time.DateOnly), Days: days, Calendar: calendar}, err
})
