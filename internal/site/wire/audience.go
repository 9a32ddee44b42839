package wire

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

func (o looseObject) text(key string) string {
	text, _ := decode[string](o[key])
	return text
}

// ReadAnalysis decodes one note's statistics. The site sends -1 for a value that it has not computed.
func ReadAnalysis(data json.RawMessage) (xhs.NoteAnalysis, error) {
	m, _ := decode[looseObject](data)
	info, _ := decode[looseObject](m["noteInfo"])
	if info.text("id") == "" {
		return xhs.NoteAnalysis{}, xhs.Errorf(xhs.NotFound, "the site has no statistics for this id among the user's notes").
			Then("Take an id from %v. A new note's statistics may take a day to appear.", messages.OwnNotes)
	}
	a := xhs.NoteAnalysis{
		ID: info.text("id"), Title: cmp.Or(info.text("title"), fmt.Sprintf("%.40s", info.text("desc"))),
		Type: strings.ToLower(info.text("type")), PostedAt: info.timestamp("postTime"),
		InteractionRate: m.nonNegative("interactionRate"),
		Figures: xhs.Figures{
			Impressions: m.count("implCount"), Views: m.count("viewCount"), ClickRate: m.nonNegative("coverClickRate"),
			AvgViewSeconds: m.nonNegative("viewTimeAvg"), Likes: m.count("likeCount"),
			Collects: m.count("collectCount"), Comments: m.count("commentCount"),
			Shares: m.count("shareCount"), FollowersGained: m.count("riseFansCount"),
		},
	}
	// The site sends zeros for the statistics that apply only to the other note type.
	if a.Type == "video" {
		a.Exit2sRate, a.Finish5sRate = m.nonNegative("exitView2sRate"), m.nonNegative("finish5sRate")
		a.FullViewRate = m.nonNegative("fullViewRate")
	} else {
		a.AvgImagesViewed = m.nonNegative("avgViewImage")
	}
	tags, _ := decode[[]json.RawMessage](info["tags"])
	for _, raw := range tags {
		name, _ := decode[string](raw)
		tag, _ := decode[looseObject](raw)
		name = cmp.Or(name, tag.text("name"))
		if name != "" {
			a.Topics = append(a.Topics, name)
		}
	}
	return a, nil
}

// readShares decodes a breakdown, such as followers by age. Percent holds the site's raw value until scaleShares converts it.
func readShares(list json.RawMessage) (shares []xhs.Share) {
	rows, _ := decode[[]looseObject](list)
	for _, row := range rows {
		// "value" may be rounded, so prefer "valueWithDouble".
		value := row.nonNegative("value")
		if exact := row.nonNegative("valueWithDouble"); exact != nil && *exact > 0 {
			value = exact
		}
		if value != nil && row.text("title") != "" {
			shares = append(shares, xhs.Share{Name: row.text("title"), Percent: *value})
		}
	}
	return shares
}

// percentFactor returns the factor that turns shares into percentages.
// The site does not name its unit, but fractions add up to 1 and percentages to 100. The limits allow 5% for rounding.
func percentFactor(completeList []xhs.Share) float64 {
	var sum float64
	for _, share := range completeList {
		sum += share.Percent
	}
	switch {
	case sum > 0 && sum < 1.05: // Fractions.
		return 100
	case sum > 105: // Counts.
		return 100 / sum
	}
	return 1
}

// scaleShares multiplies the shares by factor, and rounds them to two decimals. It returns nil if they are all zero.
func scaleShares(shares []xhs.Share, factor float64) []xhs.Share {
	for i := range shares {
		shares[i].Percent = math.Round(shares[i].Percent*factor*100) / 100
	}
	if !slices.ContainsFunc(shares, func(share xhs.Share) bool { return share.Percent > 0 }) {
		return nil
	}
	return shares
}

// membersIfHasData returns a response's members, or nil if the site reports too little data.
func membersIfHasData(data json.RawMessage) looseObject {
	m, _ := decode[looseObject](data)
	if string(m["noData"]) == "true" {
		return nil
	}
	return m
}

// NoDataReason returns the site's reason, if any, for sending no statistics.
func NoDataReason(data json.RawMessage) string {
	if m, _ := decode[looseObject](data); string(m["noData"]) == "true" {
		return m.text("noDataTipMsg")
	}
	return ""
}

func ReadNoteSources(data json.RawMessage) []xhs.Share {
	const factor = 1 // These shares are already percentages.
	return scaleShares(readShares(membersIfHasData(data)["source"]), factor)
}

// periodOf returns the part of a response that covers the last 7 or 30 days.
func periodOf(data json.RawMessage, days int) json.RawMessage {
	key := map[int]string{7: "seven", 30: "thirty"}[days]
	return membersIfHasData(data)[key]
}

// ReadAccountSources decodes the account's traffic sources over 7 or 30 days.
func ReadAccountSources(data json.RawMessage, days int) []xhs.Share {
	shares := readShares(periodOf(data, days))
	return scaleShares(shares, percentFactor(shares))
}

func ReadDemographics(data json.RawMessage) xhs.Demographics {
	m := membersIfHasData(data)
	gender, age := readShares(m["gender"]), readShares(m["age"])
	// The city and interest lists hold only the top entries, so their unit is inferred from a complete list: gender or age.
	factor := percentFactor(gender)
	if gender == nil {
		factor = percentFactor(age)
	}
	return xhs.Demographics{
		Gender: scaleShares(gender, factor), Age: scaleShares(age, factor), City: scaleShares(readShares(m["city"]), factor),
		Interest: scaleShares(readShares(m["interest"]), factor),
	}
}

// ReadViewingHours decodes the views for each hour of the day over 7 or 30 days, and the peak hour. Both are nil if there are no views.
func ReadViewingHours(data json.RawMessage, days int) (hours []xhs.HourViews, peakHour *int) {
	rows, _ := decode[[]looseObject](periodOf(data, days))
	peakViews := 0.0
	for i, row := range rows {
		// An hour may be written 20, "20" or "20:00". For any other format, the row's index gives the hour.
		start, _, _ := strings.Cut(strings.Trim(string(row["startPoint"]), `"`), ":")
		hour, err := strconv.Atoi(start)
		if err != nil || hour < 0 || hour > 23 {
			hour = i
		}
		if views := row.nonNegative("count"); views != nil && hour < 24 {
			hours = append(hours, xhs.HourViews{Hour: hour, Views: *views})
			if *views > peakViews {
				peakViews, peakHour = *views, &hour
			}
		}
	}
	if peakHour == nil {
		return nil, nil
	}
	return hours, peakHour
}

// ReadFollowerCount returns the follower count from the 7-day part of the follower statistics, or nil.
func ReadFollowerCount(data json.RawMessage) *int {
	m, _ := decode[looseObject](periodOf(data, 7))
	return m.count("fansCount")
}
