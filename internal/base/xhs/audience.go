package xhs

import "time"

// Share is the percentage of viewers, followers or traffic that belongs to one group, such as a city.
type Share struct {
	Name    string  `json:"name"`
	Percent float64 `json:"percent"`
}

// Demographics describes an audience. A list that the site has not computed is absent.
type Demographics struct {
	Gender   []Share `json:"gender,omitempty"`
	Age      []Share `json:"age,omitempty"`
	City     []Share `json:"city,omitempty"`
	Interest []Share `json:"interest,omitempty"`
}

// NoteAnalysis is the site's analysis of one of the user's notes. Every rate is a percentage.
type NoteAnalysis struct {
	ID       string    `json:"id"`
	Title    string    `json:"title,omitempty"`
	Type     string    `json:"type,omitempty"`
	Topics   []string  `json:"topics,omitempty"`
	PostedAt time.Time `json:"postedAt,omitzero"`
	Figures
	InteractionRate *float64 `json:"interactionRate,omitempty" about:"the site's own figure, whose formula it does not give"`
	AvgImagesViewed *float64 `json:"avgImagesViewed,omitempty"`
	// The next three apply to a video: how many viewers left within 2 seconds, stayed for 5 seconds, and watched to the end.
	Exit2sRate   *float64 `json:"exit2sRate,omitempty"`
	Finish5sRate *float64 `json:"finish5sRate,omitempty"`
	FullViewRate *float64 `json:"fullViewRate,omitempty"`
	Sources      []Share  `json:"sources,omitempty"`
	Demographics
}

// AudienceStats holds the account's follower demographics, traffic sources and viewing hours.
type AudienceStats struct {
	Days int `json:"days"`
	// PeakHour is the hour of the day with the most views, in Beijing time.
	PeakHour *int        `json:"peakHour,omitempty"`
	Hours    []HourViews `json:"hours,omitempty"`
	Sources  []Share     `json:"sources,omitempty"`
	Demographics
}

type HourViews struct {
	Hour  int     `json:"hour"`
	Views float64 `json:"views"`
}

// NoteTraits holds what is known about one of the user's notes besides its statistics.
// An unknown type is empty, and unknown topics are nil.
type NoteTraits struct {
	Type   string   `json:"type,omitempty"`
	Topics []string `json:"topics"`
	// Gone is set if the site no longer lists the note.
	Gone bool `json:"gone"`
	// Visibility is public, private, friends or unknown. It is empty if it was never read.
	Visibility string `json:"visibility,omitempty"`
}

// IsRestricted reports whether the note is known to be hidden from the public.
func (t NoteTraits) IsRestricted() bool { return t.Visibility != "" && t.Visibility != "public" }

// TopicIdea is a topic that the site's editors suggest to creators.
type TopicIdea struct {
	Title    string `json:"title"`
	Category string `json:"category"`
	Views    *int   `json:"views,omitempty"`
}
