package console

import (
	"cmp"
	"time"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/daemon/drafts"
)

const draftsPerPage = 12

type weekPage struct {
	Days []weekDay
	// Previous and Next are the first days of the neighbouring weeks.
	Previous, Next string
	IsBin          bool // the page lists the discarded drafts
	Drafts         xhs.Page[drafts.Summary]
}

type weekDay struct {
	At      time.Time
	IsToday bool
	Items   []drafts.CalendarItem
}

// week loads the drafts page: a week's calendar, and a tile for each draft.
func (c *Console) week(v visit) (any, error) {
	at, err := drafts.ParseDay("from", cmp.Or(v.FormValue("from"), "today"))
	if err != nil {
		return nil, err
	}
	from, status := drafts.StartOfDay(at), v.FormValue("status")
	page := weekPage{
		Previous: from.AddDate(0, 0, -7).Format(time.DateOnly), Next: from.AddDate(0, 0, 7).Format(time.DateOnly),
		IsBin: status == string(drafts.Discarded),
	}
	calendar, err := c.account.Drafts.Calendar(v.Context(), drafts.Viewer{}, from, from.AddDate(0, 0, 7))
	if err != nil {
		return nil, err
	}
	for i := range 7 {
		day := weekDay{At: from.AddDate(0, 0, i)}
		day.IsToday = day.At.Equal(drafts.StartOfDay(time.Now()))
		for _, item := range calendar.Items {
			if drafts.StartOfDay(item.At).Equal(day.At) {
				day.Items = append(day.Items, item)
			}
		}
		page.Days = append(page.Days, day)
	}
	pageRequest := xhs.PageRequest{Cursor: v.FormValue("before"), Limit: draftsPerPage}
	page.Drafts, err = c.account.Drafts.List(v.Context(), drafts.AnyClient, status, pageRequest)
	return page, err
}
