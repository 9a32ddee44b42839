package wire

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"maps"
	"math"
	"net/url"
	"slices"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// looseObject is a JSON object whose members might have unexpected types. They are decoded one by one,
// since a struct would turn a placeholder such as "-" into a false 0.
type looseObject map[string]json.RawMessage

// number returns a member's value, or nil if the value is not a number.
func (o looseObject) number(key string) *float64 {
	var number json.Number
	if json.Unmarshal(o[key], &number) != nil {
		return nil
	}
	value, err := number.Float64()
	if err != nil {
		return nil
	}
	return &value
}

// nonNegative returns a statistic that cannot be negative. The site sends a negative value for “not available”.
func (o looseObject) nonNegative(key string) *float64 {
	if value := o.number(key); value != nil && *value >= 0 {
		return value
	}
	return nil
}

func (o looseObject) count(key string) *int { return toInt(o.nonNegative(key)) }

// timestamp reads Unix milliseconds. A missing value gives the zero time.
func (o looseObject) timestamp(key string) time.Time {
	if milliseconds := o.nonNegative(key); milliseconds != nil && *milliseconds > 0 {
		return time.UnixMilli(int64(*milliseconds)).In(xhs.Beijing)
	}
	return time.Time{}
}

func toInt(value *float64) *int {
	if value == nil {
		return nil
	}
	return new(int(*value))
}

func ReadTotals(data json.RawMessage) xhs.Totals {
	m, _ := decode[looseObject](data)
	return xhs.Totals{Followers: m.count("fansCount"), Following: m.count("followCount"), LikesAndCollects: m.count("favedCount")}
}

// ReadPeriods decodes the account overview. The map's key is the length of the period in days.
func ReadPeriods(data json.RawMessage) (map[int]xhs.Period, error) {
	overview, _ := decode[struct{ Seven, Thirty looseObject }](data)
	periods := map[int]xhs.Period{}
	for days, stats := range map[int]looseObject{7: overview.Seven, 30: overview.Thirty} {
		period := xhs.Period{Figures: accountFigures(stats), Daily: dailyFigures(stats)}
		if period.Figures != (xhs.Figures{}) || len(period.Daily) > 0 {
			periods[days] = period
		}
	}
	if len(periods) == 0 {
		return nil, errNoStatisticsOrUnreadable(data, messages.New("the account overview"))
	}
	return periods, nil
}

func accountFigures(m looseObject) xhs.Figures {
	return xhs.Figures{
		Impressions: m.count("implCount"), Views: m.count("viewCount"),
		ClickRate: m.nonNegative("coverClickRate"), AvgViewSeconds: m.nonNegative("avgViewTime"),
		Likes: m.count("likeCount"), Collects: m.count("collectCount"), Comments: m.count("commentCount"),
		Shares: m.count("shareCount"), Danmaku: m.count("danmakuCount"), ProfileViews: m.count("homeViewCount"),
		FollowersGained: m.count("riseFansCount"), FollowersLost: m.count("lossFansCount"),
		FollowersNet: toInt(m.number("netRiseFansCount")),
	}.WithClickRate()
}

//go:embed series.toml
var seriesFile []byte

// totalKeyOfSeries maps the JSON key of a daily series to the key of its total, so that accountFigures can also read one day.
var totalKeyOfSeries = xhs.LazyTOML[map[string]string](seriesFile)

// dailyFigures converts a period's series, one per statistic, into a list of days, oldest first.
func dailyFigures(period looseObject) []xhs.DailyStats {
	byDate := map[string]looseObject{}
	for seriesKey, totalKey := range totalKeyOfSeries() {
		points, _ := decode[[]looseObject](period[seriesKey])
		for _, point := range points {
			day := point.timestamp("date")
			if day.IsZero() {
				continue
			}
			date := day.Format(time.DateOnly)
			if byDate[date] == nil {
				byDate[date] = looseObject{}
			}
			byDate[date][totalKey] = point["count"]
			// A rate may be rounded in count and exact in countWithDouble. For a whole number, countWithDouble is 0.
			if exact := point.number("countWithDouble"); exact != nil && *exact != 0 {
				byDate[date][totalKey] = point["countWithDouble"]
			}
		}
	}
	var days []xhs.DailyStats
	for _, date := range slices.Sorted(maps.Keys(byDate)) {
		days = append(days, xhs.DailyStats{Date: date, Figures: accountFigures(byDate[date])})
	}
	return days
}

