package post

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// minLeadTime is the shortest time ahead that a note can be scheduled.
const minLeadTime = time.Hour

// latestSchedule returns the latest time that can be scheduled: the end of the 13th day after today.
// The site's form accepts a later time, but one report says that the note is then published within an hour.
func latestSchedule(now time.Time) time.Time {
	year, month, day := now.In(xhs.Beijing).Date()
	return time.Date(year, month, day+13, 23, 59, 0, 0, xhs.Beijing)
}

const minuteLayout = "2006-01-02 15:04"

// CheckSchedule returns the reasons why the site would refuse a scheduled time now. The zero time means no schedule, and passes.
func CheckSchedule(at, now time.Time) []xhs.Problem {
	if at.IsZero() {
		return nil
	}
	return checkScheduleWindow(at, now)
}

func checkScheduleWindow(at, now time.Time) []xhs.Problem {
	var problem messages.Text
	switch ahead := at.Sub(now); {
	case ahead < 0:
		problem = messages.New("is in the past")
	case ahead < minLeadTime:
		problem = messages.New("is less than 1 hour ahead")
	case at.After(latestSchedule(now)):
		problem = messages.New("is more than 13 days ahead")
	default:
		return nil
	}
	show := func(t time.Time) string { return t.In(xhs.Beijing).Format(minuteLayout) }
	earliestMinute := now.Add(minLeadTime + time.Minute - time.Nanosecond) // Round up.
	return []xhs.Problem{xhs.Problemf("schedule_at",
		"%s Beijing time %s; the site schedules 1 hour to 13 days ahead, so choose from %s to %s Beijing time",
		show(at), problem, show(earliestMinute), show(latestSchedule(now)))}
}

func (r *Report) readSchedule(given string, now time.Time) {
	given = tidy(given)
	if given == "" {
		return
	}
	exact, err := parseDateTime(given)
	if err != nil {
		example := now.Add(24 * time.Hour).In(xhs.Beijing).Format(time.DateOnly)
		r.refuse("schedule_at", "%.60q %v; write it as %s 19:00 (Beijing time, 24-hour clock) or %[3]sT11:00:00Z", given, err, example)
		return
	}
	at := exact.Truncate(time.Minute).In(xhs.Beijing)
	if !at.Equal(exact) {
		r.warn("The site schedules by the minute, so the seconds were dropped: %s Beijing time.", at.Format(minuteLayout))
	}
	r.Post.ScheduledAt = at
	r.Problems = append(r.Problems, checkScheduleWindow(at, now)...)
}

const (
	datePattern  = `(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)`
	clockPattern = `(\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)?`
	zonePattern  = `(Z|UTC|GMT)?(?:([+-])(\d\d?)(?::?(\d\d))?)?`
)

var (
	// dateTime matches "2027-01-31 19:00", "2027年1月31日 19:00" or "2027-01-31T11:00:00Z".
	dateTime = xhs.LazyRegexp(`^` + datePattern + `(?: ?[日号] ?|[T ])` + clockPattern + ` ?` + zonePattern + `$`)
	dateOnly = xhs.LazyRegexp(`^` + datePattern + ` ?[日号]?$`)
	// timeRange matches an ending such as " 8:00-9:00", which dateTime would take for 8:00 in the zone UTC-9.
	timeRange = xhs.LazyRegexp(`[ 日号]\d\d?:\d\d-\d\d?(?::\d\d)?$`)
	// namesBeijing matches a time that has no other zone than the words "Beijing time", before or after it. One group holds the time.
	namesBeijing = xhs.LazyRegexp(`^北京时间 ?([^:]*:[\d:]+)$|^([^:]*:[\d:]+) ?\(?(?:北京时间|BEIJING(?: TIME)?)\)?$`)
	// unixMillis matches a time as results give it, in the years 2001 to 2286.
	unixMillis = xhs.LazyRegexp(`^[1-9]\d{12}$`)
	// yearLast matches a date that starts with the day or month, such as "1/2/2027".
	yearLast = xhs.LazyRegexp(`^\d\d?[-/.]\d\d?\b`)
)

// parseDateTime reads a year-first date and time, in Beijing time unless the text names a zone.
func parseDateTime(text string) (time.Time, error) {
	text = strings.ToUpper(strings.Join(strings.Fields(width.Fold.String(text)), " "))
	if m := namesBeijing().FindStringSubmatch(text); m != nil {
		text = m[1] + m[2]
	}
	m := dateTime().FindStringSubmatch(text)
	switch {
	case timeRange().MatchString(text):
		return time.Time{}, messages.Errorf("looks like a range of times, but one time is needed")
	case m != nil: // The text is a date and time, which is read below.
	case dateOnly().MatchString(text):
		return time.Time{}, messages.Errorf("has no time of day")
	case yearLast().MatchString(text):
		return time.Time{}, messages.Errorf("does not start with the year, so day and month could be confused")
	default:
		return time.Time{}, messages.Errorf("is not a date and time")
	}
	year, month, day := m[1], m[2], m[3]
	hour, minute, second, fraction := m[4], m[5], m[6], m[7]
	utc, sign, zoneHours, zoneMinutes := m[8], m[9], m[10], m[11]
	zone := "+08:00" // Beijing.
	if sign != "" {
		zone = fmt.Sprintf("%s%02s:%02s", sign, zoneHours, zoneMinutes)
	} else if utc != "" {
		zone = "Z"
	}
	normalized := fmt.Sprintf("%s-%02s-%02sT%02s:%s:%02s%s%s", year, month, day, hour, minute, second, fraction, zone)
	at, err := time.Parse(time.RFC3339, normalized)
	const minOffset, maxOffset = -12 * 3600, 14 * 3600 // Seconds from UTC.
	if _, offset := at.Zone(); err != nil || offset < minOffset || offset > maxOffset {
		return time.Time{}, messages.Errorf("names a day, time or zone that does not exist")
	}
	return at, nil
}

// ParseTime parses a time in the format of a schedule, a date alone (midnight in Beijing), Unix milliseconds, or "now".
func ParseTime(text string, now time.Time) (time.Time, error) {
	text = tidy(text)
	if strings.EqualFold(text, "now") || text == "现在" {
		// The site gives times in whole seconds. Add a second, so that the current second is included.
		return now.Add(time.Second), nil
	}
	if unixMillis().MatchString(text) {
		millis, err := strconv.ParseInt(text, 10, 64)
		return time.UnixMilli(millis), err
	}
	if dateOnly().MatchString(width.Fold.String(text)) {
		text += " 00:00"
	}
	return parseDateTime(text)
}
