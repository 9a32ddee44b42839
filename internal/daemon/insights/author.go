package insights

import (
	"cmp"
	"slices"
	"time"

	"xhs-mcp/internal/base/xhs"
)

const (
	week        = 7 * 24 * time.Hour
	maxTopNotes = 3
)

// Summary describes a user by the notes that were loaded from their Xiaohongshu profile.
type Summary struct {
	Notes        int       `json:"notes" about:"how many notes this summary is based on"`
	MedianLikes  *float64  `json:"medianLikes,omitempty"`
	PostsPerWeek *float64  `json:"postsPerWeek,omitempty" about:"the average, from the oldest loaded note until the profile was read"`
	VideoShare   *float64  `json:"videoShare,omitempty" about:"a percentage"`
	Top          []TopNote `json:"top" about:"the most liked"`
}

type TopNote struct {
	ID        string             `json:"id"`
	Title     string             `json:"title"`
	Likes     xhs.DisplayedCount `json:"likes,omitempty"`
	Published string             `json:"published,omitempty"`
}

// Summarize describes a user by the loaded part of their list of notes, which was read at seenAt.
func Summarize(list xhs.Batch[xhs.FeedCard], seenAt time.Time) Summary {
	summary := Summary{Notes: len(list.Items), PostsPerWeek: postsPerWeek(list, seenAt), Top: []TopNote{}}
	if len(list.Items) == 0 {
		return summary
	}
	var likes []float64
	videos := 0
	for _, card := range list.Items {
		count := card.NoteCard.InteractInfo.LikedCount
		if count != "" {
			likes = append(likes, float64(count.LowerBound()))
		}
		if card.NoteCard.Type == "video" {
			videos++
		}
		summary.Top = append(summary.Top, TopNote{ID: card.ID, Title: card.NoteCard.DisplayTitle, Likes: count, Published: card.Date()})
	}
	slices.SortStableFunc(summary.Top, func(a, b TopNote) int { return cmp.Compare(b.Likes.LowerBound(), a.Likes.LowerBound()) })
	summary.Top = summary.Top[:min(maxTopNotes, len(summary.Top))]
	summary.MedianLikes, summary.VideoShare = median(likes), percentage(&videos, &summary.Notes)
	return summary
}

// postsPerWeek returns the posting rate between the oldest loaded note and seenAt.
// The period ends at seenAt, not at the newest note, so that an account that has stopped posting gets a low rate.
func postsPerWeek(list xhs.Batch[xhs.FeedCard], seenAt time.Time) *float64 {
	var times []time.Time
	from := seenAt
	for _, card := range list.Items {
		at, ok := xhs.IDTime(card.ID)
		if !ok {
			continue
		}
		times = append(times, at)
		// A pinned note is listed first however old it is. An incomplete list may lack notes posted after it,
		// so the period cannot start at a pinned note.
		mayHaveGapAfter := card.NoteCard.InteractInfo.Sticky && list.HasMore
		if at.Before(from) && !mayHaveGapAfter {
			from = at
		}
	}
	span := seenAt.Sub(from)
	if !list.HasMore {
		span = max(span, week) // One note from an hour ago does not mean 168 a week.
	}
	times = slices.DeleteFunc(times, func(at time.Time) bool { return at.Before(from) })
	if len(times) == 0 || span == 0 {
		return nil
	}
	return new(rounded(float64(len(times)) * float64(week) / float64(span)))
}
