// Package insights analyses saved readings of statistics to find which of the user's notes performed well. It does no I/O.
package insights

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"xhs-mcp/internal/base/xhs"
)

// The minimum amounts of data for a finding.
const (
	// MinViews is the minimum number of views for a note to be compared. With fewer, one like moves a rate by over a percentage point.
	MinViews = 100
	// MinGroupSize is the minimum number of notes in a group.
	MinGroupSize = 3
	// MinRankedNotes is the minimum number of notes for a ranking.
	MinRankedNotes = 5
)

const (
	maxRankingItems = 3
	// bandHours is the width, in hours, of a time-of-day group. With one-hour groups, few would reach MinGroupSize.
	bandHours = 3
)

// Note holds the latest reading of a note's statistics, and the note's type and topics.
type Note struct {
	xhs.NoteReading
	xhs.NoteTraits
}

// Rates holds one note's rates, as percentages of its views. ClickRate is the exception: it is copied from the site.
type Rates struct {
	ID             string    `json:"id"`
	Title          string    `json:"title"`
	Views          *int      `json:"views,omitempty"`
	EngagementRate *float64  `json:"engagementRate,omitempty" about:"likes, collects, comments and shares together"`
	LikeRate       *float64  `json:"likeRate,omitempty"`
	CollectRate    *float64  `json:"collectRate,omitempty"`
	CommentRate    *float64  `json:"commentRate,omitempty"`
	ClickRate      *float64  `json:"clickRate,omitempty"`
	ReadAt         time.Time `json:"readAt"`
}

// Group holds the median statistics of notes that share a property, such as a topic.
type Group struct {
	Name           string  `json:"name"`
	Notes          int     `json:"notes"`
	Views          float64 `json:"views"`
	EngagementRate float64 `json:"engagementRate"`
}

// Ranking lists the notes with the highest or the lowest engagement rates.
type Ranking struct {
	Notes int     `json:"notes" about:"how many were ranked"`
	Items []Rates `json:"items"`
}

// Insights holds the findings. A finding is omitted if too few notes support it.
type Insights struct {
	Notes    int      `json:"notes" about:"how many have a reading"`
	Compared int      `json:"compared" about:"how many of those are public and have enough views to count in a finding"`
	Overall  *Group   `json:"overall,omitempty"`
	Best     *Ranking `json:"best,omitempty"`
	Worst    *Ranking `json:"worst,omitempty" about:"the lowest rates among the less viewed half"`
	ByTopic  []Group  `json:"byTopic,omitempty"`
	ByType   []Group  `json:"byType,omitempty"`
	ByHour   []Group  `json:"byHour,omitempty" about:"when they were posted, in Beijing"`
	Rates    []Rates  `json:"rates" about:"each note's, newest first"`
	// WithUnknownTopics counts the compared notes whose topics are not known.
	WithUnknownTopics int `json:"-"`
}

// Analyze computes each note's rates, and ranks and groups the public notes that have enough views.
func Analyze(notes []Note) Insights {
	found := Insights{Notes: len(notes), Rates: make([]Rates, len(notes))}
	var compared []Rates
	topics, types, hours := groups{}, groups{}, groups{}
	groupNameByType := map[string]string{"normal": "image", "video": "video"} // The site calls an image note "normal".
	for i, note := range notes {
		rates := RatesOf(note.NoteReading)
		found.Rates[i] = rates
		if rates.EngagementRate == nil || !HasEnoughViews(note.Figures) || note.IsRestricted() {
			continue
		}
		compared = append(compared, rates)
		uniqueTopics := slices.Compact(slices.Sorted(slices.Values(note.Topics)))
		topics.add(rates, uniqueTopics...)
		types.add(rates, groupNameByType[note.Type])
		if !note.PostedAt.IsZero() {
			hour := note.PostedAt.In(xhs.Beijing).Hour()
			bandStart := hour - hour%bandHours
			hours.add(rates, fmt.Sprintf("%02d:00-%02d:00", bandStart, bandStart+bandHours))
		}
		if note.Topics == nil {
			found.WithUnknownTopics++
		}
	}
	found.Compared = len(compared)
	found.ByTopic, found.ByType, found.ByHour = topics.summaries(), types.summaries(), hours.summaries()
	if len(compared) >= MinGroupSize {
		found.Overall = new(groupOf("all", compared))
	}
	if len(compared) >= MinRankedNotes {
		found.Best, found.Worst = rank(compared, found.Overall.Views)
	}
	return found
}

