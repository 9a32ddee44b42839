package cookies

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"xhs-mcp/internal/base/xhs"
)

// groupedDigits matches an integer with thousands separators, as a spreadsheet shows it.
var groupedDigits = xhs.LazyRegexp(`^\d{1,3}(?:,\d{3}){2,}$`)

// maxUnixSeconds is far in the future. A greater number is read as milliseconds.
const maxUnixSeconds = 1e12

// parseExpiry reads Unix seconds, Unix milliseconds or a date. A date with no time zone is in Beijing time.
// It returns 0 or less for a cookie that lasts until the browser closes.
func parseExpiry(text string) (seconds float64, readable bool) {
	text = strings.Trim(text, `" `)
	if slices.Contains(spellings().NoExpiryValues, strings.ToLower(text)) {
		return 0, true
	}
	for _, layout := range spellings().DateLayouts {
		if at, err := time.ParseInLocation(layout, text, xhs.Beijing); err == nil {
			return float64(at.Unix()), true
		}
	}
	if groupedDigits().MatchString(text) {
		text = strings.ReplaceAll(text, ",", "")
	}
	seconds, err := strconv.ParseFloat(text, 64)
	if seconds > maxUnixSeconds {
		seconds /= 1000
	}
	return seconds, err == nil && seconds > -maxUnixSeconds && seconds <= maxUnixSeconds
}
