// Package insights finds which of the user's notes did well, from saved readings. It does no I/O.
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

// The minimum data for a finding.
const (
	// MinViews is how many a note needs before its rates count. With fewer, one like moves them by whole points.
	MinViews = 100
	// MinGroup is how many notes make a group.
	MinGroup = 3
	// MinRanked is how many notes make a best and a worst.
	MinRanked = 5
)

const (
	shownAtEachEnd = 3
	// band is how many hours form a group, since few users post three times in the same hour.
	band = 3
)

// Note is a note's last reading, with what else is known of it.
type Note struct {
	xhs.NoteReading
	xhs.Traits
}

// Rates are one note's, as percentages of its views. The click rate is the site's own.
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

// Group is the medians of notes that have something in common.
type Group struct {
	Name           string  `json:"name"`
	Notes          int     `json:"notes"`
	Views          float64 `json:"views"`
	EngagementRate float64 `json:"engagementRate"`
}

// Ranking is one end of the notes, by engagement rate.
type Ranking struct {
	Notes int     `json:"notes" about:"how many were ranked"`
	Items []Rates `json:"items"`
}

// Insights are the findings. One with too few notes behind it is absent.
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

// RatesOf computes one note's rates. One whose figures the site did not give is nil.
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

// findings returns the groups that are large enough, the best first.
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
