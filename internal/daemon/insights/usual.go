package insights

import (
	"slices"

	"xhs-mcp/internal/base/xhs"
)

// Usual holds the medians of the user's notes, for comparison with one note. A median is absent if too few notes have that figure.
type Usual struct {
	Notes           int      `json:"notes" about:"how many other public notes have saved statistics"`
	Impressions     *float64 `json:"impressions,omitempty"`
	Views           *float64 `json:"views,omitempty"`
	ClickRate       *float64 `json:"clickRate,omitempty"`
	AvgViewSeconds  *float64 `json:"avgViewSeconds,omitempty"`
	Likes           *float64 `json:"likes,omitempty"`
	Collects        *float64 `json:"collects,omitempty"`
	Comments        *float64 `json:"comments,omitempty"`
	Shares          *float64 `json:"shares,omitempty"`
	FollowersGained *float64 `json:"followersGained,omitempty"`
	EngagementRate  *float64 `json:"engagementRate,omitempty"`
}

// UsualExcept returns the medians of the public notes, leaving out the note with this id. It returns nil if too few notes remain.
func UsualExcept(id string, notes []Note) *Usual {
	others := slices.DeleteFunc(slices.Clone(notes), func(n Note) bool { return n.ID == id || n.IsRestricted() })
	if len(others) < MinGroupSize {
		return nil
	}
	return &Usual{
		Notes:           len(others),
		Impressions:     medianOf(others, func(f xhs.Figures) *int { return f.Impressions }),
		Views:           medianOf(others, func(f xhs.Figures) *int { return f.Views }),
		ClickRate:       medianOf(others, func(f xhs.Figures) *float64 { return f.ClickRate }),
		AvgViewSeconds:  medianOf(others, func(f xhs.Figures) *float64 { return f.AvgViewSeconds }),
		Likes:           medianOf(others, func(f xhs.Figures) *int { return f.Likes }),
		Collects:        medianOf(others, func(f xhs.Figures) *int { return f.Collects }),
		Comments:        medianOf(others, func(f xhs.Figures) *int { return f.Comments }),
		Shares:          medianOf(others, func(f xhs.Figures) *int { return f.Shares }),
		FollowersGained: medianOf(others, func(f xhs.Figures) *int { return f.FollowersGained }),
		EngagementRate:  medianOf(others, EngagementRate),
	}
}

func medianOf[T int | float64](notes []Note, figure func(xhs.Figures) *T) *float64 {
	var values []float64
	for _, note := range notes {
		if value := figure(note.Figures); value != nil {
			values = append(values, float64(*value))
		}
	}
	if len(values) < MinGroupSize {
		return nil
	}
	return median(values)
}
