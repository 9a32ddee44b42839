package xhs

import (
	"slices"
	"time"

	"xhs-mcp/internal/base/messages"
)

// Activity is something done on the site that budgets count.
type Activity string

// The activities. Reads counts each page load, opened note, applied filter and request for more of a list.
const (
	Reads     Activity = "reads"
	Notes     Activity = "notes"
	Posts     Activity = "posts"
	Edits     Activity = "edits"
	Deletes   Activity = "deletes"
	Comments  Activity = "comments"
	Reactions Activity = "reactions"
)

// ActivityInfo describes an activity for the settings and the console.
type ActivityInfo struct {
	Activity Activity
	Label    messages.Text
	// Defaults are the default budgets, in the format of XHS_BUDGETS. They are cautious guesses: no rate is known to be safe.
	Defaults []string
}

var Activities = []ActivityInfo{
	{Reads, messages.New("Reads"), []string{"12/m", "200/d"}},
	{Notes, messages.New("Notes opened"), []string{"80/d"}},
	{Posts, messages.New("Posts"), []string{"5/d"}},
	{Edits, messages.New("Edits"), []string{"10/d"}},
	{Deletes, messages.New("Deletes"), []string{"10/d"}},
	{Comments, messages.New("Comments"), []string{"30/d"}},
	{Reactions, messages.New("Likes, collects and follows"), []string{"60/d"}},
}

// Row returns the activity's entry in [Activities], or the zero value.
func (a Activity) Row() ActivityInfo {
	if i := slices.IndexFunc(Activities, func(info ActivityInfo) bool { return info.Activity == a }); i >= 0 {
		return Activities[i]
	}
	return ActivityInfo{}
}

// IsEnum implements [messages.Enum].
func (Activity) IsEnum() {}

// Budget limits how often an activity may happen within a sliding window of the given period.
type Budget struct {
	Activity Activity      `json:"activity"`
	Limit    int           `json:"limit"`
	Period   time.Duration `json:"period"`
}

// MergeBudgets merges lists of budgets. If two have the same activity and period, it keeps the lower limit.
func MergeBudgets(lists ...[]Budget) (joined []Budget) {
	for _, b := range slices.Concat(lists...) {
		i := slices.IndexFunc(joined, func(other Budget) bool { return other.Activity == b.Activity && other.Period == b.Period })
		if i >= 0 {
			joined[i].Limit = min(joined[i].Limit, b.Limit)
		} else {
			joined = append(joined, b)
		}
	}
	return joined
}

// Periods are the spans that a budget can have, by name.
var Periods = map[string]time.Duration{"second": time.Second, "minute": time.Minute, "hour": time.Hour, "day": 24 * time.Hour}

// Per returns the name of the budget's period, such as "day".
func (b Budget) Per() string {
	for name, period := range Periods {
		if period == b.Period {
			return name
		}
	}
	return b.Period.String()
}