// rank finds the notes with the highest and the lowest engagement rates.
// A note's rate falls as more non-followers see it, so a note with more than the median views is never ranked among the worst.
func rank(notes []Rates, medianViews float64) (best, worst *Ranking) {
	slices.SortStableFunc(notes, func(a, b Rates) int { return cmp.Compare(*b.EngagementRate, *a.EngagementRate) })
	size := min(maxRankingItems, len(notes)/2)
	lowest := slices.DeleteFunc(slices.Clone(notes[size:]), func(r Rates) bool { return float64(*r.Views) > medianViews })
	slices.Reverse(lowest)
	best = &Ranking{Notes: len(notes), Items: notes[:size]}
	if len(lowest) > 0 {
		worst = &Ranking{Notes: len(notes), Items: lowest[:min(size, len(lowest))]}
	}
	return best, worst
}

func HasEnoughViews(f xhs.Figures) bool { return f.Views != nil && *f.Views >= MinViews }

// RatesOf computes one note's rates. A rate is nil if the site did not report the statistics that it needs.
func RatesOf(n xhs.NoteReading) Rates {
	return Rates{
		ID: n.ID, Title: n.Title, Views: n.Views, ReadAt: n.ReadAt, EngagementRate: EngagementRate(n.Figures), ClickRate: n.ClickRate,
		LikeRate: percentage(n.Likes, n.Views), CollectRate: percentage(n.Collects, n.Views), CommentRate: percentage(n.Comments, n.Views),
	}
}

// EngagementRate returns the likes, collects, comments and shares per 100 views, or nil if they are not known.
func EngagementRate(f xhs.Figures) *float64 {
	if f.Likes == nil || f.Collects == nil || f.Comments == nil {
		return nil
	}
	interactions := *f.Likes + *f.Collects + *f.Comments
	if f.Shares != nil {
		interactions += *f.Shares
	}
	return percentage(&interactions, f.Views)
}

func percentage(part, whole *int) *float64 {
	if part == nil || whole == nil || *whole == 0 {
		return nil
	}
	return new(rounded(100 * float64(*part) / float64(*whole)))
}

// groups maps a group's name, such as a topic, to its notes.
type groups map[string][]Rates

func (g groups) add(note Rates, names ...string) {
	for _, name := range names {
		if name != "" {
			g[name] = append(g[name], note)
		}
	}
}

// summaries returns the groups that have at least MinGroupSize notes, highest engagement rate first.
func (g groups) summaries() (found []Group) {
	for _, name := range slices.Sorted(maps.Keys(g)) {
		if len(g[name]) >= MinGroupSize {
			found = append(found, groupOf(name, g[name]))
		}
	}
	slices.SortStableFunc(found, func(a, b Group) int { return cmp.Compare(b.EngagementRate, a.EngagementRate) })
	return found
}

// groupOf uses medians, so that one viral note does not skew the group.
func groupOf(name string, notes []Rates) Group {
	var views, rates []float64
	for _, note := range notes {
		views, rates = append(views, float64(*note.Views)), append(rates, *note.EngagementRate)
	}
	return Group{Name: name, Notes: len(notes), Views: *median(views), EngagementRate: *median(rates)}
}

// median returns nil if there are no values. It sorts the values in place.
func median(values []float64) *float64 {
	if len(values) == 0 {
		return nil
	}
	slices.Sort(values)
	lowerMiddle, upperMiddle := values[(len(values)-1)/2], values[len(values)/2]
	return new(rounded((lowerMiddle + upperMiddle) / 2))
}

// rounded rounds x to two decimal places.
func rounded(x float64) float64 { return math.Round(x*100) / 100 }
