package xhs

import (
	"slices"
	"time"

	"xhs-mcp/internal/base/messages"
)

// Activity is a kind of action on the site. Each [Budget] limits one activity.
type Activity string

const (
	Reads     Activity = "reads" // loading a page, opening a note, applying a filter or loading more of a list
	NoteOpens Activity = "notes" // opening a note, which also counts toward Reads
	Posts     Activity = "posts" // publishing a note
	Edits     Activity = "edits"
	Deletes   Activity = "deletes"
	Comments  Activity = "comments"
	Reactions Activity = "reactions"
)

// ActivityInfo describes an activity for the settings and the console.
type ActivityInfo struct {
	Activity Activity
	Label    messages.Text
	// Defaults are the default budgets, such as "12/m" for 12 a minute. They are cautious guesses: no rate is known to be safe.
	Defaults []string
}

var Activities = []ActivityInfo{
	{Reads, messages.New("Reads"), []string{"12/m", "200/d"}},
	{NoteOpens, messages.New("Notes opened"), []string{"80/d"}},
	{Posts, messages.New("Posts"), []string{"5/d"}},
	{Edits, messages.New("Edits"), []string{"10/d"}},
	{Deletes, messages.New("Deletes"), []string{"10/d"}},
	{Comments, messages.New("Comments"), []string{"30/d"}},
	{Reactions, messages.New("Likes, collects and follows"), []string{"60/d"}},
}

// Info returns the activity's entry in [Activities], or the zero value.
func (a Activity) Info() ActivityInfo {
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

// MergeBudgets merges lists of budgets. For the same activity and period, the lower limit wins.
func MergeBudgets(lists ...[]Budget) (merged []Budget) {
	for _, b := range slices.Concat(lists...) {
		i := slices.IndexFunc(merged, func(other Budget) bool { return other.Activity == b.Activity && other.Period == b.Period })
		if i >= 0 {
			merged[i].Limit = min(merged[i].Limit, b.Limit)
		} else {
			merged = append(merged, b)
		}
	}
	return merged
}

// BudgetPeriods holds a budget's possible periods, by name.
var BudgetPeriods = map[string]time.Duration{"second": time.Second, "minute": time.Minute, "hour": time.Hour, "day": 24 * time.Hour}

// PeriodName returns the name of the budget's period, such as "day".
func (b Budget) PeriodName() string {
	for name, period := range BudgetPeriods {
		if period == b.Period {
			return name
		}
	}
	return b.Period.String()
}
