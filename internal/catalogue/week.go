package catalogue

import (
	"encoding/json"
	"strings"
	"time"
)

// calendarDay is one line of the calendar in a terminal.
type calendarDay struct {
	Date, Weekday string
	Items         []any
}

// groupByDay groups the items of a [calendarResult] that was decoded from JSON. Days without items are included.
func groupByDay(result map[string]any) (days []calendarDay) {
	from, _ := result["from"].(string)
	dayCount, _ := result["days"].(json.Number)
	items, _ := result["items"].([]any)
	firstDay, _ := time.Parse(time.DateOnly, from)
	count, _ := dayCount.Int64()
	for i := range int(count) {
		date := firstDay.AddDate(0, 0, i)
		day := calendarDay{Date: date.Format("01-02"), Weekday: date.Format("Mon")}
		for _, item := range items {
			fields, _ := item.(map[string]any)
			if at, _ := fields["at"].(string); strings.HasPrefix(at, date.Format(time.DateOnly)) {
				day.Items = append(day.Items, item)
			}
		}
		days = append(days, day)
	}
	return days
}
