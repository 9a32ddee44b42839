package cookies

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"xhs-mcp/internal/base/xhs"
)

// groupedDigits matches an integer with thousands separators, as a spreadsheet shows it.
var groupedDigits = xhs.Pattern(`^\d{1,3}(?:,\d{3}){2,}$`)

// parseExpiry reads Unix seconds, milliseconds or a date, in Beijing time unless it
// has a zone. It returns 0 or less for a session cookie.
func parseExpiry(text string) (seconds float64, readable bool) {
	text = strings.Trim(text, `" `)
	if slices.Contains(spellings().SessionExpiries, strings.ToLower(text)) {
		return 0, true
	}
	for _, form := range spellings().DateLayouts {
		if at, err := time.ParseInLocation(form, text, xhs.Beijing); err == nil {
			return float64(at.Unix()), true
		}
	}
	if groupedDigits().MatchString(text) {
		text = strings.ReplaceAll(text, ",", "")
	}
	seconds, err := strconv.ParseFloat(text, 64)
	if seconds > 1e12 {
		seconds /= 1000
	}
	return seconds, err == nil && seconds > -1e12 && seconds <= 1e12
}
