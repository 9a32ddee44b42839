package cookies

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"xhs-mcp/internal/base/xhs"
)

// untilClosed lists the expiry values that mean a session cookie.
var untilClosed = []string{"", "null", "none", "false", "session", "n/a", "-", "会话", "会话期间", "工作階段"}

// dateForms are the formats in which the month is unambiguous.
var dateForms = []string{
	time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-1-2 15:04:05Z07:00",
	"2006-1-2 15:04:05", "2006-1-2 15:04", "2006-1-2",
	"2006/1/2 15:04:05", "2006/1/2 15:04", "2006/1/2", "2006年1月2日 15:04:05", "2006年1月2日",
	"Mon, 2 Jan 2006 15:04:05 MST", "Mon, 2-Jan-2006 15:04:05 MST",
}

// grouped matches an integer with thousands separators, as a spreadsheet shows it.
var grouped = xhs.Pattern(`^\d{1,3}(?:,\d{3}){2,}$`)

// expiry reads Unix seconds, milliseconds or a date, in Beijing time unless it
// has a zone. It returns 0 or less for a session cookie.
func expiry(text string) (seconds float64, readable bool) {
	text = strings.Trim(text, `" `)
	if slices.Contains(untilClosed, strings.ToLower(text)) {
		return 0, true
	}
	for _, form := range dateForms {
		if at, err := time.ParseInLocation(form, text, xhs.Beijing); err == nil {
			return float64(at.Unix()), true
		}
	}
	if grouped().MatchString(text) {
		text = strings.ReplaceAll(text, ",", "")
	}
	seconds, err := strconv.ParseFloat(text, 64)
	if seconds > 1e12 {
		seconds /= 1000
	}
	return seconds, err == nil && seconds > -1e12 && seconds <= 1e12
}