type NoteTable struct {
	Notes []xhs.NoteReading
	// Total is the number of notes on all pages, or nil if the site did not give it.
	Total *int
}

// ReadNoteTable decodes one page of the note statistics table. readAt is when the page arrived.
func ReadNoteTable(data json.RawMessage, readAt time.Time) (NoteTable, error) {
	m, _ := decode[looseObject](data)
	rows, _ := decode[[]json.RawMessage](m["noteInfos"])
	table := NoteTable{Total: m.count("total")}
	table.Notes = decodeEach(rows, func(raw json.RawMessage) (xhs.NoteReading, bool) { return readNoteFigures(raw, readAt) })
	noNotes := table.Total != nil && *table.Total == 0
	rowsMissing := rows == nil && !noNotes
	rowsUnreadable := len(rows) > 0 && len(table.Notes) == 0
	if rowsMissing || rowsUnreadable {
		return NoteTable{}, errNoStatisticsOrUnreadable(data, messages.New("the table of notes"))
	}
	return table, nil
}

func readNoteFigures(raw json.RawMessage, readAt time.Time) (xhs.NoteReading, bool) {
	note, _ := decode[struct{ ID, Title string }](raw)
	m, _ := decode[looseObject](raw)
	return xhs.NoteReading{ID: note.ID, Title: note.Title, PostedAt: m.timestamp("postTime"), ReadAt: readAt, Figures: xhs.Figures{
		Impressions: m.count("impCount"), Views: m.count("readCount"),
		// This table gives the click rate as a fraction, which is the unit of CoverClickRate. Other responses give a percentage.
		CoverClickRate: m.nonNegative("coverClickRate"), AvgViewSeconds: m.nonNegative("viewTimeAvg"),
		Likes: m.count("likeCount"), Collects: m.count("favCount"), Comments: m.count("commentCount"),
		Shares: m.count("shareCount"), Danmaku: m.count("danmakuCount"), FollowersGained: m.count("increaseFansCount"),
	}.WithClickRate()}, note.ID != ""
}

// MessageForUser returns the site's message from a response of any kind. A bare "成功" (success) does not count as a message.
func MessageForUser(body []byte) string {
	response, _ := decode[struct {
		Success bool
		Msg     string
		Data    struct {
			Tip string `json:"tip_msg"`
		}
	}](body)
	if response.Success && response.Msg == "成功" {
		return response.Data.Tip
	}
	return cmp.Or(response.Data.Tip, response.Msg)
}

// ReadDataAccess decodes the response that says whether the account may see its statistics.
func ReadDataAccess(data json.RawMessage) (granted, known bool) {
	const statusNo, statusYes = 0, 2 // 1 means "not until tomorrow".
	m, _ := decode[looseObject](data)
	status := m.count("status")
	if status == nil || *status < statusNo || *status > statusYes {
		return false, false
	}
	return *status == statusYes, true
}

// NotePostingSpan returns the range of posting times in a request for the note statistics table, or nil.
func NotePostingSpan(query url.Values) *xhs.DateRange {
	m, _ := decode[looseObject](MergeParameters(query, nil))
	from, to := m.timestamp("postBeginTime"), m.timestamp("postEndTime")
	if from.IsZero() || to.IsZero() {
		return nil
	}
	return &xhs.DateRange{From: from, To: to, Days: int(math.Round(to.Sub(from).Hours() / 24))}
}

var dataAccessAdvice = messages.New("A new account gets its statistics the day after it first opens the creator site's "+
	"data centre (数据看板). Until then %v gives each note's counts.", messages.OwnNotes)

// ErrNoDataAccess returns the error for the site's notice that the account may not see its statistics yet.
func ErrNoDataAccess(siteText string) *xhs.Error {
	message := messages.New("the site does not show this account its statistics yet")
	return errorSpec{xhs.Refused, xhs.ReasonNoDataAccess, message, dataAccessAdvice}.toError(siteText)
}

// errNoStatisticsOrUnreadable reports "no statistics" for an empty response, which is normal for a new account.
// It reports any other response as unreadable.
func errNoStatisticsOrUnreadable(data json.RawMessage, what messages.Text) error {
	members, _ := decode[looseObject](data)
	for _, value := range members {
		if text := string(value); text != "null" && text != "{}" {
			return errUnreadable(what)
		}
	}
	message := messages.New("the site sent %s without any statistics", what)
	return errorSpec{xhs.Unavailable, xhs.ReasonNoStatistics, message, dataAccessAdvice}.toError("")
}
