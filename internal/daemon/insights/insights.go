// Package insights analyses saved snapshots of statistics to find which of the user's notes performed well. It does no I/O.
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
	// MinViews is the minimum number of views for a note to be compared. Below it, one like changes a rate by over a percentage point.
	MinViews = 100
	// MinGroup is the minimum number of notes in a group.
	MinGroup = 3
	// MinRanked is the minimum number of notes for a ranking.
	MinRanked = 5
)

const (
	shownAtEachEnd = 3
	// band is the width, in hours, of a time-of-day group. One hour is too narrow: few users post three times in the same hour.
	band = 3
)

// Note holds the latest snapshot of a note's statistics, and the note's type and topics.
type Note struct {
	xhs.NoteReading
	xhs.Traits
}

// Rates holds one note's rates, as percentages of its views. The site reports ClickRate.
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
	Compared int      `json:"compared" about:"how many of those have enough views to count in a finding"`
	Overall  *Group   `json:"overall,omitempty"`
	Best     *Ranking `json:"best,omitempty"`
	Worst    *Ranking `json:"worst,omitempty"`
	ByTopic  []Group  `json:"byTopic,omitempty"`
	ByType   []Group  `json:"byType,omitempty"`
	ByHour   []Group  `json:"byHour,omitempty" about:"when they were posted, in Beijing"`
	Rates    []Rates  `json:"rates" about:"each note's, newest first"`
	// Undescribed counts the compared notes whose topics are not known.
	Undescribed int `json:"-"`
}

func Of(notes []Note) Insights {
	found := Insights{Notes: len(notes), Rates: make([]Rates, len(notes))}
	var compared []Rates
	topics, types, hours := groups{}, groups{}, groups{}
	for i, note := range notes {
		rates := RatesOf(note.NoteReading)
		found.Rates[i] = rates
		if rates.EngagementRate == nil || *rates.Views < MinViews {
			continue
		}
		compared = append(compared, rates)
		topics.add(rates, slices.Compact(slices.Sorted(slices.Values(note.Topics)))...)
		types.add(rates, map[string]string{"normal": "image", "video": "video"}[note.Type])
		if from := note.PostedAt.In(xhs.Beijing).Hour() / band * band; !note.PostedAt.IsZero() {
			hours.add(rates, fmt.Sprintf("%02d:00-%02d:00", from, from+band))
		}
		if note.Topics == nil {
			found.Undescribed++
		}
	}
	found.Compared = len(compared)
	found.ByTopic, found.ByType, found.ByHour = topics.findings(), types.findings(), hours.findings()
	if len(compared) >= MinGroup {
		found.Overall = new(groupOf("all", compared))
	}
	if len(compared) >= MinRanked {
		slices.SortStableFunc(compared, func(a, b Rates) int { return cmp.Compare(*b.EngagementRate, *a.EngagementRate) })
		shown := min(shownAtEachEnd, len(compared)/2)
		found.Best = &Ranking{len(compared), slices.Clone(compared[:shown])}
		slices.Reverse(compared)
		found.Worst = &Ranking{len(compared), compared[:shown]}
	}
	return found
}

// RatesOf computes one note's rates. A rate is nil if the site did not report the statistics that it needs.
func RatesOf(n xhs.NoteReading) Rates {
	rate := func(count *int) *float64 {
		if count == nil || n.Views == nil || *n.Views == 0 {
			return nil
		}
		return new(rounded(100 * float64(*count) / float64(*n.Views)))
	}
	r := Rates{
		ID: n.ID, Title: n.Title, Views: n.Views, ReadAt: n.ReadAt, LikeRate: rate(n.Likes),
		CollectRate: rate(n.Collects), CommentRate: rate(n.Comments),
	}
	if n.Likes != nil && n.Collects != nil && n.Comments != nil {
		r.EngagementRate = rate(new(*n.Likes + *n.Collects + *n.Comments + *cmp.Or(n.Shares, new(0))))
	}
	if n.CoverClickRate != nil {
		r.ClickRate = new(rounded(100 * *n.CoverClickRate))
	}
	return r
}

type groups map[string][]Rates

func (g groups) add(note Rates, names ...string) {
	for _, name := range names {
		if name != "" {
			g[name] = append(g[name], note)
		}
	}
}

// findings returns the groups that have at least MinGroup notes, highest engagement rate first.
func (g groups) findings() (found []Group) {
	for _, name := range slices.Sorted(maps.Keys(g)) {
		if len(g[name]) >= MinGroup {
			found = append(found, groupOf(name, g[name]))
		}
	}
	slices.SortStableFunc(found, func(a, b Group) int { return cmp.Compare(b.EngagementRate, a.EngagementRate) })
	return found
}

// groupOf uses medians, so that one viral note does not skew the group.
func groupOf(name string, notes []Rates) Group {
	median := func(figure func(Rates) float64) float64 {
		figures := make([]float64, len(notes))
		for i, note := range notes {
			figures[i] = figure(note)
		}
		slices.Sort(figures)
		return rounded((figures[(len(figures)-1)/2] + figures[len(figures)/2]) / 2)
	}
	return Group{
		Name: name, Notes: len(notes),
		Views:          median(func(r Rates) float64 { return float64(*r.Views) }),
		EngagementRate: median(func(r Rates) float64 { return *r.EngagementRate }),
	}
}

func rounded(x float64) float64 { return math.Round(x*100) / 100 }
